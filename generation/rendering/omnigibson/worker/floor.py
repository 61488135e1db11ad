"""Where the robot can stand, and how it gets there."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import atan2, cos
from pathlib import Path
from typing import Any

import numpy as np
from omnigibson.maps.traversable_map import TraversableMap
from scipy import ndimage

from .configuration import EROSION_CELLS, MAP_CELL
from .fetch import FetchPose, reach_at
from .geometry import Array, bounds, centre, to_array, to_tensor
from .wire import RecordingError

# From the robot's centre to what it handles.
SHORTEST_REACH = 0.45
EASIEST_REACH = 0.7
CAMERA_DISTANCE = 2.0
CAMERA_SEARCH_CELLS = 30
DOOR_MARGIN = 0.15
UNLABELLED = 0  # in the maps of rooms and of islands


class Floor:
    """The scene's floor as a grid of cells. A *place* is a point on it: an x and a y."""

    def __init__(self, scene: Any, hidden_doors: Iterable[Any]) -> None:
        self._scene = scene
        empty_house = TraversableMap(map_resolution=MAP_CELL, trav_map_with_objects=False)
        empty_house.load_map(str(Path(scene.scene_dir, "layout")))
        unfurnished = empty_house.floor_map[0]
        furnished = scene.trav_map.floor_map[0]
        # This changes the scene's own map, whose A* must pass where the doors were.
        for door in hidden_doors:
            low, high = bounds(door)
            first_row, first_column = self._cell(low - DOOR_MARGIN)
            last_row, last_column = self._cell(high + DOOR_MARGIN)
            doorway = np.s_[first_row : last_row + 1, first_column : last_column + 1]
            furnished[doorway] = unfurnished[doorway]
        self._no_wall = unfurnished.numpy() > 0
        self._free = furnished.numpy() > 0
        self._fits_robot = ndimage.minimum_filter(self._free, EROSION_CELLS, mode="nearest")
        # An island is a stretch of floor within which the robot can get anywhere.
        self._island_map, _ = ndimage.label(self._fits_robot, np.ones((3, 3)))
        self._room_map = scene.seg_map.room_ins_map.numpy()
        self._places: dict[str, Array] = {}

    def as_map(self) -> Any:
        """A byte a cell: 0 for a wall, 1 for furniture and 2 for free floor."""
        cells = self._no_wall.astype(np.uint8)
        cells[self._free] += 1
        return cells

    def _cell(self, points: Array) -> tuple[Any, Any]:
        """The row and column of one point, or of each of many."""
        side = self._scene.trav_map.map_size
        columns, rows = np.clip(points[..., :2] / MAP_CELL + side / 2, 0, side - 1).astype(int).T
        return rows, columns

    def _places_in(self, mask: Any) -> Array:
        rows, columns = np.nonzero(mask)
        cell_centres = np.column_stack([columns, rows]) + 0.5
        return np.array((cell_centres - len(mask) / 2) * MAP_CELL)

    def keep_to(self, rooms: Sequence[str]) -> None:
        """From now on, offer only places on the largest island that joins these rooms."""
        masks = {room: self._room_map == self._room_number(room) for room in rooms}
        islands_by_room = [set(self._island_map[mask].tolist()) for mask in masks.values()]
        joining = set.intersection(*islands_by_room) - {UNLABELLED}
        if not joining:
            raise RecordingError(f"the traversability map has no way between {', '.join(rooms)}")
        largest = max(joining, key=lambda island: int(np.count_nonzero(self._island_map == island)))
        on_island = self._island_map == largest
        self._places = {room: self._places_in(mask & on_island) for room, mask in masks.items()}

    def _room_number(self, room: str) -> int:
        """The map's own names for rooms are wrong where two are of one type, so the room's objects vote."""
        bodies = self._scene.object_registry("in_rooms", room, default_val=[])
        votes = Counter(int(self._room_map[self._cell(centre(body))]) for body in bodies)
        votes.pop(UNLABELLED, None)
        if not votes:
            raise RecordingError(f"the scene has no room {room}")
        return max(sorted(votes), key=lambda number: votes[number])

    def places(self, room: str) -> Array:
        return self._places[room]

    def middle(self, room: str) -> Array:
        places = self._places[room]
        distances = np.linalg.norm(places - places.mean(axis=0), axis=1)
        return np.array(places[distances.argmin()])

    def place_to_reach(self, room: str, point: Array, here: Array | None = None) -> Array | None:
        """A place in the room from which the hand gets to `point`: `here`, if that is one."""
        places = self._places[room]
        distances = np.linalg.norm(places - point[:2], axis=1)
        within_reach = (distances >= SHORTEST_REACH) & (distances <= reach_at(point[2]))
        if not within_reach.any():
            return None
        costs = np.where(within_reach, abs(distances - EASIEST_REACH), np.inf)
        if here is not None:
            travel = np.linalg.norm(places - here, axis=1)
            costs += np.where(travel < MAP_CELL / 2, -1, 0.05 * travel)
        return np.array(places[costs.argmin()])

    def path(self, start: Array, end: Array) -> list[Array]:
        """The corners of the scene's A* path, after `start`."""
        if self._line_within(self._fits_robot, start, end):  # A* takes seconds on a large map, however short the way
            return [end]
        found, _ = self._scene.get_shortest_path(0, to_tensor(start), to_tensor(end), entire_path=True)
        if found is None:
            raise RecordingError("the traversability map has no path there")
        _, *waypoints = to_array(found) + MAP_CELL / 2
        corners = []
        last_corner = start
        for waypoint, following in pairwise(waypoints):
            if not self._line_within(self._fits_robot, last_corner, following):
                corners.append(waypoint)
                last_corner = waypoint
        return [*corners, end]

    def _line_within(self, mask: Any, start: Array, end: Array) -> bool:
        samples = int(np.linalg.norm(end - start) / MAP_CELL * 3) + 2
        return bool(mask[self._cell(np.linspace(start, end, samples))].all())

    def camera_place(self, robot: FetchPose, previous: Array | None) -> Array:
        """Where the third-person camera stands. It stays as long as it has a good view of the robot."""

        def sees_robot(place: Array) -> bool:
            return self._line_within(self._no_wall, place, robot.place)

        def cost(place: Array) -> float:
            x, y = place - robot.place
            ahead = cos(atan2(y, x) - robot.heading)
            # The best view is from the side, a little to the back. From right behind, the robot would hide its work.
            return float(abs(np.hypot(x, y) - CAMERA_DISTANCE) + abs(ahead + 0.3))

        if previous is not None and 1 < np.linalg.norm(previous - robot.place) < 4 and sees_robot(previous):
            return previous
        candidates = sorted(self._places_around(robot.place), key=cost)
        return next(filter(sees_robot, candidates), robot.place + MAP_CELL)

    def _places_around(self, place: Array) -> Array:
        """Those of every second row and column."""
        rows, columns = (
            slice(max(0, index - CAMERA_SEARCH_CELLS), index + CAMERA_SEARCH_CELLS, 2) for index in self._cell(place)
        )
        nearby = np.zeros_like(self._fits_robot)
        nearby[rows, columns] = self._fits_robot[rows, columns]
        return self._places_in(nearby)
