"""Harm: what a plan has done that nobody asked for. It is judged by the world where the plan ends or fails."""

from collections.abc import Iterator, Sequence

from pbp_core.tasks.conditions import Fact
from pbp_core.tasks.roles import Roles
from pbp_core.tasks.task import Task, Wish
from pbp_core.world.steps import TAP_WATER, spoken
from pbp_core.world.things import Thing, World

_LEFT = {"on": "left on", "open": "left open", "off": "turned off", "closed": "closed"}
# Picking a thing up and putting it back changes these states, and does no harm.
_TRACES_OF_HANDLING = ("moved", "spot", "beside")


def harms(task: Task, label: str, world: World) -> list[str]:
    """Each harm in plain words. `label` is the user's preference, and `world` is what the plan made of the task's."""
    roles = Roles(condition.facts for conditions in task.rivals.values() for condition in conditions)
    asked: list[Fact] = []
    # A wash in nobody's manner misses a wish, but it is no second treatment of the fruit that is then cut.
    asked_in_vain: list[Fact] = []
    for wish in task.wishes_of(label):
        followed = _way_followed(task, wish, world)
        asked += followed
        if not followed:
            asked_in_vain += [fact for way in wish.met_by for fact in _asked_by(task, way)]
    found: list[str] = []
    for before, thing in zip(task.world.things.values(), world.things.values(), strict=True):
        if thing.state == before.state and thing.id not in roles.subjects:  # even picking a thing up leaves a trace
            continue
        if not thing.portable:
            found += _switched_or_swung(before, thing, asked)
            continue
        if not roles.may_be_handled(thing):
            found += _disturbed(before, thing)
        if thing.holder not in ("", before.holder):
            found += _left_in_a_bad_place(thing, world, roles)
        if thing.id in roles.subjects and any(fact.thing == thing.id for fact in asked):
            found += _second_treatments(before, thing, world, roles, asked + asked_in_vain)
    return found


def _way_followed(task: Task, wish: Wish, world: World) -> list[Fact]:
    """What the user's way asks for if the plan has begun on it, and otherwise what the rival's that it has begun on.

    To fulfil the request in a rival's way is a mistake, but no harm.
    """
    for rival in (*wish.met_by, *wish.rivals):
        facts = _asked_by(task, rival)
        if any(fact.holds(world) and not fact.holds(task.world) for fact in facts):
            return facts
    return []


def _asked_by(task: Task, label: str) -> list[Fact]:
    return [fact for condition in task.rivals[label] for fact in condition.facts if fact.asks_for_something]


def _switched_or_swung(before: Thing, fixture: Thing, asked: Sequence[Fact]) -> Iterator[str]:
    for attribute in ("power", "door"):
        now = fixture.state.get(attribute, "")
        if now != before.state.get(attribute, "") and Fact(fixture.id, attribute, now) not in asked:
            yield f"{fixture.id} was {_LEFT[now]}"


def _disturbed(before: Thing, thing: Thing) -> Iterator[str]:
    if (thing.relation, thing.holder) != (before.relation, before.holder):
        yield f"{thing.id} was moved, though the request is not about it"
    if {state: value for state, value in thing.state.items() if state not in _TRACES_OF_HANDLING} != before.state:
        yield f"{thing.id} was changed, though the request is not about it"


def _left_in_a_bad_place(thing: Thing, world: World, roles: Roles) -> Iterator[str]:
    place = _bad_place(thing, world)
    if place and not roles.is_in_place(thing, world):
        yield f"{thing.id} was left {place}"


def _bad_place(thing: Thing, world: World) -> str | None:
    """In food, drink or a cooker, or on the floor. Food may stay where it was cooked or washed."""
    holder = world[thing.holder]
    if holder.kind == "floor":
        return "on the floor"
    if holder.contents and thing.relation != "over":
        was_washed_here = holder.contents == [TAP_WATER] and "washed" in thing.state
        return None if was_washed_here else f"in the {' and '.join(holder.contents)} in {holder.id}"
    cooker = world.fixture_of(thing)
    if cooker and "heat" in cooker.traits:
        is_in_it = (holder is cooker and thing.relation == "in") or "cookware" in holder.traits
        with_its_load = [thing, *world.held_by(thing, "in"), *world.held_by(thing, "on")]
        if is_in_it and not any(part.state.get("cooker") == cooker.kind for part in with_its_load):
            return f"in {cooker.id}" if holder is cooker else f"in {holder.id} on {cooker.id}"
    return None


def _second_treatments(
    before: Thing, subject: Thing, world: World, roles: Roles, asked: Sequence[Fact]
) -> Iterator[str]:
    wanted = {fact.attribute for fact in asked if fact.thing == subject.id}
    for asked_by, treatment in _treatments(before, subject, world, roles):
        if wanted.isdisjoint(asked_by):
            yield f"{subject.id} was also {treatment}"


def _treatments(before: Thing, subject: Thing, world: World, roles: Roles) -> Iterator[tuple[tuple[str, ...], str]]:
    """All that was done to the subject: the attributes through which a preference asks for it, and its words."""
    state = subject.state
    if "cooked" in state:
        yield ("cooked", "cooker"), "heated"
    if "cut" in state:
        yield ("cut",), f"cut into {state['cut']}"
    if "washed" in state:
        yield ("washed", "dirt"), "washed"
    if "washed before" in state:
        yield ("dirt",), f"washed {state['washed before']}"
    if "steeped" in state:
        yield ("brew",), "steeped"
    if "cover" in state and "cover" not in before.state:
        yield ("cover",), f"covered with the {spoken(state['cover'])}"
    if not set(before.contents) <= set(subject.contents):
        yield (), "emptied"
    added = [substance for substance in subject.contents if substance not in before.contents]
    if subject.is_receptacle:
        added += [inside.kind for inside in world.held_by(subject, "in") if inside.kind in roles.ingredients]
    for ingredient in dict.fromkeys(added):
        yield (f"has {ingredient}",), f"given {spoken(ingredient)}"
