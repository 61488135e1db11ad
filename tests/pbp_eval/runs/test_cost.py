"""`--dry-run`, `--repeats`, and what a row costs."""

import json
from os.path import commonprefix

import pytest
from fakes import Parrot
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core import Stage
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.sampling import sample

AGENT = """
import pbp_eval
from fakes import Parrot

class Counting(Parrot):
    def complete(self, request):
        open("sent", "a").write(f"{self.count_tokens(request)} {len(request.images)}\\n")
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "replies_cut_off": int(request.draw > 0)}
        return pbp_eval.Reply("done", usage)

class Agent(pbp_eval.PromptAgent):
    def __init__(self, **options):
        super().__init__(Counting(), **options)
"""


@pytest.fixture
def command(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").write_text(AGENT)
    return "agent.py:Agent", "--data", small, "--out", "run", "--limit", 2


def test_a_dry_run_counts_what_is_then_sent_and_writes_nothing(command, tmp_path):
    arguments = "benchmark", *command, "--repeats", 2
    printed = pbp(*arguments, "--dry-run").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["agent.py"]
    assert "mean of 2 repeats" in pbp(*arguments).stdout
    tokens = sum(int(line.split()[0]) for line in (tmp_path / "sent").read_text().splitlines())
    assert f"16 calls, {tokens:,} prompt tokens and 0 images" in printed
    assert "send 0 calls" in pbp(*arguments, "--dry-run").stdout
    score = read_json("run/score.json")
    assert (score["tokens_per_row"], score["replies_cut_off"], score["parts"]["action"]["count"]) == (105, 8, 2)


def test_a_dry_run_counts_pictures_and_turns_and_refuses_what_it_cannot_stop(command, rows):
    job = "--config", "action", "--setting", "end-to-end", "--dry-run"
    video = "--set", "modality=video", "--set", "frames=2", "--limit", 50
    assert "and 300 images" in pbp("run", *command, *job, *video).stdout
    turns = sum(len(row["actions"]) + 1 for row in sample(rows["action"], 2))
    assert f"send {turns} calls" in pbp("run", *command, *job, "--interactive").stdout
    assert "cannot count or stop its calls" in refusal("run", "guess", *command[1:], *job)


def test_repeats_are_averaged_and_each_row_counts_once(small, rows, tmp_path):
    plans = {row["scene_description"] + row["instruction"]: row["actions"] for row in rows["action"]}

    class Moody:
        """Half of the rows fail their last repeat."""

        model, asked = Parrot(), 0

        def plan(self, observation):
            self.asked += 1
            self.model.generate(pbp_eval.messages(observation))
            return [] if self.asked > 25 else plans[observation.scene_description + observation.instruction]

    job = {"config": "action", "setting": "end-to-end", "limit": 10, "data": small}
    agent = Moody()
    scores = pbp_eval.run(agent, **job, repeats=3, out=tmp_path / "run")
    assert (scores["success"], scores["all_repeats_succeed"]) == (pytest.approx(25 / 30), 0.5)
    assert (scores["repeats"], scores["tokens_per_row"]) == (3, 12)
    assert len({(request.checksum, request.draw) for request in agent.model.requests}) == 30
    assert scores["executable_ci95"][0] < 0.66  # what 30 independent rows would give
    file = tmp_path / "run/predictions.jsonl"
    assert [line["repeat"] for line in read_lines(file)] == [0] * 10 + [1] * 10 + [2] * 10
    again = json.loads(pbp("score", file, "--data", small, "--partial", "--json", "--out", tmp_path / "file").stdout)
    assert (again["success_ci95"], again["all_repeats_succeed"]) == (pytest.approx(scores["success_ci95"]), 0.5)
    assert "0.83" in pbp("report", tmp_path / "run", "--data", small, "--out", tmp_path / "report").stdout
    assert "of rows succeed in every repeat" in (tmp_path / "report/index.html").read_text()
    assert (tmp_path / "report/figure_cost.png").exists()
    with pytest.raises(ValueError, match="repeats 3, not 1"):
        pbp_eval.run(agent, **job, out=tmp_path / "run")


@pytest.mark.parametrize(("stage", "common"), [(Stage.BLIND, "- b\n"), (Stage.PLAN, "where the preference has one.")])
def test_what_rows_share_comes_first(rows, stage, common):
    prompts = [pbp_eval.messages(Observer(("a", "b")).observe(row, stage))[0]["content"] for row in rows["option"]]
    assert common in commonprefix(prompts)  # noqa: RUF071
