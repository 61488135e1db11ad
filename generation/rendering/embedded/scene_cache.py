"""Layouts and baked rooms, kept on disk so that each is worked out once on a machine, not once in each process."""

import hashlib
import platform
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

import pbp_core
from pbp_core.support.files import write_bytes

# A scene follows from the code and data in these folders, and from the arithmetic of these packages.
SOURCES = (Path(__file__).parent, Path(__file__).parents[1] / "assets", Path(pbp_core.__file__).parent)
PACKAGES = ("numpy", "embreex")
KEPT_FOLDERS = 3  # one for each installation of PbP that was used lately
_DIGEST_BYTES = 32


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """Returns what `make` gives. It is called only if the entry is missing or damaged, or the cache is out of reach."""
    with suppress(OSError, ValueError):
        stored = (_folder() / name).read_bytes()
        if stored[:_DIGEST_BYTES] == _digest(name, stored[_DIGEST_BYTES:]):
            return stored[_DIGEST_BYTES:]
    content = make()
    with suppress(OSError, ValueError):  # a cache that cannot be written costs only time
        write_bytes(_folder() / name, _digest(name, content) + content)
    return content


def _digest(name: str, content: bytes) -> bytes:
    """The name counts too, so that one sound entry cannot stand in for another."""
    return hashlib.sha256(name.encode() + content).digest()


@cache
def _folder() -> Path:
    """Returns this installation's folder, and deletes those that have gone unused for longest."""
    from huggingface_hub import cached_assets_path

    folder: Path = cached_assets_path("pbp", "scenes", source_key(SOURCES, PACKAGES))
    with suppress(OSError):
        folder.touch()
        for unused in sorted(folder.parent.iterdir(), key=lambda other: -other.stat().st_mtime)[KEPT_FOLDERS:]:
            shutil.rmtree(unused)
    return folder


def source_key(sources: Iterable[Path], packages: Iterable[str]) -> str:
    """Returns a hash of the files in these folders, and of the versions of Python and of these packages."""
    versions = [[found.version for found in distributions(name=name)] for name in packages]
    key = hashlib.sha256(repr([platform.machine(), platform.python_version(), *versions]).encode())
    for source in sources:
        for path in sorted(source.rglob("*.*")):
            if "__pycache__" not in path.parts and path.is_file():
                key.update(path.read_bytes())
    return key.hexdigest()[:16]
