"""Loading a Hugging Face checkpoint."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pbp_core.support.errors import UserError, needing_extra
from pbp_core.support.files import checksum_of
from pbp_eval.models.base import Dtype
from pbp_eval.models.devices import process_state

ADAPTER_CONFIG = "adapter_config.json"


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
    model_class: Any,
    name: str,
    dtype: Dtype | None = None,
    option: str = "--model",
    *,
    span_gpus: bool = False,
    **options: Any,
) -> Any:
    """Returns `model_class.from_pretrained(name)`, loaded straight onto this process's device.

    Args:
        model_class: A class of transformers.
        name: A Hub id or a folder. A LoRA adapter is loaded onto the base that it names.
        dtype: By default float32 on a CPU, where bfloat16 can be five times slower, and else the checkpoint's own.
        option: The option that a failure, which is one line, tells the user to change.
        span_gpus: Spreads the layers over all GPUs, unless other processes share them.
        **options: Those of `from_pretrained`.

    Example:
        `load_pretrained(transformers.AutoModel, "facebook/dinov2-small")`
    """
    state = process_state()
    default = "float32" if state.device.type == "cpu" else "auto"
    devices = "auto" if span_gpus and state.device.type == "cuda" and state.num_processes == 1 else state.device
    with loading(name, option):
        base = base_of(name)
    with loading(base, option):
        network = model_class.from_pretrained(base, dtype=dtype or default, device_map=devices, **options)
    if base != name:
        with needing_extra("models", f"The adapter {name}"):
            import peft  # noqa: F401 - transformers would blame the name
        with loading(name, option):
            report = network.load_adapter(name)
        if report.missing_keys or report.unexpected_keys:  # transformers would go on without those weights
            raise UserError(f"The adapter {name} does not fit the layers of {base}. Name the base that it was made on.")
    return network.eval()


def file_of(name: str, file: str) -> Path | None:
    """Returns a checkpoint's file, if it has one of that name."""
    from transformers.utils import cached_file

    path = cached_file(name, file, _raise_exceptions_for_missing_entries=False)
    return Path(path) if path else None


def base_of(name: str) -> str:
    """Returns the checkpoint that an adapter was trained on. Any other is its own base."""
    if file_of(name, "config.json") or not (adapter := file_of(name, ADAPTER_CONFIG)):
        return name
    if not (base := json.loads(adapter.read_bytes()).get("base_model_name_or_path")):
        raise UserError(f"The adapter {name} names no base. Set base_model_name_or_path in its {ADAPTER_CONFIG}.")
    return str(base)


def weights_of(name: str) -> dict[str, Any]:
    """Returns which weights a checkpoint has: a folder's checksum or a Hub repository's commit, and its base's."""
    from transformers.utils import cached_file

    base = base_of(name)
    of_base = {"base": weights_of(base)} if base != name else {}
    if Path(name).is_dir():
        return {"checkpoint": name, "weights": checksum_of(Path(name)), **of_base}
    # The cache names a snapshot after its commit.
    snapshot = Path(cached_file(name, ADAPTER_CONFIG if of_base else "config.json")).parent
    return {"checkpoint": name, "commit": snapshot.name, **of_base}
