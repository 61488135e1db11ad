import pytest
import torch
from support import BIN, ROOT, SMOL, free_port, process, read_json, read_lines, refusal

from baselines.llama3 import Llama3
from pbp_core import Demonstration, Observation
from pbp_core.observation import Stage
from pbp_core.support.errors import UserError

CHOICES = ("iced tea", "tea with honey", "tea with lemon", "rare steak")


@pytest.fixture(scope="module")
def agent():
    return Llama3(SMOL, batch_size=3)


def watching(*actions):
    return Observation(None, None, (), Demonstration(None, actions, None), CHOICES, None, None, Stage.WATCHED)


QUERIES = [
    watching("cook steak_1 until rare"),
    watching(*["move to sink_1"] * 9),
    watching("wait 5"),
    watching("wait 5"),
]


def test_batches_and_the_shared_prefix_leave_the_tokens_unchanged(agent):
    prompts = [agent.tokens(observation) for observation in QUERIES]
    limits = [12, 5, 12, 9]
    expected = [
        agent.model.generate(torch.tensor([prompt]), max_new_tokens=limit, do_sample=False)[0, len(prompt) :].tolist()
        for prompt, limit in zip(prompts, limits, strict=True)
    ]
    assert agent.decoder.decode(prompts, limits, None) == expected


def test_restricted_replies_are_labels(agent, monkeypatch):
    monkeypatch.setattr(agent, "restrict", True)
    answers = dict(agent.answers(QUERIES))
    assert sorted(answers) == [0, 1, 2, 3]
    assert all(answer.reply in CHOICES for answer in answers.values())


def test_a_prompt_that_is_too_long_is_refused(agent):
    with pytest.raises(UserError, match="leaves no room for a reply in the 8192"):
        agent.predict_preference(watching(*["move to sink_1"] * 3000))


def test_a_missing_model_says_so(small, tmp_path):
    options = ["--config", "action", "--setting", "preference", "--data", small, "--out", tmp_path / "run"]
    assert "Cannot load" in refusal("run", "llama3", "--model", tmp_path / "none", *options)


def test_accelerate_launches_a_real_model(small, tmp_path):
    options = ["--config", "action", "--setting", "preference", "--limit", 2, "--data", small, "--out", tmp_path]
    process(
        BIN / "accelerate",
        "launch",
        "baselines/llama3.py",
        "--model",
        SMOL,
        "--set",
        "restrict=true",
        *options,
        cwd=ROOT,
    )
    run = read_json(tmp_path / "run.json")
    assert (read_json(tmp_path / "scores.json")["unparsed"], run["agent_settings"]["restrict"]) == (0, True)
    assert run["usage"]["prompt_tokens"] > 1000


def test_two_ranks_answer_each_row_once_and_as_one_process_does(small, tmp_path):
    (tmp_path / "agent.py").write_text("""
import os
class Agent:
    def plan(self, observation):
        with open(__file__ + ".log", "a") as log:
            print(os.environ.get("RANK"), file=log)
        return observation.demonstrations[0].actions
""")
    port = free_port()
    run = [BIN / "pbp", "run", f"{tmp_path}/agent.py:Agent", "--config", "action", "--setting", "end-to-end"]
    run += ["--limit", 7, "--data", small, "--out"]
    two = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    process(BIN / "accelerate", "launch", *two, "--no_python", *run, tmp_path / "two", GLOO_SOCKET_IFNAME="lo")
    assert sorted((tmp_path / "agent.py.log").read_text().split()) == list("0000111")
    process(*run, tmp_path / "one")
    assert read_lines(tmp_path / "two/predictions.jsonl") == read_lines(tmp_path / "one/predictions.jsonl")
