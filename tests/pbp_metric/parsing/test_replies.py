import json
from itertools import cycle
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pbp_core.preferences.catalogue import default_catalogue
from pbp_metric.parsing.labels import LabelReader
from pbp_metric.parsing.plans import read_plan
from pbp_metric.parsing.replies import is_too_long
from pbp_metric.scoring import score

CASE_FILES = sorted(Path(__file__).parent.glob("*-cases.json"))  # model-labelled
CASES = [case for path in CASE_FILES for case in json.loads(path.read_text(encoding="utf-8"))]
LABELS = list(default_catalogue().preferences)
READER = LabelReader(LABELS)
PLAN = ["move to apple_1", "pick up apple_1", "move to coffee_table_2 with apple_1", "place apple_1 on coffee_table_2"]


def numbered(pattern):
    return lambda steps: "\n".join(pattern.format(n, step) for n, step in enumerate(steps, 1))


LAYOUTS = [
    *(separator.join for separator in ["\n", "\r\n", "\n\n", ", ", ",", "; ", " -> ", " → ", ". ", ", then ", " | "]),
    *map(numbered, ["{}. {}", "{}) {}.", "Step {}: {}", "- {1}", "* **{1}**", "{}. `{}`", "**Step {}:** {}", "• {1}"]),
    *map(numbered, ["({}) {}", "| {} | {} |", "{}. {} - this comes next, of course", "{}. **{}**: as asked", "{} {}"]),
    "\t".join,
    numbered("{}\t{}"),
    lambda steps: " ".join(f"{n}. {step}" for n, step in enumerate(steps, 1)),
    lambda steps: "Output: " + numbered("{}. {}")(steps),
    lambda steps: "\n".join(f"{letter}) {step}" for letter, step in zip(cycle(ascii_lowercase), steps)),
    lambda steps: str(np.array(steps)),
    json.dumps,
    repr,
    lambda steps: repr(tuple(steps)),
    lambda steps: json.dumps({"reasoning": "open the door, then see", "plan": steps}, indent=2),
    lambda steps: json.dumps([{"step": n, "action": step} for n, step in enumerate(steps, 1)]),
    lambda steps: json.dumps(steps, indent=2)[:-2],
    lambda steps: f"plan = {steps!r}",
]
SPELLINGS = [
    str,
    str.upper,
    str.title,
    lambda step: step.replace(" ", "  "),
    lambda step: step.replace("_", " "),
    lambda step: step.replace("pick up", "pick").replace(" ", "_").capitalize(),
]
WRAPPINGS = [
    "{}",
    "\ufeff  {}\n",
    "Sure! Here is the plan:\n{}",
    "Sure, here's what I would do.\n\n{}\n\nLet me know if you need anything else!",
    "## Plan\n{}",
    "Preference: fruit on bed\nPlan:\n{}",
    "```\n{}\n```",
    "Of course:\n```python\n{}\n```\nThat is all there is to it.",
    "<think>pick up pear_1\nmove to bed_1</think>{}",
    "pick up pear_1, I wonder</think>\n{}",
    "{}\n<think>or pick up pear_1",
    "{}<|im_end|><|endoftext|><|endoftext|>",
    "<pad> {}</s>",
    "{}<end_of_turn>\n<eos>",
    "{}<\uff5cend\u2581of\u2581sentence\uff5c>",
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_contracts_cases(case):
    scores = score([case["prediction"]], [case["reference"]])
    assert {key: scores[key] for key in case["expect"]} == case["expect"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_untidiness_changes_no_plan(layout, all_rows):
    plans = [row["actions"] for row in all_rows]
    for number, (spell, wrapping) in enumerate((s, w) for s in SPELLINGS for w in WRAPPINGS):
        plan = plans[(number * 7 + LAYOUTS.index(layout)) % len(plans)]
        reply = wrapping.format(layout([spell(step) for step in plan]))
        assert [str(step) for step in read_plan(reply)] == plan, reply


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("position", [0, 2, 4])
def test_an_unreadable_step_stays_in_its_place(layout, position):
    plan = read_plan(layout([*PLAN[:position], "juggle the moon", *PLAN[position:]]))
    assert [isinstance(step, str) for step in plan] == [index == position for index in range(5)]


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("Plan: move to the apple, pick up the apple", ["move to apple", "pick up apple"]),
        ("Move_to_[apple]\nToggle_on_light\nWait_[10]", ["move to apple", "toggle on light", "wait 10"]),
        ("move_to(apple1); wait for 5 seconds", ["move to apple_1", "wait 5"]),
        ("place vase_1 on table_1 (at center)", ["place vase_1 on table_1 at centre"]),
        ("Cook steak_1 until well-done", ["cook steak_1 until well done"]),
        (["1. Move to apple_1", "", None, "pick up apple_1\nwait 3"], ["move to apple_1", "pick up apple_1", "wait 3"]),
        (["<think>", "open fridge_1", "</think>", "wait 3"], ["wait 3"]),
        (["wait 3<|eot_id|>", "<|end_of_text|>"], ["wait 3"]),
        ("wait 3: 1. wait 4\n2. wait 5", ["wait 3", "wait 4", "wait 5"]),
        ("pick\tup\tapple_1\nmove to\tbed_1", ["pick up apple_1", "move to bed_1"]),
        ("<think>move to apple_1", []),
        ("[]", []),
    ],
)
def test_other_spellings(reply, steps):
    assert [str(step) for step in read_plan(reply)] == steps


