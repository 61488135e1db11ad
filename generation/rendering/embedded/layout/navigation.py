"""Routes for the base: A* between waypoints, on a map whose obstacles are grown by the robot's radius."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import dist
from typing import NamedTuple

import numpy as np

RADIUS = 0.43  # of the robot with its arm tucked in and something in its hand
Point = tuple[float, float]


class Rect(NamedTuple):
    left: float
    near: float
    right: float
    far: float

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.near + self.far) / 2

    def grown(self, margin: float) -> "Rect":
        return Rect(self.left - margin, self.near - margin, self.right + margin, self.far + margin)

    def overlaps(self, other: "Rect") -> bool:
        return (
            self.left < other.right - 1e-6
            and other.left < self.right - 1e-6
            and self.near < other.far - 1e-6
            and other.near < self.far - 1e-6
        )

    def contains(self, point: Sequence[float]) -> bool:
        return self.left - 1e-6 <= point[0] <= self.right + 1e-6 and self.near - 1e-6 <= point[1] <= self.far + 1e-6


class RoomMap:
    """One room's free space. Waypoints that see each other are linked."""

    def __init__(self, floor: Rect, obstacles: Iterable[Rect], waypoints: Iterable[Point]) -> None:
        self._floor = floor.grown(-RADIUS)
        self._obstacles = np.array([obstacle.grown(RADIUS) for obstacle in obstacles]).reshape(-1, 2, 2)
        self.waypoints = [point for point in dict.fromkeys(waypoints) if self.visible(point, [point])]
        self.links = {point: self.visible(point, self.waypoints) for point in self.waypoints}

    def visible(self, start: Point, ends: Sequence[Point]) -> list[Point]:
        """Those of `ends` to which the robot can drive straight."""
        if not ends or not self._floor.contains(start):
            return []
        directions = (np.array(ends) - start + 1e-12)[:, None, None, :]
        crossings = (self._obstacles - start) / directions
        enters, leaves = crossings.min(axis=2).max(axis=2), crossings.max(axis=2).min(axis=2)
        blocked = ((enters < leaves) & (leaves > 0) & (enters < 1)).any(axis=1)
        return [end for end, hit in zip(ends, blocked, strict=True) if not hit]


class Roadmap:
    """The rooms' maps, joined through their doorways."""

    def __init__(self, rooms: Mapping[str, RoomMap], passages: Iterable[tuple[Point, Point]]) -> None:
        self._rooms = rooms
        self._links: dict[Point, list[Point]] = defaultdict(list)
        for room in rooms.values():
            for point, seen in room.links.items():
                self._links[point] += seen
        for first, second in passages:
            self._links[first].append(second)
            self._links[second].append(first)

    def route(self, start: Point, start_room: str, goal: Point, goal_room: str) -> list[Point] | None:
        """The shortest chain of waypoints from `start` to `goal`, both included."""
        here, there = self._rooms[start_room], self._rooms[goal_room]
        if here is there and here.visible(start, [goal]):
            return [start, goal]
        last = set(there.visible(goal, there.waypoints))
        first = here.visible(start, here.waypoints)
        frontier = [(dist(start, p) + dist(p, goal), dist(start, p), [start, p]) for p in first]
        heapq.heapify(frontier)
        closed = set()
        while frontier:
            _, cost, path = heapq.heappop(frontier)
            point = path[-1]
            if point in last:
                return [*path, goal]
            if point not in closed:
                closed.add(point)
                for following in self._links[point]:
                    if following not in closed:
                        further = cost + dist(point, following)
                        heapq.heappush(frontier, (further + dist(following, goal), further, [*path, following]))
        return None
