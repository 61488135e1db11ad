import pytest
from hypothesis import given
from hypothesis import strategies as st

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.tasks.conditions import attribute_of
from pbp_core.tasks.task import Task
from pbp_core.world.description import read_description
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import perform
from pbp_core.world.steps import FORMS, Step, parse_step

KITCHEN = """\
kitchen_1: table_1 (dirty), sink_1 (off), fridge_1 (closed), stove_1 (off), oven_1 (closed, off).
living_room_1: sofa_1, tv_1 (off).
apple_1 is on table_1.
pear_1 is in fridge_1.
steak_1 is on table_1.
knife_1 is on table_1.
chopping_board_1 is on table_1.
pan_1 is on stove_1.
mug_1 is on table_1.
tea_bag_1 is on table_1.
pitcher_1 (full of juice) is on table_1.
lid_1 is over pitcher_1.
sponge_1 is on table_1.
remote_1 is on sofa_1."""
TAP = "move to sink_1, toggle on sink_1, "
APPLE = "move to apple_1, pick up apple_1, "
MUG = "move to mug_1, pick up mug_1, "
BOARD = APPLE + "place apple_1 on chopping_board_1, "
STEAK = "move to steak_1, pick up steak_1, move to stove_1, "
JUICE = "move to pitcher_1, uncover pitcher_1, place lid_1 on table_1, pick up pitcher_1, "


def kitchen():
    return read_description(default_catalogue(), KITCHEN)


def steps(plan):
    return [parse_step(text) for text in plan.split(", ")]


EFFECTS = [
    (APPLE + "move to sofa_1 with apple_1, place apple_1 on sofa_1", "apple_1", "room", "living_room"),
    (APPLE + "place apple_1 on table_1 at corner", "apple_1", "spot", "corner"),
    (APPLE + "place apple_1 in table_1", "apple_1", "fixture", "on table_1"),
    (APPLE + "place apple_1 on mug_1", "mug_1", "has apple", "1"),
    (TAP + APPLE + "move to sink_1, place apple_1 in sink_1, wash apple_1 quickly", "apple_1", "washed", "quickly"),
    (APPLE + "place apple_1 next to mug_1", "apple_1", "beside", "mug_1"),
    (
        BOARD + "pick up chopping_board_1, move to sofa_1, place chopping_board_1 on sofa_1",
        "apple_1",
        "place",
        "on sofa",
    ),
    ("move to fridge_1, open fridge_1, pick up pear_1", "pear_1", "holder", ""),
    ("move to fridge_1, open fridge_1, close fridge_1", "fridge_1", "door", "closed"),
    (TAP + MUG + "move to sink_1, fill mug_1 with water to half", "mug_1", "level", "half"),
    (JUICE + "pour pitcher_1 into mug_1", "mug_1", "has juice", "1"),
    (JUICE + "fill mug_1 with juice to half", "mug_1", "has juice", "1"),
    (BOARD + "pick up knife_1, cut apple_1 into cubes", "apple_1", "cut", "cubes"),
    (
        STEAK + "place steak_1 in pan_1, toggle on stove_1, cook steak_1 until well done",
        "steak_1",
        "cooked",
        "well done",
    ),
    (TAP + APPLE + "move to sink_1, wash apple_1 carefully", "apple_1", "washed", "carefully"),
    (TAP + APPLE + "move to sink_1, place apple_1 in sink_1, wash apple_1", "apple_1", "washed", "in sink"),
    ("move to sponge_1, pick up sponge_1, clean table_1", "table_1", "dirt", "clean"),
    ("move to pitcher_1, uncover pitcher_1, cover mug_1 with lid_1", "mug_1", "cover", "lid"),
    ("move to remote_1, pick up remote_1, rotate to tv_1, toggle on tv_1", "tv_1", "power", "on"),
    (TAP + "toggle off sink_1", "sink_1", "power", "off"),
    ("move to mug_1, pick up tea_bag_1, place tea_bag_1 in mug_1, wait 15", "mug_1", "brew", "weak"),
    ("move to mug_1, pick up tea_bag_1, place tea_bag_1 in mug_1, wait 15, wait 5", "mug_1", "brew", "strong"),
]


@pytest.mark.parametrize(("plan", "thing", "attribute", "value"), EFFECTS)
def test_effects(plan, thing, attribute, value):
    world = kitchen()
    for step in steps(plan):
        perform(world, step)
    assert attribute_of(world, world[thing], attribute) == value


