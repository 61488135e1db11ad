"""Whether this interpreter can render. The quick checks come first, and none starts the simulator."""

import os
import platform
import sys
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .releases import RELEASES

SUPPORTED_VERSIONS = " or ".join(RELEASES)
# OmniGibson's own guide installs a release that is too new.
BY_OUR_STEPS = "by the steps in docs/guides/omnigibson.md"
# The compute capabilities of Turing, Ampere and Ada cards with ray-tracing cores.
RAY_TRACING_CAPABILITIES = {(7, 5), (8, 6), (8, 9)}
FIRST_BLACKWELL_RTX = (12, 0)
CARD_REMEDY = "Use an RTX card of the 20, 30 or 40 series or their like, such as an A10 or L40; or --backend embedded."


class NotReadyError(Exception):
    """A reason why this interpreter cannot render, with the remedy."""


def check_environment() -> Iterator[tuple[str, str]]:
    """Yields what a bug report needs, as names and facts. Raises `NotReadyError` at the first thing that is amiss."""
    yield "python", f"{platform.python_version()} at {sys.executable}"
    yield "system", platform.platform()
    try:
        version = metadata.version("omnigibson")
    except metadata.PackageNotFoundError:
        raise NotReadyError(f"It has no OmniGibson. Install {SUPPORTED_VERSIONS} there, {BY_OUR_STEPS}.") from None
    yield "omnigibson", version
    if version not in RELEASES:
        remedy = f"Install {SUPPORTED_VERSIONS} in a new environment, {BY_OUR_STEPS}."
        raise NotReadyError(f"It has OmniGibson {version}, which PbP does not support. {remedy}")
    if "ISAAC_PATH" not in os.environ and not find_spec("isaacsim"):
        raise NotReadyError(f"It has no Isaac Sim. Install {RELEASES[version].isaac} {BY_OUR_STEPS}.")
    yield "isaac sim", os.environ.get("ISAAC_PATH", "installed as a package")

    import torch

    yield "torch", f"{torch.__version__}, CUDA {torch.version.cuda}"
    if not torch.cuda.is_available():
        raise NotReadyError("Its torch sees no GPU. OmniGibson needs an NVIDIA RTX card, and torch built for CUDA.")
    cards = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
    yield "gpu", "; ".join(f"{card.name}, {card.total_memory / 2**30:.0f} GiB" for card in cards)
    # Isaac Sim chooses among several cards by itself, so one good card is enough.
    faults = [_card_fault(card) for card in cards]
    if all(faults):
        raise NotReadyError(f"Its {cards[0].name} {faults[0]}. {CARD_REMEDY}")

    from omnigibson.macros import gm

    for name, path in RELEASES[version].asset_paths(gm).items():
        if not Path(path).exists():
            raise NotReadyError(f"It lacks BEHAVIOR's {name}, at {path}. Download the assets {BY_OUR_STEPS}.")
        yield name, path


def _card_fault(card: Any) -> str | None:
    """Why Isaac Sim 4 gives no clean pictures on this card. Spoilt videos would pass every check of the worker's."""
    capability = (card.major, card.minor)
    if capability >= FIRST_BLACKWELL_RTX:
        return "is too new for Isaac Sim 4, which blurs its pictures or crashes"
    # The GTX 16 series has the capability of the RTX 20 series, without the cores.
    if capability not in RAY_TRACING_CAPABILITIES or "GTX" in card.name:
        return "has no ray-tracing cores, without which Isaac Sim's pictures are noisy, if it starts at all"
    return None
