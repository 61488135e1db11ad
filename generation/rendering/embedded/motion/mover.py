"""Moving the robot: driving along routes, and reaching without collision."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from math import atan2, ceil, dist, hypot, radians
from typing import Any, NamedTuple

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import Point, between
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion import stances
from generation.rendering.embedded.motion.arm import Gaze, Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.embedded.motion.physics import Physics, physics_of
from generation.rendering.embedded.motion.timeline import Segment, State

DRIVE_SPEED = 1.3  # m/s, a person's walk
EASED_DRIVE_SPEED = 0.7  # on average, so that its peak is about the same
TURN_SPEED = radians(120)
ZOOM_SPEED = radians(70)
HAND_SPEED = 0.7  # and that of the head along the mast
SHORTEST_EASED_SECONDS = 0.25
REST_SECONDS = 0.75
INSTANT = 1e-6  # s
TURNING_LENGTH = 0.9  # the robot gets going, and comes in, over this distance
LOOKING_AHEAD = 1.2  # along the route, so that the view does not swing at every corner
LONGEST_STRIDE = 0.3
CHECK_EVERY = 0.035
FEWEST_TO_SKIP = 4  # checks: fewer cost no more than trying to skip them
TURNING_RADIUS = 0.2  # how far the wrist, or a held thing's rim, moves for each radian that the hand turns
GLANCE = 0.5  # radians to each side, on entering a room
GLANCE_SECONDS = 0.6
# How far the head may turn and still see what is carried.
CARRYING_PAN = radians(12)
CARRYING_NODS = (radians(18), radians(50))


class Mover:
    """The writer of a step's `segments`. `pose` and `state` are where the last one ended.

    It never gives up. Where there is no free way it goes straight through, and says so in `troubles`.
    """

    def __init__(self, home: Home, pose: Pose, state: State) -> None:
        self.home = home
        self.pose = pose
        self.state = state
        self.piece: Piece | None = None  # the one that the robot stands at and faces
        self.detours = 0
        self.begin_step()

    def begin_step(self) -> None:
        self.segments: list[Segment] = []
        self.troubles: list[str] = []
        self.touchable: Collection[str] = ()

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

    def pause(self, seconds: float, handled: str = "", **changes: Any) -> None:
        """Keep still while the state's `changes` steadily come about."""
        self.glide(self.pose, seconds, eased=False, handled=handled, **changes)

    def rest_on(self, name: str) -> None:
        """Keep still for a moment, so that a viewer can take in what has become of the thing."""
        self.pause(REST_SECONDS, name)

    def mark_key_frame(self) -> None:
        """The motion so far ends in the picture that says most about this step."""
        self.segments[-1] = self.segments[-1]._replace(is_key=True)

    def obstacle(self, pose: Pose) -> str | None:
        return self._surroundings().obstacle(pose, self.touchable)

    def _surroundings(self) -> Physics:
        physics = physics_of(self.home.room_at(self.pose.base))
        physics.arrange(self.state)
        return physics

    def check(self, pose: Pose) -> bool:
        """Whether the pose is free. If it is not, that is recorded as a trouble."""
        obstacle = self.obstacle(pose)
        if obstacle:
            self.troubles.append(obstacle)
        return not obstacle

    def reach(self, end: Pose, via: Pose | None = None) -> None:
        """Straight to `end` if nothing is in the way; otherwise by way of `via`, or by a detour. The grip stays."""
        end = end._replace(grip=self.pose.grip)
        obstacle = self._obstacle_on_the_way(end)
        if not obstacle:
            self.glide(end)
        elif via:
            self.reach(via)
            self.reach(end)
        else:
            for pose in self._way_round(obstacle, end):
                self.glide(pose)

    def _way_round(self, obstacle: str, end: Pose) -> list[Pose]:
        if not self.check(self.pose) or not self.check(end):
            return [end]
        path = detour(self.pose, end, lambda pose: not self.obstacle(pose))
        if path is None:
            self.troubles.append(obstacle)
            return [end]
        self.detours += 1
        return path

    def _obstacle_on_the_way(self, end: Pose) -> str | None:
        start = self.pose
        turning = TURNING_RADIUS * max(abs(end.tilt - start.tilt), abs(end.hand_yaw - start.hand_yaw))
        length = dist(start.base, end.base) + hypot(dist(start.fingertips, end.fingertips), turning)
        checks = ceil(length / CHECK_EVERY)
        physics = self._surroundings()
        shares = [check / checks for check in range(1, checks + 1)]
        for share in _in_doubt(physics, start, end, shares):
            if obstacle := physics.obstacle(start.towards(end, share), self.touchable):
                return obstacle
        return None

    def drive_to(self, piece: Piece, along: float, point: Array) -> None:
        """To the piece's lane, so far `along` it, and look at `point`."""
        arrived = self._glancing(stances.waiting(self.pose, piece, along), point)
        if self.piece is piece:
            self.glide(arrived)
        else:
            self._drive(arrived, piece.room)
        self.piece = piece

    def drive_into(self, room: str) -> None:
        hub = self.home.rooms[room].hub
        self._drive(self._driving(hub, _bearing(self.pose.base, hub)), room)
        self.piece = None
        ahead = self.pose.yaw
        for turn in (GLANCE, -GLANCE):  # with the whole body, so that a load stays in view
            self.glide(self.pose._replace(yaw=ahead + turn), GLANCE_SECONDS)

    def turn_to(self, point: Array) -> None:
        x, y, _ = point.tolist()
        self.glide(self._glancing(self._driving(self.pose.base, _bearing(self.pose.base, (x, y))), point))
        self.piece = None

    def _glancing(self, pose: Pose, point: Array) -> Pose:
        """Looking towards the point, as far as that keeps a load in view."""
        pose = pose.looking(Gaze(point))
        if not self.state.held:
            return pose
        least_nod, most_nod = CARRYING_NODS
        pan = min(max(pose.pan, -CARRYING_PAN), CARRYING_PAN)
        return pose._replace(pan=pan, nod=min(max(pose.nod, least_nod), most_nod))

    def _driving(self, position: Point, yaw: float) -> Pose:
        return Pose(*position, stances.nearest_turn(self.pose, yaw), grip=self.pose.grip)

    def _drive(self, arrived: Pose, room: str) -> None:
        start = self.pose.base
        route = self.home.roadmap.route(start, self.home.room_at(start).id, arrived.base, room)
        if route is None:
            raise RuntimeError(f"The layout of {self.home.name} leaves no route from {start} to {arrived.base}.")
        # The base is holonomic, so it turns as it drives: to face down the route, and at last to its final heading.
        strides = _strides(route)
        length = strides[-1].driven
        ahead = iter(strides)
        aim = next(ahead)
        for before, stride in pairwise(strides):
            while aim.driven < min(stride.driven + LOOKING_AHEAD, length):
                aim = next(ahead)
            if length < 2 * TURNING_LENGTH or length - stride.driven < TURNING_LENGTH:
                goal = arrived._replace(yaw=stances.nearest_turn(self.pose, arrived.yaw))
                due = length
            else:
                goal = self._driving(stride.end, _bearing(stride.end, aim.end))
                due = max(TURNING_LENGTH, stride.driven)
            share = (stride.driven - before.driven) / (due - before.driven)
            x, y = stride.end
            self.glide(self.pose.towards(goal, share)._replace(x=x, y=y), eased=False)
        self.glide(arrived._replace(yaw=stances.nearest_turn(self.pose, arrived.yaw)), eased=False)


