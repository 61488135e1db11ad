"""What holds for any reply. Each test draws its replies from a seed."""

import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from messy_replies import damaged, noise, written

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.steps import Step
from pbp_metric.parsing.labels import reader_of
from pbp_metric.parsing.naming import read_named_plan
from pbp_metric.parsing.plans import read_plan
from pbp_metric.parsing.replies import MAX_CHARACTERS, is_too_long

READER = reader_of(frozenset(default_catalogue().preferences))
NAMES = {
    "rubiks_cube": "Rubik's cube",
    "box": "box",
    "box_2": "box 2",
    "item_on": "on",
    "座布団": "座布団",
    "top": "Top",
}
STEPS = ["move to apple_1", "pick up apple_1", "move to bed_1 with apple_1", "place apple_1 on bed_1", "wait 10"]
STEPS += ["pour milk_1 into cup_1 to half", "cook egg_1 until well done", "wash pear_1", "toggle off stove_1"]
NAMED_STEPS = ["move to Rubik's cube", "pick up 座布団", "place the top in box 2", "move to box with item_on"]


def some_steps(rng, steps=STEPS):
    return rng.choices(steps, k=rng.randint(1, 7))


def test_untidiness_changes_no_plan():
    rng = Random(0)
    for _ in range(400):
        steps = some_steps(rng)
        reply = written(steps, rng)
        assert [str(step) for step in read_plan(reply)] == steps, reply
        assert read_plan(reply.splitlines()) == read_plan(reply), reply


def test_untidiness_hides_no_attempted_step():
    rng = Random(1)
    for _ in range(400):
        steps = some_steps(rng)
        position = rng.randint(0, len(steps))
        steps.insert(position, rng.choice(["juggle apple_1", "go to kitchen_1", "pour milk_1 into cup_1 to the brim"]))
        reply = written(steps, rng)
        unread = [index for index, token in enumerate(read_plan(reply)) if not isinstance(token, Step)]
        assert unread == [position], reply


@pytest.mark.parametrize("names", [{}, NAMES], ids=["ids", "names"])
def test_a_stored_plan_is_read_back_the_same(names):
    rng = Random(2)
    for _ in range(500):
        text = rng.choice([noise(rng), damaged(written(some_steps(rng, STEPS + NAMED_STEPS), rng), rng)])
        for reply in (text, text.split("\n")):
            plan = read_named_plan(reply, names)
            assert read_named_plan([str(token) for token in plan], names) == plan, reply
        assert READER.read(text) in {None, *READER.labels}


def test_a_text_of_exact_steps_is_read_as_their_list_is():
    rng = Random(3)
    odd = ["open it", "close the", "clean up", "move to then", "wash plan", "pick up final_answer_1", "place a on or"]
    for _ in range(400):
        layout = rng.choice(["{s}", "- {s}", "* {s}", "{n}. {s}", "{n}) {s}", "1. {s}", "{any}. {s}"])
        steps = some_steps(rng, STEPS + odd) * rng.randint(1, 2)
        reply = "\n".join(layout.format(n=n, s=step, any=rng.randrange(12)) for n, step in enumerate(steps, 1))
        assert read_plan(reply) == read_plan(steps), reply


def test_only_the_answer_in_tags_counts_whatever_is_said_before_it():
    rng = Random(5)
    for label in sorted(READER.labels):
        steps = some_steps(rng)
        rival = rng.choice(sorted(READER.labels))
        statement = (
            f"This user likes {rival}, so I would {rng.choice(STEPS)}. Not {label}?\n\nAnswer in <answer> tags:\n"
        )
        gap = rng.choice(["", " ", "\n"])
        assert READER.read(f"{statement}<answer>{gap}{label}{gap}</answer>") == label
        body = rng.choice(["\n", ", ", "; "]).join(steps)
        assert list(map(str, read_plan(f"{statement}<answer>{gap}{body}{gap}</answer>"))) == steps


@pytest.mark.parametrize(
    "write",
    [
        "Actually, this is next. <action>{}</action>".format,
        lambda step: f"<tool_call>\n{json.dumps({'name': 'act', 'arguments': {'action': step}})}\n</tool_call>",
        lambda step: f"<function=act>\n<parameter=action>\n{step}\n</parameter>\n</function>",
    ],
)
def test_a_series_of_actions_or_tool_calls_is_one_plan(write):
    rng = Random(6)
    for _ in range(50):
        steps = some_steps(rng)
        assert list(map(str, read_plan("\n".join(map(write, [*steps, "done"]))))) == steps
        assert isinstance(read_plan("\n".join(map(write, [*steps, "juggle apple_1"])))[-1], str)


def test_threads_and_callers_share_nothing():
    rng = Random(4)
    replies = [damaged(written(some_steps(rng), rng), rng) for _ in range(100)]
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(read_plan, replies))
    for reply, plan in zip(replies, plans, strict=True):
        read_plan(reply).append("spoilt")
        assert read_plan(reply) == plan


@pytest.mark.parametrize("piece", ["[", '["', '{"a":', "> ", "- ", "1. ", "\\boxed{", "<answer>", "(", "\ud800", "9"])
def test_deep_nesting_is_read_without_raising(piece):
    reply = piece * 5000
    assert not any(isinstance(token, Step) for token in read_named_plan(reply, NAMES))
    assert READER.read(reply) is None


def test_a_reply_past_the_limit_is_empty_however_it_comes():
    lines = ["wait 1"] * (MAX_CHARACTERS // 6)
    for reply in (lines, "\n".join(lines)):
        assert is_too_long(reply)
        assert read_plan(reply) == read_named_plan(reply, NAMES) == []
    assert not is_too_long(None)
    assert read_plan(["<think>", *lines, "</think>", "wait 2"]) == [Step("wait", "2")]
