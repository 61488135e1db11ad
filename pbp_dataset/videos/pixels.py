"""A recording's frames, video and annotations, downloaded or drawn on first use."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, EMBEDDED, FPS, RenderFile, require_options
from pbp_dataset.loading import Data, locate

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    from pbp_dataset.reader import DatasetReader

MAX_FRAMES = 1024


def frames(
    id: str, count: int = 8, view: str = "ego", data: Data = None, backend: str = EMBEDDED
) -> "NDArray[np.uint8]":
    """`count` evenly spaced frames, from the first to the last, as `[count, 512, 512, 3]`. No video is encoded."""
    return Pixels(locate(data), backend).frames(id, count, view)


def video(id: str, view: str = "ego", data: Data = None, backend: str = EMBEDDED, fps: int = FPS) -> Path:
    """The path of an H.264 MP4."""
    return Pixels(locate(data), backend, fps).video(id, view)


def annotations(id: str, data: Data = None, backend: str = EMBEDDED, fps: int = FPS) -> "pa.Table":
    """A row a frame: `frame`, `step`, `action`, and the base's `x`, `y` and `yaw`. This needs no GL."""
    return Pixels(locate(data), backend, fps).annotations(id)


@dataclass(frozen=True)
class Pixels:
    """One back end's renders of one dataset."""

    dataset: "DatasetReader"
    backend: str = EMBEDDED
    fps: int = FPS

    def frames(self, recording_id: str, count: int, view: str) -> "NDArray[np.uint8]":
        import numpy as np

        from generation.rendering import job as rendering

        require_options([view], self.backend, self.fps)
        if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_FRAMES:
            raise UserError(f"`count` must be a whole number from 1 to {MAX_FRAMES}, not {count!r}.")

        def evenly_spaced(length: int) -> list[int]:
            return list(np.linspace(0, length - 1, count).round().astype(int).tolist())

        if self.backend == EMBEDDED:
            film = rendering.open_film(self.dataset.recording(recording_id), self.fps)
            return np.stack([pixels[..., :3] for pixels in film.frames(evenly_spaced(len(film)), view)])
        with rendering.render_extra(), self.video(recording_id, view).open("rb") as file:
            from generation.rendering.encoding import reader

            video = reader(file)
            return np.array(video.get_batch(evenly_spaced(len(video))).asnumpy())

    def video(self, recording_id: str, view: str) -> Path:
        require_options([view], self.backend, self.fps)
        # A video never lies without its annotations, which say what version any further view must be of.
        self.held(recording_id, ANNOTATIONS)
        if path := self.held(recording_id, view):
            return path
        from generation.rendering import job as rendering
        from pbp_dataset.videos.sealing import render_and_seal

        row = self._row_to_draw(recording_id, view)
        job = rendering.RenderJob(self.dataset.media_root, [view], self.backend, self.fps)
        render_and_seal(job, row)
        return job.video(row, view)

    def annotations(self, recording_id: str) -> "pa.Table":
        from pbp_dataset.integrity import read_table

        require_options([], self.backend, self.fps)
        if path := self.held(recording_id, ANNOTATIONS):
            return read_table(path)
        from generation.rendering import job as rendering

        row = self._row_to_draw(recording_id, ANNOTATIONS)
        track = rendering.open_film(row, self.fps).track()
        return rendering.annotations_of(row, track, rendering.provenance(self.backend, self.fps))

    def _row_to_draw(self, recording_id: str, kind: str) -> Row:
        """Only the embedded back end draws on demand, and it never stands in for another."""
        row = self.dataset.recording(recording_id)
        if self.backend != EMBEDDED:
            command = f"pbp render {row['id']} --backend {self.backend} --fps {self.fps} --omnigibson-python PATH"
            raise UserError(f"{self.backend} has not rendered this recording's {kind}. Run `{command}` first.")
        return row

    def held(self, recording_id: str, kind: str) -> Path | None:
        """The file, if it was rendered before, here or by whoever pushed the dataset. A damaged one is refused."""
        from pbp_dataset.renders import require_sound_render

        file = RenderFile(str(recording_id).strip().lower(), kind, self.backend, self.fps)
        path = self.dataset.media_root / file.path
        if self.dataset.hub_revision:
            from pbp_dataset.hub import fetch

            if pushed := fetch.index_of(self.dataset).get(file.path):  # which spares downloading the pool
                return fetch.fetch_render(self.dataset, pushed)
        row = self.dataset.recording(recording_id)
        if not path.is_file():
            return None
        require_sound_render(self.dataset.media_root, row, file)
        return path
