"""In the environment, an episode of the continual track is a whole stay."""

import pickle

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from pbp_core import UserError
from pbp_dataset.reader import DatasetReader


@pytest.fixture(scope="module")
def env(small):
    return gymnasium.make("pbp_eval:PbP-v0", config="continual", split="validation", data=small).unwrapped


@pytest.fixture(scope="module")
def stay(small):
    return list(DatasetReader.open(small).rows("continual", "validation"))[:60]


def test_it_passes_gymnasiums_check(env):
    check_env(env, skip_render_check=True)


def test_done_ends_a_request_and_the_last_one_ends_the_episode(env, stay):
    text, info = env.reset(options={"id": stay[0]["id"]})
    for row in stay:
        assert row["instruction"] in text
        for step in row["actions"] if row["position"] % 20 == 19 else ():
            assert env.step(step)[1:4] == (0, False, False)
        text, reward, terminated, truncated, info = env.step("done")
        is_last = row is stay[-1]
        assert (reward, terminated, truncated, "scores" in info) == (
            row["position"] % 20 == 19,
            is_last,
            False,
            is_last,
        )
        assert info["events"][0].text in text
        assert text in env.observation_space
    assert (info["scores"]["success"], info["scores"]["success_late"]) == (3 / 60, 1 / 20)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("done")


def test_the_questions_are_for_the_whole_stay_and_a_copy_knows_it(env, stay):
    _, info = env.reset(seed=0)
    for left in reversed(range(12)):
        question = next(step for step in info["legal"] if step.startswith("ask"))
        assert env.step(question)[-1]["questions_left"] == left
        info = env.step("done")[-1]
    assert not [step for step in info["legal"] if step.startswith("ask")]
    assert pickle.loads(pickle.dumps(env)).step(question)[-1]["error"] == "no questions are left"
    assert env.reset()[1]["questions_left"] == 12
    with pytest.raises(UserError, match="the first row of a stay"):
        env.reset(options={"id": stay[1]["id"]})
