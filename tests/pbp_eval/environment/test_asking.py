import json

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from pbp_core.tasks.task import Task
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.simulator import Simulator


@pytest.fixture(scope="module")
def row(small):
    rows = DatasetReader.open(small).rows("household", "ask")
    return next(row for row in rows if any(wish["kind"] == "unknown" for wish in row["wishes"]))


def make(small, split):
    return gymnasium.make("pbp_eval:PbP-v0", config="household", split=split, data=small)


def test_asking_about_everything_tells_every_wish_and_changes_nothing(small, row):
    env = make(small, "ask")
    text, info = env.reset(options={"id": row["id"]})
    assert "say `ask about X`" in text
    questions = [step for step in info["legal"] if step.startswith("ask about")]
    replies = [env.step(question)[0] for question in questions]
    assert all(reply.endswith(row["scene_description"]) for reply in replies)
    assert all(any(wish["preference"] in reply for reply in replies) for wish in row["wishes"])
    for step in row["actions"]:
        env.step(step)
    _, reward, _, _, info = env.step("done")
    counts = [info["scores"][key] for key in ("questions", "needless_questions", "illegal_steps")]
    assert counts == [len(questions), len(questions) - 1, 0]
    assert 0.5 < reward < 1


def test_a_needed_question_is_free_and_each_needless_one_costs(small, row):
    env = make(small, "ask")
    [unknown] = [wish for wish in Task.from_json(row["world"]).wishes if wish.kind == "unknown"]
    rewards = []
    for times in 1, 2, 3:
        env.reset(options={"id": row["id"]})
        steps = [f"ask about {unknown.things[0]}"] * times + row["actions"]
        rewards.append([env.step(step)[1] for step in [*steps, "done"]][-1])
    assert 1 == rewards[0] > rewards[1] > rewards[2] > 0.5


def test_a_question_may_be_untidy_but_must_name_one_thing(row):
    simulator = Simulator.for_playing(row)
    question = next(step for step in simulator.legal if step.startswith("ask about"))
    assert simulator.step(f"<think>ask about moon_1</think>\n1. **{question.title()}?**") is None
    assert "by its id" in simulator.step("ask about moon_1")
    call = {"name": "ask_about", "arguments": {"thing": question.split()[-1]}}
    assert simulator.step(f"<tool_call>{json.dumps(call)}</tool_call>") is None
    assert simulator.step(f"<action>{question}</action>") is None
    assert [asked for asked, _ in simulator.answers] == [question] * 3


def test_nobody_answers_elsewhere(small, row, catalogue):
    look_ahead = Examiner(catalogue, "household", "end-to-end").question(row, {}).simulator()
    text, info = make(small, "test").reset(seed=0)
    assert "ask about" not in " ".join((text, *info["legal"], *look_ahead.legal))


def test_it_is_a_sound_environment(small):
    check_env(make(small, "ask").unwrapped, skip_render_check=True)
