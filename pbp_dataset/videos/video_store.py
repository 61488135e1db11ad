"""A recording's frames, video and annotations, whether they are stored, on the Hub or yet to be drawn.

`generation` is imported only where it is needed, so that a stored video opens even if a user's own module shadows it.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image

from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import (
    ANNOTATIONS,
    BACKENDS,
    CHANNELS,
    DEFAULT_BACKEND,
    FPS,
    RGB,
    SIZE,
    RenderFile,
    provenance,
    require_options,
    require_size,
)
from pbp_core.support.progress import notice
from pbp_core.tasks.task import Task
from pbp_core.world.steps import parse_step
from pbp_dataset import frame_tables
from pbp_dataset.hub.index import IndexedRender, fetch_render, index_of
from pbp_dataset.integrity import read_table
from pbp_dataset.manifest import FrameSet
from pbp_dataset.reader import DatasetReader
from pbp_dataset.render_checks import require_sound_render, stored_version
from pbp_dataset.videos import frame_cache
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.helper_process import with_driver

if TYPE_CHECKING:
    from generation.rendering.frame_source import FrameSource
    from generation.rendering.renderer import Renderer, Watcher

GeometryTable = Literal["objects", "cameras"]
_say_once = cache(notice)


@dataclass(frozen=True)
class VideoStore:
    """One back end's renders of one dataset.

    Frames agree with what is stored of their recording, whichever version drew that. With `one_renderer`, as in a run,
    they all come from today's version instead.
    """

    dataset: DatasetReader
    backend: str = DEFAULT_BACKEND
    fps: int = FPS
    one_renderer: bool = False

    def __post_init__(self) -> None:
        require_options([], self.backend, self.fps)

    @property
    def provenance(self) -> dict[str, Any]:
        """What a run records of its frames. It says so if they are the JPEG pictures of the config `frames`."""
        is_stored = self.dataset.manifest.frames and self._draws_on_demand() and self._cannot_draw
        return provenance(self.backend, self.fps) | ({"frames": "jpeg"} if is_stored else {})

    def frames(
        self, recording_id: str, choice: FrameChoice, view: str, size: int = SIZE, channel: str = RGB
    ) -> NDArray[Any]:
        require_options([view], self.backend, self.fps)
        require_size(size)
        require_choice("channel", channel, CHANNELS)
        if channel != RGB:
            self._require_geometry(recording_id)
        elif not self._is_drawn(recording_id):
            path = self.video(recording_id, view)
            # To add that view, the recording may just have been brought up to date.
            if not self._is_drawn(recording_id):
                return self._decode(recording_id, path, choice, int(size))
        if channel == RGB and "frames" in self.provenance:
            return self._read_frames(recording_id, choice, view, int(size))
        row = self.dataset.recording(recording_id)
        call = (self.backend, self.fps, row, choice, view, int(size), channel)
        key = (self._pixel_key(), row["scene"], row["world"], row["actions"], self.fps, *call[3:])
        return frame_cache.cached(key, partial(with_driver, draw_frames, *call))

    def table(self, name: GeometryTable, recording_id: str, choice: FrameChoice, view: str, size: int) -> pa.Table:
        """Returns the objects in view, or the cameras, of the frames that `frames` gives."""
        require_options([view], self.backend, self.fps)
        require_size(size)
        self._require_geometry(recording_id)
        row, indices = self.dataset.recording(recording_id), self.frame_indices(recording_id, choice)
        return with_driver(_draw_table, self.backend, self.fps, row, name, indices, view, int(size))

    def frame_indices(self, recording_id: str, choice: FrameChoice) -> list[int]:
        return choice.among(self.length(recording_id), partial(self._key_frames, recording_id))

    def length(self, recording_id: str) -> int:
        """Returns the number of frames in the recording's video."""
        return len(self._episode(recording_id) if self._is_drawn(recording_id) else self.annotations(recording_id))

    def video(self, recording_id: str, view: str, watch: "Watcher | None" = None) -> Path:
        require_options([view], self.backend, self.fps)
        # A video never lies without its annotations, which say what version any further view must be of.
        self.held(recording_id, ANNOTATIONS)
        if path := self.held(recording_id, view):
            return path
        from pbp_dataset.videos.render_spec import RenderSpec

        row = self._row_to_draw(recording_id, view)
        spec = RenderSpec(self.dataset.media_root, [view], self.backend, self.fps, watch=watch)
        with_driver(spec.render, row)
        return spec.path(row, view)

    def annotations(self, recording_id: str) -> pa.Table:
        if path := self.held(recording_id, ANNOTATIONS):
            return read_table(path)
        from pbp_dataset.videos.render_spec import annotations_of

        row = self._row_to_draw(recording_id, ANNOTATIONS)
        if (version := self._version(recording_id)) != BACKENDS[self.backend]:
            cause = f"The annotations of {row['id']} are missing, and its videos are from renderer version {version}"
            raise UserError(f"{cause}. Copy them too, or run `pbp render {row['id']} --update`.")
        return annotations_of(row, self._episode(recording_id).trajectory(), provenance(self.backend, self.fps))

    def held(self, recording_id: str, kind: str) -> Path | None:
        """Returns the file if it was rendered before, here or by whoever pushed it. A damaged one is refused."""
        file = self._file(recording_id, kind)
        if pushed := self._pushed(file):  # which spares downloading the pool
            return fetch_render(self.dataset, pushed)
        path, row = self.dataset.media_root / file.path, self.dataset.recording(recording_id)
        if not path.is_file():
            return None
        require_sound_render(self.dataset.media_root, row, file)
        return path

    def is_outdated(self, recording_id: str) -> bool:
        """Whether an earlier renderer stored it. Asking for a view that it lacks then replaces its other views too."""
        return self._version(recording_id) < BACKENDS[self.backend]

    def _require_geometry(self, recording_id: str) -> None:
        from generation.rendering.renderer import Capability

        _renderer(self.backend).require(Capability.GEOMETRY, "Choose another back end.")
        if not self._is_drawn(recording_id):
            cause = f"{recording_id} is stored from renderer version {self._version(recording_id)}"
            remedy = f"Run `pbp render {recording_id} --update` first"
            raise UserError(f"{cause}, which left no depth, segmentation, objects or cameras. {remedy}.")

    def _pixel_key(self) -> str:
        return with_driver(_renderer(self.backend).pixel_key)

    @cached_property
    def _cannot_draw(self) -> str | None:
        """Why nothing can be drawn here, if that is so."""
        try:
            self._pixel_key()
        except UserError as error:
            return str(error)
        return None

    def _read_frames(self, recording_id: str, choice: FrameChoice, view: str, size: int) -> NDArray[np.uint8]:
        """The config `frames` stands in for drawing only if it has just what is asked for, from today's renderer."""
        held, name = frame_tables.require_frames(self.dataset).of, self._file(recording_id, view).id
        wanted = frame_set_of(self.backend, view, choice, size)
        instead = f"{self._cannot_draw} Without that there is only the config frames"
        if held != wanted or choice.indices or self.fps != FPS:
            raise UserError(f"{instead}, which has {held}, not {'chosen `indices`' if choice.indices else wanted}.")
        frames = frame_tables.read_frames(self.dataset, name)
        if frames is None:
            self.dataset.recording(name)  # a wrong id has a better message
            raise UserError(f"{instead}, which lacks the recording {name}.")
        _say_once(f"Nothing can be drawn here, so frames are the JPEG pictures that {self.dataset.name} holds.")
        return frames

    def _decode(self, recording_id: str, path: Path, choice: FrameChoice, size: int) -> NDArray[np.uint8]:
        """Returns frames of a stored video that cannot be drawn on demand: OmniGibson's, or an earlier renderer's."""
        from generation.rendering.encoding import reader

        if self.one_renderer and (version := self._version(recording_id)) != BACKENDS[self.backend]:
            cause = f"{recording_id} is from {self.backend}'s renderer version {version}, and a run uses only today's"
            raise UserError(f"{cause}. Run `pbp render --update --backend {self.backend}` first.")
        with path.open("rb") as file:
            video = reader(file)
            frames = video.get_batch(choice.among(len(video), partial(self._key_frames, recording_id))).asnumpy()
        return np.stack([np.asarray(Image.fromarray(frame).resize((size, size))) for frame in frames])

    def _key_frames(self, recording_id: str, count: int) -> list[int]:
        from generation.rendering.key_steps import key_steps, padded

        if self._is_drawn(recording_id):
            return self._episode(recording_id).key_frames(count)
        # Annotations do not say when in a step its result shows best, so each key step gives its last frame.
        row, step_of_frame = self.dataset.recording(recording_id), self.annotations(recording_id)["step"].to_pylist()
        last_frame_of = {step: frame for frame, step in enumerate(step_of_frame)}
        steps = [step for step in map(parse_step, row["actions"]) if step]
        chosen = key_steps(Task.from_json(row["world"]).world, steps, count)
        return padded([last_frame_of[step] for step in chosen], len(step_of_frame), count)

    def _episode(self, recording_id: str) -> "FrameSource":
        return _renderer(self.backend).episode(self.dataset.recording(recording_id), self.fps)

    def _draws_on_demand(self) -> bool:
        from generation.rendering.renderer import Capability

        return _renderer(self.backend).can(Capability.ON_DEMAND)

    def _is_drawn(self, recording_id: str) -> bool:
        """Whether its frames are drawn on demand. Otherwise they are decoded from a stored video."""
        return self._draws_on_demand() and (self.one_renderer or self._version(recording_id) == BACKENDS[self.backend])

    def _row_to_draw(self, recording_id: str, kind: str) -> Row:
        """A back end that draws on demand never stands in for one that does not."""
        row = self.dataset.recording(recording_id)
        if not self._draws_on_demand():
            command = f"pbp render {row['id']} --backend {self.backend} --fps {self.fps} --omnigibson-python PATH"
            raise UserError(f"{self.backend} has not rendered this recording's {kind}. Run `{command}` first.")
        return row

    def _version(self, recording_id: str) -> int:
        """Returns the renderer version of what is stored of the recording, or else today's."""
        file = self._file(recording_id, ANNOTATIONS)
        if pushed := self._pushed(file):
            return pushed.renderer_version
        return stored_version(self.dataset.media_root, file) or BACKENDS[self.backend]

    def _file(self, recording_id: str, kind: str) -> RenderFile:
        return RenderFile(str(recording_id).strip().lower(), kind, self.backend, self.fps)

    def _pushed(self, file: RenderFile) -> IndexedRender | None:
        """Returns the Hub's copy, unless a later renderer has since drawn the recording here."""
        pushed = index_of(self.dataset).get(file.path) if self.dataset.hub_revision else None
        if pushed and pushed.renderer_version >= (stored_version(self.dataset.media_root, file) or 0):
            return pushed
        return None


def frame_set_of(backend: str, view: str, choice: FrameChoice, size: int) -> FrameSet:
    """Returns the set of frames that today's renderer would draw."""
    chosen: dict[str, Any] = {"view": view, "count": choice.count, "size": size, "sampling": choice.sampling}
    return FrameSet(backend=backend, renderer_version=BACKENDS[backend], **chosen)


def draw_frames(
    backend: str, fps: int, row: Row, choice: FrameChoice, view: str, size: int, channel: str
) -> NDArray[Any]:
    episode = _renderer(backend).episode(row, fps)
    return episode.array(choice.among(len(episode), episode.key_frames), view, size, channel)


def _draw_table(
    backend: str, fps: int, row: Row, name: GeometryTable, indices: list[int], view: str, size: int
) -> pa.Table:
    episode = _renderer(backend).episode(row, fps)
    return (episode.objects if name == "objects" else episode.cameras)(indices, view, size)


def _renderer(backend: str) -> "Renderer":
    from generation.rendering.backends import renderer_for

    return renderer_for(backend)
