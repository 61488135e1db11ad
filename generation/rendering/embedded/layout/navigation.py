"""Routes for the base: A* between waypoints, on a map whose obstacles are grown by the robot's radius."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.rendering.embedded.layout.geometry import Point, Rect, distance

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
    def links(self) -> dict[Point, list[Point]]:
        """The waypoints that each one sees."""
        rows = zip(self.waypoints, self._linked, strict=True)
        return {point: list(compress(self.waypoints, row)) for point, row in rows}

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


class _Candidate(NamedTuple):
    """The beginning of a route. The order of the fields is the order in which A* tries them."""

    least_total: float
    length: float
    points: list[Point]


class Roadmap:
    """The rooms' maps, joined through their doorways."""

    def __init__(self, rooms: Mapping[str, RoomMap], passages: Iterable[tuple[Point, Point]]) -> None:
        self._rooms = rooms
        self._links: dict[Point, list[Point]] = defaultdict(list)
        for room in rooms.values():
            for point, visible in room.links.items():
                self._links[point] += visible
        for first, second in passages:
            self._links[first].append(second)
            self._links[second].append(first)

    def route(self, start: Point, start_room: str, goal: Point, goal_room: str) -> list[Point] | None:
        """The shortest chain of waypoints from `start` to `goal`, both included.

        Many chains are equally short. Which of them is taken shows in the videos, and SciPy's Dijkstra does not
        always take the same.
        """
        start_map, goal_map = self._rooms[start_room], self._rooms[goal_room]
        if start_map is goal_map and start_map.visible(start, [goal]):
            return [start, goal]
        sees_goal = set(goal_map.visible(goal, goal_map.waypoints))
        frontier: list[_Candidate] = []
        visited = set()

        def extend(points: list[Point], length: float, onwards: Iterable[Point]) -> None:
            for point in onwards:
                if point not in visited:
                    longer = length + distance(points[-1], point) + BEND
                    heapq.heappush(frontier, _Candidate(longer + distance(point, goal), longer, [*points, point]))

        extend([start], 0, start_map.visible(start, start_map.waypoints))
        while frontier:
            best = heapq.heappop(frontier)
            last = best.points[-1]
            if last in sees_goal:
                return [*best.points, goal]
            if last not in visited:
                visited.add(last)
                extend(best.points, best.length, self._links[last])
        return None
