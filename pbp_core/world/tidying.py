"""Scenes of imported scenarios: one room, receptacles that need no opening, and objects on a pile."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pbp_core.world.description import describe
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

PILE = "pile"
_ON_PILE = re.compile(rf"^(\w+) is on {PILE}\.$", re.MULTILINE)
_HOLLOW = re.compile(
    r"(basket|bin|bowl|box|bucket|cabinet|can|chest|closet|drawer|dresser|fridge|hamper|storage)(_\d+)?$"
)


class Tidying(NamedTuple):
    """The scene of one scenario, by ids."""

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
        return describe(self.world())

    @classmethod
    def read(cls, description: str) -> "Tidying":
        """The scene that `describe` gave this text for."""
        room, _, places = description.partition("\n")[0].partition(": ")
        receptacles = [place for place in places.removesuffix(".").split(", ") if place != PILE]
        return cls(room, receptacles, _ON_PILE.findall(description))

    def plan(self, places: Mapping[str, str]) -> list[str]:
        """`in` and `on` both execute; the reference has the one that the receptacle's name suggests."""
        steps = []
        for name in self.objects:
            link = "in" if _HOLLOW.search(places[name]) else "on"
            steps += [Step("move to", name), Step("pick up", name), Step("move to", places[name], "with", name)]
            steps.append(Step("place", name, link, places[name]))
        return list(map(str, steps))
