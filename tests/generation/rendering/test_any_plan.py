"""Plans that no reference recording has: those of models, and of agents that play step by step."""

from collections import defaultdict
from itertools import product
from math import dist
from random import Random

import numpy as np
import pytest

from generation.rendering.assets.props import look_of
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.tasks.task import Task
from pbp_core.world.legal import legal_steps
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import PRIMITIVES, perform
from pbp_core.world.steps import FORMS, Step, parse_step, spots_of
from pbp_dataset.reader import DatasetReader

WALK = 40  # steps
WEIGHTS = {"wait": 0.1, "rotate to": 0.15}  # of verbs that are nearly always possible; any other has 1


@pytest.fixture(scope="module")
def pool(default):
    return sorted(DatasetReader.open(default).rows("pool", "main"), key=lambda row: row["id"])


def row_of(pool, preference):
    return next(row for row in pool if row["preference"] == preference)


def can_be_done(world, step):
    try:
        PRIMITIVES[step.verb].check(world, step)
    except StepError:
        return False
    return True


def unlisted_steps(world, rng):
    """Some of those that execute, but that `legal_steps` spells otherwise, or leaves out for changing nothing."""
    near = [name for name, thing in world.things.items() if world.fixture_of(thing) in (world.station, None)]
    near = [name for name in near if "room" not in world[name].traits]
    yield Step("wait", rng.choice(["1", "45"]))
    for _ in range(100 if near else 0):
        verb = rng.choice([verb for verb in FORMS if verb not in ("move to", "wait")])
        form = FORMS[verb]
        others = ["water", *(world.held.contents if world.held else [])] if verb == "fill" else near
        other = (rng.choice(form.links), rng.choice(others)) if form.links else ("", "")
        step = Step(verb, rng.choice(near), *other, rng.choice(["", *form.qualifiers]))
        if can_be_done(world, step):
            yield step


def walk(row, rng):
    """Part of the reference plan, which sets up rare steps, and then random steps."""
    world = Task.from_json(row["world"]).world
    plan = [parse_step(action) for action in row["actions"][: rng.randrange(len(row["actions"]) + 1)]]
    for step in plan:
        perform(world, step)
    for _ in range(WALK):
        by_verb = defaultdict(list)
        for step in [*legal_steps(world), *unlisted_steps(world, rng)]:
            by_verb[step.verb].append(step)
        (verb,) = rng.choices(list(by_verb), [WEIGHTS.get(verb, 1) for verb in by_verb])
        at_objects = [step for step in by_verb[verb] if verb == "move to" and world[step.target].portable]
        plan.append(rng.choice(at_objects if at_objects and rng.random() < 0.5 else by_verb[verb]))
        perform(world, plan[-1])
    return plan, world


def assert_ends_as(episode, world):
    state = episode.moment(len(episode) - 1).state
    objects = {name: thing for name, thing in world.things.items() if thing.portable}
    carried = {name for name, thing in objects.items() if world.base_of(thing) is world.held}
    assert {state.held, *state.riding} - {""} == carried
    assert set(state.resting) == set(objects) - carried
    assert state.looks == {name: look_of(thing) for name, thing in objects.items()}
    for name, placement in state.resting.items():
        piece = episode.home.pieces[world.fixture_of(world[name]).id]
        x, y, _ = piece.from_world(placement[:3])
        assert abs(x) < piece.size.width / 2 + 0.1
        assert -0.1 < y < piece.size.depth + 0.1
    for name, opening in state.doors.items():
        assert opening == (world[name].state["door"] == "open")
    for name, is_on in state.power.items():
        assert is_on == (world[name].state["power"] == "on")


@pytest.mark.slow
def test_random_walks_are_drawn_and_end_as_the_symbolic_world_does(pool):
    one_of_each_topic = {row["topic"]: row for row in pool if row["scene"] in ("Rs_int", "Beechwood_0_int")}
    verbs = set()
    for row in one_of_each_topic.values():
        plan, world = walk(row, Random(row["id"]))
        episode = EpisodeRenderer(row | {"actions": list(map(str, plan))}, 8)
        assert {step for step, *_ in episode.trajectory()} == set(range(len(plan)))
        assert_ends_as(episode, world)
        assert all(frame.shape == (32, 32, 4) for frame in episode.frames(episode.key_frames(8), "ego", 32))
        assert all(note.startswith("step ") and "\n" not in note for note in episode.notes)
        verbs |= {step.verb for step in plan}
    assert verbs == set(FORMS)


