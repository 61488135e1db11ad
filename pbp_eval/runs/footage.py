"""The pixels behind a demonstration or a turn. Looking at them is noted in the run's folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from generation.rendering.backends import renderer_for
from generation.rendering.renderer import Capability, LiveCamera
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import provenance
from pbp_core.tracks import track_of
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.pixels import Pixels
from pbp_eval.runs.folder import RunFolder

OWN_CHOICE = "indices"  # what a run records as its sampling where the agent names the frames


@dataclass(frozen=True)
class RunFootage:
    """One recording's pixels, as a run's agent sees them."""

    pixels: Pixels
    folder: RunFolder
    id: str

    @property
    def backend(self) -> str:
        return self.pixels.backend

    def frames(self, count: int, view: str, *, size: int, indices: Iterable[int] | None, sampling: str) -> Any:
        frames = self.pixels.frames(self.id, FrameChoice.of(count, sampling, indices), view, size)
        self.note_use(sampling if indices is None else OWN_CHOICE)
        return frames

    def note_use(self, sampling: str) -> None:
        self.folder.note_render(provenance(self.pixels.backend, self.pixels.fps), sampling)

    def seconds(self) -> float:
        return self.pixels.length(self.id) / self.pixels.fps


class RunCamera:
    """The present state of one row's episode, as a run's agent sees it."""

    def __init__(self, pixels: Pixels, folder: RunFolder, row: Row) -> None:
        self._pixels = pixels
        self._folder = folder
        self._row = row
        self._config = row["level"]
        self._camera: LiveCamera | None = None

    def picture(self, steps: Sequence[str], size: int) -> Any:
        if not track_of(self._config).has_video:
            raise UserError(f"{self._config} has no video, so its turns have no frame. Choose another config.")
        renderer = renderer_for(self._pixels.backend)
        renderer.require(Capability.LIVE_CAMERA, "One run never mixes back ends: leave out --backend or --interactive.")
        self._camera = self._camera or renderer.live_camera(self._row)
        picture = self._camera.picture(steps, size)
        self._folder.note_render(provenance(self._pixels.backend, self._pixels.fps))
        return picture
