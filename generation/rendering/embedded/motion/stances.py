"""Where the robot stands, and how it holds its hand, to work at a piece of furniture.

Standpoints are in the piece's frame, so that y is negative in front of it.
"""

from math import radians
from typing import NamedTuple

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import Point, between
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.mover import Mover
from generation.rendering.embedded.motion.placing import Site


class Access(NamedTuple):
    """A way to reach a slot."""

    waiting_y: float  # of the base
    working_distance: float  # from the base to the slot
    pitches: tuple[int, ...]  # of the hand, in degrees, in the order in which they are tried


ACCESS = {"top": Access(-0.56, 0.62, (55, 72, 90)), "front": Access(-0.8, 0.86, (20, 10))}
CLEAR_OF_DOOR_X = 0.02
BEFORE_THE_MIDDLE = (CLEAR_OF_DOOR_X, ACCESS["front"].waiting_y)
NEAREST_BASE_Y = -0.29
LOWEST_TUCK = 0.3
NARROW = 0.3  # a piece that is narrower is little more than its switch
PRESS_FROM = 0.06  # how far from a switch the fingertips pause


def middle_of(piece: Piece) -> Array:
    """The point in the home that the robot looks at, to look at the whole piece."""
    if piece.size.width < NARROW:
        _, _, height = piece.point("switch")
    elif piece.slots:
        height = piece.slots[0].z
    else:
        height = piece.size.top * 0.75
    behind_the_front = 0.15 if piece.slots else 0
    return piece.to_world((0, behind_the_front, height))


def standpoint_for(site: Site) -> Point:
    behind_a_door = site.piece.has_door and not site.piece.has_lid
    x = CLEAR_OF_DOOR_X if behind_a_door else site.slot.x
    return x, ACCESS[site.slot.access].waiting_y


def waiting_pose(mover: Mover, site: Site, z: float, nearer: float = 0) -> Pose:
    """Before the site, with the hand tucked in at height `z`."""
    x, y = standpoint_for(site)
    y = min(y + nearer, ACCESS["top"].waiting_y)
    return mover.pose_before(site.piece, (x, y)).tucked(max(z, LOWEST_TUCK))


def working_pose(mover: Mover, site: Site, pitch_degrees: float) -> Pose:
    """Within reach of the site, and with the hand's angles for it, but not yet reaching."""
    x, _ = standpoint_for(site)
    y = min(site.slot.y - ACCESS[site.slot.access].working_distance, NEAREST_BASE_Y)
    return mover.pose_before(site.piece, (x, y))._replace(hand_yaw=site.angle, pitch=radians(pitch_degrees))


def holding_handle(mover: Mover, piece: Piece, opening: float) -> Pose:
    """The base follows a lid in, and backs away from a door."""
    if piece.has_lid:
        when_shut, when_open = (-0.15, -0.7), (-0.15, -0.3)
    else:
        handle_x, _, _ = piece.point("handle")
        hinge_x, _, _ = piece.point("hinge")
        when_shut, when_open = (handle_x - 0.15, -0.76), (hinge_x + 0.3, -1.04)
    standing = mover.pose_before(piece, between(when_shut, when_open, opening))
    handle = piece.to_world(piece.handle_at(opening))
    return standing._replace(hand_yaw=0, pitch=radians(15)).touching(handle).looking_at(handle)


class Press(NamedTuple):
    """The poses in which the robot gets ready to press a switch, and presses it, and what it looks at meanwhile."""

    ready: Pose
    pressing: Pose
    gaze: Array


def press_switch(mover: Mover, piece: Piece) -> Press:
    switch = piece.marker("switch")
    switch_x, _, _ = switch.numbers
    point = piece.to_world(switch.numbers)
    x = min(max(switch_x, -piece.size.width / 2 + 0.2), 0.0)
    y = ACCESS["top"].waiting_y
    if "top" in switch.words:
        standing = mover.pose_before(piece, (x, y))
        pressing = standing._replace(hand_yaw=radians(35), pitch=radians(55)).touching(point)
        ready = pressing._replace(z=pressing.z + PRESS_FROM)
    else:
        standing = mover.pose_before(piece, (x, y - 0.12))
        pressing = standing._replace(hand_yaw=radians(35), pitch=radians(15)).touching(point)
        ready = pressing._replace(forward=pressing.forward - PRESS_FROM)
    if piece.size.width > 0.5:  # so that what the switch does is in view too
        return Press(ready, pressing, point + (middle_of(piece) - point) * 0.4)
    return Press(ready, pressing, point)


def press_remote_control(mover: Mover, piece: Piece) -> Press:
    """It is raised towards the piece, from wherever the robot stands."""
    ready = mover.pose._replace(forward=0.34, z=0.95, hand_yaw=radians(10), pitch=radians(10))
    return Press(ready, ready._replace(forward=0.38), middle_of(piece))
