"""The rooms and furniture of BEHAVIOR's 50 scenes."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from pbp_core.world.steps import kind_of


@dataclass(frozen=True)
class Fixture:
    """A piece of a scene's furniture. `category` and `model` are BEHAVIOR's, and `size` is in metres."""

    id: str
    kind: str
    room: str
    category: str
    model: str
    size: tuple[float, float, float]

    @cached_property
    def room_kind(self) -> str:
        return kind_of(self.room)


@dataclass(frozen=True)
class Room:
    """A room of a scene. `behavior` is BEHAVIOR's name for it."""

    id: str
    kind: str
    behavior: str
    fixtures: tuple[Fixture, ...]


@dataclass(frozen=True)
class Scene:
    """One of BEHAVIOR's homes or public places, as a list of rooms."""

    name: str
    rooms: tuple[Room, ...]

    @property
    def fixtures(self) -> list[Fixture]:
        return [fixture for room in self.rooms for fixture in room.fixtures]


def home_of(scene: str) -> str:
    """`Rs_int` and `Rs_garden` are one home, without and with its garden."""
    return scene.removesuffix("_int").removesuffix("_garden")


@cache
def scenes() -> dict[str, Scene]:
    data = json.loads((files("pbp_core.world") / "data" / "scenes.json").read_text(encoding="utf-8"))["scenes"]
    return {name: Scene(name, tuple(_room(**room) for room in rooms)) for name, rooms in data.items()}


def _room(id: str, behavior: str, fixtures: list[tuple[str, str, str, list[float]]]) -> Room:
    found = (
        Fixture(name, kind_of(name), id, category, model, (x, y, z)) for name, category, model, (x, y, z) in fixtures
    )
    return Room(id, kind_of(id), behavior, tuple(found))
