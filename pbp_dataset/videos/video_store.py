"""A recording's frames, video and annotations, downloaded or drawn on first use."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import (
    ANNOTATIONS,
    BACKENDS,
    DEFAULT_BACKEND,
    DEFAULT_COUNT,
    EVEN,
    FPS,
    SIZE,
    RenderFile,
    provenance,
    require_options,
    require_size,
)
from pbp_dataset.loading import Data, locate
from pbp_dataset.videos.frame_choice import FrameChoice

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from generation.rendering.frame_source import FrameSource
    from generation.rendering.renderer import Watcher
    from pbp_dataset.hub.index import IndexedRender
    from pbp_dataset.reader import DatasetReader


def frames(
    id: str,
    count: int = DEFAULT_COUNT,
    view: str = "ego",
    data: Data = None,
    backend: str = DEFAULT_BACKEND,
    *,
    size: int = SIZE,
    indices: Iterable[int] | None = None,
    sampling: str = EVEN,
) -> "NDArray[np.uint8]":
    """`count` frames in order of time, as `[count, size, size, 3]`.

    They are evenly spaced from the first to the last. With `sampling="key"` they show the results of the steps that
    change the world. With `indices` they are exactly those frames.
    """
    return VideoStore(locate(data), backend).frames(id, FrameChoice.of(count, sampling, indices), view, size)


def frame_indices(
    id: str, count: int = DEFAULT_COUNT, sampling: str = EVEN, data: Data = None, backend: str = DEFAULT_BACKEND
) -> list[int]:
    """Which frames `frames` gives, as numbered in `annotations`. This needs no GL."""
    return VideoStore(locate(data), backend).frame_indices(id, FrameChoice.of(count, sampling))


def video(id: str, view: str = "ego", data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> Path:
    """The path of an H.264 MP4."""
    return VideoStore(locate(data), backend, fps).video(id, view)


def annotations(id: str, data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> "pa.Table":
    """A row a frame: `frame`, `step`, `action`, and the base's `x`, `y` and `yaw`. This needs no GL."""
    return VideoStore(locate(data), backend, fps).annotations(id)


