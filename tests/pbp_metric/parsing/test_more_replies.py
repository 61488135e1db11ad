"""Further model-labelled replies, one a line in more_replies.jsonl. A `plan` of null must not be able to run."""

import json
from pathlib import Path

from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.steps import Step
from pbp_metric.parsing.labels import LabelReader
from pbp_metric.parsing.plans import read_plan

SOURCE = Path(__file__).with_name("more_replies.jsonl").read_text(encoding="utf-8")
CASES = [json.loads(line) for line in SOURCE.splitlines()]


def runnable(reply):
    plan = read_plan(reply)
    return "; ".join(map(str, plan)) if plan and all(isinstance(token, Step) for token in plan) else None


def test_plans():
    assert [case for case in CASES if "plan" in case and runnable(case["reply"]) != case["plan"]] == []


def test_labels():
    reader = LabelReader(default_catalogue().preferences)
    assert [case for case in CASES if "label" in case and reader.read(case["reply"]) != case["label"]] == []
