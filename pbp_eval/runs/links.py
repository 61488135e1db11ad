"""How observations reach pixels, and how their run learns what its agent used.

Links are plain values, and they report through the run's folder. So any copy works, in any thread or process.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from generation.rendering.backends import renderer_for
from generation.rendering.renderer import Capability
from pbp_core.support.errors import UserError
from pbp_core.support.media import FPS
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.video_store import VideoStore
from pbp_eval.models.base import CallLog
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.runs.folder import RunFolder

OWN_CHOICE = "indices"  # what a run records as its sampling where the agent names the frames


@dataclass(frozen=True)
class RunLinks:
    """One run's links. With `practice`, as in training, a simulator does not change the run's protocol."""

    data: str
    hub_revision: str | None
    backend: str
    folder: RunFolder
    practice: bool = False

    @property
    def store(self) -> VideoStore:
        return open_store(self.data, self.hub_revision, self.backend)

    @property
    def source(self) -> str:
        """A name for where the run's frames come from, such as `embedded-3`."""
        render = self.store.provenance
        return "-".join(str(render[key]) for key in ("backend", "renderer_version", "frames") if key in render)

    def footage(self, recording_id: str) -> "RunFootage":
        return RunFootage(self, recording_id)

    def camera(self, config: str, scene: str, world: str) -> "RunCamera":
        return RunCamera(self, config, scene, world)

    def note_simulator(self) -> None:
        if not self.practice:
            self.folder.note_use(protocol=AnswerProtocol.LEGAL)

    def note_frames(self, key: object, count: int, sampling: list[str]) -> None:
        self.folder.note_use(render=self.store.provenance, sampling=sampling)
        if log := CallLog.current():
            log.frames[key] = count


@lru_cache(maxsize=1)
def open_store(data: str, hub_revision: str | None, backend: str) -> VideoStore:
    return VideoStore(DatasetReader(data, hub_revision), backend, one_renderer=True)


@dataclass(frozen=True)
class RunFootage:
    """One recording's pixels, as a run's agent sees them."""

    links: RunLinks
    id: str

    def frames(self, count: int, view: str, *, size: int, indices: Iterable[int] | None, sampling: str) -> Any:
        indices = None if indices is None else tuple(indices)
        frames = self.links.store.frames(self.id, FrameChoice.of(count, sampling, indices), view, size)
        sampling = sampling if indices is None else OWN_CHOICE
        self.links.note_frames((self.id, view, sampling, indices or count), len(frames), [sampling])
        return frames

    def frames_key(self, count: int, sampling: str) -> str:
        self.links.note_frames((self.id, "ego", sampling, count), count, [sampling])
        return f"{self.links.source}-{sampling}-{count}-{self.id}"

    def seconds(self) -> float:
        return self.links.store.length(self.id) / FPS


@dataclass
class RunCamera:
    """The head camera in one row's episode. `world` has no conditions."""

    links: RunLinks
    config: str
    scene: str
    world: str
    _camera: Any = field(default=None, repr=False)  # which keeps the motion so far

    def __reduce__(self) -> Any:
        return RunCamera, (self.links, self.config, self.scene, self.world)

    def __call__(self, steps: tuple[str, ...], size: int) -> Any:
        if not track_of(self.config).has_video:
            raise UserError(f"{self.config} has no video, so its turns have no frame. Choose another config.")
        renderer = renderer_for(self.links.backend)
        renderer.require(Capability.LIVE_CAMERA, "One run never mixes back ends: leave out --backend or --interactive.")
        row: Any = {"scene": self.scene, "world": self.world}
        self._camera = self._camera or renderer.live_camera(row)
        picture = self._camera.picture(steps, size)
        self.links.note_frames(steps, 1, [])
        return picture
