"""The robot's pose, and the inverse kinematics that turns it into the joints of robot.xml."""

from math import acos, atan2, cos, hypot, radians, sin
from typing import NamedTuple

from generation.rendering.assets.meshes import Array

LINK = 0.36
HAND = 0.2
WRIST_DROP = 0.06
HEAD_FORWARD, HEAD_RISE = 0.03, 0.42
OPEN_GRIP = 0.044


class Pose(NamedTuple):
    """The base; the fingertips, as seen from the base; the hand's angles; and the head's.

    The defaults are the arm tucked in for driving. `tilt` tips what is held, and `grip` is half the fingers' gap.
    """

    x: float
    y: float
    yaw: float
    forward: float = 0.25
    left: float = 0.0
    z: float = 0.72
    hand: float = radians(55)
    pitch: float = radians(55)
    tilt: float = 0.0
    grip: float = OPEN_GRIP
    pan: float = 0.0
    nod: float = radians(22)

    @property
    def lift(self) -> float:
        return self.z + HAND * sin(self.pitch) + WRIST_DROP

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose._make([a + (b - a) * share for a, b in zip(self, other, strict=True)])

    def tucked(self, z: float) -> "Pose":
        return Pose(self.x, self.y, self.yaw, z=z, grip=self.grip, pan=self.pan, nod=self.nod)

    def seen_from_base(self, point: Array) -> tuple[float, float]:
        dx, dy = point[0] - self.x, point[1] - self.y
        return dx * cos(self.yaw) + dy * sin(self.yaw), dy * cos(self.yaw) - dx * sin(self.yaw)

    def touching(self, point: Array) -> "Pose":
        forward, left = self.seen_from_base(point)
        return self._replace(forward=forward, left=left, z=float(point[2]))

    def looking_at(self, point: Array) -> "Pose":
        forward, left = self.seen_from_base(point)
        forward -= HEAD_FORWARD
        return self._replace(
            pan=atan2(left, forward), nod=atan2(self.lift + HEAD_RISE - point[2], hypot(forward, left))
        )


def joints_of(pose: Pose, held_centre: tuple[float, float] = (0, 0)) -> list[float] | None:
    """In the order of robot.xml; `None` if the fingertips are out of reach. The elbow is kept to the right."""
    back = HAND * cos(pose.pitch)
    forward, left = pose.forward - back * cos(pose.hand), pose.left - back * sin(pose.hand)
    reach = hypot(forward, left)
    if reach > 2 * LINK:
        return None
    bend = acos(reach / (2 * LINK))
    shoulder = atan2(left, forward) - bend
    arm = [pose.lift, shoulder, 2 * bend, pose.hand - shoulder - 2 * bend, pose.pitch, pose.grip, pose.grip]
    return [pose.x, pose.y, pose.yaw, *arm, pose.tilt - pose.pitch, *held_centre, pose.pan, pose.nod]
