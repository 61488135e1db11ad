"""The pixels behind a demonstration."""

from dataclasses import dataclass
from typing import Any

import pbp_dataset
from baselines.run_folder import RunFolder
from generation.rendering import provenance
from pbp_core.media import BACKEND, FPS


@dataclass(frozen=True)
class RunFootage:
    """Looking at it is noted in the run's folder."""

    data: str
    folder: RunFolder
    id: str

    def frames(self, count: int, view: str) -> Any:
        pixels = pbp_dataset.frames(self.id, count, view, self.data)
        self.folder.note_render(provenance(BACKEND, FPS))
        return pixels

    def seconds(self) -> float:
        return len(pbp_dataset.annotations(self.id, self.data)) / FPS
