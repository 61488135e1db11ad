"""Frames that were drawn before, kept on disk for all of a machine's processes."""

import io
import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash
from filelock import FileLock
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes

LIMIT_VARIABLE = "PBP_FRAME_CACHE_GB"
DEFAULT_LIMIT_GB = 10
FORMAT = 1
_SHARE_KEPT = 0.9  # of the limit, when room must be made: listing the entries is too slow to do for each new one
_LOCK_SECONDS = 10
_DIGEST_BYTES = 16


def cached(key: object, draw: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """Returns what `draw` gives, which the `repr` of `key` must decide.

    It is called only if the entry is missing or damaged. A cache that is out of reach costs only time.
    """
    limit = _limit_bytes()
    if not limit:
        return draw()
    name = xxhash.xxh3_128_hexdigest(repr((FORMAT, key)).encode())
    with suppress(OSError):
        if (frames := _read(_folder() / name[:2] / name)) is not None:
            return frames
    frames = draw()
    with suppress(OSError, UserError):
        _write(_folder() / name[:2] / name, frames, limit)
    return frames


def _limit_bytes() -> int:
    text = os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT_GB
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return int(float(text) * 1e9)
    raise UserError(f"{LIMIT_VARIABLE} is {text!r}. Set it to a number of gigabytes, or to 0 for no cache.")


def _folder() -> Path:
    return cached_assets_path("pbp", "frame-cache")


def _digest(path: Path, content: bytes) -> bytes:
    """The name counts too, so that one sound entry cannot stand in for another."""
    return xxhash.xxh3_128_digest(path.name.encode() + content)


def _read(path: Path) -> NDArray[Any] | None:
    stored = path.read_bytes()
    content = stored[_DIGEST_BYTES:]
    if stored[:_DIGEST_BYTES] != _digest(path, content):
        return None
    with suppress(OSError):
        os.utime(path)  # those that went unused for longest are deleted first
    frames: NDArray[Any] = np.load(io.BytesIO(pa.input_stream(pa.py_buffer(content), "zstd").read()))
    return frames


def _write(path: Path, frames: NDArray[Any], limit: int) -> None:
    """The file `size` keeps a running total. It errs only upwards, and is counted afresh when it nears the limit."""
    plain = io.BytesIO()
    np.save(plain, frames)
    content = pa.compress(plain.getbuffer(), "zstd", asbytes=True)
    content = _digest(path, content) + content
    if len(content) > limit:
        return
    folder = path.parents[1]
    with FileLock(folder / "lock", timeout=_LOCK_SECONDS):
        try:
            used = int((folder / "size").read_bytes())
        except (OSError, ValueError):
            used = limit
        if used + len(content) > limit:
            used = _shrink(folder, int(limit * _SHARE_KEPT) - len(content))
        write_bytes(folder / "size", b"%d" % (used + len(content)))
        write_bytes(path, content)


def _shrink(folder: Path, room: int) -> int:
    """Deletes the least recently used entries until the rest fit in `room` bytes, and returns their size."""
    entries = sorted(((path.stat(), path) for path in folder.glob("*/*")), key=lambda entry: entry[0].st_mtime_ns)
    used = sum(status.st_size for status, _ in entries)
    for status, path in entries:
        if used <= room:
            break
        path.unlink(missing_ok=True)
        used -= status.st_size
    return used
