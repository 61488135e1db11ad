"""The public functions that give a recording's frames, video and annotations."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pbp_core.support.media import DEFAULT_BACKEND, DEFAULT_COUNT, EVEN, FPS, SIZE
from pbp_dataset.loading import Data, locate
from pbp_dataset.videos.frame_choice import FrameChoice

if TYPE_CHECKING:
    import numpy as np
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
) -> "NDArray[np.uint8]":
    """`count` frames in order of time, as `[count, size, size, 3]`.

    They are evenly spaced from the first to the last. With `sampling="key"` they show the results of the steps that
    change the world. With `indices` they are exactly those frames.
    """
    return _store(data, backend).frames(id, FrameChoice.of(count, sampling, indices), view, size)


def frame_indices(
    id: str, count: int = DEFAULT_COUNT, sampling: str = EVEN, data: Data = None, backend: str = DEFAULT_BACKEND
) -> list[int]:
    """Which frames `frames` gives, as numbered in `annotations`. This needs no GL."""
    return _store(data, backend).frame_indices(id, FrameChoice.of(count, sampling))


def video(id: str, view: str = "ego", data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> Path:
    """The path of an H.264 MP4."""
    return _store(data, backend, fps).video(id, view)


def annotations(id: str, data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> "pa.Table":
    """A row a frame: `frame`, `step`, `action`, and the base's `x`, `y` and `yaw`. This needs no GL."""
    return _store(data, backend, fps).annotations(id)


def _store(data: Data, backend: str, fps: int = FPS) -> "VideoStore":
    from pbp_dataset.videos.video_store import VideoStore

    return VideoStore(locate(data), backend, fps)
