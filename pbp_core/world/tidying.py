"""Scenes of imported scenarios: one room, receptacles that need no opening, and objects on a pile."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pbp_core.world.description import ROBOT
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

PILE = "pile"
_ON_PILE = re.compile(rf"^(\w+) is on {PILE}\.$", re.MULTILINE)
_HOLLOW = re.compile(
    r"(basket|bin|bowl|box|bucket|cabinet|can|chest|closet|drawer|dresser|fridge|hamper|storage)(_\d+)?$"
)


class Tidying(NamedTuple):
    """All by id."""

    room: str
    receptacles: Sequence[str]
    objects: Sequence[str]

    def world(self) -> World:
        return World(
            [Thing(self.room, self.room, ("room",))]
            + [Thing(name, name, ("fixture", "on", "in"), "in", self.room) for name in self.receptacles]
            + [Thing(PILE, PILE, ("fixture", "on"), "in", self.room)]
            + [Thing(name, name, (), "on", PILE) for name in self.objects]
        )

    def describe(self) -> str:
        places = ", ".join([*self.receptacles, PILE])
        return "\n".join([f"{self.room}: {places}.", *(f"{name} is on {PILE}." for name in self.objects), ROBOT])

    @classmethod
    def read(cls, description: str) -> "Tidying | None":
        """`None` for the description of any other scene."""
        room, _, places = description.partition("\n")[0].partition(": ")
        objects = _ON_PILE.findall(description)
        return cls(room, places.split(", ")[:-1], objects) if objects else None

    def plan(self, places: Mapping[str, str]) -> list[str]:
        """`in` and `on` both execute; the reference has the one that the receptacle's name suggests."""
        steps = []
        for name in self.objects:
            link = "in" if _HOLLOW.search(places[name]) else "on"
            steps += [Step("move to", name), Step("pick up", name), Step("move to", places[name], "with", name)]
            steps.append(Step("place", name, link, places[name]))
        return list(map(str, steps))
