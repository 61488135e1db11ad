"""What a preference asks of the world, as plain data that needs no catalogue."""

from collections.abc import Callable
from typing import NamedTuple

from pbp_core.world.things import Thing, World

STRONG_BREW_SECONDS = 20


class Fact(NamedTuple):
    """A claim that a thing's attribute has this value or, if not `true`, any other. The empty value means unset."""

    thing: str
    attribute: str
    value: str
    true: bool = True

    def holds(self, world: World) -> bool:
        return (attribute_of(world, world[self.thing], self.attribute) == self.value) == self.true

    @property
    def ingredient(self) -> str | None:
        """`honey`, for a fact about how much honey the thing has in it."""
        return self.attribute.removeprefix("has ") if self.attribute.startswith("has ") else None

    @property
    def asks_for_something(self) -> bool:
        """`Cooked until rare` does, and so does `not uncooked`. `Not with honey` only forbids."""
        return self.true or not self.value

    def same_attribute(self, other: "Fact") -> bool:
        """Whether both speak of one attribute of one thing, so that they cannot both hold with different values."""
        return (self.thing, self.attribute) == (other.thing, other.attribute)

    def negated(self) -> "Fact":
        return Fact(self.thing, self.attribute, self.value, not self.true)


# Facts that must all hold.
Check = tuple[Fact, ...]


class Condition(NamedTuple):
    """One thing that a preference asks: that `facts` hold. With `after`, those hold too, and were done first."""

    facts: Check
    after: Check = ()


def all_hold(facts: Check, world: World) -> bool:
    for fact in facts:  # noqa: SIM110 - this is the metric's innermost loop, and `all` takes twice as long
        if not fact.holds(world):
            return False
    return True


def attribute_of(world: World, thing: Thing, attribute: str) -> str:
    """A state, one of the attributes that follow from where things are, or `has KIND`: a count."""
    if derive := _DERIVED.get(attribute):
        return derive(world, thing)
    if attribute.startswith("has "):
        kind = attribute.removeprefix("has ")
        return str(thing.contents.count(kind) + sum(inside.kind == kind for inside in world.held_by(thing, "in")))
    return thing.state.get(attribute, "")


def _fixture(world: World, thing: Thing) -> str:
    base = world.base_of(thing)
    return f"{base.relation} {base.holder}" if base.holder else ""


def _place(world: World, thing: Thing) -> str:
    base = world.base_of(thing)
    return f"{base.relation} {world[base.holder].kind}" if base.holder else ""


def _room(world: World, thing: Thing) -> str:
    room = world.room_of(thing)
    return room.kind if room else ""


def _brew(world: World, thing: Thing) -> str:
    if "steeped" not in thing.state:
        return ""
    return "strong" if int(thing.state["steeped"]) >= STRONG_BREW_SECONDS else "weak"


def _chosen(world: World, thing: Thing) -> str:
    """Food counts as chosen once it is washed or cut, or lies on a board or dish."""
    is_treated = "washed" in thing.state or "cut" in thing.state
    return "yes" if is_treated or world.base_of(thing) is not thing else ""


_DERIVED: dict[str, Callable[[World, Thing], str]] = {
    "holder": lambda world, thing: thing.holder,
    "fixture": _fixture,
    "place": _place,
    "spot": lambda world, thing: world.base_of(thing).state.get("spot", ""),
    # Things that are lined up, each next to the last, are all next to the first.
    "beside": lambda world, thing: thing.state.get("lined up from", thing.state.get("beside", "")),
    "room": _room,
    "brew": _brew,
    "chosen": _chosen,
}
