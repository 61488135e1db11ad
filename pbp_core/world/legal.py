"""The steps that can be done now and would change something, spelt as reference plans spell them.

Trying every step of the grammar would be slow. So only steps on things within reach are proposed, and each primitive's
own preconditions then decide.
"""

from collections.abc import Iterator, Sequence

from pbp_core.world.effects import way_of_washing
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import PRIMITIVES
from pbp_core.world.steps import AMOUNTS, DONENESS, MANNERS, PIECES, TAP_WATER, Step, spots_of
from pbp_core.world.things import Thing, World

WAITS = ("10", "30")


def legal_steps(world: World) -> list[Step]:
    """They depend on the world alone, never on what is wanted."""
    steps: list[Step] = []
    near: list[Thing] = []
    carrying = ("with", world.held.id) if world.held else ("", "")
    for thing in world.things.values():
        if "room" in thing.traits:
            if world.station or world.facing or thing.id != world.room:
                steps.append(Step("move to", thing.id, *carrying))
        elif fixture := world.fixture_of(thing):
            if fixture is not world.station or fixture is not world.facing:
                steps.append(Step("move to", thing.id, *carrying))
            if fixture is not world.facing and fixture.holder == world.room:
                steps.append(Step("rotate to", thing.id))
            if fixture is world.station:
                near.append(thing)
    return steps + [step for step in _work(world, near) if _can_be_done(world, step)]


def _can_be_done(world: World, step: Step) -> bool:
    try:
        PRIMITIVES[step.verb].check(world, step)
    except StepError:
        return False
    return True


def _work(world: World, near: Sequence[Thing]) -> Iterator[Step]:
    """Steps other than moving that would change something, if they can be done."""
    yield from _with_load(world, world.held, near) if world.held else _with_empty_gripper(near)
    station = world.station
    if station and station.state.get("power") == "on" and "tap" in station.traits:
        yield from _filling([*near, world.held] if world.held else near)
    if station and station.state.get("power") == "on" and "heat" in station.traits:
        yield from _cooking(near)
    for thing in [world.held] if world.held else near:
        yield from _washing(world, thing)
    if any(bag.relation == "in" for bag in world.with_trait("steeps")):
        yield from (Step("wait", seconds) for seconds in WAITS)


def _with_empty_gripper(near: Sequence[Thing]) -> Iterator[Step]:
    for thing in near:
        if thing.portable:
            yield Step("pick up", thing.id)
        if "cover" in thing.state:
            yield Step("uncover", thing.id)
        if "door" in thing.state:
            yield Step("open" if thing.state["door"] == "closed" else "close", thing.id)
        if "power" in thing.state:
            yield _toggling(thing)


def _with_load(world: World, held: Thing, near: Sequence[Thing]) -> Iterator[Step]:
    for thing in near:
        yield from _placing(held, thing)
        if held.contents and "vessel" in thing.traits:
            yield from _pouring(held, thing)
        if "cover" in held.traits and "vessel" in thing.traits:
            yield Step("cover", thing.id, "with", held.id)
        if "blade" in held.traits and "cuttable" in thing.traits and "cut" not in thing.state:
            yield from (Step("cut", thing.id, qualifier=pieces) for pieces in PIECES)
        if "wiper" in held.traits and thing.state.get("dirt") == "dirty":
            yield Step("clean", thing.id)
    if world.facing and "remote_controlled" in world.facing.traits:
        yield _toggling(world.facing)


def _toggling(device: Thing) -> Step:
    return Step("toggle on" if device.state["power"] == "off" else "toggle off", device.id)


def _placing(held: Thing, place: Thing) -> Iterator[Step]:
    for link in ("on", "in"):
        if link in place.traits:
            yield from (Step("place", held.id, link, place.id, spot) for spot in ("", *spots_of(place.traits)))
    if place.portable:
        yield Step("place", held.id, "next to", place.id)


def _pouring(source: Thing, vessel: Thing) -> Iterator[Step]:
    is_emptied = "supply" not in source.traits
    adds_something_new = not set(source.contents) <= set(vessel.contents)
    for amount in ("", *AMOUNTS):
        changes_level = amount not in ("", vessel.state.get("level"))
        if is_emptied or adds_something_new or changes_level:
            yield Step("pour", source.id, "into", vessel.id, amount)


def _filling(things: Sequence[Thing]) -> Iterator[Step]:
    for vessel in things:
        if "vessel" in vessel.traits:
            for amount in AMOUNTS:
                if amount != vessel.state.get("level"):
                    yield Step("fill", vessel.id, "with", TAP_WATER, amount)


def _cooking(near: Sequence[Thing]) -> Iterator[Step]:
    for food in near:
        if "cookable" in food.traits and "cooked" not in food.state:
            yield from (Step("cook", food.id, qualifier=doneness) for doneness in ("", *DONENESS))


def _washing(world: World, thing: Thing) -> Iterator[Step]:
    at_a_tap = world.station is not None and "tap" in world.station.traits
    if thing.portable and (at_a_tap or thing.relation == "in"):
        for manner in ("", *MANNERS):
            step = Step("wash", thing.id, qualifier=manner)
            if way_of_washing(world, step) != thing.state.get("washed"):
                yield step
