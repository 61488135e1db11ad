"""Videos as ViViT takes them: two frames a second, padded with the last."""

import io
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
        footage = footage_of(recording)
        renderer = f"{footage.backend}-{BACKENDS[footage.backend]}"
        folder = cached_assets_path("pbp", "clips", f"{renderer}-{self.sampling}-{self.frames}-{self.size}")
        path = folder / f"{footage.id}.npy"
        if path.exists():
            footage.note_use(self.sampling)
            return np.load(path)
        count = min(self.frames, ceil(footage.seconds() * FRAMES_A_SECOND))
        drawn = recording.frames(count, size=self.size, sampling=self.sampling)
        clip = np.pad(drawn, [(0, self.frames - count), (0, 0), (0, 0), (0, 0)], mode="edge")
        if clip.nbytes <= KEPT_UP_TO_BYTES:
            file = io.BytesIO()
            np.save(file, clip)
            write_bytes(path, file.getvalue())
        return clip
