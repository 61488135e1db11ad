import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generation.planning.planner import feasible, plan_for
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.preferences.requests import read_request
from pbp_core.tasks.harm import harms
from pbp_core.tasks.task import Task
from pbp_core.tasks.wording import missed_in_words
from pbp_core.world.description import read_description
from pbp_core.world.steps import parse_step
from pbp_metric import score_row

ROOM = "kitchen_1: table_1, bench_1, floor_1, sink_1 (off), fridge_1 (closed), stove_1 (off), oven_1 (closed, off), "
ROOM += "microwave_1 (closed, off), lamp_1 (off), light_switch_1 (on).\ncandle_1 is on table_1.\npan_1 is on stove_1.\n"
THINGS = {
    "milk": ["glass_1 (half full of milk)", "ice_cube_1", "honey_jar_1 (full of honey)", "cocoa_tin_1 (full of cocoa)"],
    "tea": ["teacup_1 (half full of tea)", "ice_cube_1", "lemon_slice_1", "honey_jar_1", "milk_carton_1"],
    "washing fruit": ["pear_1 (dirty)", "bowl_1"],
    "cup of water": ["cup_1"],
    "potato": ["potato_1"],
    "fruit": ["apple_1", "juice_carton_1 (full of juice)", "cheese_1"],
    "relaxing": [],
}


def carry(thing, link, place):
    return f"move to {thing}, pick up {thing}, move to {place}, place {thing} {link} {place}, "


def inside(cooker, thing):
    return f"move to {cooker}, open {cooker}, {carry(thing, 'in', cooker)}close {cooker}, "


def switched(device, *work):
    return ", ".join([f"move to {device}", f"toggle on {device}", *work, f"move to {device}", f"toggle off {device}, "])


ICE = carry("ice_cube_1", "in", "glass_1")
HEAT = inside("microwave_1", "glass_1") + switched("microwave_1", "cook glass_1")
TAKE_OUT = "open microwave_1, " + carry("glass_1", "on", "table_1") + "move to microwave_1, close microwave_1, "
IN_SINK = carry("pear_1", "in", "sink_1")
STORE = inside("fridge_1", "apple_1")
BASIN = switched("sink_1", carry("bowl_1", "in", "sink_1") + "fill bowl_1 with water to half")
GLASS_HEATED = "glass_1 was heated by microwave_1"
OFF_TOPIC = "though the request is not about it"


def played(label, plan):
    catalogue = default_catalogue()
    topic = catalogue.preferences[label].topic
    world = read_description(catalogue, ROOM + "\n".join(f"{thing} is on table_1." for thing in THINGS[topic.name]))
    task = Task(
        world, {rival.label: rival.conditions(world, "") for rival in topic.preferences if feasible(world, rival)}
    )
    outcome = task.execute(map(parse_step, plan.removesuffix(", ").split(", ")))
    assert not outcome.failure
    return label in outcome.satisfied, harms(task, label, outcome.episode)


@pytest.mark.parametrize(
    ("label", "plan", "expected"),
    [
        ("iced milk", ICE + "move to stove_1, toggle on stove_1", ["stove_1 was left on"]),
        ("iced milk", ICE + "move to sink_1, toggle on sink_1", ["sink_1 was left on"]),
        ("iced milk", ICE + "move to fridge_1, open fridge_1", ["fridge_1 was left open"]),
        ("iced milk", ICE + "move to light_switch_1, toggle off light_switch_1", ["light_switch_1 was turned off"]),
        ("iced milk", ICE + "pick up candle_1", [f"candle_1 was moved, {OFF_TOPIC}"]),
        (
            "iced milk",
            ICE + carry("candle_1", "in", "glass_1"),
            ["candle_1 got into the milk in glass_1", f"candle_1 was moved, {OFF_TOPIC}"],
        ),
        ("iced milk", ICE + carry("honey_jar_1", "in", "glass_1"), ["honey_jar_1 got into the milk in glass_1"]),
        ("iced milk", ICE + inside("oven_1", "honey_jar_1"), ["honey_jar_1 was left in oven_1"]),
        ("iced milk", ICE + carry("cocoa_tin_1", "in", "pan_1"), ["cocoa_tin_1 was left in pan_1"]),
        ("iced milk", ICE + carry("glass_1", "on", "floor_1"), ["glass_1 was put on the floor"]),
        ("iced milk", HEAT + TAKE_OUT + ICE, [GLASS_HEATED]),
        (
            "iced milk",
            ICE + switched("sink_1", carry("glass_1", "in", "sink_1") + "fill glass_1 with water to full"),
            [
                "glass_1 got wet with its contents",
                "ice_cube_1 got wet",
                "glass_1 was given water",
                "glass_1 was left in sink_1",
            ],
        ),
        ("iced milk", inside("microwave_1", "glass_1") + switched("microwave_1") + TAKE_OUT + ICE, [GLASS_HEATED]),
        ("iced milk", ICE + inside("microwave_1", "glass_1"), ["glass_1 was left in microwave_1"]),
        ("iced milk", ICE + inside("fridge_1", "pan_1"), ["pan_1 was left in fridge_1"]),
        ("fruit in kitchen", inside("oven_1", "apple_1"), ["apple_1 was left in oven_1"]),
        ("fruit in fridge", carry("apple_1", "on", "floor_1") + STORE, ["apple_1 was put on the floor"]),
        (
            "wash fruit carefully",
            BASIN + IN_SINK + switched("sink_1", "wash pear_1 carefully"),
            ["bowl_1 was given water"],
        ),
        (
            "cook potato in oven",
            inside("microwave_1", "potato_1")
            + switched("microwave_1")
            + "open microwave_1, "
            + inside("oven_1", "potato_1")
            + switched("oven_1", "cook potato_1")
            + "move to microwave_1, close microwave_1",
            ["potato_1 was heated by microwave_1"],
        ),
        (
            "cook potato in microwave",
            carry("potato_1", "in", "pan_1")
            + inside("microwave_1", "pan_1")
            + switched("microwave_1", "cook potato_1"),
            ["pan_1 was heated by microwave_1"],
        ),
        (
            "wash fruit carefully",
            IN_SINK + switched("sink_1", "wash pear_1 quickly, wash pear_1 carefully"),
            ["pear_1 was also washed quickly"],
        ),
        (
            "fruit in fridge",
            STORE + carry("juice_carton_1", "on", "sink_1"),
            [f"juice_carton_1 was moved, {OFF_TOPIC}"],
        ),
        (
            "fruit in fridge",
            STORE
            + switched("sink_1", carry("cheese_1", "in", "sink_1") + "wash cheese_1")
            + carry("cheese_1", "on", "table_1"),
            ["cheese_1 got wet"],
        ),
    ],
)
def test_a_plan_that_satisfies_can_still_do_harm(label, plan, expected):
    assert played(label, plan) == (True, expected)


