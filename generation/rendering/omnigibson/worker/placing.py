"""Choosing where an object goes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .floor import Floor
from .furniture import RAY_SPACING, Furniture, RestingPlace
from .geometry import UP, Array, floor_distance
from .wire import RecordingError

NEXT_TO_DISTANCE = 0.45
WANTED_GAP = 0.03


class TakenSpace(NamedTuple):
    """The room that an object or a stain takes up on a fixture."""

    point: Array
    size: Array


def choose_resting_place(
    floor: Floor,
    furniture: Furniture,
    relation: str,
    size: Array,
    taken: Sequence[TakenSpace] = (),
    spot: str = "",
    near: Array | None = None,
) -> RestingPlace:
    """One that is within reach and has room for `size`, and is as clear of what is `taken` as can be."""
    height = size[2]
    width = float(size[:2].max())
    places = [place for place in furniture.resting_places if place.relation == relation and place.headroom > height]
    points = np.array([place.point for place in places]).reshape(-1, 3)
    ideal = furniture.handle() if near is None else near

    def cost(place: RestingPlace) -> float:
        distance = np.linalg.norm(place.point - ideal)
        return float(30 * _crowding(place.point, width, taken) + distance + 1.5 / _support(place.point, width, points))

    for place in sorted(places, key=cost):
        at_spot = not spot or furniture.spot_of(place.point, relation) == spot
        near_enough = near is None or np.linalg.norm(place.point - near) < NEXT_TO_DISTANCE
        hand = place.point + height / 2 * UP
        if at_spot and near_enough and floor.place_to_reach(furniture.room, hand) is not None:
            return place
    where = f" at its {spot}" if spot else ""
    raise RecordingError(f"no place {relation} {furniture.name}{where} has room and is within reach")


def _support(point: Array, width: float, surface_points: Array) -> int:
    """How many points of the surface lie under an object at `point`. At an edge they are few."""
    same_height = abs(surface_points[:, 2] - point[2]) < 0.03
    underneath = np.linalg.norm(surface_points - point, axis=1) < max(width * 0.6, 1.5 * RAY_SPACING)
    return int(np.count_nonzero(same_height & underneath))


def _crowding(point: Array, width: float, taken: Sequence[TakenSpace]) -> float:
    """By how much an object at `point` would be too near to its neighbours, in all."""
    total = 0.0
    for neighbour in taken:
        if abs(neighbour.point[2] - point[2]) < 0.1:
            neighbour_width = neighbour.size[:2].max()
            gap = floor_distance(point, neighbour.point) - (width + neighbour_width) / 2
            total += max(0.0, WANTED_GAP - gap)
    return total
