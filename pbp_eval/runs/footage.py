"""The pixels behind a demonstration."""

from dataclasses import dataclass
from typing import Any

from generation.rendering.job import provenance
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.runs.folder import RunFolder


@dataclass(frozen=True)
class RunFootage:
    """One recording's pixels, as a run's agent sees them. Looking at them is noted in the run's folder."""

    pixels: Pixels
    folder: RunFolder
    id: str

    @property
    def backend(self) -> str:
        return self.pixels.backend

    def frames(self, count: int, view: str) -> Any:
        frames = self.pixels.frames(self.id, count, view)
        self.folder.note_render(provenance(self.pixels.backend, self.pixels.fps))
        return frames

    def seconds(self) -> float:
        return len(self.pixels.annotations(self.id)) / self.pixels.fps
