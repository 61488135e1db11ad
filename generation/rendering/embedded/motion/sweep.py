"""Boxes that hold the robot all through a straight move. Where they meet nothing, no pose on the way needs a check.

Their sides lie along the home's axes, as the furniture's do. The sizes are those of robot.xml, rounded up.
"""

from collections.abc import Sequence
from math import cos, dist, sin
from typing import NamedTuple

from generation.rendering.assets.props import model_of
from generation.rendering.embedded.layout.geometry import CEILING, Point
from generation.rendering.embedded.motion.arm import (
    HAND_LENGTH,
    LONGEST_SLIDE,
    SHORTEST_BOOM,
    SHOULDER_FORWARD,
    SHOULDER_LEFT,
    WRIST_DROP,
    Pose,
)
from pbp_core.world.steps import kind_of

BODY_RADIUS = 0.25  # of the base, the mast, the head, the carriage and the boom's tail
BODY_BOTTOM = 0.01
LIMB_RADIUS = 0.025  # of the boom and the wrist, and half the hand's thickness
HAND_RADIUS = 0.055  # half its width, with the fingers open
TUBE_LENGTH = 0.22
LONGEST_BOOM = SHORTEST_BOOM + 2 * LONGEST_SLIDE
LONGEST_REACH = BODY_RADIUS + LONGEST_BOOM + HAND_LENGTH

# The highest x, y and z, and then the lowest, negated. So one comparison tests all six sides.
Box = tuple[float, float, float, float, float, float]


class _Joints(NamedTuple):
    """Where the arm's joints are, in the home as seen from above. The hand turns about its knuckle, under the wrist."""

    shoulder: Point
    wrist: Point
    fingertips: Point
    knuckle_height: float
    boom_ahead: float  # how far the wrist is ahead of the shoulder


def swept_boxes(start: Pose, end: Pose, held: str) -> list[Box] | None:
    """`None` for a move that is not so simple: the load is tipped, or the boom may overstretch."""
    if start.tilt or end.tilt:
        return None
    first, last = _joints(start), _joints(end)
    bulge = _bulge(start, end)
    booms = dist(first.shoulder, first.wrist), dist(last.shoulder, last.wrist)
    if max(booms) + bulge >= LONGEST_BOOM:
        return None
    # A boom that is drawn in further than its tubes are long sticks out at both ends.
    overhang = max(0.0, TUBE_LENGTH + bulge - min(first.boom_ahead, last.boom_ahead))

    lowest_tips, highest_tips = sorted((start.z, end.z))
    lowest_knuckle, highest_knuckle = sorted((first.knuckle_height, last.knuckle_height))
    margin = LIMB_RADIUS + bulge
    arm_top = highest_knuckle + WRIST_DROP + margin
    boom_bottom = lowest_knuckle + WRIST_DROP - margin
    hand_bottom = min(lowest_tips, lowest_knuckle - bulge) - LIMB_RADIUS
    wrists = first.wrist, last.wrist
    tips = first.fingertips, last.fingertips
    boxes = [
        _box((start.base, end.base), BODY_RADIUS + overhang, BODY_BOTTOM, CEILING),
        _box((first.shoulder, last.shoulder, *wrists), margin + overhang, boom_bottom, arm_top),
        _box((*wrists, *tips), HAND_RADIUS + bulge, hand_bottom, max(arm_top, highest_tips + margin)),
    ]
    if held:
        load = model_of(kind_of(held))
        top = highest_tips - load.grasp_z + load.height
        boxes.append(_box(tips, load.grasp_x + load.radius + bulge, lowest_tips - load.grasp_z, top))
    return boxes


def _bulge(start: Pose, end: Pose) -> float:
    """How far turning can take a joint off the straight line between its ends: an eighth of its most acceleration."""
    hand_turn = abs(end.pitch - start.pitch) + abs(end.hand_yaw - start.hand_yaw)
    base_turn = abs(end.yaw - start.yaw)
    speed = dist(start.fingertips, end.fingertips) + HAND_LENGTH * hand_turn  # as seen from the base
    return (HAND_LENGTH * hand_turn**2 + 2 * speed * base_turn + LONGEST_REACH * base_turn**2) / 8


def _joints(pose: Pose) -> _Joints:
    east, north = cos(pose.yaw), sin(pose.yaw)

    def in_home(forward: float, left: float) -> Point:
        return pose.x + forward * east - left * north, pose.y + forward * north + left * east

    hand_from_above = HAND_LENGTH * cos(pose.pitch)
    wrist_forward = pose.forward - hand_from_above * cos(pose.hand_yaw)
    wrist_left = pose.left - hand_from_above * sin(pose.hand_yaw)
    return _Joints(
        in_home(SHOULDER_FORWARD, SHOULDER_LEFT),
        in_home(wrist_forward, wrist_left),
        in_home(pose.forward, pose.left),
        pose.z + HAND_LENGTH * sin(pose.pitch),
        wrist_forward - SHOULDER_FORWARD,
    )


def _box(points: Sequence[Point], radius: float, bottom: float, top: float) -> Box:
    xs, ys = zip(*points, strict=True)
    return max(xs) + radius, max(ys) + radius, top, radius - min(xs), radius - min(ys), -bottom
