"""What each thing is, and what a request makes of it. It is read off a row's `world`, so it needs no catalogue."""

from collections.abc import Iterable

from pbp_core.tasks.conditions import Check, Fact
from pbp_core.world.things import Thing, World

_WASHABLE_TRAITS = frozenset(("blade", "board", "wiper", "cover", "cookware", "vessel", "kitchenware"))
_TOOL_TRAITS = _WASHABLE_TRAITS | {"supply", "remote", "steeps"}
_FOOD_TRAITS = frozenset(("fruit", "food", "cuttable", "cookable"))
# The attributes that say where a thing is. A room is not among them: it names no particular place.
_PLACE_ATTRIBUTES = frozenset(("holder", "fixture", "place", "spot", "beside"))


def is_food(thing: Thing) -> bool:
    return not _FOOD_TRAITS.isdisjoint(thing.traits) and "vessel" not in thing.traits


def is_dish(thing: Thing) -> bool:
    return "vessel" in thing.traits or "cookware" in thing.traits or "kitchenware" in thing.traits


def is_utensil(thing: Thing) -> bool:
    """Returns whether it is a dish, or a tool that water does not damage."""
    return not _WASHABLE_TRAITS.isdisjoint(thing.traits)


def is_produce(thing: Thing) -> bool:
    """Returns whether it is a fruit or a vegetable. Stored rows give vegetables no category, so they go by traits."""
    is_vegetable = thing.kind == "potato" or ("cuttable" in thing.traits and "food" not in thing.traits)
    return is_vegetable or "fruit" in thing.traits


class Roles:
    """The request's subjects and tools, and where things belong. `checks` are those of all rivals."""

    def __init__(self, checks: Iterable[Check]) -> None:
        self._checks = set(checks)
        self._facts = {fact for check in self._checks for fact in check}
        # `Fruit next to drinks` speaks of the drinks only to say that they stay where they are.
        self._landmarks = {fact.thing for fact in self._facts if fact.attribute == "moved"}
        self.subjects = {fact.thing for fact in self._facts} - self._landmarks

    def is_tool(self, thing: Thing) -> bool:
        """Returns whether it is a tool or supply for some way of fulfilling the request, such as a knife or ice."""
        if thing.id in self.subjects or thing.id in self._landmarks:
            return False
        return not _TOOL_TRAITS.isdisjoint(thing.traits) or self.is_ingredient(thing)

    def is_ingredient(self, thing: Thing) -> bool:
        return any(fact.ingredient == thing.kind for fact in self._facts)

    def values(self, thing: Thing, attribute: str) -> set[str]:
        """Returns the values that the rivals want this attribute of the thing to have."""
        return {fact.value for fact in self._facts if fact[:2] == (thing.id, attribute) and fact.true}

    def is_to_be_washed(self, thing: Thing) -> bool:
        return bool(self.values(thing, "washed") or self.values(thing, "dirt"))

    def is_in_place(self, thing: Thing, world: World) -> bool:
        """Returns whether some rival puts the thing where it is now, though perhaps at another spot."""
        for check in self._checks:
            facts = [fact for fact in check if fact.thing == thing.id]
            # A check's first fact about a thing says what the check is for.
            if facts and facts[0].attribute in _PLACE_ATTRIBUTES and all(_is_so(fact, world) for fact in facts):
                return True
        return False

    def is_in_its_room(self, thing: Thing, world: World) -> bool:
        room = world.room_of(thing)
        return room is not None and Fact(thing.id, "room", room.kind) in self._facts


def _is_so(fact: Fact, world: World) -> bool:
    """Returns whether the thing is on or in what the fact says. A fact about anything else counts as being so."""
    if fact.attribute == "beside":
        return world[fact.thing].holder == world[fact.value].holder
    return fact.attribute not in ("holder", "fixture", "place") or fact.holds(world)
