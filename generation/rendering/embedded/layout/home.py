"""A generated floor plan for a scene: two rows of rooms, back to back, joined by doorways. They meet at y = 0."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from math import dist
from random import Random

from generation.rendering.assets.props import LOOKS
from generation.rendering.embedded.layout.furnishing import Furnishing, stands
from generation.rendering.embedded.layout.furniture import Piece, size_of
from generation.rendering.embedded.layout.geometry import Point, Rect
from generation.rendering.embedded.layout.navigation import ROBOT_RADIUS, Roadmap
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Room, home_of, scenes

WALL_THICKNESS = 0.1
CEILING = 2.6
DOOR_WIDTH = 1.1
DOOR_HEIGHT = 2.15
# BEHAVIOR's floor size is held to these before the furniture is fitted.
LEAST_SIDE = 2.8
MOST_WIDTH = 6.0
MOST_DEPTH = MOST_WIDTH * 0.7
GROWTH = 0.3
MOST_WIDTH_TO_DEPTH = 1.15  # a cramped room that is wider than this deepens its row too
ATTEMPTS = 4  # at arranging a room, before it grows
THRESHOLD = WALL_THICKNESS / 2 + ROBOT_RADIUS + 0.1  # from the centre of a doorway to its entrances
COLOURED_BY_ROOM = ("wall", "fabric")  # the other palettes give one colour for the whole home

RoomRows = Mapping[str, Sequence[Room]]  # the "north" row and the "south" row, each from west to east


@dataclass(frozen=True)
class Doorway:
    """An opening between two `rooms`. The `entrances` lie just inside each."""

    rooms: tuple[str, str]
    centre: Point
    entrances: tuple[Point, Point]

    def entrance_in(self, room: str) -> Point:
        return self.entrances[self.rooms.index(room)]

    @property
    def jambs(self) -> list[Point]:
        x, y = self.centre
        entrance_x, entrance_y = entrance = self.entrances[0]
        scale = DOOR_WIDTH / 2 / dist(self.centre, entrance)
        return [(x + side * (y - entrance_y) * scale, y + side * (entrance_x - x) * scale) for side in (-1, 1)]


@dataclass(frozen=True, eq=False)
class FurnishedRoom:
    """A scene's room with its place in the home and its furniture."""

    id: str
    kind: str
    floor: Rect
    pieces: Sequence[Piece]
    doorways: Sequence[Doorway]
    palette: Mapping[str, str]

    @property
    def hub(self) -> Point:
        """Where the robot stands when it is simply in the room."""
        return self.floor.centre


@dataclass(frozen=True, eq=False)
class Home:
    """A scene, laid out. Rooms and pieces have the ids that the symbolic world gives them."""

    name: str
    rooms: Mapping[str, FurnishedRoom]
    pieces: Mapping[str, Piece]
    roadmap: Roadmap

    def room_at(self, point: Sequence[float]) -> FurnishedRoom:
        return next(room for extent, room in self._extents if extent.contains(point))

    @cached_property
    def _extents(self) -> list[tuple[Rect, FurnishedRoom]]:
        return [(room.floor.grown(WALL_THICKNESS / 2), room) for room in self.rooms.values()]


@cache
def home_for(scene: str) -> Home:
    furnishings, doorways = _grow_until_furnished(scene)
    rooms = {}
    for room in scenes()[scene].rooms:
        furnishing = furnishings[room.id]
        own_doorways = [doorway for doorway in doorways if room.id in doorway.rooms]
        rooms[room.id] = FurnishedRoom(
            room.id, room.kind, furnishing.floor, furnishing.pieces, own_doorways, furnishing.palette
        )
    pieces = {piece.id: piece for room in rooms.values() for piece in room.pieces}
    maps = {name: furnishing.map for name, furnishing in furnishings.items()}
    return Home(scene, rooms, pieces, Roadmap(maps, [doorway.entrances for doorway in doorways]))


def _grow_until_furnished(scene: str) -> tuple[dict[str, Furnishing], list[Doorway]]:
    """Rooms start at their real sizes, and grow until their furniture fits with space for the robot."""
    rooms = scenes()[scene].rooms
    rows = _rows(rooms, Random(scene))
    least_floors = {room.id: _least_floor(room) for room in rooms}
    widths = {name: floor.width for name, floor in least_floors.items()}
    depths = {side: max(least_floors[room.id].depth for room in row) for side, row in rows.items()}
    while True:
        floors = _floors(rows, widths, depths)
        doorways = [*_doorways_along_rows(rows, floors), *_doorways_between_rows(rows, floors)]
        furnishings = {
            room.id: _furnish(scene, room, floors[room.id], doorways, side)
            for side, row in rows.items()
            for room in row
        }
        if all(furnishing.complete for furnishing in furnishings.values()):
            return furnishings, doorways
        for side, row in rows.items():
            cramped = [room.id for room in row if not furnishings[room.id].complete]
            for name in cramped:
                widths[name] += GROWTH
            if any(widths[name] > MOST_WIDTH_TO_DEPTH * depths[side] for name in cramped):
                depths[side] += GROWTH


