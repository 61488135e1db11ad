"""Loading a checkpoint, with the true reason when that fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from baselines.ranks import accelerator
from pbp_core.errors import UserError


@contextmanager
def loading(model: str) -> Iterator[None]:
    """transformers reports a refusal as a connection problem, so look for the HTTP status behind it."""
    try:
        yield
    except (OSError, ValueError) as error:
        status = next(_statuses(error), None)
        if status in (401, 403):
            cause = "it is gated, private or misspelt. Request access on its Hub page, then run `hf auth login`"
        elif status == 404:
            cause = "the Hub has no such model. Check the spelling"
        else:
            cause = f"{str(error).splitlines()[0].rstrip('.')}. Check the name, and your connection"
        raise UserError(f"Cannot load {model}: {cause}, or choose another with --model.") from None


def _statuses(error: BaseException | None) -> Iterator[int]:
    while error:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            yield status
        error = error.__cause__ or error.__context__


def load_weights(model_class: Any, model: str) -> Any:
    device = accelerator().device
    # On a CPU, bfloat16 is about five times slower than float32.
    dtype = torch.float32 if device.type == "cpu" else "auto"
    with loading(model):
        return model_class.from_pretrained(model, dtype=dtype).to(device).eval()


def require_fit(model: str, prompt: int, reply: int, context: int) -> None:
    """transformers runs past a model's context without an error, and the output is then noise."""
    if prompt + reply > context:
        raise UserError(
            f"A prompt of {prompt} tokens and a reply of up to {reply} exceed the {context} that {model} can hold. "
            "Use a split with fewer shots, or a model with a longer context."
        )
