"""Moving the robot: driving along routes, and reaching without collision."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from math import atan2, ceil, dist, radians, remainder, tau
from typing import Any

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.furnishing import LANE
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import Point, between
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.placing import MotionError
from generation.rendering.embedded.motion.timeline import Segment, State

DRIVE_SPEED = 1.0  # m/s
EASED_DRIVE_SPEED = 0.7  # on average, so that its peak is about the same
TURN_SPEED = radians(110)
HAND_SPEED = 0.65
SHORTEST_EASED_SECONDS = 0.25
INSTANT = 1e-6  # s
TURNING_LENGTH = 0.9  # the base turns as it drives, over this distance
SHORTEST_LEG = 0.01
LANE_INSET = 0.13  # the lane before a piece ends so far short of its sides
CHECK_EVERY = 0.04
TILTING_RADIUS = 0.2  # how far a held thing's rim moves for each radian of tilt
GLANCE = 0.6  # radians to each side, on entering a room
GLANCE_SECONDS = 0.6


class Mover:
    """The writer of a motion's `segments`. `pose` and `state` are where the last one ended."""

    def __init__(self, home: Home, physics: Physics, pose: Pose, state: State) -> None:
        self.home = home
        self.physics = physics
        self.pose = pose
        self.state = state
        self.segments: list[Segment] = []
        self.piece: Piece | None = None  # the one whose front the robot stands at
        self.touchable: Collection[str] = ()
        self.detours = 0

    def change(self, **changes: Any) -> None:
        """Set these fields of the state, at once."""
        self.state = replace(self.state, **changes)

    def glide(self, end: Pose, seconds: float = 0, *, eased: bool = True, handled: str = "", **changes: Any) -> None:
        """Straight to `end`, with no check, by default at full speed. The state's `changes` come about on the way."""
        after = replace(self.state, **changes) if changes else self.state
        seconds = seconds or _least_seconds(self.pose, end, eased)
        if seconds > INSTANT:
            self.segments.append(Segment(self.pose, end, self.state, after, seconds, eased, handled))
        self.pose = end
        self.state = after

    def pause(self, seconds: float, *, eased: bool = True, handled: str = "", **changes: Any) -> None:
        """Keep still while the state's `changes` come about."""
        self.glide(self.pose, seconds, eased=eased, handled=handled, **changes)

    def obstacle(self, pose: Pose) -> str | None:
        self.physics.arrange(self.state)
        return self.physics.obstacle(pose, self.touchable)

    def require_free(self, pose: Pose) -> None:
        if obstacle := self.obstacle(pose):
            raise MotionError(f"in the way: {obstacle}")

    def reach(self, end: Pose) -> None:
        """Straight to `end` if nothing is in the way, and otherwise by a detour."""
        self.require_free(end)
        obstacle = self._obstacle_on_the_way(end)
        if not obstacle:
            self.glide(end)
            return
        path = detour(self.pose, end, lambda pose: not self.obstacle(pose))
        if path is None:
            raise MotionError(f"no way round {obstacle}")
        self.detours += 1
        for pose in path:
            self.glide(pose)

    def _obstacle_on_the_way(self, end: Pose) -> str | None:
        start = self.pose
        tilting = TILTING_RADIUS * abs(end.tilt - start.tilt)
        length = dist(start.base, end.base) + dist(start.fingertips, end.fingertips) + tilting
        checks = ceil(length / CHECK_EVERY)
        for check in range(1, checks):
            if obstacle := self.obstacle(start.towards(end, check / checks)):
                return obstacle
        return None

    @contextmanager
    def reaching(self, tucked: Pose, path: Sequence[Pose], direct: bool = False) -> Iterator[None]:
        """From `tucked`, unless `direct`, out along `path`; after the block, back to `tucked`. The grip stays."""
        way_out = path if direct else [tucked, *path]
        way_back = [*reversed(path[:-1]), tucked]
        for pose in way_out:
            self.reach(pose._replace(grip=self.pose.grip))
        yield
        for pose in way_back:
            self.reach(pose._replace(grip=self.pose.grip))

    def pose_before(self, piece: Piece, point: Point) -> Pose:
        """Tucked, at a point of the piece's frame, facing the piece."""
        x, y, _ = piece.to_world((*point, 0)).tolist()
        return Pose(x, y, self._nearest_turn(piece.facing), grip=self.pose.grip)

    def drive_to(self, piece: Piece, standpoint: Point, gaze: Array) -> None:
        """`standpoint` is in the piece's frame."""
        if self.piece is not piece:
            along, _ = standpoint
            self._drive(_in_lane(piece, along), piece.room, piece.facing)
        self.piece = piece
        self.reach(self.pose_before(piece, standpoint).looking_at(gaze))

    def drive_into(self, room: str) -> None:
        self._drive(self.home.rooms[room].floor.centre, room, None)
        for pan in (GLANCE, -GLANCE, 0):
            self.glide(self.pose._replace(pan=pan), GLANCE_SECONDS)

    def turn_to(self, point: Array) -> None:
        self._back_off()
        x, y, _ = point
        yaw = self._nearest_turn(_bearing(self.pose.base, (x, y)))
        self.glide(self.pose._replace(yaw=yaw).looking_at(point))

    def _nearest_turn(self, yaw: float) -> float:
        """The same heading, less than half a turn from the present one."""
        return self.pose.yaw + remainder(yaw - self.pose.yaw, tau)

    def _back_off(self) -> None:
        if self.piece:
            along, _, _ = self.piece.from_world((*self.pose.base, 0))
            self.reach(Pose(*_in_lane(self.piece, along), self.pose.yaw, grip=self.pose.grip))
            self.piece = None

    def _drive(self, goal: Point, room: str, facing: float | None) -> None:
        self._back_off()
        start = self.pose.base
        route = self.home.roadmap.route(start, self.home.room_at(start).id, goal, room)
        if route is None:
            raise MotionError(f"no route to {room}")
        *legs, last_leg = pairwise(route)
        for leg in legs:
            self._drive_leg(*leg, None)
        self._drive_leg(*last_leg, facing)

    def _drive_leg(self, start: Point, end: Point, facing: float | None) -> None:
        length = dist(start, end)
        for driven, yaw in _headings(length, _bearing(start, end), facing):
            x, y = between(start, end, driven / length if length else 1)
            self.glide(Pose(x, y, self._nearest_turn(yaw), grip=self.pose.grip), eased=False)


