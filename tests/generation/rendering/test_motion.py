import re
from itertools import pairwise
from math import dist, hypot

import numpy as np
import pytest

from generation.rendering.assets.props import LOOKS, Look, look_of, model_of, parts_of
from generation.rendering.assets.shapes import read_shape
from generation.rendering.embedded.episode_renderer import EpisodeRenderer, load_scene
from generation.rendering.embedded.layout.navigation import ROBOT_RADIUS
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.embedded.motion.mover import DRIVE_SPEED
from generation.rendering.embedded.motion.physics import TOUCH
from generation.rendering.embedded.motion.timeline import State
from generation.rendering.embedded.visibility import driving_frames
from pbp_core.tasks.task import Task
from pbp_core.world.primitives import perform
from pbp_core.world.steps import FORMS, parse_step
from pbp_dataset.reader import DatasetReader

CHANGES_NOTHING = ("move to", "rotate to")


@pytest.fixture(scope="module")
def episodes(default):
    """One recording of every preference, and of every scene."""
    pool = list(DatasetReader.open(default).rows("pool", "main"))
    of_preference = {row["preference"]: row for row in reversed(pool)}
    of_scene = {row["scene"]: row for row in [*reversed(pool), *of_preference.values()]}
    assert (len(of_preference), len(of_scene)) == (290, 50)
    chosen = {row["id"]: row for row in [*of_preference.values(), *of_scene.values()]}
    rows = sorted(chosen.values(), key=lambda row: row["scene"])
    return [(row, EpisodeRenderer(row, 8)) for row in rows]


@pytest.mark.slow
def test_every_step_has_frames_and_all_primitives_are_acted(episodes):
    for row, episode in episodes:
        steps = [step for step, *_ in episode.trajectory()]
        assert steps == sorted(steps)
        assert set(steps) == set(range(len(row["actions"])))
    assert {parse_step(action).verb for row, _ in episodes for action in row["actions"]} == set(FORMS)


@pytest.mark.slow
def test_the_handled_thing_covers_200_pixels(episodes):
    """In the last frame in which it is handled. Of steps that differ only in their things' numbers, one is drawn."""
    to_draw = {}
    for row, episode in episodes:
        last = {now.step: (index, now.handled) for index, now in enumerate(episode.moments()) if now.handled}
        assert list(last) == [n for n, action in enumerate(row["actions"]) if not action.startswith(CHANGES_NOTHING)]
        for step, (index, thing) in last.items():
            to_draw.setdefault(re.sub(r"_\d+", "", row["actions"][step]), (row["id"], episode, index, thing))
    small = []
    for action, (name, episode, index, thing) in to_draw.items():
        is_plainly_large = episode.pixels_of(index, [thing], 128)[thing] >= 50  # about 800 at full size
        if not is_plainly_large and (pixels := episode.pixels_of(index, [thing])[thing]) < 200:
            small.append((name, action, pixels))
    assert not small


def touchable(episode, now, step):
    if step.verb in CHANGES_NOTHING:
        return []
    if step.verb in ("open", "close"):
        return [f"{step.target}/door"]
    if step.verb.startswith("toggle"):
        return [step.target]
    segments = episode.steps[now.step]
    resting = {**segments[0].before.resting, **segments[-1].after.resting}
    centres = [resting[name][:2] for name in (step.target, step.other) if name in resting]
    return [name for name, at in resting.items() if any(dist(at[:2], centre) < 0.11 for centre in centres)]


@pytest.mark.slow
def test_the_robot_passes_through_nothing(episodes):
    """At the frames themselves, driving included. Only the gripper may touch, and only what its step is about."""
    hits = []
    for row, episode in episodes:
        for now in map(episode.moment, range(0, len(episode), 2)):
            episode.physics.arrange(now.state)
            if obstacle := episode.physics.obstacle(
                now.pose, touchable(episode, now, parse_step(row["actions"][now.step]))
            ):
                hits.append((row["id"], row["actions"][now.step], obstacle))
    assert not hits


def positions(episode, pose, state):
    episode.physics.arrange(state)
    episode.physics.pose(pose)
    found = {name: np.array(at[:3]) for name, at in state.resting.items()}
    if state.held:
        height = model_of(state.held.rpartition("_")[0]).height
        found[state.held] = (episode.physics.transform_of("held") @ (0, 0, -height / 2, 1))[:3]
    return found


@pytest.mark.slow
def test_nothing_teleports(episodes):
    """MuJoCo's forward kinematics puts a held object just where it rested, so this also checks the inverse."""
    for row, episode in episodes:
        segments = [segment for step in episode.steps for segment in step]
        for first, second in pairwise(segments):
            assert dist(first.end, second.start) < 1e-5
            assert dist(first.start[:2], first.end[:2]) <= 1.001 * DRIVE_SPEED * first.seconds
            if first.after.held != second.before.held:
                before, after = (
                    positions(episode, first.end, first.after),
                    positions(episode, second.start, second.before),
                )
                assert max(dist(before[name], after[name]) for name in before) < 0.002, row["id"]


