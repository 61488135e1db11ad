import shutil
import sys
from pathlib import Path
from statistics import fmean

import pytest
from report_tables import table
from support import pbp, read_json, refusal

PARTS = {"action": "success", "option": "success", "sequence": "success", "household": "pair_success"}
AGENT = """
import os

class Agent:
    plans = 0

    def __init__(self):
        print("loaded")

    def plan(self, observation):
        self.plans += 1
        if str(self.plans) == os.environ.get("CRASH_AT"):
            raise KeyError("a bug")
        print("asked")
        if observation.occasion and os.environ.get("SIMULATE"):
            observation.simulator()
"""


@pytest.fixture
def command(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(AGENT)
    return lambda agent="mine.py:Agent", out="out", limit=2: (
        "benchmark",
        agent,
        "--limit",
        limit,
        "--data",
        small,
        "--out",
        out,
    )


@pytest.mark.slow
def test_the_score_is_the_mean_of_its_parts_and_the_report_ranks_by_it(command, small):
    printed = {agent: pbp(*command(agent, f"runs/{agent}", 11)).stdout for agent in ("guess", "induction")}
    guess, induction = (read_json(f"runs/{agent}/score.json") for agent in printed)
    parts = {config: read_json(f"runs/guess/{config}/scores.json")[measure] for config, measure in PARTS.items()}
    assert {config: part["score"] for config, part in guess["parts"].items()} == parts
    assert 0 < guess["pbp_score"] == pytest.approx(fmean(parts.values()))
    # Wilson's intervals reach 0.2588 below 11 of 11 rows, and 0.3903 below 6 of 6 pairs.
    assert induction["pbp_score_ci95"] == pytest.approx([1 - (3 * 0.2588**2 + 0.3903**2) ** 0.5 / 4, 1], abs=1e-4)
    quoted = "PbP score 100.0 (95%: 85.1 to 100.0); free, text, limited (--limit 11), not on the default build\n"
    assert quoted in printed["induction"]
    assert "a fixed sample of 45 of the 485 rows" in guess["statement"]
    assert all(part["fingerprint"] in guess["statement"] for part in guess["parts"].values())
    assert guess["statement"] in printed["guess"]

    for config in PARTS:  # the same answers, as files that were made elsewhere
        job = ["--config", config, "--partial", "--name", "files", "--data", small, "--out", f"runs/files/{config}"]
        assert pbp("score", f"runs/guess/{config}/predictions.jsonl", *job).exit_code == 0
    printed = pbp("report", "runs", "--data", small).stdout
    of_all = guess["statement"].replace("text input", "text or unstated input").removesuffix(".")
    assert f"{of_all}; in some runs the answers were scored from a file" in printed
    lines = table(Path("report"), "Ranking")
    assert [(line["agent"], line["really ahead of"]) for line in lines] == [
        ("induction (text input)", "2, floor"),
        ("files (unstated input)", "none"),
        ("guess (text input)", "none"),
    ]
    sample = "a sample of 11 action, 11 option, 11 sequence and 12 household rows"
    assert lines[0]["terms"] == ["PbP score", "end-to-end", "free protocol", sample]
    mean, low, high = (f"{100 * value:.1f}" for value in (guess["pbp_score"], *guess["pbp_score_ci95"]))
    assert {line["score"] for line in lines[1:]} == {f"{mean} ({low} to {high})"}


def test_it_loads_the_agent_once_and_resumes(command, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyError):  # noqa: PT012
        patch.setenv("CRASH_AT", "4")
        pbp(*command())
    assert not Path("out/score.json").exists()
    printed = pbp(*command()).stdout
    assert (printed.count("loaded"), printed.count("asked")) == (1, 8 - 3)
    score = read_json("out/score.json")
    assert (score["pbp_score"], score["limited"], score["default_build"]) == (0, True, False)
    assert "with limit 2, not 4" in refusal(*command(limit=4))
    assert read_json("out/score.json") == score

    shutil.rmtree("out/household")
    assert "with agent 'mine.py:Agent'" in refusal(*command("empty"))
    assert not Path("out/score.json").exists()  # it would pass for the score of a folder that now mixes two agents


def test_protocols_are_not_pooled(command, monkeypatch):
    monkeypatch.setenv("SIMULATE", "1")
    assert "household legal, sequence free" in refusal(*command())
    assert not Path("out/score.json").exists()


def test_mistakes_are_refused_before_anything_is_run(command):
    assert "not a folder of `pbp benchmark`" in refusal(*command(out="."))
    assert "needs an `act` method" in refusal(*command(), "--interactive")
    assert "only on the track household" in refusal(*command("latest"))
    assert not Path("out").exists()


def test_a_video_agents_score_says_so(command):
    Path("mine.py").write_text(AGENT + "\nAgent.modality = 'video'")
    assert "; free, video, limited" in pbp(*command()).stdout
