"""The Fetch robot's kinematics. Lengths and limits are those of its maker's URDF; the simulator's hand is checked."""

from dataclasses import dataclass, field
from math import atan2, cos, hypot, remainder, sin, tau
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from .geometry import Array, put, tensor
from .wire import RecordingError

SHOULDER, HEAD = (0.03265, 0.0, 0.72601), (-0.03375, 0.0, 1.03843)  # with the torso down
NECK = 0.14253
# After the shoulder's pan: each joint's offset from the last, and its axis.
CHAIN = (((0.117, 0, 0.06), 1), ((0.219, 0, 0), 0), ((0.133, 0, 0), 1), ((0.197, 0, 0), 0), ((0.1245, 0, 0), 1))
HAND = 0.1385 + 0.16645
# The torso, then the arm up to the wrist's flex. At rest the elbow is out to the side, clear of the camera.
LIMITS = np.array([(0, 0.385), (-1.6, 1.6), (-1.22, 1.51), (-3.1, 3.1), (-2.25, 2.25), (-3.1, 3.1), (-2.16, 2.16)])
REST = np.array([0.3, -1.3, 0.1, 1.6, 1.9, -0.7, 1.3])
WRIST_ROLL, OPEN = 1.8, 0.05
MISS = 0.03


@dataclass(frozen=True)
class Pose:
    """`base` is x, y and heading; `gaze` a point in the world. `tilt` turns the wrist, and what it holds."""

    base: Array
    gaze: Array
    arm: Array = field(default_factory=REST.copy)
    grip: float = OPEN
    tilt: float = 0.0

    def towards(self, other: "Pose", share: float) -> "Pose":
        mixed: Any = {name: own + (vars(other)[name] - own) * share for name, own in vars(self).items()}
        return Pose(**mixed)

    def to_world(self, point: Array) -> Array:
        return np.array(_turn(2, self.base[2]) @ point + (*self.base[:2], 0))

    def to_own(self, point: Array) -> Array:
        return np.array(_turn(2, -self.base[2]) @ (point - (*self.base[:2], 0)))

    @property
    def hand(self) -> Array:
        return self.to_world(_hand(self.arm)[0])

    def heading_to(self, point: Array) -> float:
        """The nearer way round."""
        turn = atan2(point[1] - self.base[1], point[0] - self.base[0]) - self.base[2]
        return float(self.base[2] + remainder(turn, tau))


def _turn(axis: int, angle: float) -> Array:
    matrix, first, second = np.eye(3), (axis + 1) % 3, (axis + 2) % 3
    matrix[first, first] = matrix[second, second] = cos(angle)
    matrix[second, first], matrix[first, second] = sin(angle), -sin(angle)
    return matrix


def _hand(arm: Array) -> tuple[Array, Array]:
    """Where it is and where it points, in the base's frame."""
    position, frame = np.add(SHOULDER, (0, 0, arm[0])), _turn(2, arm[1])
    for (offset, axis), angle in zip(CHAIN, arm[2:], strict=True):
        position, frame = position + frame @ offset, frame @ _turn(axis, angle)
    return position + frame[:, 0] * HAND, frame[:, 0]


def reach_at(height: float) -> float:
    """How far from the base's centre the hand comfortably gets."""
    rise = height - np.clip(height, 0.79, 1.17)
    return 0.1 + float(np.sqrt(max(0.0, 0.95**2 - rise**2)))


def arm_for(pose: Pose, point: Array, pitch: float) -> Array:
    """`pitch` is how far down the hand would rather point."""
    target = pose.to_own(point)
    pointing = np.append(target[:2] / np.hypot(*target[:2]) * cos(pitch), -sin(pitch))

    def errors(arm: Array) -> Array:
        position, direction = _hand(arm)
        return np.concatenate([position - target, 0.04 * (direction - pointing), 0.012 * (arm - REST)])

    start = np.clip(pose.arm, LIMITS[:, 0] + 1e-3, LIMITS[:, 1] - 1e-3)
    arm: Array = least_squares(errors, start, bounds=tuple(LIMITS.T), ftol=1e-3).x
    if np.linalg.norm(errors(arm)[:3]) > MISS:
        raise RecordingError(f"the arm cannot reach {point.round(2).tolist()}")
    return arm


def set_pose(robot: Any, pose: Pose) -> None:
    x, y, z = pose.to_own(pose.gaze) - HEAD - (0, 0, pose.arm[0])
    head = np.clip([atan2(y, x), atan2(-z, hypot(x, y) - NECK)], (-1.57, -0.76), (1.57, 1.45))
    for indices, values in [
        (robot.trunk_control_idx, pose.arm[:1]),
        (robot.arm_control_idx[robot.default_arm], [*pose.arm[1:], WRIST_ROLL - pose.tilt]),
        (robot.gripper_control_idx[robot.default_arm], [pose.grip] * 2),
        (robot.camera_control_idx, head),
    ]:
        robot.set_joint_positions(tensor(values), indices=indices)
    put(robot, np.append(pose.base[:2], 0), Rotation.from_euler("z", pose.base[2]))
    robot.keep_still()
