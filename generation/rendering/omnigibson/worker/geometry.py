"""Points and turns, between NumPy and the simulator's tensors."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
UP = np.array([0.0, 0.0, 1.0])


def array(tensor: Any) -> Array:
    return np.array(tensor.tolist(), float)


def tensor(values: Any) -> Any:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def bounds(thing: Any) -> tuple[Array, Array]:
    low, high = thing.aabb
    return array(low), array(high)


def centre(thing: Any) -> Array:
    low, high = bounds(thing)
    return (low + high) / 2


def position_of(thing: Any) -> Array:
    return array(thing.get_position_orientation()[0])


def put(thing: Any, position: Array, turn: Any = None) -> None:
    thing.set_position_orientation(
        position=tensor(position), orientation=tensor(turn.as_quat() if turn else (0, 0, 0, 1))
    )


def looking(eye: Array, target: Array) -> Any:
    """A camera looks along its -z, with its y up."""
    back = (eye - target) / np.linalg.norm(eye - target)
    right = np.cross(UP, back) / np.linalg.norm(np.cross(UP, back))
    return Rotation.from_matrix(np.column_stack([right, np.cross(back, right), back]))


def apart(first: Array, second: Array) -> float:
    """On the floor plan."""
    return float(np.hypot(*(first[:2] - second[:2])))
