"""A generated floor plan for a scene: two rows of rooms, back to back, joined by doorways."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from math import dist
from random import Random

from generation.rendering.assets.props import LOOKS
from generation.rendering.embedded.layout.furnishing import HUNG, Furnishing
from generation.rendering.embedded.layout.furniture import Piece, size_of
from generation.rendering.embedded.layout.navigation import RADIUS, Point, Rect, Roadmap
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Room, home_of, scenes

WALL = 0.1
CEILING = 2.6
DOOR_WIDTH = 1.1
DOOR_HEIGHT = 2.15
SIDES = (2.8, 6.0)  # BEHAVIOR's floor size is held to this range before the furniture is fitted
GROWTH = 0.3
ATTEMPTS = 4  # at arranging a room, before it grows
THRESHOLD = WALL / 2 + RADIUS + 0.1


@dataclass(frozen=True)
class Doorway:
    """`entrances` lie just inside each of the two `rooms`."""

    rooms: tuple[str, str]
    centre: Point
    entrances: tuple[Point, Point]

    @property
    def jambs(self) -> list[Point]:
        (x, y), (x0, y0) = self.centre, self.entrances[0]
        scale = DOOR_WIDTH / 2 / dist(self.centre, self.entrances[0])
        return [(x + side * (y - y0) * scale, y + side * (x0 - x) * scale) for side in (-1, 1)]


@dataclass(frozen=True, eq=False)
class Space:
    """A furnished room."""

    id: str
    kind: str
    floor: Rect
    pieces: Sequence[Piece]
    doorways: Sequence[Doorway]
    palette: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Home:
    name: str
    rooms: Mapping[str, Space]
    pieces: Mapping[str, Piece]
    roadmap: Roadmap

    def room_at(self, point: Sequence[float]) -> Space:
        return next(room for extent, room in self._extents if extent.contains(point))

    @cached_property
    def _extents(self) -> list[tuple[Rect, Space]]:
        return [(room.floor.grown(WALL / 2), room) for room in self.rooms.values()]


@cache
def home_for(scene: str) -> Home:
    """Rooms start at their real sizes, and grow until their furniture fits with space for the robot."""
    rooms = scenes()[scene].rooms
    rows = _rows(rooms, Random(scene))
    palettes = {room.id: _palette(scene, room) for room in rooms}
    widths = {room.id: _least_sides(room)[0] for room in rooms}
    depths = [max(_least_sides(room)[1] for room in row) for row in rows]
    while True:
        floors = _floors(rows, widths, depths)
        doorways = list(_doorways(rows, floors))
        fitted = {}
        for index, row in enumerate(rows):
            for room in row:
                entrances = [way.entrances[way.rooms.index(room.id)] for way in doorways if room.id in way.rooms]
                for attempt in range(ATTEMPTS):
                    rng = Random(f"{scene}/{room.id}/{attempt}")
                    fitted[room.id] = Furnishing(room, floors[room.id], entrances, 2 * index, palettes[room.id], rng)
                    if fitted[room.id].complete:
                        break
        cramped = {name for name, furnishing in fitted.items() if not furnishing.complete}
        if not cramped:
            break
        for name in cramped:
            widths[name] += GROWTH
        for index, row in enumerate(rows):
            depths[index] += GROWTH * any(room.id in cramped and widths[room.id] > 1.15 * depths[index] for room in row)
    spaces = {
        room.id: Space(
            room.id,
            room.kind,
            floors[room.id],
            fitted[room.id].pieces,
            [way for way in doorways if room.id in way.rooms],
            palettes[room.id],
        )
        for room in rooms
    }
    pieces = {piece.id: piece for space in spaces.values() for piece in space.pieces}
    roadmap = Roadmap({name: furnishing.map for name, furnishing in fitted.items()}, [w.entrances for w in doorways])
    return Home(scene, spaces, pieces, roadmap)


def _rows(rooms: Sequence[Room], rng: Random) -> list[list[Room]]:
    """The rooms with most to do in them lie in the middle, which keeps journeys short."""

    def usefulness(room: Room) -> float:
        usable = sum(bool(default_catalogue().furniture[fixture.kind].traits) for fixture in room.fixtures)
        return 0 if room.kind == "garden" else usable + rng.random()

    rows: list[list[Room]] = [[], []]
    for index, room in enumerate(sorted(rooms, key=usefulness, reverse=True)):
        row = rows[index % 2]
        row.insert(len(row) if index // 2 % 2 else 0, room)
    return rows


def _least_sides(room: Room) -> tuple[float, float]:
    real = next((fixture.size[:2] for fixture in room.fixtures if fixture.kind == "floor"), (0, 0))
    frontage = sum(size_of(fixture)[0] for fixture in room.fixtures if fixture.kind not in (*HUNG, "rug"))
    least = max(SIDES[0], round(frontage / 4 + 1.8, 1))
    return max(least, min(max(real), SIDES[1])), max(least, min(*real, SIDES[1] * 0.7))


def _floors(rows: Sequence[Sequence[Room]], widths: Mapping[str, float], depths: Sequence[float]) -> dict[str, Rect]:
    floors = {}
    for row, near, far in zip(rows, (WALL / 2, -WALL / 2 - depths[1]), (WALL / 2 + depths[0], -WALL / 2), strict=True):
        left = -sum(widths[room.id] + WALL for room in row) / 2
        for room in row:
            floors[room.id] = Rect(left, near, left + widths[room.id], far)
            left += widths[room.id] + WALL
    return floors


def _doorways(rows: Sequence[Sequence[Room]], floors: Mapping[str, Rect]) -> Iterator[Doorway]:
    for row, side in zip(rows, (1, -1), strict=True):
        for west, east in pairwise(row):
            x, y = floors[west.id].right + WALL / 2, side * (DOOR_WIDTH / 2 + 0.3)
            yield Doorway((west.id, east.id), (x, y), ((x - THRESHOLD, y), (x + THRESHOLD, y)))
    for north in rows[0]:
        for south in rows[1]:
            left = max(floors[north.id].left, floors[south.id].left)
            right = min(floors[north.id].right, floors[south.id].right)
            if right - left >= DOOR_WIDTH + 0.2:
                # Near the end that is closer to the middle of the home, which leaves one long wall.
                x = min(left + DOOR_WIDTH / 2 + 0.1, right - DOOR_WIDTH / 2 - 0.1, key=abs)
                yield Doorway((north.id, south.id), (x, 0), ((x, THRESHOLD), (x, -THRESHOLD)))


def _palette(scene: str, room: Room) -> dict[str, str]:
    whole, own = Random(home_of(scene)), Random(f"{home_of(scene)}/{room.id}")
    return {name: (own if name in ("wall", "fabric") else whole).choice(c) for name, c in LOOKS["palettes"].items()}
