"""What users stored with a release opens, whole, in every later one. These tests stay for good."""

import json
from pathlib import Path

import pytest
from report_tables import cell
from support import pbp, python, read_json, read_lines

import pbp_dataset

POINT_SPLITS = ["test", "shot_0", "shot_1", "shot_2", "shot_3", "shot_5", "direct", "train", "validation"]
SPLITS = dict.fromkeys(["action", "option", "sequence"], POINT_SPLITS) | {
    "pool": ["main", "direct"],
    "preferences": ["main"],
    "tidybot": ["test"],
}
RENDERED = "91a2295e6eb3d1d4"
RUN = ["run", "agent.py:Copier", "--config", "action", "--setting", "two-stage-blind", "--limit", 30, "--out"]


def answers_in(run):
    return [
        [row[key] for key in ("id", "preference", "actions", "reply")] for row in read_lines(f"{run}/predictions.jsonl")
    ]


def assert_scores_kept(now, then):
    for key, value in then.items():
        assert now[key] == pytest.approx(value), key


def test_every_config_and_split_loads(stored):
    loaded = {config: pbp_dataset.load(config) for config in SPLITS}
    assert {config: list(splits) for config, splits in loaded.items()} == SPLITS
    assert sum(len(loaded[level]["test"]) for level in ("action", "option", "sequence")) == 405
    assert (len(loaded["pool"]["main"]), len(loaded["tidybot"]["test"])) == (2025, 2)


@pytest.mark.slow
def test_the_rows_match_their_fingerprints_and_keep_all_rules_but_the_fifth(stored):
    result = pbp("verify")
    assert (result.exit_code, result.stdout.count(": holds")) == (1, 7), result.output
    assert "Rule 5, Held out: BROKEN" in result.stdout
    assert "to build it again" in result.stdout
    assert result.stdout.count("1 sound") == 3


@pytest.mark.slow
def test_the_metrics_script_beside_the_dataset_scores_its_rows(stored):
    code = """
import evaluate
from datasets import load_dataset
metric = evaluate.load("pbp_metric")
for config in "action", "option", "sequence", "tidybot":
    rows = load_dataset("pbp", config, split="test").select_columns(["preference", "actions", "world"])
    print(metric.compute(predictions=rows.remove_columns("world"), references=rows)["preference_satisfied"])
"""
    assert python(code, HF_HUB_OFFLINE="1").split() == ["1.0"] * 4


def test_the_render_is_used_as_it_is(stored):
    before = {path: path.read_bytes() for path in stored.glob("pbp/videos/**/*.*")}
    videos = [pbp_dataset.video(RENDERED, view) for view in ("ego", "third", "map")]
    assert set(videos) == {path for path in before if path.suffix == ".mp4"}
    assert set(pbp_dataset.annotations(RENDERED)["step"].to_pylist()) == {0, 1, 2, 3}
    assert pbp("render", RENDERED).exit_code == 0
    assert {path: path.read_bytes() for path in stored.glob("pbp/videos/**/*.*")} == before


def test_the_interrupted_run_is_finished_without_asking_again(stored, monkeypatch):
    monkeypatch.setenv("CRASH_AFTER", "18")  # 12 of the 30 plans are in its journal
    assert pbp(*RUN, "interrupted").exit_code == 0
    assert answers_in("interrupted") == answers_in("runs/finished")
    assert_scores_kept(read_json("interrupted/scores.json"), read_json("runs/finished/scores.json"))


def test_the_finished_run_keeps_its_answers_and_scores(stored, monkeypatch):
    answers, scores = answers_in("runs/finished"), read_json("runs/finished/scores.json")
    scored = pbp("score", "runs/finished/predictions.jsonl", "--config", "action", "--partial", "--json")
    assert_scores_kept(json.loads(scored.stdout), scores)
    monkeypatch.setenv("CRASH_AFTER", "0")
    assert pbp(*RUN, "runs/finished").exit_code == 0
    assert answers_in("runs/finished") == answers


def test_the_runs_are_reported(stored):
    assert pbp("report", "runs").exit_code == 0
    assert cell(Path("report"), "Success", "agent.py:Copier", "action", "blind two-stage") == "26.7 (14.2 to 44.4)"
    assert cell(Path("report"), "Success", "guess", "tidybot", "end-to-end", "all 2 rows")
