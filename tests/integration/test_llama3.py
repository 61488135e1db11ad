from copy import deepcopy

import pytest
import torch
from support import BIN, ROOT, SMOL, free_port, process, read_json, read_lines, refusal

import pbp_eval
from baselines.llama3 import Llama3
from pbp_core import Demonstration, Observation
from pbp_core.observation import Stage
from pbp_core.support.errors import UserError
from pbp_eval.models.hf_model import ReplyWriter
from pbp_metric.parsing.replies import without_reasoning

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


def test_real_weights_write_legal_plans_from_the_prompts_that_they_are_trained_on(small, tmp_path):
    agent = Llama3(SMOL, legal=True, reply_tokens=40)
    job = {"config": "action", "split": "shot_1", "setting": "end-to-end", "data": small}
    scores = pbp_eval.run(agent, **job, limit=2, out=tmp_path)
    assert (scores["executable"], scores["unparsed"], read_json(tmp_path / "run.json")["protocol"]) == (1, 0, "legal")
    chats = {chat["id"]: chat["prompt"] for chat in pbp_eval.conversations(**job, prompt="turns")}
    for prediction in read_lines(tmp_path / "predictions.jsonl"):
        tokens = agent.tokenizer.apply_chat_template(chats[prediction["id"]], add_generation_prompt=True)["input_ids"]
        assert prediction["usage"]["actions"]["prompt_tokens"] == len(tokens)


def test_the_default_settings_are_those_of_0_1_0_so_that_its_runs_resume(agent):
    settings = {key: value for key, value in agent.pbp_settings.items() if key not in ("commit", "dtype", "prompts")}
    assert settings == {"checkpoint": SMOL, "decoding": "greedy", "new_tokens": [48, 1024], "restrict": False}


def test_sampling_follows_its_seed_and_its_limit(agent, monkeypatch):
    def sampled(seed):
        options = {"temperature": 5.0, "seed": seed, "reply_tokens": 4}
        monkeypatch.setattr(agent, "writer", ReplyWriter(SMOL, agent.model, agent.tokenizer, options))
        assert options.items() <= agent.writer.settings.items()
        return dict(agent.answers(QUERIES[2:3]))[0]

    first = sampled(0)
    assert (first.usage["completion_tokens"], first.usage["replies_cut_off"]) == (4, 1)
    assert first == sampled(0) != sampled(1)


@pytest.mark.parametrize(
    ("prompt", "written", "answer"),
    [
        ("assistant\n<think>\n", "iced tea", ""),
        ("assistant\n<think>\n", "rare steak</think>iced tea<|im_end|>", "iced tea"),
        ("assistant\n", "<think>rare steak</think>iced tea<|im_end|>", "iced tea"),
        ("assistant\n<think>\n\n</think>\n\n", "iced tea", "iced tea"),
        ("Which? [/INST]", "iced tea", "iced tea"),
    ],
)
def test_reasoning_stays_marked_in_the_stored_reply(agent, prompt, written, answer):
    tokenizer = deepcopy(agent.tokenizer)
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    reply = ReplyWriter(SMOL, agent.model, tokenizer, {}).answer(*map(tokenizer.encode, (prompt, written)), 48).reply
    assert without_reasoning(reply) == answer


def test_reasoning_effort_reaches_the_chat_template_or_is_refused(agent, monkeypatch):
    with pytest.raises(UserError, match="no chat template that takes a reasoning_effort"):
        ReplyWriter(SMOL, agent.model, agent.tokenizer, {"reasoning_effort": "low"}, agent.tokenizer.chat_template)
    template = "{{ reasoning_effort }} {{ enable_thinking }}"
    monkeypatch.setattr(agent.tokenizer, "chat_template", template)
    writer = ReplyWriter(SMOL, agent.model, agent.tokenizer, {"reasoning_effort": "low"}, template)
    monkeypatch.setattr(agent, "writer", writer)
    assert agent.tokenizer.decode(agent.tokens(QUERIES[0])) == "low True"
    assert writer.limit([0] * 192, QUERIES[0]) == 8000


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


@pytest.mark.parametrize("protocol", [[], ["--interactive"]], ids=["free", "interactive"])
def test_two_ranks_answer_each_row_once_and_as_one_process_does(small, tmp_path, protocol):
    (tmp_path / "agent.py").write_text("""
import os
class Agent:
    def plan(self, observation):
        if "RANK" in os.environ:
            import torch.distributed
            assert torch.distributed.group.WORLD._get_backend(torch.device("cpu")).options._timeout.days >= 1
        with open(__file__ + ".log", "a") as log:
            print(os.environ.get("RANK"), file=log)
        return observation.demonstrations[0].actions
    def act(self, observation, turn):
        return "done" if turn.history else self.plan(observation)[0]
""")
    port = free_port()
    run = [BIN / "pbp", "run", f"{tmp_path}/agent.py:Agent", "--config", "action", "--setting", "end-to-end"]
    run += [*protocol, "--limit", 7, "--data", small, "--out"]
    two = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", port]
    process(BIN / "accelerate", "launch", *two, "--no_python", *run, tmp_path / "two", GLOO_SOCKET_IFNAME="lo")
    assert sorted((tmp_path / "agent.py.log").read_text().split()) == list("0000111")
    process(*run, tmp_path / "one")
    assert read_lines(tmp_path / "two/predictions.jsonl") == read_lines(tmp_path / "one/predictions.jsonl")
