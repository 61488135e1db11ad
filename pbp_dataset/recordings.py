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
    """Returns frames of a recording, in order of time. Only those are drawn, and no video is encoded.

    Depth is in metres along the camera's axis, and is 0 in the rare crack between triangles. In the segmentation, each
    object and fixture of the row has one number in all its frames, and the robot, walls and other furniture are 0. A
    vessel's contents, dirt and foam count as the thing that bears them. Glass counts as a surface, except where an
    object shows through it, such as food in an oven. Steam, shadows and tap water never count.

    Videos of OmniGibson or of an earlier renderer cannot be drawn on demand. Their frames are decoded from the stored
    video and resized, and a key frame is the last frame of its step. They have no depth, segmentation, `objects` or
    `cameras`, and nor has the map.

    On Linux, drawing uses a GPU where there is one: under `accelerate`, `torchrun` or `srun`, that of the process's
    local rank. EGL ignores `CUDA_VISIBLE_DEVICES`, so set `GLCONTEXT_DEVICE_INDEX` to choose a device.

    Args:
        id: The `id` of a row or of a demonstration.
        count: How many frames, from 1 to 1,024. A video that has fewer repeats some.
        view: `ego`, `third` or `map`.
        data: A folder or a Hub id, as for `load`.
        backend: `embedded` or `omnigibson`.
        size: Pixels a side, from 16 to 2,048. Frames are drawn at that size, so small ones are cheaper. Edges are not
            smoothed, and below 160 the map leaves out the rooms' names.
        indices: Exactly these frames, in this order, numbered as in `annotations`. It stands in for `count` and
            `sampling`.
        sampling: `even` spaces them from the first to the last. `key` shows the results of the steps, as
            `frame_indices` describes.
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
        A `pyarrow.Table` with a row for each thing in each distinct frame. Its columns are `frame` (its number in
        `annotations`), `thing`, `kind`, `segment` (its number in the segmentation), `box` (x0, y0, x1, y1, the ends
        excluded) and `pixels`.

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

    As in OpenCV, x runs right, y down and z ahead, and pixels' centres are at whole numbers. So the pixel in column `u`
    and row `v` shows the point `depth[v, u] * inv(intrinsics) @ (u, v, 1)`. `pose` takes that point to the frame of
    `annotations`, in which z is up. The camera zooms, so `intrinsics` change from frame to frame.

    Returns:
        A `pyarrow.Table` with a row for each frame. Its columns are `frame`, `intrinsics` (3 x 3) and `pose` (4 x 4).

    Example:
        `numpy.array(pbp_dataset.cameras(row["id"])["pose"].to_pylist())`
    """
    return _store(data, backend).table("cameras", id, FrameChoice.of(count, sampling, indices), view, size)


def frame_indices(
    id: str, count: int = DEFAULT_COUNT, sampling: str = EVEN, data: Data = None, backend: str = DEFAULT_BACKEND
) -> list[int]:
    """Returns which frames `frames` gives for these arguments, as numbered in `annotations`. This needs no OpenGL.

    Key frames are dealt out in this order, until there are `count`:

    1. One for each kind of treatment, such as cooking, washing or pouring.
    2. One for each place where things are left, and for each window or light that is left another way than it was
       found. Then one for each plate on which food is served.
    3. More of those sorts, in turns: the second mug that is washed, the second toy on the shelf.
    4. Putting things where they are treated, then picking things up, then the doors, taps and tools on the way.
    5. The first frame, the last, and frames in the longest gaps.

    Within its step, a key frame is the moment that says most. It shows the thing in the gripper or in its place, the
    stream and the final level, the foam or splashes, or the food through an oven's door.

    Example:
        `pbp_dataset.frame_indices(row["id"], 8, sampling="key")`
    """
    return _store(data, backend).frame_indices(id, FrameChoice.of(count, sampling))


def video(id: str, view: str = "ego", data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> Path:
    """Returns the path of an H.264 MP4, which is downloaded or rendered on first use. A damaged one is refused.

    The arguments are those of `frames`, and `fps` is 8 or 30.

    Example:
        `pbp_dataset.video(row["id"], view="third")`
    """
    return _store(data, backend, fps).video(id, view)


def annotations(id: str, data: Data = None, backend: str = DEFAULT_BACKEND, fps: int = FPS) -> "pa.Table":
    """Returns what happens in each frame of a recording's videos. This needs no OpenGL.

    Returns:
        A `pyarrow.Table` with a row for each frame. Its columns are `frame` (from 0), `step` (an index into `actions`),
        `action`, and the base's `x` and `y` in metres and `yaw` in radians. Every step has at least one frame.

    Example:
        `pbp_dataset.annotations(row["id"])["action"].to_pylist()`
    """
    return _store(data, backend, fps).annotations(id)


def _store(data: Data, backend: str, fps: int = FPS) -> "VideoStore":
    from pbp_dataset.videos.video_store import VideoStore

    return VideoStore(locate(data), backend, fps)