def _in_doubt(physics: Physics, start: Pose, end: Pose, shares: list[float]) -> list[float]:
    """Those `shares` of the way that need a check. Most stretches pass so far from everything that they need none."""
    if len(shares) < FEWEST_TO_SKIP:
        return shares
    if physics.is_surely_free(start.towards(end, shares[0]), start.towards(end, shares[-1])):
        return []
    middle = len(shares) // 2
    return _in_doubt(physics, start, end, shares[:middle]) + _in_doubt(physics, start, end, shares[middle:])


class _Stride(NamedTuple):
    """A short, straight part of a route: where it ends, and how far has been driven by then."""

    end: Point
    driven: float


def _strides(route: Sequence[Point]) -> list[_Stride]:
    """The first is the start itself."""
    strides = [_Stride(route[0], 0.0)]
    for start, end in pairwise(route):
        length = dist(start, end)
        count = ceil(round(length / LONGEST_STRIDE, 6))
        so_far = strides[-1].driven
        for number in range(1, count + 1):
            strides.append(_Stride(between(start, end, number / count), so_far + length * number / count))
    return strides


def _least_seconds(start: Pose, end: Pose, eased: bool) -> float:
    """The time that the slowest part of the robot needs."""
    turns = (end.yaw - start.yaw, end.tilt - start.tilt, end.pan - start.pan, end.nod - start.nod)
    return max(
        SHORTEST_EASED_SECONDS if eased else 0,
        dist(start.base, end.base) / (EASED_DRIVE_SPEED if eased else DRIVE_SPEED),
        dist(start.fingertips, end.fingertips) / HAND_SPEED,
        abs(end.eye - start.eye) / HAND_SPEED,
        abs(end.field - start.field) / ZOOM_SPEED,
        max(map(abs, turns)) / TURN_SPEED,
    )


def _bearing(start: Point, end: Point) -> float:
    (x0, y0), (x1, y1) = start, end
    return atan2(y1 - y0, x1 - x0)
