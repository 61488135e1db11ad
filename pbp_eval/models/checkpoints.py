"""Loading a Hugging Face checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.support.files import checksum_of
from pbp_eval.models.base import Dtype
from pbp_eval.models.devices import accelerator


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


def load_pretrained(
    model_class: Any, name: str, dtype: Dtype | None = None, option: str = "--model", **options: Any
) -> Any:
    """Returns `model_class.from_pretrained(name)` on this process's device. A failure is one line that names `option`.

    Without a `dtype` it is float32 on a CPU, where bfloat16 can be five times slower, and else the checkpoint's own.
    """
    device = accelerator().device
    default = "float32" if device.type == "cpu" else "auto"
    with loading(name, option):
        return model_class.from_pretrained(name, dtype=dtype or default, **options).to(device).eval()


def weights_of(name: str) -> dict[str, Any]:
    """Returns which weights a checkpoint has: the checksum of a folder, or the commit of a Hub repository."""
    from transformers.utils import cached_file

    if Path(name).is_dir():
        return {"checkpoint": name, "weights": checksum_of(Path(name))}
    # The cache names a snapshot after its commit.
    return {"checkpoint": name, "commit": Path(cached_file(name, "config.json")).parent.name}