def _headings(length: float, onwards: float, facing: float | None) -> list[tuple[float, float]]:
    """Distances along a straight leg, each with the heading there. `facing` is the one to end with, if it matters."""
    if facing is None:
        if length < SHORTEST_LEG:
            return []
        return [(min(TURNING_LENGTH, length), onwards), (length, onwards)]
    if length < 2 * TURNING_LENGTH:  # the base is holonomic, so it drives a short last leg sideways
        return [(length, facing)]
    return [(TURNING_LENGTH, onwards), (length - TURNING_LENGTH, onwards), (length, facing)]


def _least_seconds(start: Pose, end: Pose, eased: bool) -> float:
    """The time that the slowest part of the robot needs."""
    turns = (end.yaw - start.yaw, end.tilt - start.tilt, end.pan - start.pan, end.nod - start.nod)
    return max(
        SHORTEST_EASED_SECONDS if eased else 0,
        dist(start.base, end.base) / (EASED_DRIVE_SPEED if eased else DRIVE_SPEED),
        dist(start.fingertips, end.fingertips) / HAND_SPEED,
        max(map(abs, turns)) / TURN_SPEED,
    )


def _bearing(start: Point, end: Point) -> float:
    (x0, y0), (x1, y1) = start, end
    return atan2(y1 - y0, x1 - x0)


def _in_lane(piece: Piece, along: float) -> Point:
    """The point in the home where the robot turns, on its way to or from a place `along` the piece's front."""
    limit = max(0.0, piece.size.width / 2 - LANE_INSET)
    x, y, _ = piece.to_world((min(max(along, -limit), limit), -LANE, 0)).tolist()
    return x, y