def test_every_label_is_read_as_itself_and_as_no_other():
    assert [READER.read(f"I say {label}.") for label in LABELS] == LABELS


@given(
    st.sampled_from(LABELS),
    st.sampled_from([str, str.upper, str.title, lambda label: label.replace(" ", "_"), lambda x: x.replace(" ", "  ")]),
    st.sampled_from(
        [
            "{}.",
            "1. **{}**",
            "\x1b[32m{}\x1b[0m",
            '{{"preference": "{}"}}',
            "```\n['{}']\n```",
            "Sure! The user's preference is:\n\n`{}`",
            "<think>not sure. iced tea? toys on bed?</think> {}",
            "It might be iced tea or rare steak.\n**Final answer:** {}\nThe others, like runny egg, fit less well.",
        ]
    ),
)
def test_untidiness_changes_no_label(label, spell, wrapping):
    assert READER.read(wrapping.format(spell(label))) == label


@given(st.lists(st.sampled_from(LABELS), min_size=2, max_size=4, unique=True), st.sampled_from([", ", " or ", "\n"]))
@example(["pour then wash", "wash fruit carefully"], ", ")
def test_several_labels_are_no_answer(labels, separator):
    assert READER.read(separator.join(labels)) is None
    assert READER.read("Answer: " + separator.join(labels)) is None


@given(
    st.sampled_from(LABELS),
    st.sampled_from(["not {}", "It isn't {}.", "I don't think it is {}", "{} is wrong", "{}? No."]),
)
def test_a_negated_label_is_no_answer(label, wrapping):
    assert READER.read(wrapping.format(label)) is None


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("pour -> cook -> wash", "pour then cook then wash"),
        ("Pick_And_Place_Cook", "rearrange then cook"),
        ("First pour, then cook, and finally wash.", "pour then cook then wash"),
        ("1. Cook\n2. Wash", "cook then wash"),
        ("cook then wash\nCook comes first.", "cook then wash"),
        ("clean then pour then cook then wash", None),
        ("cook then wash and clean", None),
        ("cook and wash", None),
        ("wash after cook", None),
        ("Put the fruits on the bed", "fruit on bed"),
        ("fruit on bedside table", None),
        ("It is fruit on bed, not food in fridge.", "fruit on bed"),
        ("Neither fruit on bed nor food in fridge", None),
        ("iced tea with honey", None),
        ("Maybe fruit on bed.\nAnswer: none of them", None),
        ("Preference: iced tea\nPreference: rare steak", None),
        ('{"why": "rare steak was shown too", "preference": "iced tea"}', "iced tea"),
        ("vase at center of table", "vase at centre of table"),
        ("<answer>fruit on bed</answer> since iced tea is another topic", "fruit on bed"),
        ("<think>fruit on bed", None),
    ],
)
def test_what_a_reply_answers(reply, label):
    assert READER.read(reply) == label


@given(st.text() | st.text("[]{}\"',:\n`<>/ 1.movet_a"))
def test_any_text_is_read_and_a_stored_plan_reads_back_the_same(text):
    assert READER.read(text) in [None, *LABELS]
    stored = [str(step) for step in read_plan(text)]
    assert len(read_plan(stored)) == len(stored)


def test_the_limit_on_replies_leaves_reasoning_out():
    assert score(["<think>" + "hm " * 400_000 + "</think>iced tea"], ["iced tea"])["accuracy"] == 1
    for reference in ("iced tea", PLAN):
        assert score(["iced tea\nwait 1\n" * 15_000], [reference])["unparsed"] == 1
    assert read_plan(["wait 1"] * 20_000) == []
    assert is_too_long(["wait 1"] * 20_000)
    assert not is_too_long(None)