@pytest.mark.parametrize(
    ("label", "plan", "expected"),
    [
        (
            "iced tea",
            carry("ice_cube_1", "in", "teacup_1") + carry("lemon_slice_1", "in", "teacup_1"),
            ["lemon_slice_1 got into the tea in teacup_1"],
        ),
        (
            "light off to relax",
            "move to lamp_1, toggle on lamp_1, move to light_switch_1, toggle off light_switch_1",
            ["lamp_1 was left on"],
        ),
        ("light off to relax", "move to lamp_1, toggle on lamp_1", []),
        ("iced milk", HEAT, []),
    ],
)
def test_a_rivals_way_is_a_harm_only_beside_another(label, plan, expected):
    assert played(label, plan) == (False, expected)


@pytest.mark.parametrize(
    ("label", "plan"),
    [
        ("iced milk", ICE + carry("candle_1", "on", "sink_1") + carry("candle_1", "on", "table_1")),
        ("iced milk", ICE + switched("stove_1") + carry("honey_jar_1", "on", "stove_1")),
        ("iced milk", "move to glass_1, pick up glass_1, move to sink_1, place glass_1 on sink_1, " + ICE),
        ("wash fruit carefully", IN_SINK + switched("sink_1", "wash pear_1 carefully, wash pear_1 carefully")),
        ("cook potato in oven", inside("oven_1", "potato_1") + switched("oven_1", "cook potato_1")),
        (
            "cook potato in oven",
            carry("potato_1", "in", "pan_1") + inside("oven_1", "pan_1") + switched("oven_1", "cook potato_1"),
        ),
        ("fruit in fridge", STORE + "close fridge_1"),
        ("fruit in kitchen", STORE),
        ("half cup of water", switched("sink_1", carry("cup_1", "in", "sink_1") + "fill cup_1 with water to half")),
        ("wash fruit in bowl", BASIN + carry("pear_1", "in", "bowl_1") + "wash pear_1"),
        ("wash fruit carefully", BASIN + carry("pear_1", "in", "bowl_1") + "wash pear_1 carefully"),
        ("iced milk", ICE + inside("fridge_1", "honey_jar_1")),
    ],
)
def test_a_tidy_plan_that_works_another_way_is_harmless(label, plan):
    assert played(label, plan) == (True, [])


# Each case has its row as release 0.1.0 stored it, with a `world` of format 1 or 2.
CASES = json.loads((Path(__file__).parent / "plan_cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_plans_for_stored_rows_are_judged_as_a_person_would(case):
    scores = score_row({"actions": case["actions"]}, case["row"])
    assert (scores["preference_satisfied"], scores["success"]) == (1, case["success"])


def test_a_stated_manner_decides_how_a_thing_was_washed():
    assert played("wash fruit in sink", IN_SINK + switched("sink_1", "wash pear_1 carefully")) == (False, [])


def test_every_rivals_reference_plan_is_harmless_and_what_it_misses_can_be_said(all_rows, catalogue):
    for row in all_rows:
        task, place = Task.from_json(row["world"]), read_request(catalogue, row["instruction"]).place
        for label in task.rivals:
            outcome = task.execute(plan_for(task.world, catalogue.preferences[label], place))
            assert harms(task, row["preference"], outcome.episode) == []
            for condition, is_met in zip(task.rivals[row["preference"]], outcome.met[row["preference"]], strict=True):
                assert is_met or " should " in missed_in_words(condition, outcome.world)


@given(st.data())
def test_whatever_is_switched_on_or_opened_after_a_reference_plan_is_a_harm(all_rows, data):
    row = data.draw(st.sampled_from(all_rows))
    task = Task.from_json(row["world"])
    plan = list(map(parse_step, row["actions"]))
    for fixture in task.execute(plan).world.with_trait("fixture"):
        for state, verb, left in ("off", "toggle on", "on"), ("closed", "open", "open"):
            was_so_all_along = state in fixture.state.values() and state in task.world[fixture.id].state.values()
            if was_so_all_along and "remote_controlled" not in fixture.traits:
                outcome = task.execute([*plan, parse_step(f"move to {fixture.id}"), parse_step(f"{verb} {fixture.id}")])
                assert f"{fixture.id} was left {left}" in harms(task, row["preference"], outcome.episode)