@pytest.mark.slow
def test_a_thing_goes_to_every_spot_of_every_kind_of_furniture_with_either_word(pool, catalogue):
    to_try = {kind for kind, entry in catalogue.furniture.items() if {"on", "in"} & set(entry.traits)}
    for row in sorted(pool[:1500], key=lambda row: row["scene"]):
        world = Task.from_json(row["world"]).world
        odd = next(iter(world.with_trait("odd")), None)
        fixtures = {thing.kind: thing for thing in world.with_trait("fixture") if thing.kind in to_try}
        if not fixtures or not odd or "door" in world[odd.holder].state:
            continue
        plan = []
        for fixture in fixtures.values():
            if "door" in fixture.state:
                plan += [f"move to {fixture.id}", f"open {fixture.id}"]
            for word, spot in product(("on", "in"), ("", *spots_of(fixture.traits))):
                place = Step("place", odd.id, word, fixture.id, spot)
                plan += [f"move to {odd.id}", f"pick up {odd.id}", f"move to {fixture.id}", str(place)]
        episode = EpisodeRenderer(row | {"actions": plan}, 8)
        assert_ends_as(episode, Task.from_json(row["world"]).execute(episode.plan).world)
        to_try -= set(fixtures)
    assert not to_try


@pytest.mark.slow
def test_an_episode_that_is_extended_step_by_step_is_the_same_episode(pool):
    row = next(row for row in pool if row["level"] == "sequence")
    plan, _ = walk(row, Random(0))
    episodes = [EpisodeRenderer(row | {"actions": []}, 8)]
    for step in plan:
        episodes[-1].extended(Step("wait", "10"))  # a branch that is not followed changes nothing
        episodes.append(episodes[-1].extended(step))
    for length in (0, 5, len(plan)):
        whole = EpisodeRenderer(row | {"actions": list(map(str, plan[:length]))}, 8)
        assert list(episodes[length].moments()) == list(whole.moments())
        assert episodes[length].notes == whole.notes


@pytest.mark.slow
@pytest.mark.parametrize("view", ["ego", "third", "map"])
def test_an_empty_plan_is_one_still_frame(pool, view):
    episode = EpisodeRenderer(pool[0] | {"actions": []}, 8)
    assert len(episode) == 1
    assert episode.key_frames(3) == [0, 0, 0]
    assert np.ptp(next(episode.frames([0], view, 64))[..., :3]) > 50


@pytest.mark.slow
def test_filling_from_a_pitcher_is_drawn_as_pouring(pool):
    row = row_of(pool, "pour then rearrange")
    pours = [parse_step(action) for action in row["actions"] if action.startswith("pour")]
    fills = {str(step): f"fill {step.other} with juice to full" for step in pours}
    filled = EpisodeRenderer(row | {"actions": [fills.get(action, action) for action in row["actions"]]}, 8)
    assert list(filled.moments()) == list(EpisodeRenderer(row, 8).moments())


@pytest.mark.slow
def test_what_lies_on_a_plate_is_carried_with_it(pool):
    row = row_of(pool, "cook then wash")
    sink = next(action.split()[-1] for action in row["actions"] if action.startswith("toggle on sink"))
    served = next(n for n, action in enumerate(row["actions"]) if action.endswith(" on plate_1"))
    food = parse_step(row["actions"][served]).target
    carrying = EpisodeRenderer(
        row | {"actions": [*row["actions"][: served + 1], "pick up plate_1", f"move to {sink}"]}, 8
    )
    assert carrying.pixels_of(len(carrying) - 1, [food], 224)[food] > 500
    put_down = carrying.extended(Step("place", "plate_1", "in", sink))
    before = EpisodeRenderer(row | {"actions": row["actions"][: served + 1]}, 8)
    places = [episode.moment(len(episode) - 1).state.resting for episode in (before, put_down)]
    assert dist(places[0][food], places[1][food]) > 0.1
    assert dist(*(places[1][name] for name in (food, "plate_1"))) == pytest.approx(
        dist(*(places[0][name] for name in (food, "plate_1")))
    )


@pytest.mark.slow
def test_a_step_that_changes_nothing_moves_nothing(pool):
    row = row_of(pool, "eggs at top of fridge")
    assert row["actions"][-1].startswith("close")
    episode = EpisodeRenderer(row | {"actions": [*row["actions"], row["actions"][-1]]}, 8)
    assert {segment.after.doors[episode.plan[-1].target] for segment in episode.steps[-1]} == {0}
    assert not episode.notes


@pytest.mark.slow
def test_a_very_long_wait_is_cut_short_and_noted(pool):
    episode = EpisodeRenderer(pool[0] | {"actions": ["wait 999999"]}, 8)
    assert 30 <= len(episode) / 8 < 32
    assert episode.notes == ["step 1 (wait 999999): only 30 seconds of the wait are shown"]


@pytest.mark.slow
def test_a_place_that_is_taken_is_noted(pool):
    row = row_of(pool, "vase at corner of table")
    odd = Task.from_json(row["world"]).world.with_trait("odd")[0].id
    table = parse_step(row["actions"][-1]).other
    more = [f"move to {odd}", f"pick up {odd}", f"move to {table}", f"place {odd} on {table} at corner"]
    (note,) = EpisodeRenderer(row | {"actions": row["actions"] + more}, 8).notes
    assert note == f"step 8 ({more[-1]}): {table} has no room for {odd}, which is drawn in another thing's place"
