"""Choosing a topic's props in a scene, with the fixtures that they need.

Nothing here sees which preference will be recorded, so nothing here can leak it. Whether a scene can host a topic, and
which rivals are feasible there, never depends on the random generator.
"""

from collections import Counter
from math import ceil
from random import Random

from generation.setup.arranging import SetUp
from generation.setup.topic_scene import TopicScene
from pbp_core.preferences.chores import CHORE_PROPS, Chore
from pbp_core.preferences.goals import FixtureGoal, PutNextTo
from pbp_core.world.scenes import Fixture

ROOMY = 5  # the capacity of a surface that has room for a row of objects
BYSTANDERS = 2
# How often an option-level recording has this many things to move.
SUB_TASK_WEIGHTS = {2: 1, 3: 4, 4: 5}
DISTRACTOR_SHARE = 0.3
# The trait of the fixture that a chore cannot do without.
APPLIANCE_TRAITS = {"cook": "heat", "wash": "tap"}
DIRTY = {"dirt": "dirty"}


def set_up(topic_scene: TopicScene, rng: Random) -> SetUp | None:
    """`None` if the scene lacks the places for the topic's props."""
    setup = SetUp(topic_scene)
    setup.use(topic_scene.meet_needs(rng))
    add_props = {"action": _add_action_props, "option": _add_option_props, "sequence": _add_sequence_props}
    props_fit = add_props[topic_scene.topic.level](setup, rng)
    return setup if props_fit else None


def _add_action_props(setup: SetUp, rng: Random) -> bool:
    """The subject, the tools and supplies of every rival, and some bystanders."""
    topic_scene = setup.topic_scene
    topic = topic_scene.topic
    tools: Counter[str] = Counter()
    for goal in topic_scene.goals:
        for kind, count in goal.props.items():
            tools[kind] = max(tools[kind], count)
        if isinstance(goal, FixtureGoal):
            for fixture in setup.fixtures.values():
                if fixture.kind == goal.need.kind:
                    setup.fixture_states[fixture.id] = goal.start

    worktops = setup.use_some(topic_scene.worktops, 2, rng) or setup.used_with("tap")
    space_needed = tools.total() + (1 if topic.subjects else 0)
    if sum(map(topic_scene.capacity, worktops)) < space_needed:
        return False
    if topic.subjects:
        setup.add(rng.choice(topic.subjects), worktops, topic.start)
    for kind in tools.elements():
        hobs = setup.hobs() if kind == "pan" else []
        setup.add(kind, hobs or worktops)

    # Bystanders keep recordings of the shortest requests apart.
    other_places = setup.use_some(setup.unused_neutral(), 2, rng)
    for kind in rng.sample(topic_scene.odd_kinds, BYSTANDERS):
        setup.add(kind, worktops + other_places)
    return True


def _add_option_props(setup: SetUp, rng: Random) -> bool:
    """The things to put away, an anchor for each `next to` rival, and sometimes a distractor."""
    topic_scene = setup.topic_scene
    anchor_categories = [goal.category for goal in topic_scene.goals if isinstance(goal, PutNextTo)]
    anchors = len(anchor_categories)
    roomy = [fixture for fixture in topic_scene.neutral if topic_scene.capacity(fixture) >= ROOMY]
    if len(roomy) < anchors or len(topic_scene.neutral) < anchors + 2:
        return False
    anchor_places = setup.use_some(roomy, anchors, rng)
    rng.shuffle(anchor_places)
    unused = setup.unused_neutral()
    off_the_floor = [fixture for fixture in unused if fixture.kind != "floor"]
    starts = setup.use_some(unused, 3 if len(off_the_floor) >= 3 else 2, rng)

    [sub_tasks] = rng.choices(list(SUB_TASK_WEIGHTS), list(SUB_TASK_WEIGHTS.values()))
    has_distractor = sub_tasks > 2 and rng.random() < DISTRACTOR_SHARE
    subjects = sub_tasks - 1 if has_distractor else sub_tasks
    for kind in rng.sample(topic_scene.topic.subjects, subjects):
        setup.add(kind, starts)
    for category, place in zip(anchor_categories, anchor_places, strict=True):
        setup.add(rng.choice(topic_scene.catalogue.members(category)), [place])
    if has_distractor:
        destination = rng.choice(starts)
        setup.add(rng.choice(topic_scene.odd_kinds), [start for start in starts if start is not destination])
        setup.place = f"on {destination.id}"
    return True


def _add_sequence_props(setup: SetUp, rng: Random) -> bool:
    """Each chore's appliance, subjects and tools."""
    topic_scene = setup.topic_scene
    chores = topic_scene.topic.chores
    for name, trait in APPLIANCE_TRAITS.items():
        if name in chores and not setup.use_some(topic_scene.having(trait, topic_scene.fixtures), 1, rng):
            return False

    most_props = sum(
        max(chore.counts) + len(CHORE_PROPS[name]) for name, chore in chores.items() if name != "rearrange"
    )
    worktops = setup.use_some(topic_scene.worktops, 3, rng)
    if len(worktops) < max(2, ceil(most_props / ROOMY)):
        return False
    if "rearrange" in chores and not _add_things_to_rearrange(setup, worktops, rng):
        return False
    for name, chore in chores.items():
        _add_chore_props(setup, name, chore, worktops, rng)
    if hobs := setup.hobs():
        setup.add("pan", hobs)
    return True


def _add_chore_props(setup: SetUp, name: str, chore: Chore, worktops: list[Fixture], rng: Random) -> None:
    # Both are drawn even for a chore that ignores them: leaving a draw out would change every later one.
    count = rng.choice(chore.counts)
    kind = rng.choice(chore.subjects)
    if name == "clean":
        for worktop in rng.sample(worktops, min(count, len(worktops))):
            setup.fixture_states[worktop.id] = DIRTY
    elif name != "rearrange":
        for _ in range(count):
            setup.add(kind, worktops, DIRTY if name == "wash" else {})
    for tool in CHORE_PROPS[name]:
        tool_id = setup.add(tool, worktops)
        if tool == "pitcher":
            setup.add_cover("lid", tool_id)


def _add_things_to_rearrange(setup: SetUp, worktops: list[Fixture], rng: Random) -> bool:
    topic_scene = setup.topic_scene
    storage = topic_scene.having("storage", topic_scene.fixtures)
    shelves_and_cupboards = [
        fixture for fixture in storage if not {"levels", "openable"}.isdisjoint(topic_scene.traits(fixture))
    ]
    if not shelves_and_cupboards:
        return False
    [destination] = setup.use_some(shelves_and_cupboards, 1, rng)
    relation = "on" if "on" in topic_scene.traits(destination) else "in"
    setup.place = f"{relation} {destination.id}"

    others = [fixture for fixture in setup.unused_neutral() if fixture.kind != destination.kind]
    starts = setup.use_some(others, 2, rng)
    chore = topic_scene.topic.chores["rearrange"]
    kind = rng.choice(chore.subjects)
    for _ in range(rng.choice(chore.counts)):
        setup.add(kind, starts + worktops)
    return True
