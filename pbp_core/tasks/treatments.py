"""What steps do to things that putting them back cannot undo. Whether it is a harm is decided in `harm.py`."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

# A thing is `soaked` if it lies under a running tap, or on something that is washed. It is `dipped` if it meets what a
# vessel holds, and `dropped` if it is put on the floor.
Kind = Literal["washed", "soaked", "dipped", "heated", "cooked", "cut", "filled", "dropped"]
_DONE_BY: dict[str, Kind] = {"wash": "washed", "cook": "cooked", "cut": "cut"}
TREATING_VERBS = frozenset((*_DONE_BY, "fill", "pour", "place", "cover", "toggle on"))


class Treatment(NamedTuple):
    """Something that happened to a thing at a fixture. The thing, its holder and its load are copies made then."""

    kind: Kind
    thing: Thing
    fixture: Thing
    holder: Thing | None
    load: tuple[Thing, ...]


def treatments_by(step: Step, world: World) -> Iterator[Treatment]:
    """Yields the treatments of a step that has just been done in `world`."""
    if fixture := world.station:
        for kind, thing in _treated(step, world, fixture):
            holder = world[thing.holder].copy() if thing.holder else None
            load = tuple(part.copy() for part in world.load_of(thing))
            yield Treatment(kind, thing.copy(), fixture, holder, load)


def _treated(step: Step, world: World, fixture: Thing) -> Iterator[tuple[Kind, Thing]]:
    target = world[step.other if step.verb == "pour" else step.target]
    if step.verb in _DONE_BY:
        yield _DONE_BY[step.verb], target
        if step.verb == "wash":
            yield from (("soaked", part) for part in world.load_of(target))
    elif step.verb in ("fill", "pour"):
        yield "filled", target
        yield from (("dipped", part) for part in world.load_of(target) if part.holder == target.id)
    elif step.verb == "place":
        if world[target.holder].contents:
            yield "dipped", target
        elif world[target.holder].kind == "floor":
            yield "dropped", target
    # To wash or cook a thing that lies here exposes nothing new.
    if fixture.state.get("power") == "on" and step.verb not in ("wash", "cook"):
        for thing in world.load_of(fixture):
            if "heat" in fixture.traits:
                yield "heated", thing
            elif "tap" in fixture.traits and world.base_of(thing).relation == "in":
                yield "soaked", thing
