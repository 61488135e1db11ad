"""The Fetch robot's kinematics. Lengths and limits are those of its maker's URDF; the simulator's hand is checked."""

from dataclasses import dataclass, field
from math import atan2, cos, hypot, remainder, sin, tau
from typing import Any

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from .geometry import UP, Array, at_height, put, to_tensor
from .wire import RecordingError

X_AXIS, Y_AXIS, Z_AXIS = range(3)
# In the base's frame, with the torso down.
SHOULDER_POSITION = np.array([0.03265, 0.0, 0.72601])
HEAD_POSITION = np.array([-0.03375, 0.0, 1.03843])
NECK_LENGTH = 0.14253
HEAD_LOWEST = (-1.57, -0.76)  # pan and tilt
HEAD_HIGHEST = (1.57, 1.45)
# The joints after the shoulder's pan: each one's offset from the last, and its axis.
ARM_CHAIN = (
    ((0.117, 0, 0.06), Y_AXIS),
    ((0.219, 0, 0), X_AXIS),
    ((0.133, 0, 0), Y_AXIS),
    ((0.197, 0, 0), X_AXIS),
    ((0.1245, 0, 0), Y_AXIS),
)
WRIST_TO_HAND = 0.1385 + 0.16645
# An `arm` is seven numbers: the torso's lift, the shoulder's pan, and the angles of the chain.
ARM_LOWEST = np.array([0, -1.6, -1.22, -3.1, -2.25, -3.1, -2.16])
ARM_HIGHEST = np.array([0.385, 1.6, 1.51, 3.1, 2.25, 3.1, 2.16])
RESTING_ARM = np.array([0.3, -1.3, 0.1, 1.6, 1.9, -0.7, 1.3])  # the elbow is out to the side, clear of the camera
RESTING_WRIST_ROLL = 1.8
WIDEST_GRIP = 0.05
LARGEST_MISS = 0.03


@dataclass(frozen=True)
class FetchPose:
    """Where the robot stands, where it looks, and how it holds its arm."""

    base: Array  # x, y and heading
    gaze: Array  # a point in the world
    arm: Array = field(default_factory=RESTING_ARM.copy)
    grip: float = WIDEST_GRIP
    tilt: float = 0.0  # of the wrist, and of what it holds

    @property
    def place(self) -> Array:
        return self.base[:2]

    @property
    def heading(self) -> float:
        return float(self.base[2])

    @property
    def hand(self) -> Array:
        position, _ = _hand_position_and_direction(self.arm)
        return self.to_world(position)

    def towards(self, other: "FetchPose", progress: float) -> "FetchPose":
        ends = vars(other)
        blended: Any = {name: start + (ends[name] - start) * progress for name, start in vars(self).items()}
        return FetchPose(**blended)

    def to_world(self, point: Array) -> Array:
        return np.array(_rotation_matrix(Z_AXIS, self.heading) @ point + at_height(self.place, 0))

    def to_own(self, point: Array) -> Array:
        return np.array(_rotation_matrix(Z_AXIS, -self.heading) @ (point - at_height(self.place, 0)))

    def heading_to(self, point: Array) -> float:
        """The heading that faces `point`, reached by turning the shorter way."""
        x, y = point[:2] - self.place
        turn = atan2(y, x) - self.heading
        return self.heading + remainder(turn, tau)


def _rotation_matrix(axis: int, angle: float) -> Array:
    """SciPy's rotations are too slow for the solver's inner loop."""
    first = (axis + 1) % 3
    second = (axis + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = cos(angle)
    matrix[second, first] = sin(angle)
    matrix[first, second] = -sin(angle)
    return matrix


def _hand_position_and_direction(arm: Array) -> tuple[Array, Array]:
    """In the base's frame."""
    torso_lift, shoulder_pan, *angles = arm
    position = SHOULDER_POSITION + torso_lift * UP
    frame = _rotation_matrix(Z_AXIS, shoulder_pan)
    for (offset, axis), angle in zip(ARM_CHAIN, angles, strict=True):
        position = position + frame @ offset
        frame = frame @ _rotation_matrix(axis, angle)
    direction = frame[:, X_AXIS]
    return position + direction * WRIST_TO_HAND, direction


def reach_at(height: float) -> float:
    """How far from the base's centre the hand comfortably gets."""
    shoulder_height = np.clip(height, 0.79, 1.17)  # as near as the torso can bring it
    arm_length = 0.95
    rise = height - shoulder_height
    return 0.1 + float(np.sqrt(max(0.0, arm_length**2 - rise**2)))


def arm_for(pose: FetchPose, point: Array, pitch: float) -> Array:
    """The arm that brings the hand to `point`. `pitch` is how far down the hand would rather point."""
    target = pose.to_own(point)
    outwards = target[:2] / np.hypot(*target[:2])
    wanted_direction = at_height(outwards * cos(pitch), -sin(pitch))

    def errors(arm: Array) -> Array:
        """The position matters most, then the direction, then staying near the resting arm."""
        position, direction = _hand_position_and_direction(arm)
        return np.concatenate([position - target, 0.04 * (direction - wanted_direction), 0.012 * (arm - RESTING_ARM)])

    start = np.clip(pose.arm, ARM_LOWEST + 1e-3, ARM_HIGHEST - 1e-3)
    arm: Array = least_squares(errors, start, bounds=(ARM_LOWEST, ARM_HIGHEST), ftol=1e-3).x
    reached, _ = _hand_position_and_direction(arm)
    if np.linalg.norm(reached - target) > LARGEST_MISS:
        raise RecordingError(f"the arm cannot reach {point.round(2).tolist()}")
    return arm


def set_pose(robot: Any, pose: FetchPose) -> None:
    torso_lift, *arm_angles = pose.arm
    x, y, z = pose.to_own(pose.gaze) - HEAD_POSITION - torso_lift * UP
    head_pan = atan2(y, x)
    head_tilt = atan2(-z, hypot(x, y) - NECK_LENGTH)
    for indices, values in [
        (robot.trunk_control_idx, [torso_lift]),
        (robot.arm_control_idx[robot.default_arm], [*arm_angles, RESTING_WRIST_ROLL - pose.tilt]),
        (robot.gripper_control_idx[robot.default_arm], [pose.grip, pose.grip]),
        (robot.camera_control_idx, np.clip([head_pan, head_tilt], HEAD_LOWEST, HEAD_HIGHEST)),
    ]:
        robot.set_joint_positions(to_tensor(values), indices=indices)
    put(robot, at_height(pose.place, 0), Rotation.from_euler("z", pose.heading))
    robot.keep_still()
