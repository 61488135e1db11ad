"""Joining furnished rooms into a home, doorway to doorway. The rooms with most to do in them lie closest together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from generation.rendering.embedded.layout.furnishing import DEAD_ENDS, DOOR_FRAME, Furnishing, entrance_at
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import DOOR_WIDTH, WALL_THICKNESS, Move, Point, Rect, distance

DAYLIGHT = 0.8  # no room stands so near outside a window
# What a place for a room costs, in metres of driving.
THROUGH_A_DEAD_END = 10.0
THROUGH_A_BEDROOM = 1.5
SHARED_WALL = -0.25  # for each metre, which keeps the home compact
SHORTCUT = 1.5  # a further doorway must save so much
HEAD_START = {"kitchen": 6, "living_room": 8, "dining_room": 8, "corridor": 5}  # in usable pieces
FROM_THE_OTHER_SIDE = Move(2)


@dataclass(frozen=True)
class Doorway:
    """An opening between two `rooms`. The `entrances` lie just inside each."""

    rooms: tuple[str, str]
    centre: Point
    entrances: tuple[Point, Point]
    jambs: tuple[Point, Point]

    @classmethod
    def at(cls, site: Move, room: str, beyond: str) -> "Doorway":
        """`site` is one of `room`."""
        entrances = entrance_at(site), entrance_at(FROM_THE_OTHER_SIDE.then(site))
        jambs = site.point((-DOOR_WIDTH / 2, 0)), site.point((DOOR_WIDTH / 2, 0))
        return cls((room, beyond), site.shift, entrances, jambs)

    def entrance_in(self, room: str) -> Point:
        return self.entrances[self.rooms.index(room)]


class NoDoorwayError(Exception):
    """The rooms that are left fit behind no doorway."""


class _Place(NamedTuple):
    """Where a room could go, by `move`: behind the door `site` of the room `host`."""

    cost: float
    host: str
    site: Move
    move: Move


class FloorPlan:
    """The `rooms` in their places, by id, and the `doorways` between them."""

    def __init__(self, furnishings: Sequence[Furnishing]) -> None:
        first, *others = sorted(furnishings, key=_usefulness, reverse=True)
        self.rooms = {first.room.id: first}
        self.doorways: list[Doorway] = []
        self._journeys = {(first.room.id, first.room.id): 0.0}  # their lengths, from hub to hub
        while others:
            furnishing, place = self._next(others)
            self._add(furnishing, place)
            others.remove(furnishing)

    def is_outdoors(self, area: Rect) -> bool:
        return not any(area.overlaps(other.floor.grown(WALL_THICKNESS)) for other in self.rooms.values())

    def _next(self, waiting: Sequence[Furnishing]) -> tuple[Furnishing, _Place]:
        """The first that has a place, with its best. One that would lie behind a dead end lets the others go first."""
        last_resorts = []
        for furnishing in waiting:
            if place := min(self._places(furnishing), default=None):
                if self.rooms[place.host].room.kind not in DEAD_ENDS:
                    return furnishing, place
                last_resorts.append((furnishing, place))
        if not last_resorts:
            raise NoDoorwayError
        return last_resorts[0]

    def _add(self, furnishing: Furnishing, place: _Place) -> None:
        name = furnishing.room.id
        self.rooms[name] = furnishing.moved(place.move)
        self._journeys[name, name] = 0.0
        self._open(place.site, place.host, name)
        if furnishing.room.kind not in DEAD_ENDS:
            for neighbour in self.rooms.values():
                if neighbour.room.kind not in DEAD_ENDS and neighbour.room.id != name:
                    self._open_shortcut(neighbour, self.rooms[name])

    def _places(self, furnishing: Furnishing) -> Iterator[_Place]:
        windows = [daylight_of(piece) for piece in furnishing.pieces if piece.kind == "window"]
        floors = [other.floor.grown(WALL_THICKNESS) for other in self.rooms.values()]
        daylit = [daylight_of(p) for other in self.rooms.values() for p in other.pieces if p.kind == "window"]
        own_sites = [(own, own.undone.then(FROM_THE_OTHER_SIDE)) for own in _some_sites(furnishing)]
        for host in self.rooms.values():
            beyond_the_host = self._cost_from(host)
            sites = filter(self._is_unused, _some_sites(host))
            for site, (own_site, to_meet) in product(sites, own_sites):
                move = to_meet.then(site)
                floor = move.rect(furnishing.floor)
                if any(map(floor.overlaps, floors)) or any(map(floor.overlaps, daylit)):
                    continue
                if not all(self.is_outdoors(move.rect(window)) for window in windows):
                    continue
                cost = beyond_the_host + distance(host.hub, site.shift) + distance(own_site.shift, furnishing.hub)
                cost += SHARED_WALL * sum(_shared_wall(floor, other) for other in floors)
                yield _Place(round(cost, 3), host.room.id, site, move)

    def _cost_from(self, host: Furnishing) -> float:
        """The mean journey from it to something to do, and more if people would not walk through such a room."""
        weights = {name: _usefulness(other) ** 2 + 1 for name, other in self.rooms.items()}
        total = sum(weight * self._journeys[host.room.id, name] for name, weight in weights.items())
        cost = total / sum(weights.values())
        if host.room.kind in DEAD_ENDS:
            cost += THROUGH_A_DEAD_END
        elif host.room.kind == "bedroom":
            cost += THROUGH_A_BEDROOM
        return cost

    def _is_unused(self, site: Move) -> bool:
        return all(distance(site.shift, other.centre) > DOOR_WIDTH + 2 * DOOR_FRAME for other in self.doorways)

    def _open_shortcut(self, first: Furnishing, second: Furnishing) -> None:
        theirs = {site.shift for stretch in second.door_sites for site in stretch}
        shared = [site for stretch in first.door_sites for site in stretch if site.shift in theirs]
        lengths = {site: _journey(first, site, second) for site in shared if self._is_unused(site)}
        if lengths:
            best = min(lengths, key=lengths.__getitem__)
            if lengths[best] + SHORTCUT < self._journeys[first.room.id, second.room.id]:
                self._open(best, first.room.id, second.room.id)

    def _open(self, site: Move, old: str, new: str) -> None:
        self.doorways.append(Doorway.at(site, old, new))
        step = _journey(self.rooms[old], site, self.rooms[new])
        for name in self.rooms.keys() - {new}:
            length = step + self._journeys[old, name]
            length = min(length, self._journeys.get((new, name), length))
            self._journeys[new, name] = self._journeys[name, new] = length


def daylight_of(window: Piece) -> Rect:
    """The ground outside it."""
    width, depth, _ = window.size
    outside = depth + WALL_THICKNESS
    return window.place.rect(Rect(-width / 2, outside, width / 2, outside + DAYLIGHT))


def _usefulness(furnishing: Furnishing) -> int:
    if furnishing.room.kind == "garden":
        return 0
    usable = sum(piece.is_usable for piece in furnishing.pieces)
    return usable + HEAD_START.get(furnishing.room.kind, 0)


def _some_sites(furnishing: Furnishing) -> list[Move]:
    """The ends and the middle of each stretch. Trying all would be slow, and gain little."""
    sites = [stretch[index] for stretch in furnishing.door_sites for index in (0, len(stretch) // 2, -1)]
    return list(dict.fromkeys(sites))


def _journey(first: Furnishing, site: Move, second: Furnishing) -> float:
    return distance(first.hub, site.shift) + distance(site.shift, second.hub)


def _shared_wall(floor: Rect, walled: Rect) -> float:
    """The length along which they touch."""
    across = min(floor.right, walled.right) - max(floor.left, walled.left)
    deep = min(floor.far, walled.far) - max(floor.near, walled.near)
    return max(across, deep) if min(across, deep) > -WALL_THICKNESS / 2 else 0
