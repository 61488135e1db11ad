"""Videos as ViViT takes them: two frames a second, padded with the last."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path

from pbp_core import Demonstration, write_bytes

FRAMES_A_SECOND = 2
KEPT_UP_TO_BYTES = 2_000_000  # larger clips would fill a disk, so they are drawn anew each time


@dataclass(frozen=True)
class Clips:
    """A source of clips of one shape. A video that is too long for `frames` is spread over them."""

    frames: int
    size: int
    sampling: str = "even"

    def of(self, recording: Demonstration) -> Any:
        key = recording.frames_key(self.frames, self.sampling)
        return cached_array(f"clips-{self.size}", key, lambda: self._draw(recording))

    def _draw(self, recording: Demonstration) -> Any:
        count = min(self.frames, ceil(recording.seconds() * FRAMES_A_SECOND))
        drawn = recording.frames(count, size=self.size, sampling=self.sampling)
        return np.pad(drawn, [(0, self.frames - count), (0, 0), (0, 0), (0, 0)], mode="edge")


def cached_array(kind: str, frames_key: str, make: Callable[[], Any]) -> Any:
    """Returns an array that is made from some frames, and keeps it on disk."""
    path = cached_assets_path("pbp", kind) / f"{frames_key}.npy"
    if path.exists():
        return np.load(path)
    array = make()
    if array.nbytes <= KEPT_UP_TO_BYTES:
        file = io.BytesIO()
        np.save(file, array)
        write_bytes(path, file.getvalue())
    return array
