import pytest

from pbp_core.tasks.episode import Episode
from pbp_core.tasks.task import Task
from pbp_core.world.description import describe, read_description
from pbp_core.world.preconditions import StepError
from pbp_core.world.steps import parse_step

SCENE = """\
kitchen_1: table_1, stove_1 (off).
egg_1 is on table_1.
pan_1 is on stove_1.
The robot is near nothing and holds nothing."""


def played(episode, *steps):
    for step in steps:
        episode.step(parse_step(step))
    return episode


@pytest.fixture
def holding(catalogue):
    return played(Episode(read_description(catalogue, SCENE)), "move to egg_1", "pick up egg_1")


def test_the_description_follows_the_robot_and_its_work(holding):
    assert describe(holding.world).splitlines()[1:] == [
        "egg_1 is in the gripper.",
        "pan_1 is on stove_1.",
        "The robot is near table_1 in kitchen_1 and holds egg_1.",
    ]
    played(holding, "move to stove_1", "place egg_1 in pan_1", "toggle on stove_1", "cook egg_1 until firm")
    assert describe(holding.world).splitlines()[:2] == [
        "kitchen_1: table_1, stove_1 (on).",
        "egg_1 (cooked until firm) is in pan_1.",
    ]


def test_a_copy_in_mid_plan_goes_on_by_itself(holding):
    before = describe(holding.world)
    branch = Episode(holding.world)
    assert describe(branch.world) == before
    played(branch, "place egg_1 on table_1")
    assert (branch.world["egg_1"].holder, describe(holding.world)) == ("table_1", before)


@pytest.mark.parametrize("step", [parse_step("pick up pan_1"), "juggle"])
def test_a_step_that_cannot_be_done_is_not_kept(holding, step):
    before = describe(holding.world)
    with pytest.raises(StepError):
        holding.step(step)
    assert (describe(holding.world), len(holding.steps)) == (before, 2)


def test_a_reference_plan_meets_its_conditions_only_once_it_has_begun(all_rows):
    for row in all_rows:
        task = Task.from_json(row["world"])
        assert task.to_json() == row["world"]
        episode, conditions = task.start(), task.rivals[row["preference"]]
        assert not any(map(episode.meets, conditions))
        assert all(map(played(episode, *row["actions"]).meets, conditions))
