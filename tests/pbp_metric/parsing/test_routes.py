"""A reply gets the same scores whichever way it comes in."""

import json
from random import Random

import pytest
from messy_replies import damaged, written
from support import pbp, read_json, read_lines

import pbp_metric
from baselines.harnesses.evaluation import Evaluation

AGENT = """
import json
from pathlib import Path

REPLIES = json.loads(Path(__file__).with_name("replies.json").read_text())


class Recorded:
    def predict_preference(self, observation):
        return REPLIES[observation.instruction + observation.scene_description]["preference"]

    def plan(self, observation):
        return REPLIES[observation.instruction + observation.scene_description]["actions"]
"""
LABEL_REPLIES = ["{}", "**{}**, unlike iced tea", "[THINK]iced tea[/THINK]{}", "{} or iced tea", "not {}", "<think>{}"]


def messy_answer(row, rng):
    plan = written(row["actions"], rng)
    actions = rng.choice([plan, plan, plan.splitlines(), damaged(plan, rng), damaged(plan, rng).splitlines(), None])
    return {"preference": rng.choice(LABEL_REPLIES).format(row["preference"]), "actions": actions}


@pytest.mark.slow
def test_all_routes_agree_on_messy_replies(small, rows, tmp_path):
    rows = rows["action"]
    rng = Random(0)
    by_scene = {row["instruction"] + row["scene_description"]: messy_answer(row, rng) for row in rows}
    answers = [by_scene[row["instruction"] + row["scene_description"]] for row in rows]
    computed = pbp_metric.load().compute(predictions=answers, references=rows)
    assert 0.3 < computed["success"] < 0.9
    assert 0.2 < computed["accuracy"] < 0.8

    (tmp_path / "replies.json").write_text(json.dumps(by_scene))
    (tmp_path / "agent.py").write_text(AGENT)
    job = ["--config", "action", "--data", small]
    run = pbp("run", f"{tmp_path}/agent.py:Recorded", *job, "--setting", "two-stage-blind", "--out", tmp_path / "run")
    assert run.exit_code == 0, run.output
    assert read_json(tmp_path / "run/scores.json") == computed

    raw = [json.dumps({"id": row["id"], **answer}) for row, answer in zip(rows, answers, strict=True)]
    (tmp_path / "raw.jsonl").write_text("\n".join(raw))
    for path in ("raw.jsonl", "run/predictions.jsonl"):
        assert json.loads(pbp("score", tmp_path / path, *job, "--json").stdout) == computed

    harness = Evaluation("action", "two-stage-blind", data=str(small))
    stored = {line["id"]: line for line in read_lines(tmp_path / "run/predictions.jsonl")}
    for row, answer in zip(rows, answers, strict=True):
        line = stored[row["id"]]
        assert harness.score(row, answer).as_dict() == harness.score(row, line["reply"]).as_dict() == line["scores"]
