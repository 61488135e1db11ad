from itertools import combinations, pairwise
from math import dist

import numpy as np
import pytest

from generation.rendering.assets.props import look_of, model_of, parts_of
from generation.rendering.embedded.film import Film, painter_for
from generation.rendering.embedded.layout.furnishing import LANE
from generation.rendering.embedded.layout.geometry import Rect
from generation.rendering.embedded.layout.home import home_for
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.embedded.motion.detour import detour
from generation.rendering.embedded.motion.placing import MotionError
from generation.rendering.embedded.motion.timeline import State
from pbp_core.tasks.task import Task
from pbp_core.world.primitives import perform
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import FORMS, parse_step
from pbp_dataset.reader import DatasetReader

CHANGES_NOTHING = ("move to", "rotate to")


@pytest.fixture(scope="module")
def films(default):
    """One recording of every preference, and of every scene."""
    chosen = {}
    for row in DatasetReader.open(default).rows("pool", "main"):
        chosen.setdefault(row["preference"], row)
        chosen.setdefault(row["scene"], row)
    assert len(chosen) == 290 + 50
    rows = sorted({row["id"]: row for row in chosen.values()}.values(), key=lambda row: row["scene"])
    return [(row, Film(row, 8)) for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("scene", scenes())
def test_every_usable_fixture_stands_clear_and_can_be_reached(scene, catalogue):
    home = home_for(scene)
    usable = [home.pieces[f.id] for f in scenes()[scene].fixtures if catalogue.furniture[f.kind].traits]
    start = next(iter(home.rooms.values()))
    footprints = []
    for piece in usable:
        assert home.roadmap.route(start.floor.centre, start.id, tuple(piece.to_world((0, -LANE, 0))[:2]), piece.room)
        corners = np.array(
            [piece.to_world((side * piece.size[0] / 2, y, 0))[:2] for side, y in ((-1, 0), (1, piece.size[1]))]
        )
        assert all(map(home.rooms[piece.room].floor.contains, corners))
        footprints.append(Rect(*corners.min(axis=0), *corners.max(axis=0)))
    assert not any(first.overlaps(second) for first, second in combinations(footprints, 2))


@pytest.mark.slow
def test_layouts_are_repeatable_and_differ_between_scenes():
    def plan(home):
        return tuple((piece.id, piece.origin) for piece in home.pieces.values())

    assert plan(home_for.__wrapped__("Rs_int")) == plan(home_for("Rs_int"))
    assert len({plan(home_for(scene)) for scene in scenes()}) == 50


@pytest.mark.slow
def test_every_step_has_frames_and_all_primitives_are_acted(films):
    for row, film in films:
        steps = [step for step, *_ in film.track()]
        assert steps == sorted(steps)
        assert set(steps) == set(range(len(row["actions"])))
    assert {parse_step(action).verb for row, _ in films for action in row["actions"]} == set(FORMS)


@pytest.mark.slow
def test_the_handled_thing_covers_200_pixels(films):
    small = []
    for row, film in films:
        seen = list(film.handled_pixels())
        handling = [n for n, action in enumerate(row["actions"]) if not action.startswith(CHANGES_NOTHING)]
        assert [step for step, *_ in seen] == handling
        small += [(row["id"], row["actions"][step], pixels) for step, _, pixels in seen if pixels < 200]
    assert not small


def touchable(film, now, step):
    if step.verb in CHANGES_NOTHING:
        return []
    if step.verb in ("open", "close"):
        return [f"{step.target}/door"]
    if step.verb.startswith("toggle"):
        return [step.target]
    segments = film.steps[now.step]
    resting = {**segments[0].before.resting, **segments[-1].after.resting}
    centres = [resting[name][:2] for name in (step.target, step.other) if name in resting]
    return [name for name, at in resting.items() if any(dist(at[:2], centre) < 0.11 for centre in centres)]


@pytest.mark.slow
def test_the_robot_passes_through_nothing(films):
    """At the frames themselves, driving included. Only the gripper may touch, and only what its step is about."""
    hits = []
    for row, film in films:
        for now in map(film.moment, range(0, len(film), 2)):
            film.physics.arrange(now.state)
            if obstacle := film.physics.obstacle(now.pose, touchable(film, now, parse_step(row["actions"][now.step]))):
                hits.append((row["id"], row["actions"][now.step], obstacle))
    assert not hits


def positions(film, pose, state):
    film.physics.arrange(state)
    film.physics.pose(pose)
    found = {name: np.array(at[:3]) for name, at in state.resting.items()}
    if state.held:
        height = model_of(state.held.rpartition("_")[0]).height
        found[state.held] = (film.physics.transform_of("held") @ (0, 0, -height / 2, 1))[:3]
    return found


@pytest.mark.slow
def test_nothing_teleports(films):
    """MuJoCo's forward kinematics puts a held object just where it rested, so this also checks the inverse."""
    for row, film in films:
        segments = [segment for step in film.steps for segment in step]
        for first, second in pairwise(segments):
            assert dist(first.end, second.start) < 1e-5
            assert dist(first.start[:2], first.end[:2]) <= 1.001 * first.seconds
            if first.after.held != second.before.held:
                before, after = positions(film, first.end, first.after), positions(film, second.start, second.before)
                assert max(dist(before[name], after[name]) for name in before) < 0.002, row["id"]


@pytest.mark.slow
def test_the_picture_ends_as_the_symbolic_world_does(films):
    for row, film in films:
        world, state = Task.from_json(row["world"]).world, film.moment(len(film) - 1).state
        for action in row["actions"]:
            perform(world, parse_step(action))
        for name, at in state.resting.items():
            thing, piece = world[name], film.home.pieces[world.fixture_of(world[name]).id]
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


def test_ompl_finds_a_way_into_the_fridge_and_always_the_same():
    painter = painter_for("Rs_int")
    fridge, physics = painter.home.pieces["fridge_1"], painter.physics
    physics.arrange(State({}, {}, doors={"fridge_1": 1}))

    def pose(y):
        return Pose(*fridge.to_world((0.02, y, 0))[:2], fridge.facing)

    start, goal = pose(-0.8), pose(-0.45)._replace(hand_yaw=0.1, pitch=0.3).touching(fridge.to_world((0, 0.4, 1.22)))

    def blocked(path):
        return any(physics.obstacle(a.towards(b, n / 20)) for a, b in pairwise(path) for n in range(21))

    path = detour(start, goal, lambda pose: not physics.obstacle(pose))
    assert blocked([start, goal])
    assert not blocked([start, *path])
    assert path == detour(start, goal, lambda pose: not physics.obstacle(pose))


@pytest.mark.slow
def test_an_impossible_step_is_named(films):
    row = next(row for row, _ in films if row["preference"] == "vase at corner of table")
    odd = next(line.split()[0] for line in row["scene_description"].splitlines()[::-1] if " is on " in line)
    table = row["actions"][-1].split()[3]
    more = [f"move to {odd}", f"pick up {odd}", f"move to {table}", f"place {odd} on {table} at corner"]
    with pytest.raises(MotionError, match=r"step 8 .* has no room"):
        Film(row | {"actions": row["actions"] + more}, 8)
