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
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.layout.navigation import Point
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.placing import MotionError
from generation.rendering.embedded.motion.timeline import Segment, State

DRIVE_SPEED = 1.0  # m/s
TURN_SPEED = radians(110)
HAND_SPEED = 0.65
SHORTEST_MOVE = 0.25  # s
TURNING_LENGTH = 0.9  # the base turns as it drives, over this distance
CHECK_EVERY = 0.04
LOWEST_TUCK = 0.3


class Mover:
    """Writes segments. `pose` and `state` are where the last one ended."""

    def __init__(self, home: Home, physics: Physics, pose: Pose, state: State) -> None:
        self.home, self.physics, self.pose, self.state = home, physics, pose, state
        self.segments: list[Segment] = []
        self.piece: Piece | None = None  # the one whose front the robot stands at
        self.touchable: Collection[str] = ()
        self.detours = 0

    def change(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)

    def glide(self, end: Pose, seconds: float = 0, eased: bool = True, handled: str = "", **changes: Any) -> None:
        """Straight to `end`, with no check. The state's `changes` come about on the way."""
        start, after = self.pose, replace(self.state, **changes) if changes else self.state
        seconds = seconds or max(
            SHORTEST_MOVE * eased,
            dist(start[:2], end[:2]) / (DRIVE_SPEED * (0.7 if eased else 1)),
            dist(start[3:6], end[3:6]) / HAND_SPEED,
            *(abs(getattr(end, angle) - getattr(start, angle)) / TURN_SPEED for angle in ("yaw", "tilt", "pan", "nod")),
        )
        if seconds > 1e-6:
            self.segments.append(Segment(start, end, self.state, after, seconds, eased, handled))
        self.pose, self.state = end, after

    def obstacle(self, pose: Pose) -> str | None:
        self.physics.arrange(self.state)
        return self.physics.obstacle(pose, self.touchable)

    def require_free(self, pose: Pose) -> None:
        if obstacle := self.obstacle(pose):
            raise MotionError(f"in the way: {obstacle}")

    def reach(self, end: Pose) -> None:
        """Straight to `end` if nothing is in the way, and otherwise by a detour."""
        start = self.pose
        self.require_free(end)
        length = dist(start[:2], end[:2]) + dist(start[3:6], end[3:6]) + 0.2 * abs(end.tilt - start.tilt)
        checks = ceil(length / CHECK_EVERY)
        blocked = next(filter(None, (self.obstacle(start.towards(end, i / checks)) for i in range(1, checks))), None)
        path = detour(start, end, lambda pose: not self.obstacle(pose)) if blocked else [end]
        if path is None:
            raise MotionError(f"no way round {blocked}")
        self.detours += bool(blocked)
        for pose in path:
            self.glide(pose)

    @contextmanager
    def reaching(self, stand: Pose, path: Sequence[Pose], direct: bool = False) -> Iterator[None]:
        """From the tucked pose `stand`, unless `direct`, out along `path`; after the block, back to `stand`."""
        for pose in path if direct else (stand, *path):
            self.reach(pose._replace(grip=self.pose.grip))
        yield
        for pose in (*reversed(path[:-1]), stand):
            self.reach(pose._replace(grip=self.pose.grip))

    def before(self, piece: Piece, x: float, y: float) -> Pose:
        """Tucked, at a point of the piece's frame, facing the piece."""
        px, py, _ = piece.to_world((x, y, 0)).tolist()
        return Pose(px, py, self._heading(piece.facing), grip=self.pose.grip)

    def drive_to(self, piece: Piece, x: float, y: float, gaze: Array) -> None:
        if self.piece is not piece:
            self._drive(self._lane(piece, x), piece.room, piece.facing)
        self.piece = piece
        self.reach(self.before(piece, x, y).looking_at(gaze))

    def drive_into(self, room: str) -> None:
        self._drive(self.home.rooms[room].floor.centre, room, None)
        for pan in (0.6, -0.6, 0):
            self.glide(self.pose._replace(pan=pan), 0.6)

    def turn_to(self, point: Array) -> None:
        self._back_off()
        heading = self._heading(atan2(point[1] - self.pose.y, point[0] - self.pose.x))
        self.glide(self.pose._replace(yaw=heading).looking_at(point))

    def _heading(self, yaw: float) -> float:
        return self.pose.yaw + remainder(yaw - self.pose.yaw, tau)

    def _lane(self, piece: Piece, x: float) -> Point:
        limit = max(0.0, piece.size[0] / 2 - 0.13)
        px, py, _ = piece.to_world((min(max(x, -limit), limit), -LANE, 0)).tolist()
        return px, py

    def _back_off(self) -> None:
        if self.piece:
            x = (self.piece.rotation.T @ (self.pose.x - self.piece.origin[0], self.pose.y - self.piece.origin[1], 0))[0]
            self.reach(Pose(*self._lane(self.piece, x), self.pose.yaw, grip=self.pose.grip))
            self.piece = None

    def _drive(self, goal: Point, room: str, facing: float | None) -> None:
        self._back_off()
        start = self.pose[:2]
        route = self.home.roadmap.route(start, self.home.room_at(start).id, goal, room)
        if route is None:
            raise MotionError(f"no route to {room}")
        for here, there in pairwise(route):
            length, onwards = dist(here, there), atan2(there[1] - here[1], there[0] - here[0])
            arriving = there is goal and facing is not None
            # The base is holonomic, so a short last leg is driven sideways.
            marks = (
                [] if length < (2 * TURNING_LENGTH if arriving else 0.01) else [(min(TURNING_LENGTH, length), onwards)]
            )
            if arriving and facing is not None:
                marks += [(length - TURNING_LENGTH, onwards)] * len(marks) + [(length, facing)]
            else:
                marks += [(length, onwards)] * len(marks)
            for along, yaw in marks:
                share = along / length if length else 1
                x, y = (a + (b - a) * share for a, b in zip(here, there, strict=True))
                self.glide(Pose(x, y, self._heading(yaw), grip=self.pose.grip), eased=False)
