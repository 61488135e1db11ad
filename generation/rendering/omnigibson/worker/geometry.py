"""Points and rotations, between NumPy and the simulator's tensors."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
UP: Array = np.array([0.0, 0.0, 1.0])
NO_ROTATION = (0, 0, 0, 1)


def to_array(tensor: Any) -> Array:
    return np.array(tensor.tolist(), float)


def to_tensor(values: Any) -> Any:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def at_height(point: Array, height: float) -> Array:
    return np.append(point[:2], height)


def floor_distance(first: Array, second: Array) -> float:
    """The distance between two points as seen from above."""
    return float(np.hypot(*(first[:2] - second[:2])))


def blend(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


def bounds(body: Any) -> tuple[Array, Array]:
    """The low and the high corner of its bounding box."""
    low, high = body.aabb
    return to_array(low), to_array(high)


def centre(body: Any) -> Array:
    low, high = bounds(body)
    return (low + high) / 2


def underside(body: Any) -> Array:
    """The middle of the bottom of its bounding box."""
    low, high = bounds(body)
    return at_height((low + high) / 2, low[2])


def position_of(body: Any) -> Array:
    position, _ = body.get_position_orientation()
    return to_array(position)


def quaternion_of(body: Any) -> Array:
    _, quaternion = body.get_position_orientation()
    return to_array(quaternion)


def put(body: Any, position: Array, rotation: Any = None) -> None:
    quaternion = NO_ROTATION if rotation is None else rotation.as_quat()
    body.set_position_orientation(position=to_tensor(position), orientation=to_tensor(quaternion))


def rotated(vector: Array, rotation: Any) -> Array:
    return vector if rotation is None else np.array(rotation.apply(vector))


def camera_rotation(eye: Array, target: Array) -> Any:
    """A camera looks along its -z, with its y up."""
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross(UP, back)
    right /= np.linalg.norm(right)
    return Rotation.from_matrix(np.column_stack([right, np.cross(back, right), back]))
