"""The robot's pose, and the inverse kinematics that turns it into the joints of robot.xml."""

from math import atan2, cos, hypot, radians, sin
from typing import NamedTuple

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.geometry import Point

# From the middle of the base.
SHOULDER_FORWARD = -0.1
SHOULDER_LEFT = -0.14
HEAD_FORWARD = -0.09

SHORTEST_BOOM = 0.24  # from the shoulder to the wrist
LONGEST_SLIDE = 0.31  # of each of the boom's two moving tubes
HAND_LENGTH = 0.2
WRIST_DROP = 0.06
OPEN_GRIP = 0.044
DRIVING_EYE = 1.3
DRIVING_NOD = radians(22)
USUAL_FIELD = radians(66)


class Gaze(NamedTuple):
    """A way to look at a `point` in the home: from the height `eye`, and with this `field` of view."""

    point: Array
    eye: float = DRIVING_EYE
    field: float = USUAL_FIELD


class Pose(NamedTuple):
    """Where the robot is, and how it holds its arm and head.

    The defaults are for driving. The hand lies across the robot's chest, so that its load is in view and stays within
    the radius for which homes are laid out.
    """

    # The base, in the home.
    x: float
    y: float
    yaw: float
    # The fingertips, as seen from the base.
    forward: float = 0.16
    left: float = -0.04
    z: float = 1.1
    # The hand.
    hand_yaw: float = radians(80)
    pitch: float = radians(10)
    tilt: float = 0.0  # tips what is held
    grip: float = OPEN_GRIP  # half the fingers' gap
    # The head.
    eye: float = DRIVING_EYE  # its height
    pan: float = 0.0
    nod: float = DRIVING_NOD
    field: float = USUAL_FIELD  # of view

    @property
    def base(self) -> Point:
        return self.x, self.y

    @property
    def fingertips(self) -> tuple[float, float, float]:
        return self.forward, self.left, self.z

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose._make([start + (end - start) * share for start, end in zip(self, other, strict=True)])

    def seen_from_base(self, point: Array) -> tuple[float, float]:
        """How far forward and to the left it is."""
        x, y, _ = point.tolist()
        dx, dy = x - self.x, y - self.y
        return dx * cos(self.yaw) + dy * sin(self.yaw), dy * cos(self.yaw) - dx * sin(self.yaw)

    def touching(self, point: Array) -> "Pose":
        forward, left = self.seen_from_base(point)
        return self._replace(forward=forward, left=left, z=float(point[2]))

    def looking(self, gaze: Gaze) -> "Pose":
        forward, left = self.seen_from_base(gaze.point)
        forward -= HEAD_FORWARD
        nod = atan2(gaze.eye - gaze.point[2], hypot(forward, left))
        return self._replace(eye=gaze.eye, pan=atan2(left, forward), nod=nod, field=gaze.field)


def joints_of(pose: Pose, held_centre: tuple[float, float] = (0, 0)) -> list[float]:
    """In the order of robot.xml."""
    hand_from_above = HAND_LENGTH * cos(pose.pitch)
    boom_forward = pose.forward - hand_from_above * cos(pose.hand_yaw) - SHOULDER_FORWARD
    boom_left = pose.left - hand_from_above * sin(pose.hand_yaw) - SHOULDER_LEFT
    shoulder = atan2(boom_left, boom_forward)
    slide = (hypot(boom_forward, boom_left) - SHORTEST_BOOM) / 2
    lift = pose.z + HAND_LENGTH * sin(pose.pitch) + WRIST_DROP
    base = [pose.x, pose.y, pose.yaw]
    arm = [lift, shoulder, slide, slide, pose.hand_yaw - shoulder, pose.pitch]
    fingers = [pose.grip, pose.grip]
    held = [pose.tilt - pose.pitch, *held_centre]
    head = [pose.eye, pose.pan, pose.nod]
    return [*base, *arm, *fingers, *held, *head]
