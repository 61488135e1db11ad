"""Routes for the base: A* between waypoints, on a map whose obstacles are grown by the robot's radius."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import dist
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from generation.rendering.embedded.layout.geometry import Point, Rect

ROBOT_RADIUS = 0.3  # with its arm tucked in and something in its hand
_NOT_ZERO = 1e-12  # added to a divisor


class RoomMap:
    """One room's free space. Waypoints that see each other are linked, and those inside an obstacle are dropped."""

    def __init__(self, floor: Rect, obstacles: Iterable[Rect], waypoints: Iterable[Point]) -> None:
        self._floor = floor.grown(-ROBOT_RADIUS)
        grown = [obstacle.grown(ROBOT_RADIUS) for obstacle in obstacles]
        self._obstacles = np.array(grown).reshape(-1, 2, 2)  # by obstacle, low or high corner, and axis
        self.waypoints = [point for point in dict.fromkeys(waypoints) if self.visible(point, [point])]
        self.links = {point: self.visible(point, self.waypoints) for point in self.waypoints}

    def visible(self, start: Point, ends: Sequence[Point]) -> list[Point]:
        """Those of `ends` to which the robot can drive straight."""
        if not ends or not self._floor.contains(start):
            return []
        directions = np.array(ends) - start + _NOT_ZERO
        # The share of each way at which it crosses each side of each obstacle: by end, obstacle, corner and axis.
        crossings = (self._obstacles - start) / directions[:, None, None, :]
        enters = crossings.min(axis=2).max(axis=2)
        leaves = crossings.max(axis=2).min(axis=2)
        blocked = ((enters < leaves) & (leaves > 0) & (enters < 1)).any(axis=1)
        return [end for end, is_blocked in zip(ends, blocked, strict=True) if not is_blocked]

    def connects(self, points: Sequence[Point]) -> bool:
        """Whether the robot can get from the first of `points` to all the others."""
        if not set(points) <= set(self.waypoints):
            return False
        linked = np.array([[end in self.links[start] for end in self.waypoints] for start in self.waypoints])
        reached = breadth_first_order(linked, self.waypoints.index(points[0]), return_predecessors=False)
        return set(points) <= {self.waypoints[index] for index in reached}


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

        Waypoints along a wall lie in a line, so many chains are equally short. Which of them is taken shows in the
        videos, and SciPy's Dijkstra sometimes takes another.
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
                    longer = length + dist(points[-1], point)
                    heapq.heappush(frontier, _Candidate(longer + dist(point, goal), longer, [*points, point]))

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
