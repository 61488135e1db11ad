"""A scene, laid out: each room is furnished by itself, and then the rooms are joined by doorways."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from generation.rendering.embedded.layout.floor_plan import Doorway, FloorPlan
from generation.rendering.embedded.layout.furnishing import furnish
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import WALL_THICKNESS, Point, Rect
from generation.rendering.embedded.layout.hanging import scenery_of
from generation.rendering.embedded.layout.navigation import Roadmap, RoomMap
from pbp_core.world.scenes import scenes

_SEEDS = json.loads((files("generation.rendering.embedded.layout") / "seeds.json").read_bytes())


@dataclass(frozen=True, eq=False)
class FurnishedRoom:
    """A scene's room with its place in the home and its furniture."""

    id: str
    kind: str
    floor: Rect
    pieces: Sequence[Piece]
    doorways: Sequence[Doorway]
    hub: Point  # where the robot stands when it is simply in the room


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
    """With the seed that tools/choose_layouts.py found to give short journeys."""
    return lay_out(scene, _SEEDS[scene])


def lay_out(scene: str, seed: int) -> Home:
    """Some seeds give rooms that cannot be joined, and raise `NoDoorwayError`."""
    plan = FloorPlan([furnish(room, f"{scene}/{room.id}/{seed}") for room in scenes()[scene].rooms])
    rooms, maps = {}, {}
    for room in scenes()[scene].rooms:
        furnishing = plan.rooms[room.id]
        doorways = [doorway for doorway in plan.doorways if room.id in doorway.rooms]
        pieces = [*furnishing.pieces, *scenery_of(furnishing, doorways, plan)]
        rooms[room.id] = FurnishedRoom(room.id, room.kind, furnishing.floor, pieces, doorways, furnishing.hub)
        stops = [furnishing.hub, *(doorway.entrance_in(room.id) for doorway in doorways)]
        maps[room.id] = RoomMap(furnishing.floor, furnishing.claimed.solids, [*stops, *furnishing.claimed.stops])
    all_pieces = {piece.id: piece for room in rooms.values() for piece in room.pieces}
    return Home(scene, rooms, all_pieces, Roadmap(maps, [doorway.entrances for doorway in plan.doorways]))
