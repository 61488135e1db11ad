"""Finding a model by its name."""

import os
from typing import Unpack

from pbp_core.support.errors import needing_extra
from pbp_eval.models.base import Model, ModelOptions


def get_model(name: str | os.PathLike[str], **options: Unpack[ModelOptions]) -> Model:
    """Returns a `Model` to call `generate` on.

    Args:
        name: A Hub id or a folder, for transformers; `openai:NAME`, for OpenAI or the server at `OPENAI_BASE_URL`; or
            `azure:DEPLOYMENT`.
        **options: Any of those below.

    Keyword Args:
        temperature: A local model samples if this or `top_p` is given, unless this is 0. Otherwise it is greedy, as the
            paper's top-k of 1 is. A server gets the paper's 0.05 for both by default, or neither if you set a
            `reasoning_effort` or it refuses them.
        top_p: See `temperature`.
        seed: That of the sampling, by default 0 for a local model and none for a server. Locally each prompt is seeded
            apart, so that a resumed run draws the same.
        reasoning_effort: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. A local model gets it through
            its chat template. One that has only a switch, as Qwen3 does, thinks unless this is `none`.
        reply_tokens: The most tokens of any reply, with its reasoning. By default a label gets 48, a summary 128 and a
            plan 1,024. A model that thinks, as `reasoning_effort` or its replies show, gets 16,384. A local model's
            limit shrinks to what its context leaves.
        dtype: A local model's type: by default `float32` on a CPU, and the checkpoint's own on a GPU. `bfloat16` is
            about twice as fast on a CPU that has instructions for it, and several times slower on others. In that type,
            a reply can depend on which prompts share its batch.
        batch_size: How many calls a local model decodes at once, by default 8.
        concurrency: How many calls a server gets at once, by default 8.
        retries: How often a server's failed call is repeated, by default 5.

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
