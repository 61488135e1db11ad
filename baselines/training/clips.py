"""Videos as ViViT takes them: two frames a second, padded with the last."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path

from pbp_core import Demonstration
from pbp_core.observation import footage_of
from pbp_core.support.files import write_bytes
from pbp_core.support.media import BACKENDS, EVEN

FRAMES_A_SECOND = 2
KEPT_UP_TO_BYTES = 2_000_000  # larger clips would fill a disk, so they are drawn anew each time


@dataclass(frozen=True)
class Clips:
    """A source of clips of one shape. A video that is too long for `frames` is spread over them."""

    frames: int
    size: int
    sampling: str = EVEN

    def of(self, recording: Demonstration) -> Any:
        shape = f"{self.frames}-{self.size}"
        return cached_view(recording, "clips", self.sampling, shape, lambda: self._draw(recording))

    def _draw(self, recording: Demonstration) -> Any:
        count = min(self.frames, ceil(footage_of(recording).seconds() * FRAMES_A_SECOND))
        drawn = recording.frames(count, size=self.size, sampling=self.sampling)
        return np.pad(drawn, [(0, self.frames - count), (0, 0), (0, 0), (0, 0)], mode="edge")


def cached_view(recording: Demonstration, kind: str, sampling: str, shape: str, make: Callable[[], Any]) -> Any:
    """An array that is made from a recording's frames. It is kept apart for each renderer, sampling and shape."""
    footage = footage_of(recording)
    renderer = f"{footage.backend}-{BACKENDS[footage.backend]}"
    path = cached_assets_path("pbp", kind, f"{renderer}-{sampling}-{shape}") / f"{footage.id}.npy"
    if path.exists():
        footage.note_use(sampling)
        return np.load(path)
    array = make()
    if array.nbytes <= KEPT_UP_TO_BYTES:
        file = io.BytesIO()
        np.save(file, array)
        write_bytes(path, file.getvalue())
    return array
