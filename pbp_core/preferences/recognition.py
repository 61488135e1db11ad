"""Reading a recording's preference from its actions alone."""

from collections.abc import Sequence

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import LEVELS, Preference
from pbp_core.tasks.conditions import all_hold
from pbp_core.world.primitives import assume
from pbp_core.world.steps import Step, kind_of, parse_step
from pbp_core.world.things import World


def narrowest(catalogue: Catalogue, actions: Sequence[str], level: str) -> list[Preference]:
    """The labels of `level` that fit `actions`, less those that another of them implies."""
    steps = [step for step in map(parse_step, actions) if step]
    if level == "sequence":
        label = " then ".join(_chores_done(catalogue, steps))
        return [catalogue.preferences[label]] if label in catalogue.preferences else []
    world = _follow(catalogue, steps)
    kinds = {thing.kind for thing in world.things.values()}
    topics = [topic for topic in catalogue.topics_of(level) if not topic.subjects or kinds.intersection(topic.subjects)]
    fitting = [preference for topic in topics for preference in topic.preferences if _fits(preference, world)]
    return [wide for wide in fitting if not any(catalogue.implies(narrow, wide) for narrow in fitting)]


def read_preference(catalogue: Catalogue, actions: Sequence[str], choices: Sequence[str] | None) -> Preference | None:
    """The one label among `choices` that the actions show. Without choices, that of the highest level."""
    levels = [catalogue.preferences[choices[0]].topic.level] if choices else reversed(LEVELS)
    for level in levels:
        found = narrowest(catalogue, actions, level)
        if len(found) == 1:
            return found[0]
    return None


def _fits(preference: Preference, world: World) -> bool:
    subjects = preference.subjects(world)
    if preference.topic.level == "option":
        subjects = [subject for subject in subjects if "moved" in subject.state]
    checks = preference.checks(world, subjects)
    return bool(checks) and all(check and all_hold(check, world) for check in checks)


def _follow(catalogue: Catalogue, steps: Sequence[Step]) -> World:
    """All that the steps themselves tell of the final state."""
    names = [name for step in steps if step.verb != "wait" for name in (step.target, step.other) if kind_of(name)]
    world = World(catalogue.thing(name) for name in dict.fromkeys(names))
    for thing in world.with_trait("fixture"):
        thing.state.clear()
    entered = ""
    for step in steps:
        if step.verb == "move to":
            target = world[step.target]
            if entered and "fixture" in target.traits:
                target.relation, target.holder = "in", entered
            entered = target.id if "room" in target.traits else ""
        assume(world, step)
    return world


def _chores_done(catalogue: Catalogue, steps: Sequence[Step]) -> list[str]:
    """In the order of their last steps."""
    rearranged = catalogue.chores["rearrange"].subjects if "rearrange" in catalogue.chores else ()
    last: dict[str, int] = {}
    for number, step in enumerate(steps):
        if step.verb in catalogue.chores:
            last[step.verb] = number
        elif step.verb == "place" and kind_of(step.target) in rearranged:
            last["rearrange"] = number
    return sorted(last, key=last.__getitem__)
