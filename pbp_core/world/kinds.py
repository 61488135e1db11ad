"""Kinds of furniture and of object, as the data files declare them."""

from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field

from pbp_core.world.steps import kind_of
from pbp_core.world.things import Thing

# The state in which a trait leaves a new fixture.
_AT_REST = {"openable": {"door": "closed"}, "switchable": {"power": "off"}}


class Entry(BaseModel):
    """One entry of a catalogue file."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class FurnitureKind(Entry):
    """A kind of fixture. The header of furniture.yaml explains the fields."""

    behavior: tuple[str, ...]
    traits: tuple[str, ...] = ()
    room: str = ""
    capacity: int = 0
    # Looks belong to the renderer, and are not stored with a build.
    size: tuple[tuple[float, float], ...] = Field((), exclude=True)
    shape: str = Field("", exclude=True)


class ObjectKind(Entry):
    """A kind of thing that the robot can carry. The header of objects.yaml explains the fields."""

    category: str = ""
    behavior: str = ""
    traits: tuple[str, ...] = ()
    holds: str = ""
    flesh: str = Field("", exclude=True)
    shape: str = Field("", exclude=True)


class Kinds(Entry):
    """All kinds of furniture and object, from which things are made."""

    furniture: dict[str, FurnitureKind]
    objects: dict[str, ObjectKind]

    def members(self, category: str) -> tuple[str, ...]:
        return tuple(kind for kind, entry in self.objects.items() if entry.category == category)

    def thing(self, thing_id: str, relation: str = "", holder: str = "") -> Thing:
        """A new thing of the kind that its id names: shut, switched off and, if a supply, full.

        What is neither furniture nor an object is a room.
        """
        kind = kind_of(thing_id)
        traits, state = self._blueprints.get(kind, (("room",), {}))
        return Thing(thing_id, kind, traits, relation, holder, dict(state))

    @cached_property
    def _blueprints(self) -> dict[str, tuple[tuple[str, ...], dict[str, str]]]:
        """The traits and first state of each kind."""
        blueprints = {}
        for kind, fixture in self.furniture.items():
            state: dict[str, str] = {}
            for trait in fixture.traits:
                state |= _AT_REST.get(trait, {})
            blueprints[kind] = (("fixture", *fixture.traits), state)
        for kind, item in self.objects.items():
            traits = (item.category, *item.traits) if item.category else item.traits
            blueprints[kind] = (traits, {"contents": item.holds, "level": "full"} if item.holds else {})
        return blueprints