def test_the_effects_above_use_all_17_primitives():
    assert {step.verb for plan, *_ in EFFECTS for step in steps(plan)} == set(FORMS)
    assert len(FORMS) == 17


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("move to moon_1", "there is no moon_1"),
        ("pick up apple_1", "not near apple_1"),
        ("move to kitchen_1, pick up apple_1", "not near apple_1"),
        ("move to table_1, pick up table_1", "cannot be carried"),
        ("move to sofa_1 with apple_1", "does not hold apple_1"),
        ("move to sofa_1, rotate to sink_1", "not in the robot's room"),
        (APPLE + "pick up knife_1", "the gripper holds apple_1"),
        (APPLE + "move to fridge_1, open fridge_1", "the gripper holds apple_1"),
        (APPLE + "move to fridge_1, place apple_1 in fridge_1", "fridge_1 is closed"),
        (APPLE + "place apple_1 in knife_1", "nothing goes in knife_1"),
        (APPLE + "place apple_1 on table_1 at top", "has no top"),
        (APPLE + "place apple_1", "incomplete"),
        ("move to pear_1, pick up pear_1", "fridge_1 is closed"),
        ("close fridge_1", "not near fridge_1"),
        (BOARD + "pick up knife_1, cut apple_1 into cubes, cut apple_1 into halves", "already cut"),
        (BOARD + "cut apple_1 into halves", "holds no knife"),
        (BOARD + "pick up chopping_board_1, place chopping_board_1 next to apple_1", "not near apple_1"),
        ("move to knife_1, pick up knife_1, cut apple_1 into halves", "not on a chopping board"),
        ("move to steak_1, cook steak_1", "gives no heat"),
        (STEAK + "place steak_1 in pan_1, cook steak_1", "stove_1 is off"),
        (STEAK + "place steak_1 on stove_1, toggle on stove_1, cook steak_1", "not in a pan"),
        (MUG + "move to sink_1, fill mug_1 with water to half", "running tap"),
        (TAP + MUG + "move to sink_1, fill mug_1 with water to full, fill mug_1 with water to half", "already filled"),
        ("move to pitcher_1, pick up pitcher_1, pour pitcher_1 into mug_1", "pitcher_1 is covered"),
        ("move to apple_1, wash apple_1", "not in water"),
        ("move to table_1, clean table_1", "holds no sponge"),
        ("move to apple_1, uncover apple_1", "not covered"),
        (APPLE + "cover mug_1 with apple_1", "covers nothing"),
        ("move to remote_1, pick up remote_1, toggle on tv_1", "does not face"),
    ],
)
def test_a_failed_step_says_which_and_why(plan, reason):
    failure = Task(kitchen(), {}).execute(steps(plan)).failure
    assert (failure.number, failure.step) == (len(steps(plan)), plan.split(", ")[-1])
    assert reason in failure.reason


@pytest.mark.parametrize(
    "plan",
    [
        "move to fridge_1, close fridge_1",
        "move to fridge_1, open fridge_1, open fridge_1",
        "move to sink_1, toggle off sink_1",
        TAP + "toggle on sink_1",
        "move to mug_1, uncover mug_1",
        BOARD + "pick up knife_1, cut apple_1 into cubes, cut apple_1 into cubes",
        STEAK + "place steak_1 in pan_1, toggle on stove_1, cook steak_1 until rare, cook steak_1",
        TAP + MUG + "move to sink_1, fill mug_1 with water to half, fill mug_1 with water to half",
    ],
)
def test_a_step_whose_result_is_already_so_is_done_and_changes_nothing(plan):
    without, whole = (Task(kitchen(), {}).execute(some) for some in (steps(plan)[:-1], steps(plan)))
    assert (whole.failure, whole.world.things) == (None, without.world.things)


@st.composite
def any_step(draw):
    names = st.sampled_from([*kitchen().things, "water"])
    verb = draw(st.sampled_from(list(FORMS)))
    if verb == "wait":
        return Step(verb, str(draw(st.integers(1, 99))))
    link = draw(st.sampled_from(["", *FORMS[verb].links]))
    return Step(verb, draw(names), link, link and draw(names), draw(st.sampled_from(["", *FORMS[verb].qualifiers])))


@given(any_step())
def test_a_step_reads_back_from_its_text(step):
    assert parse_step(str(step)) == step


@given(st.sampled_from(EFFECTS), st.lists(any_step(), min_size=20, max_size=60))
def test_any_step_is_done_or_refused_with_nothing_changed(start, plan):
    world = kitchen()
    for step in steps(start[0])[:-1] + plan:
        before = repr(world.things)
        try:
            perform(world, step)
        except StepError:
            assert repr(world.things) == before
        loose = [thing for thing in world.things.values() if thing.portable and not thing.holder]
        assert loose == ([world.held] if world.held else [])
