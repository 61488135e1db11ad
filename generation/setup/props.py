"""Setting a topic up in a scene. Nothing here sees a preference, so nothing here can leak one.

Whether a scene can host a topic, and which rivals are feasible there, never depends on the random generator.
"""

from collections import Counter
from math import ceil
from random import Random

from generation.setup.cast import Cast
from generation.setup.fixtures import Stage
from pbp_core.preferences.chores import CHORE_PROPS
from pbp_core.preferences.goals import FixtureGoal, PutNextTo
from pbp_core.world.scenes import Fixture

ROOMY = 5  # the capacity of a surface that has room for a row of objects
BYSTANDERS = 2
SUB_TASK_WEIGHTS = {2: 1, 3: 4, 4: 5}
DISTRACTOR_SHARE = 0.3


def set_up(stage: Stage, rng: Random) -> Cast | None:
    """`None` if the scene lacks the places for the topic's props."""
    cast = Cast(stage)
    cast.use(stage.meet_needs(rng))
    furnish = {"action": _action, "option": _option, "sequence": _sequence}[stage.topic.level]
    return cast if furnish(cast, rng) else None


def _action(cast: Cast, rng: Random) -> bool:
    stage, topic = cast.stage, cast.stage.topic
    goals = [preference.goal for preference in topic.preferences if preference.goal]
    props: Counter[str] = Counter()
    for goal in goals:
        props |= Counter(goal.props)
        if isinstance(goal, FixtureGoal):
            cast.states.update({fixture.id: goal.start for fixture in cast.fixtures if fixture.kind == goal.need.kind})

    worktops = _worktops(cast, 2, rng) or stage.having("tap", cast.fixtures)
    if sum(map(stage.capacity, worktops)) < props.total() + bool(topic.subjects):
        return False
    if topic.subjects:
        cast.add(rng.choice(topic.subjects), worktops, topic.start)
    for kind in props.elements():
        cast.add(kind, _hobs(cast) if kind == "pan" and _hobs(cast) else worktops)

    # Bystanders keep recordings of the shortest requests apart.
    odd_places = cast.use(stage.best(cast.unused(stage.neutral), 2, cast.fixtures, rng))
    for kind in rng.sample(_odd_kinds(stage), BYSTANDERS):
        cast.add(kind, worktops + odd_places)
    return True


def _option(cast: Cast, rng: Random) -> bool:
    stage, topic = cast.stage, cast.stage.topic
    anchors = [p.goal.category for p in topic.preferences if isinstance(p.goal, PutNextTo)]
    roomy = [fixture for fixture in stage.neutral if stage.capacity(fixture) >= ROOMY]
    if len(roomy) < len(anchors) or len(stage.neutral) < len(anchors) + 2:
        return False
    anchor_places = cast.use(stage.best(roomy, len(anchors), cast.fixtures, rng))
    rng.shuffle(anchor_places)
    left = cast.unused(stage.neutral)
    count = 3 if sum(fixture.kind != "floor" for fixture in left) >= 3 else 2
    starts = cast.use(stage.best(left, count, cast.fixtures, rng))

    sub_tasks = rng.choices(list(SUB_TASK_WEIGHTS), list(SUB_TASK_WEIGHTS.values()))[0]
    distractor = sub_tasks > 2 and rng.random() < DISTRACTOR_SHARE
    for kind in rng.sample(topic.subjects, sub_tasks - distractor):
        cast.add(kind, starts)
    for category, place in zip(anchors, anchor_places, strict=True):
        cast.add(rng.choice(stage.catalogue.members(category)), [place])
    if distractor:
        destination = rng.choice(starts)
        cast.add(rng.choice(_odd_kinds(stage)), [start for start in starts if start != destination])
        cast.place = f"on {destination.id}"
    return True


def _sequence(cast: Cast, rng: Random) -> bool:
    stage, chores = cast.stage, cast.stage.topic.chores
    for name, trait in (("cook", "heat"), ("wash", "tap")):
        if name in chores and not cast.use(stage.best(stage.having(trait, stage.fixtures), 1, cast.fixtures, rng)):
            return False

    most = sum(max(chore.counts) + len(CHORE_PROPS[name]) for name, chore in chores.items() if name != "rearrange")
    worktops = _worktops(cast, 3, rng)
    if len(worktops) < max(2, ceil(most / ROOMY)):
        return False
    if "rearrange" in chores and not _set_up_rearranging(cast, worktops, rng):
        return False

    for name, chore in chores.items():
        count, kind = rng.choice(chore.counts), rng.choice(chore.subjects)
        if name == "clean":
            cast.states.update({top.id: {"dirt": "dirty"} for top in rng.sample(worktops, min(count, len(worktops)))})
        elif name != "rearrange":
            for _ in range(count):
                cast.add(kind, worktops, {"dirt": "dirty"} if name == "wash" else {})
        for prop in CHORE_PROPS[name]:
            added = cast.add(prop, worktops)
            if prop == "pitcher":
                cast.cover(added, "lid")
    if _hobs(cast):
        cast.add("pan", _hobs(cast))
    return True


def _set_up_rearranging(cast: Cast, worktops: list[Fixture], rng: Random) -> bool:
    stage = cast.stage
    stores = [f for f in stage.having("storage", stage.fixtures) if {"levels", "openable"} & set(stage.traits(f))]
    destinations = cast.use(stage.best(stores, 1, cast.fixtures, rng))
    if not destinations:
        return False
    destination = destinations[0]
    cast.place = f"{'on' if 'on' in stage.traits(destination) else 'in'} {destination.id}"
    others = [fixture for fixture in cast.unused(stage.neutral) if fixture.kind != destination.kind]
    starts = cast.use(stage.best(others, 2, cast.fixtures, rng))
    chore = stage.topic.chores["rearrange"]
    kind = rng.choice(chore.subjects)
    for _ in range(rng.choice(chore.counts)):
        cast.add(kind, starts + worktops)
    return True


def _worktops(cast: Cast, count: int, rng: Random) -> list[Fixture]:
    stage = cast.stage
    worktops = stage.having("worktop", stage.neutral)
    fit_for_food = [worktop for worktop in worktops if worktop.room_kind != "bathroom"]
    return cast.use(stage.best(fit_for_food or worktops, count, cast.fixtures, rng))


def _hobs(cast: Cast) -> list[Fixture]:
    return cast.stage.having("on", cast.stage.having("heat", cast.fixtures))


def _odd_kinds(stage: Stage) -> list[str]:
    return [kind for kind, entry in stage.catalogue.objects.items() if "odd" in entry.traits]
