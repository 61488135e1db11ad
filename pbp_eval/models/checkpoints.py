"""Loading a Hugging Face checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from pbp_core.support.errors import UserError
from pbp_eval.models.devices import accelerator

Dtype = Literal["float32", "bfloat16", "float16"]


@contextmanager
def loading(model: str, option: str = "--model") -> Iterator[None]:
    """transformers reports a refusal as a connection problem, so look for the HTTP status behind it."""
    try:
        yield
    except (ImportError, OSError, ValueError) as error:
        if "torchvision" in str(error).lower():
            remedy = f"Install the torchvision that was built for your torch, or choose another with {option}"
            raise UserError(f"Cannot load {model}: its processor needs torchvision. {remedy}.") from None
        status = next(_statuses(error), None)
        if status in (401, 403):
            cause = "it is gated, private or misspelt. Request access on its Hub page, then run `hf auth login`"
        elif status == 404:
            cause = "the Hub has no such model. Check the spelling"
        else:
            first_line, _, _ = str(error).strip().partition("\n")
            cause = f"{first_line.rstrip('.')}. Check the name, and your connection"
        raise UserError(f"Cannot load {model}: {cause}, or choose another with {option}.") from None


def _statuses(error: BaseException | None) -> Iterator[int]:
    while error:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            yield status
        error = error.__cause__ or error.__context__


def load_weights(
    model_class: Any, model: str, dtype: Dtype | None = None, option: str = "--model", **options: Any
) -> Any:
    device = accelerator().device
    # On a CPU without instructions for it, bfloat16 is about five times slower than float32.
    default = "float32" if device.type == "cpu" else "auto"
    with loading(model, option):
        return model_class.from_pretrained(model, dtype=dtype or default, **options).to(device).eval()


def describe(name: str, model: Any) -> dict[str, Any]:
    """Which weights these are, for `run.json`."""
    return {"checkpoint": name, "commit": getattr(model.config, "_commit_hash", None), "dtype": str(model.dtype)}


def stop_tokens(model: Any, tokenizer: Any) -> set[int]:
    stops = model.generation_config.eos_token_id
    if not isinstance(stops, list):
        stops = [stops]
    return {tokenizer.eos_token_id, *stops} - {None}
