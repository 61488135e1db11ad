"""Whether this interpreter can render. The quick checks come first, and none starts the simulator."""

import os
import platform
import sys
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from .releases import RELEASES

SUPPORTED_VERSIONS = " or ".join(RELEASES)


class NotReadyError(Exception):
    """A reason why this interpreter cannot render, with the remedy."""


def check_environment() -> Iterator[tuple[str, str]]:
    """Yields what a bug report needs, as names and facts. Raises `NotReadyError` at the first thing that is amiss."""
    yield "python", f"{platform.python_version()} at {sys.executable}"
    yield "system", platform.platform()
    try:
        version = metadata.version("omnigibson")
    except metadata.PackageNotFoundError:
        raise NotReadyError(f"It has no OmniGibson. Install {SUPPORTED_VERSIONS} there, with Isaac Sim.") from None
    yield "omnigibson", version
    if version not in RELEASES:
        raise NotReadyError(f"It has OmniGibson {version}, which PbP does not support. Install {SUPPORTED_VERSIONS}.")
    if "ISAAC_PATH" not in os.environ and not find_spec("isaacsim"):
        raise NotReadyError(f"It has no Isaac Sim. Install {RELEASES[version].isaac} by OmniGibson's guide.")
    yield "isaac sim", os.environ.get("ISAAC_PATH", "installed as a package")

    import torch

    yield "torch", f"{torch.__version__}, CUDA {torch.version.cuda}"
    if not torch.cuda.is_available():
        raise NotReadyError("Its torch sees no GPU. OmniGibson needs an NVIDIA RTX card, and torch built for CUDA.")
    card = torch.cuda.get_device_properties(0)
    yield "gpu", f"{card.name}, {card.total_memory / 2**30:.0f} GiB"

    from omnigibson.macros import gm

    for name, path in RELEASES[version].asset_paths(gm).items():
        if not Path(path).exists():
            raise NotReadyError(f"It lacks BEHAVIOR's {name}, at {path}. Download the assets by OmniGibson's guide.")
        yield name, path
