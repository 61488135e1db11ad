"""The public functions that give a recording's frames, video and annotations."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pbp_core.support.media import DEFAULT_BACKEND, DEFAULT_COUNT, EVEN, FPS, RGB, SIZE
from pbp_dataset.loading import Data, locate
from pbp_dataset.videos.frame_choice import FrameChoice

if TYPE_CHECKING:
    import pyarrow as pa
    from numpy.typing import NDArray

    from pbp_dataset.videos.video_store import VideoStore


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
    channel: str = RGB,
) -> "NDArray[Any]":
    """Returns frames of a recording, in order of time.

    Args:
        id: The `id` of a row or of a demonstration.
        count: How many frames.
        view: `ego`, `third` or `map`.
        data: A folder or a Hub id, as for `load`.
        backend: `embedded` or `omnigibson`.
        size: Pixels a side.
        indices: Exactly these frames, in place of `count` and `sampling`.
        sampling: `even` spaces them from the first to the last. `key` shows the results of the steps.
        channel: `rgb`, `depth` or `segmentation`. They are aligned, pixel for pixel.

    Returns:
        Colour as uint8 `[count, size, size, 3]`, or `[count, size, size]` of float32 metres or int32 segments.

    Example:
        `pbp_dataset.frames(row["id"], 8, size=224, channel="depth")`
    """
    return _store(data, backend).frames(id, FrameChoice.of(count, sampling, indices), view, size, channel)


def objects(
    id: str,
    count: int = DEFAULT_COUNT,
    view: str = "ego",
    data: Data = None,
    backend: str = DEFAULT_BACKEND,
    *,
    size: int = SIZE,
    indices: Iterable[int] | None = None,
    sampling: str = EVEN,
) -> "pa.Table":
    """Returns the things in view in the frames that `frames` gives for the same arguments.

    Returns:
        A row for each thing in each distinct frame: `frame` (its number in `annotations`), `thing`, `kind`, `segment`
        (its number in the segmentation), `box` (x0, y0, x1, y1, the ends excluded) and `pixels`.

    Example:
        `pbp_dataset.objects(row["id"], sampling="key").to_pylist()`
    """
    return _store(data, backend).table("objects", id, FrameChoice.of(count, sampling, indices), view, size)


def cameras(
    id: str,
    count: int = DEFAULT_COUNT,
    view: str = "ego",
    data: Data = None,
    backend: str = DEFAULT_BACKEND,
    *,
    size: int = SIZE,
    indices: Iterable[int] | None = None,
    sampling: str = EVEN,
) -> "pa.Table":
    """Returns the cameras of the frames that `frames` gives for the same arguments. This needs no OpenGL.

    Returns:
        A row a frame: `frame`, `intrinsics` (3 x 3, as in OpenCV) and `pose` (4 x 4, from the camera to the home).

    Example:
        `numpy.array(pbp_dataset.cameras(row["id"])["pose"].to_pylist())`
    """
    return _store(data, backend).table("cameras", id, FrameChoice.of(count, sampling, indices), view, size)


def frame_indices(
    id: str, count: int = DEFAULT_COUNT, sampling: str = EVEN, data: Data = None, backend: str = DEFAULT_BACKEND
) -> list[int]:
    """Returns which frames `frames` gives for these arguments, as numbered in `annotations`. This needs no OpenGL."""
    return _store(data, backend).frame_indices(id, FrameChoice.of(count, sampling))


def video(id: str, view: str = "ego", data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> Path:
    """Returns the path of an H.264 MP4, which is downloaded or rendered on first use. `fps` is 8 or 30."""
    return _store(data, backend, fps).video(id, view)


def annotations(id: str, data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> "pa.Table":
    """Returns a row a frame: `frame`, `step`, `action`, and the base's `x`, `y` and `yaw`. This needs no OpenGL."""
    return _store(data, backend, fps).annotations(id)


def _store(data: Data, backend: str, fps: int = FPS) -> "VideoStore":
    from pbp_dataset.videos.video_store import VideoStore

    return VideoStore(locate(data), backend, fps)
