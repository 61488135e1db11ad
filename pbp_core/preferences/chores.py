"""The five chores of the sequence level, and when each is done."""

from typing import Literal

from pbp_core.tasks.conditions import Check, Fact
from pbp_core.world.kinds import Entry
from pbp_core.world.things import Thing, World

ChoreName = Literal["cook", "clean", "wash", "pour", "rearrange"]
CHORE_PROPS = {"cook": ("plate",), "clean": ("sponge",), "wash": (), "pour": ("pitcher",), "rearrange": ()}


class Chore(Entry):
    """One chore as sequence.yaml declares it: what it is done to, to how many, and how it is asked for."""

    subjects: tuple[str, ...]
    counts: tuple[int, ...]
    requests: tuple[str, ...]


def chore_subjects(name: str, chore: Chore, world: World) -> list[Thing]:
    found = world.of_kind(*chore.subjects)
    return [thing for thing in found if "dirt" in thing.state] if name == "clean" else found


def chore_done(name: str, chore: Chore, world: World, place: str) -> Check:
    """The facts that hold once the chore is done; none, if the world lacks what it takes.

    `place` is where the request wants things rearranged to.
    """
    facts = []
    for subject in chore_subjects(name, chore, world):
        match name:
            case "cook":
                for plate in world.of_kind("plate")[:1]:
                    facts += [Fact(subject.id, "holder", plate.id), Fact(subject.id, "cooked", "", true=False)]
            case "pour":
                for pitcher in world.of_kind("pitcher")[:1]:
                    facts.append(Fact(subject.id, f"has {pitcher.contents[0]}", "1"))
            case "rearrange":
                facts.append(Fact(subject.id, "fixture", place))
            case "clean" | "wash":
                facts.append(Fact(subject.id, "dirt", "clean"))
    return tuple(facts)
