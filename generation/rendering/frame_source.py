"""The frames of one plan, in colour, depth and segmentation, with the things in view and the cameras."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pbp_core.support.errors import require_choice
from pbp_core.support.media import CHANNELS, RGB, SIZE
from pbp_core.world.steps import kind_of

Pixels = NDArray[np.uint8]
Trajectory = Sequence[tuple[int, float, float, float]]  # for each frame: its step, and the base's x, y and heading
_OBJECTS = pa.schema(
    {
        "frame": pa.int32(),
        "thing": pa.string(),
        "kind": pa.string(),
        "segment": pa.int32(),
        "box": pa.list_(pa.int32(), 4),
        "pixels": pa.int32(),
    }
)
_CAMERAS = pa.schema(
    {
        "frame": pa.int32(),
        "intrinsics": pa.list_(pa.list_(pa.float64(), 3), 3),
        "pose": pa.list_(pa.list_(pa.float64(), 4), 4),
    }
)


class Geometry(NamedTuple):
    """What each pixel of a colour frame shows."""

    depth: NDArray[np.float32]  # in metres along the camera's axis, and 0 where no surface was drawn
    segmentation: NDArray[np.int32]  # 0 for whatever is no thing of the row


class Calibration(NamedTuple):
    """A camera, as OpenCV has it: x runs right, y down and z ahead, and a pixel's centre is at whole numbers."""

    intrinsics: NDArray[np.float64]  # 3 x 3, from the camera's frame to column and row
    pose: NDArray[np.float64]  # 4 x 4, from the camera's frame to the home's, which is that of the annotations


class FrameSource(ABC):
    """The frames of one plan, any of which can be drawn without the others.

    `things` has the ids of the row's objects and fixtures. In a segmentation the first is 1, the second 2, and so on.
    """

    things: Sequence[str]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def trajectory(self) -> Trajectory: ...

    @abstractmethod
    def key_frames(self, count: int) -> list[int]:
        """Returns exactly `count` frames in order of time, which show the results of the key steps."""

    @abstractmethod
    def frames(self, indices: Iterable[int], view: str, size: int = SIZE) -> Iterator[Pixels]:
        """Yields RGBA. A frame in which nothing has changed may be the same array again."""

    @abstractmethod
    def geometry(self, index: int, view: str, size: int = SIZE) -> Geometry:
        """Returns one frame's depth and segmentation, or raises `UserError` if the view has none."""

    @abstractmethod
    def calibration(self, index: int, view: str, size: int = SIZE) -> Calibration:
        """Returns one frame's camera, or raises `UserError` if the view has none. This needs no GL."""

    def array(self, indices: Iterable[int], view: str, size: int = SIZE, channel: str = RGB) -> NDArray[Any]:
        """Returns `[frames, size, size]` of depth or segmentation, or `[frames, size, size, 3]` of colour."""
        require_choice("channel", channel, CHANNELS)
        if channel != RGB:
            return np.stack([getattr(self.geometry(index, view, size), channel) for index in indices])
        rgba = np.stack(list(self.frames(indices, view, size)))
        # NumPy copies one plane at a time five times as fast as three at once.
        return np.stack([rgba[..., plane] for plane in range(3)], axis=-1)

    def objects(self, indices: Iterable[int], view: str, size: int = SIZE) -> pa.Table:
        """Returns a row for each thing in view in each frame. A frame that is asked for twice is listed once.

        A `box` is x0, y0, x1, y1 around the thing's visible pixels, with the ends excluded.
        """
        rows = []
        for index in dict.fromkeys(indices):
            segmentation = self.geometry(index, view, size).segmentation
            for segment in filter(None, np.unique(segmentation).tolist()):
                ys, xs = np.nonzero(segmentation == segment)
                thing = self.things[segment - 1]
                box = [xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]
                rows.append(
                    dict(zip(_OBJECTS.names, (index, thing, kind_of(thing), segment, box, len(xs)), strict=True))
                )
        return pa.Table.from_pylist(rows, _OBJECTS)

    def cameras(self, indices: Iterable[int], view: str, size: int = SIZE) -> pa.Table:
        """Returns a row for each of `indices`, with its `Calibration` as nested lists."""
        rows = []
        for index in indices:
            intrinsics, pose = self.calibration(index, view, size)
            rows.append({"frame": index, "intrinsics": intrinsics.tolist(), "pose": pose.tolist()})
        return pa.Table.from_pylist(rows, _CAMERAS)
