"""What a researcher builds an agent from."""

import dataclasses
import importlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from fakes import Parrot
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core import UserError
from pbp_eval.models.base import CallFailedError

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def job(small, tmp_path):
    return {"config": "option", "setting": "end-to-end", "limit": 4, "data": small, "out": tmp_path / "run"}


def prompt_tokens(job):
    return [line["usage"]["actions"]["prompt_tokens"] for line in read_lines(job["out"] / "predictions.jsonl")]


@pytest.mark.parametrize(
    ("plan", "tokens"),
    [
        (lambda model: model.generate(HELLO), 10),
        (lambda model: [model.generate(HELLO).text for _ in range(3)], 30),
        (lambda model: dataclasses.replace(model.generate(HELLO), text="wait 1"), 10),
        (lambda model: [reply.text for reply in ThreadPoolExecutor().map(model.generate, [HELLO] * 2)], 20),
        (lambda model: pbp_eval.Reply("wait 1", {"prompt_tokens": 7, "details": None}), 7),
        (lambda model: pbp_eval.Reply(model.generate(HELLO).text, {"prompt_tokens": 7}), 17),
    ],
    ids=["passed on", "several", "changed", "in threads", "its own", "both"],
)
def test_every_call_counts_once_for_its_row(job, plan, tokens):
    class Agent:
        model = Parrot()

        def plan(self, observation):
            return plan(self.model)

    pbp_eval.run(Agent(), **job)
    assert prompt_tokens(job) == [tokens] * 4


def test_any_agent_may_take_rows_at_once_and_each_pays_for_its_own_calls(job):
    together = threading.Barrier(4, timeout=30)

    class Agent:
        concurrency, model = 4, Parrot()

        def plan(self, observation):
            together.wait()
            return [self.model.generate(HELLO).text for _ in observation.demonstrations[0].actions]

    pbp_eval.run(Agent(), **job)
    assert prompt_tokens(job) == [10 * len(line["actions"]) for line in read_lines(job["out"] / "predictions.jsonl")]


def test_an_agent_with_a_memory_resumes_in_mid_episode_and_pays_for_nothing_twice(job):
    class Flaky(Parrot):
        def complete(self, request):
            if len(self.requests) == 2 and self.text == "wait 5":
                raise CallFailedError("down")
            return super().complete(request)

    class Chatting:
        def __init__(self, model):
            self.model, self.chat = model, []

        def act(self, observation, turn):
            self.chat.append({"role": "user", "content": turn.state})
            return self.model.generate(self.chat[:])

    job |= {"limit": 1, "interactive": True}
    with pytest.raises(UserError, match="1 of 1 rows lack an answer"):
        pbp_eval.run(Chatting(Flaky()), **job)
    model = Flaky("done")
    pbp_eval.run(Chatting(model), **job)
    [line] = read_lines(job["out"] / "predictions.jsonl")
    assert (line["actions"], prompt_tokens(job)) == (["wait 5"] * 2, [30])
    assert [len(request.messages) for request in model.requests] == [3]


def test_fit_is_given_the_train_split_and_practice_changes_no_protocol(job):
    class Learning:
        def fit(self, examples):
            observation, _, self.actions = examples[0]
            assert (observation.simulator().legal[-1], observation.preference) == ("done", None)
            assert examples.revealed()[0].observation.query.actions == tuple(self.actions)

        def plan(self, observation):
            return self.actions

    pbp_eval.run(Learning(), **job)
    record = read_json(job["out"] / "run.json")
    assert (record["protocol"], len(record["trained_on"])) == ("free", 16)


def test_a_prompt_agent_answers_in_every_protocol_and_says_what_it_cannot_do(job):
    model = Parrot("I think so. <answer>done</answer>")
    agent = pbp_eval.PromptAgent(model, prompt="reasoned")
    pbp_eval.run(agent, **job | {"setting": "two-stage-blind", "limit": 1}, interactive=True)
    label, turn = model.requests
    assert ("possible preferences" in label.text, "You can do any of these" in turn.text) == (True, True)
    with pytest.raises(UserError, match="for a video agent"):
        pbp_eval.PromptAgent(model, frames=4)
    with pytest.raises(UserError, match="Unknown option of parrot: 'temprature'"):
        Parrot(temprature=1)


def test_an_installed_package_registers_an_agent_by_name(small, tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text("class Idle:\n    def plan(self, observation): return 'wait 5'")
    (tmp_path / "theirs-1.dist-info").mkdir()
    (tmp_path / "theirs-1.dist-info/METADATA").write_text("Name: theirs\nVersion: 1")
    (tmp_path / "theirs-1.dist-info/entry_points.txt").write_text("[pbp.agents]\nidle = theirs:Idle")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()
    job = "--config", "action", "--setting", "end-to-end", "--limit", 1, "--data", small, "--out", tmp_path / "run"
    assert "gpt4v, idle, llama3" in refusal("run", "idel", *job)
    assert "Pass --model" in refusal("run", "llm", *job)
    pbp("run", "idle", *job)
    assert read_lines(tmp_path / "run/predictions.jsonl")[0]["actions"] == ["wait 5"]


def test_only_a_prompt_that_overflows_is_shortened_and_the_run_says_so(small, tmp_path):
    class Small(Parrot):
        context = 100_000

    job = {"config": "household", "setting": "end-to-end", "limit": 2, "data": small}
    model = Small()
    pbp_eval.run(pbp_eval.PromptAgent(model, overflow="retrieve"), **job, out=tmp_path / "whole")
    assert [request.text.count("Earlier request") for request in model.requests] == [60, 60]
    assert read_json(tmp_path / "whole/run.json")["incidents"] == {}

    model.context, model.requests = 4000, []
    scores = pbp_eval.run(pbp_eval.PromptAgent(model, overflow="retrieve"), **job, out=tmp_path / "short")
    assert (scores["prompts_shortened"], read_json(tmp_path / "short/run.json")["agent_settings"]["overflow"]) == (
        2,
        "retrieve",
    )
    assert all(3300 < model.count_tokens(request) <= 4000 - 384 for request in model.requests)
    kept = 60 - read_lines(tmp_path / "short/predictions.jsonl")[0]["usage"]["actions"]["recordings_left_out"]
    pbp_eval.run(pbp_eval.PromptAgent(model, retrieve=kept), **job)
    assert model.requests[2].text == model.requests[0].text