@dataclass(frozen=True)
class VideoStore:
    """One back end's renders of one dataset.

    Frames agree with what is stored of their recording, whichever version drew that. With `one_renderer`, as in a run,
    they all come from today's version instead.
    """

    dataset: "DatasetReader"
    backend: str = DEFAULT_BACKEND
    fps: int = FPS
    one_renderer: bool = False

    def frames(self, recording_id: str, choice: FrameChoice, view: str, size: int = SIZE) -> "NDArray[np.uint8]":
        from pbp_dataset.videos.stored import decode

        require_options([view], self.backend, self.fps)
        require_size(size)
        if not self._is_drawn(recording_id):
            path = self.video(recording_id, view)
            # To add that view, the recording may just have been brought up to date.
            if not self._is_drawn(recording_id):
                if self.one_renderer:
                    self._require_todays_version(recording_id)
                return decode(path, choice, partial(self._key_frames, recording_id), int(size))
        episode = self._episode(recording_id)
        return episode.array(choice.among(len(episode), episode.key_frames), view, int(size))

    def frame_indices(self, recording_id: str, choice: FrameChoice) -> list[int]:
        require_options([], self.backend, self.fps)
        return choice.among(self.length(recording_id), partial(self._key_frames, recording_id))

    def length(self, recording_id: str) -> int:
        """In frames."""
        return len(self._episode(recording_id) if self._is_drawn(recording_id) else self.annotations(recording_id))

    def is_outdated(self, recording_id: str) -> bool:
        """Whether an earlier renderer stored it. Asking for a view that it lacks then replaces its other views too."""
        version = self._stored_version(recording_id)
        return version is not None and version < BACKENDS[self.backend]

    def _key_frames(self, recording_id: str, count: int) -> list[int]:
        from pbp_dataset.videos.stored import annotated_key_frames

        if self._is_drawn(recording_id):
            return self._episode(recording_id).key_frames(count)
        step_of_frame = self.annotations(recording_id)["step"].to_pylist()
        return annotated_key_frames(self.dataset.recording(recording_id), step_of_frame, count)

    def _require_todays_version(self, recording_id: str) -> None:
        version = self._stored_version(recording_id)
        if version != BACKENDS[self.backend]:
            cause = f"{recording_id} is from {self.backend}'s renderer version {version}, and a run uses only today's"
            raise UserError(f"{cause}. Run `pbp render --update --backend {self.backend}` first.")

    def video(self, recording_id: str, view: str, watch: "Watcher | None" = None) -> Path:
        require_options([view], self.backend, self.fps)
        # A video never lies without its annotations, which say what version any further view must be of.
        self.held(recording_id, ANNOTATIONS)
        if path := self.held(recording_id, view):
            return path
        from pbp_dataset.videos.render_spec import RenderSpec
        from pbp_dataset.videos.sealing import render_and_seal

        row = self._row_to_draw(recording_id, view)
        spec = RenderSpec(self.dataset.media_root, [view], self.backend, self.fps, watch=watch)
        render_and_seal(spec, row)
        return spec.video(row, view)

    def annotations(self, recording_id: str) -> "pa.Table":
        from pbp_dataset.integrity import read_table

        require_options([], self.backend, self.fps)
        if path := self.held(recording_id, ANNOTATIONS):
            return read_table(path)
        from pbp_dataset.videos.render_spec import annotations_of

        row = self._row_to_draw(recording_id, ANNOTATIONS)
        version = self._stored_version(recording_id)
        if version not in (None, BACKENDS[self.backend]):
            cause = f"The annotations of {row['id']} are missing, and its videos are from renderer version {version}"
            raise UserError(f"{cause}. Copy them too, or run `pbp render {row['id']} --update`.")
        trajectory = self._episode(recording_id).trajectory()
        return annotations_of(row, trajectory, provenance(self.backend, self.fps))

    def _episode(self, recording_id: str) -> "FrameSource":
        from generation.rendering.backends import renderer_for

        return renderer_for(self.backend).episode(self.dataset.recording(recording_id), self.fps)

    def _draws_on_demand(self) -> bool:
        from generation.rendering.backends import renderer_for
        from generation.rendering.renderer import Capability

        return renderer_for(self.backend).can(Capability.ON_DEMAND)

    def _is_drawn(self, recording_id: str) -> bool:
        """Whether its frames are drawn on demand. Otherwise they are decoded from a stored video."""
        if not self._draws_on_demand():
            return False
        return self.one_renderer or self._stored_version(recording_id) in (None, BACKENDS[self.backend])

    def _stored_version(self, recording_id: str) -> int | None:
        from pbp_dataset.render_checks import stored_version

        file = self._file(recording_id, ANNOTATIONS)
        pushed = self._pushed(file)
        return pushed.renderer_version if pushed else stored_version(self.dataset.media_root, file)

    def _file(self, recording_id: str, kind: str) -> RenderFile:
        return RenderFile(str(recording_id).strip().lower(), kind, self.backend, self.fps)

    def _pushed(self, file: RenderFile) -> "IndexedRender | None":
        """The Hub's copy, unless a later renderer has since drawn the recording here."""
        if not self.dataset.hub_revision:
            return None
        from pbp_dataset.hub.fetch import index_of
        from pbp_dataset.render_checks import stored_version

        pushed = index_of(self.dataset).get(file.path)
        if pushed and pushed.renderer_version >= (stored_version(self.dataset.media_root, file) or 0):
            return pushed
        return None

    def _row_to_draw(self, recording_id: str, kind: str) -> Row:
        """A back end that draws on demand never stands in for one that does not."""
        row = self.dataset.recording(recording_id)
        if not self._draws_on_demand():
            command = f"pbp render {row['id']} --backend {self.backend} --fps {self.fps} --omnigibson-python PATH"
            raise UserError(f"{self.backend} has not rendered this recording's {kind}. Run `{command}` first.")
        return row

    def held(self, recording_id: str, kind: str) -> Path | None:
        """The file, if it was rendered before, here or by whoever pushed the dataset. A damaged one is refused."""
        from pbp_dataset.render_checks import require_sound_render

        file = self._file(recording_id, kind)
        path = self.dataset.media_root / file.path
        if pushed := self._pushed(file):  # which spares downloading the pool
            from pbp_dataset.hub.fetch import fetch_render

            return fetch_render(self.dataset, pushed)
        row = self.dataset.recording(recording_id)
        if not path.is_file():
            return None
        require_sound_render(self.dataset.media_root, row, file)
        return path
