"""A scene, laid out: each room is furnished by itself, and then the rooms are joined by doorways."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from pydantic import TypeAdapter

from generation.rendering.embedded import scene_cache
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
    obstacles: Sequence[Rect]  # that it must drive round
    stops: Sequence[Point]  # to which it must be able to drive


_STORED_ROOMS = TypeAdapter(list[FurnishedRoom])


class Home:
    """A scene, laid out. Rooms and pieces have the ids that the symbolic world gives them."""

    def __init__(self, name: str, rooms: Sequence[FurnishedRoom]) -> None:
        self.name = name
        self.rooms = {room.id: room for room in rooms}
        self.pieces = {piece.id: piece for room in rooms for piece in room.pieces}
        maps = {room.id: RoomMap(room.floor, room.obstacles, room.stops) for room in rooms}
        self.roadmap = Roadmap(maps, [doorway.entrances for room in rooms for doorway in room.doorways])
        self._extents = [(room.floor.grown(WALL_THICKNESS / 2), room) for room in rooms]

    def room_at(self, point: Sequence[float]) -> FurnishedRoom:
        return next(room for extent, room in self._extents if extent.contains(point))


@cache
def home_for(scene: str) -> Home:
    """With the seed that tools/choose_layouts.py found to give short journeys."""
    stored = scene_cache.cached(f"{scene}/layout", lambda: _STORED_ROOMS.dump_json(lay_out(scene, _SEEDS[scene])))
    return Home(scene, _STORED_ROOMS.validate_json(stored))


def lay_out(scene: str, seed: int) -> list[FurnishedRoom]:
    """Some seeds give rooms that cannot be joined, and raise `NoDoorwayError`."""
    plan = FloorPlan([furnish(room, f"{scene}/{room.id}/{seed}") for room in scenes()[scene].rooms])
    rooms = []
    for room in scenes()[scene].rooms:
        furnishing = plan.rooms[room.id]
        floor, hub, claimed = furnishing.floor, furnishing.hub, furnishing.claimed
        doorways = [doorway for doorway in plan.doorways if room.id in doorway.rooms]
        pieces = [*furnishing.pieces, *scenery_of(furnishing, doorways, plan)]
        stops = [hub, *(doorway.entrance_in(room.id) for doorway in doorways), *claimed.stops]
        rooms.append(FurnishedRoom(room.id, room.kind, floor, pieces, doorways, hub, list(claimed.solids), stops))
    return rooms
