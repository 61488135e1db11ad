"""`run.json` says what happened, and a folder's answers never pass for another agent's."""

import copy
import dataclasses
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fakes import Parrot
from support import pbp, reachable, read_json, read_lines, refusal

import pbp_eval
from pbp_core import UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample

pytestmark = pytest.mark.filterwarnings("ignore:This run was already finished")


@pytest.fixture
def job(small, tmp_path):
    return {"config": "option", "setting": "end-to-end", "limit": 3, "data": small, "out": tmp_path / "run"}


@pytest.fixture
def command(small, tmp_path):
    def arguments(source, *options):
        (tmp_path / "mine.py").write_text(source)
        job = "--config", "option", "--setting", "end-to-end", "--limit", 3, "--data", small, "--out", tmp_path / "run"
        return "run", f"{tmp_path}/mine.py:Mine", *job, *options

    return arguments


def record(job):
    return read_json(job["out"] / "run.json")


class Mine:
    def __init__(self, k=1, held=None, api_key=None):
        self.k, self.held, self.api_key, self.asked, self.lock = k, held, api_key, 0, threading.Lock()

    def plan(self, observation):
        self.asked += 1
        return observation.demonstrations[0].actions[: self.k]


class Calling:
    """It gives each observation to `use`."""

    def __init__(self, use):
        self.plan = use


def test_an_agent_that_had_the_steps_is_no_video_agent(job, small, tmp_path):
    def glance(observation):
        observation.demonstrations[0].frames(1, size=16)

    pbp_eval.run(Calling(glance), **job | {"limit": 1, "config": "action"})
    assert (record(job)["modality"], record(job)["sampling"], record(job)["usage"]) == ("text", ["even"], {"frames": 1})


def test_a_users_option_is_recorded_whatever_its_name(command, job):
    source = "class Mine:\n    def __init__(self, retries: int = 0, k=2): pass\n    def plan(self, observation): pass"
    pbp(*command(source, "--set", "retries=0"))
    assert (record(job)["options"], record(job)["default_options"]) == ({"retries": 0}, {"k": 2})
    assert "options {'retries': 0}, not {'retries': 2}" in refusal(*command(source, "--set", "retries=2"))


def test_plain_keywords_take_any_option(command, job):
    source = "class Mine:\n    def __init__(self, **options): pass\n    def plan(self, observation): pass"
    pbp(*command(source, "--set", "k=3", "--set", "style=brief", "--set", "greedy=true"))
    assert record(job)["options"] == {"k": 3, "style": "brief", "greedy": True}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda: Mine(k=2), lambda: Mine(k=99)),
        (lambda: Mine(held={"a": [Mine(1)]}), lambda: Mine(held={"a": [Mine(2)]})),
        (lambda: Mine(held=np.zeros(9999)), lambda: Mine(held=np.eye(1, 9999, 5000)[0])),
        (lambda: Mine(held=lambda: 1), lambda: Mine(held=lambda: 2)),
        (lambda: Mine(held=Parrot(temperature=0)), lambda: Mine(held=Parrot(temperature=1))),
    ],
    ids=["option", "nested", "weights", "function", "model"],
)
def test_an_object_with_other_values_is_refused_and_an_equal_or_the_same_one_is_not(job, first, second):
    agent = first()
    scores = pbp_eval.run(agent, **job)
    assert pbp_eval.run(agent, **job) == pbp_eval.run(first(), **job) == scores
    with pytest.raises(UserError, match="another --out"):
        pbp_eval.run(second(), **job)


@pytest.mark.parametrize("where", ["attribute", "outside"])
def test_new_weights_in_the_same_object_are_refused_even_in_mid_run(job, where):
    weights, crashes = np.zeros(3), [False, True]

    class Trained:
        def plan(self, observation):
            if crashes and crashes.pop(0):
                raise KeyError("a bug")
            return f"wait {weights.sum()}"

    agent = Trained()
    if where == "attribute":
        agent.weights = np.zeros(3)
    changed = getattr(agent, "weights", weights)
    with pytest.raises(KeyError):
        pbp_eval.run(agent, **job)
    changed += 1
    with pytest.raises(UserError, match=r"weights.* has changed since"):
        pbp_eval.run(agent, **job)
    changed -= 1
    assert pbp_eval.run(agent, **job)["count"] == 3