def _furnish(scene: str, room: Room, floor: Rect, doorways: Sequence[Doorway], outer_side: str) -> Furnishing:
    """The first complete attempt, or else the last."""
    entrances = [doorway.entrance_in(room.id) for doorway in doorways if room.id in doorway.rooms]
    palette = _palette(scene, room)
    for attempt in range(ATTEMPTS):
        furnishing = Furnishing(room, floor, entrances, outer_side, palette, Random(f"{scene}/{room.id}/{attempt}"))
        if furnishing.complete:
            break
    return furnishing


def _rows(rooms: Sequence[Room], rng: Random) -> RoomRows:
    """The rooms with most to do in them lie in the middle, which keeps journeys short."""

    def usefulness(room: Room) -> float:
        if room.kind == "garden":
            return 0
        usable = [fixture for fixture in room.fixtures if default_catalogue().furniture[fixture.kind].traits]
        return len(usable) + rng.random()

    ranked = sorted(rooms, key=usefulness, reverse=True)
    return {"north": _from_the_middle(ranked[0::2]), "south": _from_the_middle(ranked[1::2])}


def _from_the_middle(rooms: Sequence[Room]) -> list[Room]:
    """They go to the west end and the east end in turn."""
    west, east = rooms[0::2], rooms[1::2]
    return [*reversed(west), *east]


def _least_floor(room: Room) -> Rect:
    """The real floor, within limits, but with enough wall for the furniture."""
    real_x, real_y, _ = next((fixture.size for fixture in room.fixtures if fixture.kind == "floor"), (0, 0, 0))
    frontage = sum(size_of(fixture).width for fixture in room.fixtures if stands(fixture))
    least = max(LEAST_SIDE, round(frontage / 4 + 1.8, 1))  # four walls, each with two corners that are of no use
    width = min(max(real_x, real_y), MOST_WIDTH)
    depth = min(real_x, real_y, MOST_DEPTH)
    return Rect(0, 0, max(least, width), max(least, depth))


def _floors(rows: RoomRows, widths: Mapping[str, float], depths: Mapping[str, float]) -> dict[str, Rect]:
    half_wall = WALL_THICKNESS / 2
    spans = {"north": (half_wall, half_wall + depths["north"]), "south": (-half_wall - depths["south"], -half_wall)}
    floors = {}
    for side, row in rows.items():
        near, far = spans[side]
        left = -sum(widths[room.id] + WALL_THICKNESS for room in row) / 2
        for room in row:
            floors[room.id] = Rect(left, near, left + widths[room.id], far)
            left += widths[room.id] + WALL_THICKNESS
    return floors


def _doorways_along_rows(rows: RoomRows, floors: Mapping[str, Rect]) -> Iterator[Doorway]:
    from_middle = DOOR_WIDTH / 2 + 0.3
    for side, row in rows.items():
        y = from_middle if side == "north" else -from_middle
        for west, east in pairwise(row):
            x = floors[west.id].right + WALL_THICKNESS / 2
            yield Doorway((west.id, east.id), (x, y), ((x - THRESHOLD, y), (x + THRESHOLD, y)))


def _doorways_between_rows(rows: RoomRows, floors: Mapping[str, Rect]) -> Iterator[Doorway]:
    for north, south in product(rows["north"], rows["south"]):
        left = max(floors[north.id].left, floors[south.id].left)
        right = min(floors[north.id].right, floors[south.id].right)
        if right - left >= DOOR_WIDTH + 0.2:
            # Near the end that is closer to the middle of the home, which leaves one long wall.
            x = min(left + DOOR_WIDTH / 2 + 0.1, right - DOOR_WIDTH / 2 - 0.1, key=abs)
            yield Doorway((north.id, south.id), (x, 0), ((x, THRESHOLD), (x, -THRESHOLD)))


def _palette(scene: str, room: Room) -> dict[str, str]:
    home_rng, room_rng = Random(home_of(scene)), Random(f"{home_of(scene)}/{room.id}")
    palette = {}
    for name, colours in LOOKS["palettes"].items():
        rng = room_rng if name in COLOURED_BY_ROOM else home_rng
        palette[name] = rng.choice(colours)
    return palette