@pytest.mark.slow
def test_the_picture_ends_as_the_symbolic_world_does(episodes):
    for row, episode in episodes:
        world, state = Task.from_json(row["world"]).world, episode.moment(len(episode) - 1).state
        for action in row["actions"]:
            perform(world, parse_step(action))
        for name, at in state.resting.items():
            thing, piece = world[name], episode.home.pieces[world.fixture_of(world[name]).id]
            x, y, z = piece.from_world(at[:3])
            assert abs(x) < piece.size[0] / 2
            assert 0 < y < piece.size[1]
            assert state.looks[name] == look_of(thing)
            if not world[thing.holder].portable:
                assert z in [slot.z for slot in piece.slots if thing.state.get("spot", slot.spot) == slot.spot]
        assert all(state.doors[n] == (t.state["door"] == "open") for n, t in world.things.items() if "door" in t.state)
        assert not any(size for _, size in state.stains.values())


def test_every_object_has_a_model_of_several_shapes_or_is_a_cube(catalogue):
    for kind in catalogue.objects:
        assert len(parts_of(kind, look_of(catalogue.thing(f"{kind}_1")))) > 1 or kind.endswith("_cube")


def test_an_egg_that_is_simply_cooked_has_a_yellow_yolk():
    (yolk,) = (part for part in parts_of("egg", Look(browning=1, doneness="done")) if "cooks" in part.flags)
    red, green, blue, _ = yolk.colour
    assert min(red, green) > 190 > 2 * blue


def test_ompl_finds_a_way_into_the_fridge_and_always_the_same():
    renderer = load_scene("Rs_int")
    fridge, physics = renderer.home.pieces["fridge_1"], renderer.physics
    physics.arrange(State({}, {}, doors={"fridge_1": 1}))

    def pose(y):
        return Pose(*fridge.to_world((0.02, y, 0))[:2], fridge.facing)

    start = pose(-0.72)._replace(z=0.72)
    goal = pose(-0.35)._replace(hand_yaw=0.1, pitch=0.3).touching(fridge.to_world((0, 0.4, 1.22)))

    def blocked(path):
        return any(physics.obstacle(a.towards(b, n / 20)) for a, b in pairwise(path) for n in range(21))

    path = detour(start, goal, lambda pose: not physics.obstacle(pose))
    assert blocked([start, goal])
    assert not blocked([start, *path])
    assert path == detour(start, goal, lambda pose: not physics.obstacle(pose))


@pytest.mark.slow
def test_driving_is_at_most_65_percent_of_option_level_frames(episodes):
    sample = [episode for row, episode in episodes if row["level"] == "option"]
    assert len(sample) > 100
    assert sum(map(driving_frames, sample)) <= 0.65 * sum(map(len, sample))


@pytest.mark.slow
def test_no_reference_plan_has_a_note(episodes):
    assert not [(row["id"], note) for row, episode in episodes for note in episode.notes]


@pytest.mark.slow
def test_the_head_rests_on_the_result_of_every_change(episodes):
    for row, episode in episodes:
        for step, segments in zip(episode.plan, episode.steps, strict=True):
            still = [part for part in segments if part.start == part.end and part.before == part.after]
            rested = any(part.handled and part.seconds >= 0.5 and part.after == segments[-1].after for part in still)
            assert rested or step.verb in CHANGES_NOTHING, (row["id"], step)


@pytest.mark.slow
def test_what_is_carried_is_in_view(episodes):
    hidden = []
    for row, episode in episodes[::12]:
        for index in range(0, len(episode), 12):
            now = episode.moment(index)
            if now.state.held and episode.plan[now.step].verb in CHANGES_NOTHING:
                pixels = episode.pixels_of(index, [now.state.held], 224)[now.state.held]
                if pixels < 100:
                    hidden.append((row["id"], index, pixels))
    assert not hidden


def test_the_robot_with_any_load_fits_the_circle_that_homes_leave_for_it(catalogue):
    physics = load_scene("Rs_int").physics
    for kind in catalogue.objects:
        physics.arrange(State({}, {}, held=f"{kind}_1"))
        physics.pose(Pose(0, 0, 0))
        assert hypot(*physics.transform_of("held")[:2, 3]) + model_of(kind).radius <= ROBOT_RADIUS + TOUCH, kind
    for body, shape in LOOKS["robot"].items():
        place = physics.transform_of(body)
        for part in read_shape(shape).parts:
            points = part.mesh.points @ place[:3, :3].T + place[:3, 3]
            assert np.hypot(points[:, 0], points[:, 1]).max() <= ROBOT_RADIUS, body
