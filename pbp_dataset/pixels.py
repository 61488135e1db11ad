"""A recording's frames, video and annotations, drawn on first use."""

from pathlib import Path
from typing import TYPE_CHECKING

from pbp_core.errors import UserError
from pbp_core.media import BACKEND, FPS, annotations_path, video_path
from pbp_dataset.loading import Data, locate

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

MAX_FRAMES = 1024


def frames(
    id: str, count: int = 8, view: str = "ego", data: Data = None, backend: str = BACKEND
) -> "NDArray[np.uint8]":
    """`count` evenly spaced frames, from the first to the last, as `[count, 512, 512, 3]`. No video is encoded."""
    import numpy as np

    from generation import rendering

    rendering.require_options([view], backend, FPS)
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_FRAMES:
        raise UserError(f"`count` must be a whole number from 1 to {MAX_FRAMES}, not {count!r}.")
    film = rendering.open_film(locate(data).recording(id), backend, FPS)
    indices = np.linspace(0, len(film) - 1, count).round().astype(int).tolist()
    return np.stack([pixels[..., :3] for pixels in film.frames(indices, view)])


def video(id: str, view: str = "ego", data: Data = None, backend: str = BACKEND, fps: int = FPS) -> Path:
    """The path of an H.264 MP4."""
    stored = locate(data)
    row = stored.recording(id)
    path = stored.media_root / video_path(row["id"], view, backend, fps)
    if not path.is_file():
        from generation import rendering

        rendering.require_options([view], backend, fps)
        rendering.render(row, stored.media_root, [view], backend, fps)
    return path


def annotations(id: str, data: Data = None, backend: str = BACKEND, fps: int = FPS) -> "pa.Table":
    """A row a frame: `frame`, `step`, `action`, and the base's `x`, `y` and `yaw`. This needs no GL."""
    import pyarrow.parquet as pq

    stored = locate(data)
    row = stored.recording(id)
    path = stored.media_root / annotations_path(row["id"], backend, fps)
    if path.is_file():
        return pq.read_table(path)
    from generation import rendering

    return rendering.annotations_of(row, rendering.open_film(row, backend, fps), backend, fps)
