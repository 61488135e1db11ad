"""Recognising a recording's preference from its actions alone."""

from collections.abc import Sequence
from itertools import pairwise, permutations

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.chores import chore_done
from pbp_core.preferences.topics import LEVELS, Preference, Topic
from pbp_core.tasks.conditions import Check, all_hold
from pbp_core.tasks.order import ChoreOrder
from pbp_core.world.primitives import assume
from pbp_core.world.steps import Step, kind_of, parse_step
from pbp_core.world.things import World


def narrowest(catalogue: Catalogue, actions: Sequence[str], level: str) -> list[Preference]:
    """The labels of `level` that fit `actions`, less those that another of them implies."""
    steps = [step for step in map(parse_step, actions) if step]
    if level == "sequence":
        return _orders_shown(catalogue, steps)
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


def shown_for_each_kind(catalogue: Catalogue, topic: Topic, actions: Sequence[str]) -> dict[str, Preference]:
    """Which rival `actions` follow for each kind of thing that is put away. For other topics, the one key is empty."""
    steps = [step for step in map(parse_step, actions) if step]
    world = _follow(catalogue, steps)
    if not topic.category:
        fitting = [rival for rival in topic.preferences if rival.goal and _fits(rival, world)]
        fitting += _orders_shown(catalogue, steps) if topic.chores else []
        return {"": fitting[0]} if len(fitting) == 1 else {}
    return {
        thing.kind: preference
        for thing in world.of_kind(*topic.subjects)
        for preference in topic.preferences
        if all(all_hold(check, world) for check in preference.checks(world, [thing]))
    }


def _fits(preference: Preference, world: World) -> bool:
    subjects = preference.subjects(world)
    if preference.topic.level == "option":
        subjects = [subject for subject in subjects if "moved" in subject.state]
    checks = preference.checks(world, subjects)
    return bool(checks) and all(check and all_hold(check, world) for check in checks)


def _orders_shown(catalogue: Catalogue, steps: Sequence[Step]) -> list[Preference]:
    """The steps are followed twice: to see which chores get done, and then to see in which order."""
    chores = _chores_done(catalogue, steps)
    order = ChoreOrder(chores.values())
    _follow(catalogue, steps, order)
    labels = [
        " then ".join(names)
        for names in permutations(chores)
        if all(order.precedes(chores[first], chores[later]) for first, later in pairwise(names))
    ]
    return [catalogue.preferences[label] for label in labels if label in catalogue.preferences]


def _chores_done(catalogue: Catalogue, steps: Sequence[Step]) -> dict[str, Check]:
    world = _follow(catalogue, steps)
    done: dict[str, Check] = {}
    for name, chore in catalogue.chores.items():
        # The request is not known, so the destination is taken to be where the chore's things end up.
        place = next((f"{thing.relation} {thing.holder}" for thing in world.of_kind(*chore.subjects)), "")
        check = chore_done(name, chore, world, place)
        if check and all_hold(check, world):
            done[name] = check
    return done


def _follow(catalogue: Catalogue, steps: Sequence[Step], order: ChoreOrder | None = None) -> World:
    """All that the steps themselves tell of the final state. `order` is told of each step."""
    names = dict.fromkeys(name for step in steps for name in (step.target, step.other))
    world = World(catalogue.thing(name) for name in names if kind_of(name))
    for fixture in world.with_trait("fixture"):
        fixture.state.clear()
    room_entered = ""
    for step in steps:
        if step.verb == "move to":
            # A fixture that the robot goes to straight after entering a room is in that room.
            target = world[step.target]
            if room_entered and "fixture" in target.traits:
                target.relation, target.holder = "in", room_entered
            room_entered = target.id if "room" in target.traits else ""
        assume(world, step)
        if order:
            order.note(world, step)
    return world
