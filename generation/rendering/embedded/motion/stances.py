"""Where the robot stands, and how it holds its hand, to work at a piece of furniture.

Standpoints are in the piece's frame, so that y is negative in front of it. Between steps the robot is in the piece's
lane, with its arm tucked in, so it can always turn and drive off.
"""

from math import radians, remainder, tau
from typing import NamedTuple

from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import Point, between
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.placing import Site


class Access(NamedTuple):
    """A way to reach a slot."""

    working_distance: float  # from the base to the slot
    pitches: tuple[int, ...]  # of the hand, in degrees, in the order in which they are tried


ACCESS = {"top": Access(0.6, (55, 72, 90)), "front": Access(0.74, (20, 10))}
LANE_INSET = 0.13  # the lane before a piece ends so far short of its sides
NEAREST_BASE_Y = -0.24
# Where the base stands along a piece that has a door.
WAITING_AT_DOOR_X = 0.1
WORKING_THROUGH_DOOR_X = -0.02
SWINGING_DOOR_X = 0.22
LOWEST_TUCK = 0.3
PRESS_FROM = 0.06  # how far from a switch the fingertips pause


def in_lane(piece: Piece, along: float = 0.0) -> Point:
    """Where the robot stands to deal with a place so far `along` the piece's front."""
    if piece.has_door:
        return WAITING_AT_DOOR_X, -piece.lane
    limit = max(0.0, piece.size.width / 2 - LANE_INSET)
    return min(max(along, -limit), limit), -piece.lane


def standing(now: Pose, piece: Piece, standpoint: Point) -> Pose:
    """Facing the piece, with arm and head as for driving, and the grip as it is `now`."""
    x, y, _ = piece.to_world((*standpoint, 0)).tolist()
    return Pose(x, y, nearest_turn(now, piece.facing), grip=now.grip)


def nearest_turn(now: Pose, yaw: float) -> float:
    """The same heading, less than half a turn from the present one."""
    return now.yaw + remainder(yaw - now.yaw, tau)


def waiting(now: Pose, piece: Piece, along: float = 0.0, z: float | None = None) -> Pose:
    """In the lane, with the hand tucked in: at the height `z`, or else as for driving."""
    pose = standing(now, piece, in_lane(piece, along))
    return pose if z is None else pose._replace(z=max(z, LOWEST_TUCK))


def working(now: Pose, site: Site, pitch_degrees: float) -> Pose:
    """Within reach of the site, and with the hand's angles for it, but not yet reaching."""
    x, lane_y = in_lane(site.piece, site.along)
    if site.piece.has_lid:
        x = site.along
    elif site.piece.has_door:
        x = WORKING_THROUGH_DOOR_X
    y = site.slot.y - ACCESS[site.slot.access].working_distance
    pose = standing(now, site.piece, (x, min(max(y, lane_y), NEAREST_BASE_Y)))
    return pose._replace(hand_yaw=site.angle, pitch=radians(pitch_degrees))


def holding_handle(now: Pose, piece: Piece, opening: float) -> Pose:
    """The base follows a lid in. At a door it stands clear of the swing, and turns after the handle."""
    if piece.has_lid:
        pose = standing(now, piece, between(in_lane(piece), (0, -0.3), opening))._replace(hand_yaw=0)
    else:
        pose = standing(now, piece, (SWINGING_DOOR_X, -piece.lane))
        pose = pose._replace(yaw=pose.yaw + radians(60) * opening, hand_yaw=radians(10 - 25 * opening))
    return pose._replace(pitch=radians(15)).touching(piece.to_world(piece.handle_at(opening)))


class Press(NamedTuple):
    """The poses in which the robot gets ready to press a switch, and presses it."""

    ready: Pose
    pressing: Pose


def press_switch(now: Pose, piece: Piece) -> Press:
    switch = piece.marker("switch")
    along, _, _ = switch.numbers.tolist()
    touching = waiting(now, piece, along).touching(piece.to_world(switch.numbers))._replace(hand_yaw=radians(35))
    if "top" in switch.words:
        pressing = touching._replace(pitch=radians(55))
        return Press(pressing._replace(z=pressing.z + PRESS_FROM), pressing)
    pressing = touching._replace(pitch=radians(15))
    return Press(pressing._replace(forward=pressing.forward - PRESS_FROM), pressing)


def press_remote_control(now: Pose) -> Press:
    """It is pointed ahead, from wherever the robot stands."""
    ready = Pose(now.x, now.y, now.yaw, forward=0.2, left=-0.08, z=1.08, hand_yaw=radians(25), grip=now.grip)
    return Press(ready, ready._replace(forward=0.23))