@pytest.mark.parametrize("given", [["--model", "ckpt"], ["--set", "table=ckpt/w.json"], []])
def test_new_weights_in_the_same_folder_are_refused(command, tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ckpt").mkdir()
    (tmp_path / "ckpt/w.json").write_text("[1]")
    source = """
import json, numpy
class Mine:
    def __init__(self, model=None, table=None):
        self.weights = None if model or table else numpy.array(json.load(open("ckpt/w.json")))
    def plan(self, observation): pass
"""
    assert pbp(*command(source, *given)).exit_code == pbp(*command(source, *given)).exit_code == 0
    (tmp_path / "ckpt/w.json").write_text("[2]")
    assert "has changed since" in refusal(*command(source, *given))


def test_what_cannot_be_compared_is_refused_and_no_secret_is_written(job):
    class Engine:
        def __reduce_ex__(self, protocol):
            raise TypeError

    pbp_eval.run(Mine(k=2, held=Engine(), api_key="sk-secret"), **job)
    assert record(job)["options"] == {"k": 2}
    assert "sk-secret" not in json.dumps(record(job))
    with pytest.raises(UserError, match="cannot look into the Engine in the attribute held"):
        pbp_eval.run(Mine(k=2, held=Engine(), api_key="sk-secret"), **job)


def test_its_own_prompts_are_recorded_and_other_ones_refused_wherever_they_come_from(job, tmp_path):
    class Prefixed(pbp_eval.PromptAgent):
        def messages(self, observation):
            return [{"role": "system", "content": (tmp_path / "system").read_text()}, *super().messages(observation)]

    (tmp_path / "system").write_text("Be tidy.")
    model = Parrot()
    assert pbp_eval.run(Prefixed(model), **job) == pbp_eval.run(Prefixed(model), **job)
    assert (record(job)["prompts"]["plan"]["messages"][0]["content"], len(model.requests)) == ("Be tidy.", 3)
    (tmp_path / "system").write_text("Be quick.")
    with pytest.raises(UserError, match="answers to other prompts"):
        pbp_eval.run(Prefixed(model), **job)


@pytest.mark.parametrize("config", ["option", "household"])
def test_nothing_that_can_be_reached_holds_an_answer(job, small, config):
    class Keeping:
        def act(self, observation, turn):
            self.seen = observation, turn, observation.simulator()
            return "done"

    agent = Keeping()
    pbp_eval.run(agent, **job | {"config": config, "limit": 1}, interactive=True)
    row = sample(list(DatasetReader.open(small).rows(config, "test")), 1)[-1]
    texts = [value for value in reachable(agent.seen) if isinstance(value, str)]
    assert row["instruction"] in texts
    assert not [text for text in texts for label in json.loads(row["world"])["rivals"] if label in text]
    observation = agent.seen[0]
    assert json.dumps(vars(observation), default=str)
    assert vars(observation).keys() == json.loads(json.dumps(dataclasses.asdict(observation))).keys()


def in_another_thread(observation):
    return ThreadPoolExecutor().submit(copy.copy, observation).result()


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, dataclasses.replace, in_another_thread, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_copy_can_look_ahead_and_watch_and_the_run_notices(job, duplicate):
    def look(observation):
        copied = duplicate(observation)
        assert copied == observation
        assert duplicate(copied.demonstrations[0]).frames_key(2, "key")
        return copied.simulator().legal[:1]

    assert pbp_eval.run(Calling(look), **job)["executable"] == 1
    assert (record(job)["protocol"], record(job)["sampling"]) == ("legal", ["key"])
    assert {line["protocol"] for line in read_lines(job["out"] / "predictions.jsonl")} == {"legal"}
