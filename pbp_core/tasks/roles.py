"""What a request makes of each thing in the world. It is read off the rivals' conditions, so it needs no catalogue."""

from collections.abc import Iterable
from functools import cached_property

from pbp_core.tasks.conditions import Check, Fact
from pbp_core.world.things import Thing, World

TOOL_TRAITS = frozenset(("supply", "blade", "board", "wiper", "cover", "remote", "cookware", "steeps"))
# The attributes that say where a thing is. A room is not among them: it names no particular place.
PLACE_ATTRIBUTES = frozenset(("holder", "fixture", "place", "spot", "beside"))


class Roles:
    """The request's subjects and tools, and where things belong. `checks` are those of all rivals."""

    def __init__(self, checks: Iterable[Check]) -> None:
        self._checks = set(checks)
        self._facts = [fact for check in self._checks for fact in check]
        # `Fruit next to drinks` speaks of the drinks only to say that they stay where they are.
        self._landmarks = {fact.thing for fact in self._facts if fact.attribute == "moved"}
        self.subjects = {fact.thing for fact in self._facts} - self._landmarks

    def may_be_handled(self, thing: Thing) -> bool:
        """Whether it is a subject of the request, or a tool or supply for some way of fulfilling it."""
        if thing.id in self.subjects:
            return True
        if thing.id in self._landmarks:
            return False
        return not TOOL_TRAITS.isdisjoint(thing.traits) or any(_calls_for(fact, thing) for fact in self._facts)

    @cached_property
    def ingredients(self) -> set[str]:
        """What some rival adds to a subject, such as `honey` or `ice_cube`."""
        return {fact.ingredient for fact in self._facts if fact.ingredient and fact.true and fact.value != "0"}

    def is_in_place(self, thing: Thing, world: World) -> bool:
        """Whether the request, or any rival, puts the thing where it is now."""
        if world[thing.holder].contents:
            return thing.kind in self.ingredients or Fact(thing.id, "holder", thing.holder) in self._facts
        for check in self._checks:
            facts = [fact for fact in check if fact.thing == thing.id]
            # A check's first fact about a thing says what the check is for.
            if facts and facts[0].attribute in PLACE_ATTRIBUTES and _is_where_said(facts, world):
                return True
        return False


def _calls_for(fact: Fact, thing: Thing) -> bool:
    """Such as the ice cube that goes in the tea, the bowl to wash in, and the plate to serve on."""
    return fact.ingredient == thing.kind or fact.value in (f"in {thing.kind}", thing.id)


def _is_where_said(facts: Iterable[Fact], world: World) -> bool:
    for fact in facts:
        if fact.attribute == "beside":
            if world[fact.thing].holder != world[fact.value].holder:
                return False
        elif fact.attribute in PLACE_ATTRIBUTES and not fact.holds(world):
            return False
    return True
