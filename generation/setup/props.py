"""Setting a topic up in a scene. Nothing here sees a preference, so nothing here can leak one.

Whether a scene can host a topic, and which rivals are feasible there, never depends on the random generator.
"""

from collections import Counter
from math import ceil
from random import Random

from generation.setup.cast import SetUp
from generation.setup.fixtures import TopicScene
from pbp_core.preferences.chores import CHORE_PROPS
from pbp_core.preferences.goals import FixtureGoal, PutNextTo
from pbp_core.world.scenes import Fixture

ROOMY = 5  # the capacity of a surface that has room for a row of objects
BYSTANDERS = 2
SUB_TASK_WEIGHTS = {2: 1, 3: 4, 4: 5}
DISTRACTOR_SHARE = 0.3


def set_up(topic_scene: TopicScene, rng: Random) -> SetUp | None:
    """`None` if the scene lacks the places for the topic's props."""
    setup = SetUp(topic_scene)
    setup.use(topic_scene.meet_needs(rng))
    furnish = {"action": _action, "option": _option, "sequence": _sequence}[topic_scene.topic.level]
    return setup if furnish(setup, rng) else None


def _action(setup: SetUp, rng: Random) -> bool:
    topic_scene, topic = setup.topic_scene, setup.topic_scene.topic
    goals = [preference.goal for preference in topic.preferences if preference.goal]
    props: Counter[str] = Counter()
    for goal in goals:
        props |= Counter(goal.props)
        if isinstance(goal, FixtureGoal):
            setup.states.update(
                {fixture.id: goal.start for fixture in setup.fixtures if fixture.kind == goal.need.kind}
            )

    worktops = _worktops(setup, 2, rng) or topic_scene.having("tap", setup.fixtures)
    if sum(map(topic_scene.capacity, worktops)) < props.total() + bool(topic.subjects):
        return False
    if topic.subjects:
        setup.add(rng.choice(topic.subjects), worktops, topic.start)
    for kind in props.elements():
        setup.add(kind, _hobs(setup) if kind == "pan" and _hobs(setup) else worktops)

    # Bystanders keep recordings of the shortest requests apart.
    odd_places = setup.use(topic_scene.best(setup.unused(topic_scene.neutral), 2, setup.fixtures, rng))
    for kind in rng.sample(_odd_kinds(topic_scene), BYSTANDERS):
        setup.add(kind, worktops + odd_places)
    return True


def _option(setup: SetUp, rng: Random) -> bool:
    topic_scene, topic = setup.topic_scene, setup.topic_scene.topic
    anchors = [p.goal.category for p in topic.preferences if isinstance(p.goal, PutNextTo)]
    roomy = [fixture for fixture in topic_scene.neutral if topic_scene.capacity(fixture) >= ROOMY]
    if len(roomy) < len(anchors) or len(topic_scene.neutral) < len(anchors) + 2:
        return False
    anchor_places = setup.use(topic_scene.best(roomy, len(anchors), setup.fixtures, rng))
    rng.shuffle(anchor_places)
    left = setup.unused(topic_scene.neutral)
    count = 3 if sum(fixture.kind != "floor" for fixture in left) >= 3 else 2
    starts = setup.use(topic_scene.best(left, count, setup.fixtures, rng))

    sub_tasks = rng.choices(list(SUB_TASK_WEIGHTS), list(SUB_TASK_WEIGHTS.values()))[0]
    distractor = sub_tasks > 2 and rng.random() < DISTRACTOR_SHARE
    for kind in rng.sample(topic.subjects, sub_tasks - distractor):
        setup.add(kind, starts)
    for category, place in zip(anchors, anchor_places, strict=True):
        setup.add(rng.choice(topic_scene.catalogue.members(category)), [place])
    if distractor:
        destination = rng.choice(starts)
        setup.add(rng.choice(_odd_kinds(topic_scene)), [start for start in starts if start != destination])
        setup.place = f"on {destination.id}"
    return True


def _sequence(setup: SetUp, rng: Random) -> bool:
    topic_scene, chores = setup.topic_scene, setup.topic_scene.topic.chores
    for name, trait in (("cook", "heat"), ("wash", "tap")):
        if name in chores and not setup.use(
            topic_scene.best(topic_scene.having(trait, topic_scene.fixtures), 1, setup.fixtures, rng)
        ):
            return False

    most = sum(max(chore.counts) + len(CHORE_PROPS[name]) for name, chore in chores.items() if name != "rearrange")
    worktops = _worktops(setup, 3, rng)
    if len(worktops) < max(2, ceil(most / ROOMY)):
        return False
    if "rearrange" in chores and not _set_up_rearranging(setup, worktops, rng):
        return False

    for name, chore in chores.items():
        count, kind = rng.choice(chore.counts), rng.choice(chore.subjects)
        if name == "clean":
            setup.states.update({top.id: {"dirt": "dirty"} for top in rng.sample(worktops, min(count, len(worktops)))})
        elif name != "rearrange":
            for _ in range(count):
                setup.add(kind, worktops, {"dirt": "dirty"} if name == "wash" else {})
        for prop in CHORE_PROPS[name]:
            added = setup.add(prop, worktops)
            if prop == "pitcher":
                setup.cover(added, "lid")
    if _hobs(setup):
        setup.add("pan", _hobs(setup))
    return True


def _set_up_rearranging(setup: SetUp, worktops: list[Fixture], rng: Random) -> bool:
    topic_scene = setup.topic_scene
    stores = [
        f
        for f in topic_scene.having("storage", topic_scene.fixtures)
        if {"levels", "openable"} & set(topic_scene.traits(f))
    ]
    destinations = setup.use(topic_scene.best(stores, 1, setup.fixtures, rng))
    if not destinations:
        return False
    destination = destinations[0]
    setup.place = f"{'on' if 'on' in topic_scene.traits(destination) else 'in'} {destination.id}"
    others = [fixture for fixture in setup.unused(topic_scene.neutral) if fixture.kind != destination.kind]
    starts = setup.use(topic_scene.best(others, 2, setup.fixtures, rng))
    chore = topic_scene.topic.chores["rearrange"]
    kind = rng.choice(chore.subjects)
    for _ in range(rng.choice(chore.counts)):
        setup.add(kind, starts + worktops)
    return True


def _worktops(setup: SetUp, count: int, rng: Random) -> list[Fixture]:
    topic_scene = setup.topic_scene
    worktops = topic_scene.having("worktop", topic_scene.neutral)
    fit_for_food = [worktop for worktop in worktops if worktop.room_kind != "bathroom"]
    return setup.use(topic_scene.best(fit_for_food or worktops, count, setup.fixtures, rng))


def _hobs(setup: SetUp) -> list[Fixture]:
    return setup.topic_scene.having("on", setup.topic_scene.having("heat", setup.fixtures))


def _odd_kinds(topic_scene: TopicScene) -> list[str]:
    return [kind for kind, entry in topic_scene.catalogue.objects.items() if "odd" in entry.traits]
