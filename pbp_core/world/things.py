"""The symbolic world: things, where they are, and the robot among them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Thing:
    """A room, a fixture or an object. It lies `relation` (on, in, over) its `holder`, unless it is a room or held."""

    id: str
    kind: str
    traits: Collection[str]
    relation: str = ""
    holder: str = ""
    state: dict[str, str] = field(default_factory=dict)

    @property
    def portable(self) -> bool:
        return "room" not in self.traits and "fixture" not in self.traits

    @property
    def is_receptacle(self) -> bool:
        return "on" in self.traits or "in" in self.traits

    @property
    def contents(self) -> list[str]:
        return self.state["contents"].split("+") if "contents" in self.state else []

    def copy(self) -> "Thing":
        return Thing(self.id, self.kind, self.traits, self.relation, self.holder, self.state.copy())

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"id": self.id, "kind": self.kind, "traits": list(self.traits)}
        if self.holder:
            data["at"] = [self.relation, self.holder]
        if self.state:
            data["state"] = self.state
        return data

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Thing":
        relation, holder = data.get("at", ("", ""))
        return cls(data["id"], data["kind"], data["traits"], relation, holder, dict(data.get("state", ())))


class World:
    """A home's things, and the robot among them. Steps change a world in place.

    Things keep the order in which the scene description lists them.
    """

    def __init__(self, things: Iterable[Thing]) -> None:
        self.things = {thing.id: thing for thing in things}
        self.held: Thing | None = None
        self.station: Thing | None = None  # the fixture that the robot stands at
        self.facing: Thing | None = None
        self.room = ""  # the id of the robot's room, once it has moved

    def __getitem__(self, thing_id: str) -> Thing:
        return self.things[thing_id]

    def copy(self) -> "World":
        """A world that can be changed apart from this one, with the robot where it is and holding what it holds."""
        world = World([thing.copy() for thing in self.things.values()])
        world.held = self.held and world[self.held.id]
        world.station = self.station and world[self.station.id]
        world.facing = self.facing and world[self.facing.id]
        world.room = self.room
        return world

    def of_kind(self, *kinds: str) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.kind in kinds]

    def with_trait(self, trait: str) -> list[Thing]:
        return [thing for thing in self.things.values() if trait in thing.traits]

    def held_by(self, holder: Thing, relation: str) -> list[Thing]:
        return [thing for thing in self.things.values() if thing.holder == holder.id and thing.relation == relation]

    def load_of(self, holder: Thing) -> list[Thing]:
        """All that lies on, in or over `holder`, and all that lies on those in turn."""
        if not holder.is_receptacle and "cover" not in holder.state:
            return []
        load = [thing for thing in self.things.values() if thing.holder == holder.id]
        return load + [part for thing in load for part in self.load_of(thing)]

    def base_of(self, thing: Thing) -> Thing:
        """The lowest object of the pile that `thing` is part of: the plate, for a steak on a plate."""
        while thing.holder and self.things[thing.holder].portable:
            thing = self.things[thing.holder]
        return thing

    def fixture_of(self, thing: Thing) -> Thing | None:
        """The fixture at which `thing` is found. A fixture is at itself; what the robot carries is at none."""
        if "fixture" in thing.traits:
            return thing
        return self.things.get(self.base_of(thing).holder)

    def room_of(self, thing: Thing) -> Thing | None:
        fixture = self.fixture_of(thing)
        return self.things.get(fixture.holder) if fixture else None
