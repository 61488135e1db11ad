"""Finding a model by its name."""

import os
from typing import Unpack

from pbp_core.support.errors import needing_extra
from pbp_eval.models.base import Model, ModelOptions


def get_model(name: str | os.PathLike[str], **options: Unpack[ModelOptions]) -> Model:
    """Returns a model to call `generate` on.

    Args:
        name: A Hub id or a folder, for transformers; `openai:NAME`, for OpenAI or the server at `OPENAI_BASE_URL`;
            or `azure:DEPLOYMENT`.
        **options: `temperature`, `top_p`, `seed`, `reasoning_effort` and `reply_tokens`. A local model also takes
            `dtype` and `batch_size`, and a server's `concurrency` and `retries`.

    Example:
        `get_model("HuggingFaceTB/SmolLM2-135M-Instruct").generate(messages(observation))`
    """
    name = os.fspath(name)
    provider, _, served = name.partition(":")
    if provider in ("openai", "azure") and served:
        with needing_extra("api", name):
            from pbp_eval.models.server import ServerModel
        return ServerModel(served, azure=provider == "azure", **options)
    with needing_extra("models", name):
        from pbp_eval.models.hf_model import TransformersModel
    return TransformersModel(name, **options)
