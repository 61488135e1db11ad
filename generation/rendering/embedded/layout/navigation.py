"""Routes for the base, between waypoints on a map whose obstacles are grown by the robot's radius."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress
from math import dist

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.geometry import Point, Rect

ROBOT_RADIUS = 0.3  # with its arm tucked in and something in its hand
CLEARANCE = ROBOT_RADIUS + 0.01
ROUND_A_CORNER = 0.005  # so much further out, a waypoint sees along both sides of its obstacle
BEND = 0.2  # what a waypoint adds to the length of a route, since turning takes time
_NOT_ZERO = 1e-12  # added to a divisor


class RoomMap:
    """One room's free space. Its waypoints are the `stops` and the obstacles' corners, where the robot fits."""

    def __init__(self, floor: Rect, obstacles: Sequence[Rect], stops: Iterable[Point]) -> None:
        self._floor = floor.grown(-CLEARANCE)
        grown = [obstacle.grown(CLEARANCE) for obstacle in obstacles]
        self._obstacles = np.array(grown).reshape(-1, 2, 2)  # by obstacle, low or high corner, and axis
        corners = [corner for obstacle in grown for corner in obstacle.grown(ROUND_A_CORNER).corners]
        self.waypoints = self.free(list(dict.fromkeys([*stops, *corners])))
        self._linked = self._sight(self.waypoints, self.waypoints)

    @property
    def links(self) -> list[tuple[Point, Point]]:
        """Each pair of waypoints that see each other."""
        pairs = np.argwhere(np.triu(self._linked, 1)).tolist()
        return [(self.waypoints[first], self.waypoints[second]) for first, second in pairs]

    def free(self, points: Sequence[Point]) -> list[Point]:
        """Those on which the robot can stand and turn."""
        spots = np.array(points).reshape(-1, 1, 2)
        inside = (self._obstacles[:, 0] < spots) & (spots < self._obstacles[:, 1])
        blocked = np.asarray(inside.all(axis=2)).any(axis=1)
        return [point for point in compress(points, np.asarray(~blocked)) if self._floor.contains(point)]

    def visible(self, start: Point, ends: Sequence[Point]) -> list[Point]:
        """Those of `ends` to which the robot can drive straight."""
        if not self._floor.contains(start):
            return []
        return list(compress(ends, self._sight([start], ends)[0]))

    def reachable(self, start: Point, points: Sequence[Point]) -> list[Point]:
        """Those of `points` to which the robot can get from the waypoint `start`."""
        if start not in self.waypoints:
            return []
        reached = np.array([point == start for point in self.waypoints])
        while (onwards := self._linked[reached].any(axis=0) & ~reached).any():
            reached |= onwards
        free = self.free(points)
        sight = self._sight(free, list(compress(self.waypoints, reached)))
        return list(compress(free, np.asarray(sight.any(axis=1))))

    def _sight(self, starts: Sequence[Point], ends: Sequence[Point]) -> NDArray[np.bool_]:
        """Whether the straight way is clear, by start and end."""
        origins = np.array(starts).reshape(-1, 1, 1, 2)
        directions = np.array(ends).reshape(1, -1, 1, 2) - origins + _NOT_ZERO
        # The share of each way at which it crosses each side of each obstacle: by start, end, obstacle and axis.
        low = (self._obstacles[:, 0] - origins) / directions
        high = (self._obstacles[:, 1] - origins) / directions
        first, last = np.minimum(low, high), np.maximum(low, high)
        enters = np.maximum(first[..., 0], first[..., 1])
        leaves = np.minimum(last[..., 0], last[..., 1])
        return np.asarray(~((enters < leaves) & (leaves > 0) & (enters < 1)).any(axis=2))


class Roadmap:
    """The rooms' maps, joined through their doorways. The shortest ways between all waypoints are found once."""

    def __init__(self, rooms: Mapping[str, RoomMap], passages: Iterable[tuple[Point, Point]]) -> None:
        self._rooms = rooms
        self._points = [point for room in rooms.values() for point in room.waypoints]
        self._numbers = {point: number for number, point in enumerate(self._points)}
        # In whole millimetres, which add up alike in any order.
        self._steps = np.full((len(self._points), len(self._points)), np.inf)
        for start, end in [*passages, *(link for room in rooms.values() for link in room.links)]:
            first, second = self._numbers[start], self._numbers[end]
            self._steps[first, second] = self._steps[second, first] = _cost(start, end)
        self._lengths = shortest_path(self._steps)
        self._steps_from = lru_cache(maxsize=2)(self._find_steps_from)  # most routes start where the last one ended

    def route(self, start: Point, start_room: str, goal: Point, goal_room: str) -> list[Point] | None:
        """The shortest chain of waypoints from `start` to `goal`, both included.

        Which of two equally short chains is taken shows in the videos, so SciPy gives only the lengths.
        """
        if start_room == goal_room and self._rooms[start_room].visible(start, [goal]):
            return [start, goal]
        first_steps, last_steps = self._steps_from(start, start_room), self._steps_from(goal, goal_room)
        lasts = np.flatnonzero(np.isfinite(last_steps))
        to_goal = (self._lengths[:, lasts] + last_steps[lasts]).min(axis=1, initial=np.inf)
        if not np.isfinite(first_steps + to_goal).any():
            return None
        chain = [int(np.argmin(first_steps + to_goal))]
        while to_goal[chain[-1]] < last_steps[chain[-1]]:
            chain.append(int(np.argmin(self._steps[chain[-1]] + to_goal)))
        return [start, *(self._points[number] for number in chain), goal]

    def _find_steps_from(self, point: Point, room: str) -> Array:
        """The cost of driving straight to each waypoint, which is infinite where the way is not clear."""
        steps = np.full(len(self._points), np.inf)
        room_map = self._rooms[room]
        for waypoint in room_map.visible(point, room_map.waypoints):
            steps[self._numbers[waypoint]] = _cost(point, waypoint)
        return steps


def _cost(start: Point, end: Point) -> int:
    return round(1000 * (dist(start, end) + BEND))
