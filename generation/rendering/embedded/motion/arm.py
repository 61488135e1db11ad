"""The robot's pose, and the inverse kinematics that turns it into the joints of robot.xml."""

from math import acos, atan2, cos, hypot, radians, sin
from typing import NamedTuple

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.geometry import Point

LINK_LENGTH = 0.36  # of the upper arm, and of the forearm
HAND_LENGTH = 0.2
WRIST_DROP = 0.06
# The head camera, from the shoulder.
HEAD_FORWARD = 0.03
HEAD_RISE = 0.42
OPEN_GRIP = 0.044


class Pose(NamedTuple):
    """Where the robot is, and how it holds its arm and head. The defaults are the arm tucked in for driving."""

    # The base, in the home.
    x: float
    y: float
    yaw: float
    # The fingertips, as seen from the base.
    forward: float = 0.25
    left: float = 0.0
    z: float = 0.72
    # The hand.
    hand_yaw: float = radians(55)
    pitch: float = radians(55)
    tilt: float = 0.0  # tips what is held
    grip: float = OPEN_GRIP  # half the fingers' gap
    # The head.
    pan: float = 0.0
    nod: float = radians(22)

    @property
    def base(self) -> Point:
        return self.x, self.y

    @property
    def fingertips(self) -> tuple[float, float, float]:
        return self.forward, self.left, self.z

    @property
    def lift(self) -> float:
        """The height of the shoulder."""
        return self.z + HAND_LENGTH * sin(self.pitch) + WRIST_DROP

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose._make([start + (end - start) * share for start, end in zip(self, other, strict=True)])

    def tucked(self, z: float) -> "Pose":
        return Pose(self.x, self.y, self.yaw, z=z, grip=self.grip, pan=self.pan, nod=self.nod)

    def seen_from_base(self, point: Array) -> tuple[float, float]:
        """How far forward and to the left it is."""
        dx, dy = point[0] - self.x, point[1] - self.y
        return dx * cos(self.yaw) + dy * sin(self.yaw), dy * cos(self.yaw) - dx * sin(self.yaw)

    def touching(self, point: Array) -> "Pose":
        forward, left = self.seen_from_base(point)
        return self._replace(forward=forward, left=left, z=float(point[2]))

    def looking_at(self, point: Array) -> "Pose":
        forward, left = self.seen_from_base(point)
        forward -= HEAD_FORWARD
        down = self.lift + HEAD_RISE - point[2]
        return self._replace(pan=atan2(left, forward), nod=atan2(down, hypot(forward, left)))


def joints_of(pose: Pose, held_centre: tuple[float, float] = (0, 0)) -> list[float] | None:
    """In the order of robot.xml; `None` if the fingertips are out of reach. The elbow is kept to the right."""
    hand_from_above = HAND_LENGTH * cos(pose.pitch)
    wrist_forward = pose.forward - hand_from_above * cos(pose.hand_yaw)
    wrist_left = pose.left - hand_from_above * sin(pose.hand_yaw)
    reach = hypot(wrist_forward, wrist_left)
    if reach > 2 * LINK_LENGTH:
        return None
    bend = acos(reach / (2 * LINK_LENGTH))  # between either link and the line from shoulder to wrist
    shoulder = atan2(wrist_left, wrist_forward) - bend
    elbow = 2 * bend
    wrist = pose.hand_yaw - shoulder - elbow
    base = [pose.x, pose.y, pose.yaw]
    arm = [pose.lift, shoulder, elbow, wrist, pose.pitch]
    fingers = [pose.grip, pose.grip]
    held = [pose.tilt - pose.pitch, *held_centre]
    return [*base, *arm, *fingers, *held, pose.pan, pose.nod]
