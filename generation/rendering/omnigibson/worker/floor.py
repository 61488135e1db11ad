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

from .configuration import CELL, EROSION_CELLS
from .fetch import reach_at
from .geometry import Array, array, bounds, centre, tensor
from .wire import RecordingError

NEAREST, COMFORTABLE = 0.45, 0.7
CAMERA_DISTANCE = 2.0
DOOR_MARGIN = 0.15


class Floor:
    def __init__(self, scene: Any, doors: Iterable[Any]) -> None:
        self.scene = scene
        empty = TraversableMap(map_resolution=CELL, trav_map_with_objects=False)
        empty.load_map(str(Path(scene.scene_dir, "layout")))
        furnished, bare = scene.trav_map.floor_map[0], empty.floor_map[0]
        # The doors between rooms are hidden, so the scene's map must let A* through them.
        for door in doors:
            low, high = bounds(door)
            (top, left), (bottom, right) = self._cell(low - DOOR_MARGIN), self._cell(high + DOOR_MARGIN)
            furnished[top : bottom + 1, left : right + 1] = bare[top : bottom + 1, left : right + 1]
        self.free, self.bare = furnished.numpy() > 0, bare.numpy() > 0
        self._roomy = ndimage.minimum_filter(self.free, EROSION_CELLS, mode="nearest")
        self._islands = ndimage.label(self._roomy, np.ones((3, 3)))[0]
        self._rooms = scene.seg_map.room_ins_map.numpy()
        self._places: dict[str, Array] = {}

    def _cell(self, points: Array) -> tuple[Any, Any]:
        """The row and column of one point, or of each of many."""
        side = self.scene.trav_map.map_size
        cells = np.clip(points[..., :2] / CELL + side / 2, 0, side - 1).astype(int)
        return cells[..., 1][()], cells[..., 0][()]

    def _points(self, mask: Any) -> Array:
        return np.array((np.argwhere(mask)[:, ::-1] + 0.5 - len(mask) / 2) * CELL)

    def enter(self, rooms: Sequence[str]) -> None:
        """Keep to the largest stretch of floor that joins these rooms."""
        masks = {room: self._rooms == self._number(room) for room in rooms}
        shared = set.intersection(*(set(self._islands[mask].tolist()) for mask in masks.values())) - {0}
        if not shared:
            raise RecordingError(f"the traversability map has no way between {', '.join(rooms)}")
        island = self._islands == max(shared, key=lambda number: int((self._islands == number).sum()))
        self._places = {room: self._points(mask & island) for room, mask in masks.items()}

    def _number(self, room: str) -> int:
        """The map's own names for rooms are wrong where two are of one type, so its objects are asked."""
        inside = self.scene.object_registry("in_rooms", room, default_val=[])
        votes = Counter(int(self._rooms[self._cell(centre(thing))]) for thing in inside)
        votes.pop(0, None)
        if not votes:
            raise RecordingError(f"the scene has no room {room}")
        return max(sorted(votes), key=votes.__getitem__)

    def places(self, room: str) -> Array:
        return self._places[room]

    def middle(self, room: str) -> Array:
        places = self._places[room]
        return np.array(places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()])

    def stand(self, room: str, point: Array, here: Array | None = None) -> Array | None:
        """A place in the room from which the hand gets to `point`: `here`, if that is one."""
        places = self._places[room]
        distances = np.linalg.norm(places - point[:2], axis=1)
        cost = np.where(
            (distances >= NEAREST) & (distances <= reach_at(point[2])), abs(distances - COMFORTABLE), np.inf
        )
        if here is not None:
            away = np.linalg.norm(places - here[:2], axis=1)
            cost += np.where(away < CELL / 2, -1, 0.05 * away)
        return np.array(places[cost.argmin()]) if np.isfinite(cost.min()) else None

    def path(self, start: Array, end: Array) -> list[Array]:
        """The corners of the scene's A* path, after `start`."""
        if self._clear(self._roomy, start[:2], end):  # its A* takes seconds on a large map, however short the way
            return [end]
        found, _ = self.scene.get_shortest_path(0, tensor(start[:2]), tensor(end), entire_path=True)
        if found is None:
            raise RecordingError("the traversability map has no path there")
        points, corners = list(array(found)[1:] + CELL / 2), [start[:2]]
        for point, following in pairwise(points):
            if not self._clear(self._roomy, corners[-1], following):
                corners.append(point)
        return [*corners[1:], end]

    def _clear(self, mask: Any, start: Array, end: Array) -> bool:
        count = int(np.linalg.norm(end - start) / CELL * 3) + 2
        return bool(mask[self._cell(np.linspace(start, end, count))].all())

    def viewpoint(self, base: Array, last: Array | None) -> Array:
        """The camera stays while no wall is in its way. From behind, the robot would hide its work."""
        if last is not None and 1 < np.linalg.norm(last - base[:2]) < 4 and self._clear(self.bare, last, base[:2]):
            return last
        row, column = self._cell(base)
        near = np.zeros_like(self._roomy)
        window = slice(max(0, row - 30), row + 30, 2), slice(max(0, column - 30), column + 30, 2)
        near[window] = self._roomy[window]

        def cost(place: Array) -> float:
            x, y = place - base[:2]
            return float(abs(np.hypot(x, y) - CAMERA_DISTANCE) + abs(cos(atan2(y, x) - base[2]) + 0.3))

        seeing = (place for place in sorted(self._points(near), key=cost) if self._clear(self.bare, place, base[:2]))
        return next(seeing, base[:2] + CELL)
