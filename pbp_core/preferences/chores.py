"""The five chores of the sequence level, and when each is done."""

from typing import Literal

from pbp_core.preferences.goals import Entry
from pbp_core.tasks.conditions import Check, Fact
from pbp_core.world.things import Thing, World

ChoreName = Literal["cook", "clean", "wash", "pour", "rearrange"]
CHORE_PROPS = {"cook": ("plate",), "clean": ("sponge",), "wash": (), "pour": ("pitcher",), "rearrange": ()}


class Chore(Entry):
    subjects: tuple[str, ...]
    counts: tuple[int, ...]
    requests: tuple[str, ...]


def chore_subjects(name: str, chore: Chore, world: World) -> list[Thing]:
    found = world.of_kind(*chore.subjects)
    return [thing for thing in found if "dirt" in thing.state] if name == "clean" else found


def chore_done(name: str, chore: Chore, world: World, place: str) -> Check:
    """The facts that hold once the chore is done. `place` is where the request wants things rearranged to."""
    ids = [thing.id for thing in chore_subjects(name, chore, world)]
    match name:
        case "cook":
            plate = world.of_kind("plate")[0].id
            return tuple(fact for i in ids for fact in (Fact(i, "holder", plate), Fact(i, "cooked", "", False)))
        case "pour":
            drink = world.of_kind("pitcher")[0].contents[0]
            return tuple(Fact(i, f"has {drink}", "1") for i in ids)
        case "rearrange":
            return tuple(Fact(i, "fixture", place) for i in ids)
        case _:
            return tuple(Fact(i, "dirt", "clean") for i in ids)
