from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BIN, ROOT, SMOL, free_port, process, read_json, read_lines, refusal

import pbp_eval
from baselines.llama3 import Llama3
from pbp_core import Demonstration, Observation, Stage, UserError

CHOICES = ("iced tea", "tea with honey", "tea with lemon", "rare steak")


@pytest.fixture(scope="module")
def model():
    return pbp_eval.get_model(SMOL, batch_size=3)


def like(model, **options):
    """The same weights under other options."""
    other = pbp_eval.get_model(SMOL, **options)
    other.network = model.network
    return other


def tokens(model, observation):
    return model.encode(pbp_eval.Request(pbp_eval.messages(observation)))["input_ids"]


def watching(*actions):
    return Observation(None, None, (), Demonstration(None, actions, None), CHOICES, None, None, Stage.WATCHED)


QUERIES = [
    watching("cook steak_1 until rare"),
    watching(*["move to sink_1"] * 9),
    watching("wait 5"),
    watching("wait 5"),
]


def test_calls_at_once_are_batched_and_give_what_stock_generate_does(model):
    limits, expected, passes = [12, 5, 12, 9], [], []
    for observation, limit in zip(QUERIES, limits, strict=True):
        prompt = tokens(model, observation)
        written = model.network.generate(prompt, max_new_tokens=limit, do_sample=False)[0, prompt.shape[1] :]
        expected.append(model.tokenizer.decode(written, skip_special_tokens=True))
    with model.network.register_forward_hook(lambda *_: passes.append(1)), ThreadPoolExecutor(4) as pool:
        replies = list(
            pool.map(lambda it, limit: model.generate(pbp_eval.messages(it), max_tokens=limit), QUERIES, limits)
        )
    assert [reply.text for reply in replies] == expected
    assert len(passes) < sum(reply.usage["completion_tokens"] for reply in replies)


def test_two_callers_that_ask_again_and_again_come_to_share_their_batches(model, monkeypatch):
    sizes, decode = [], model._decoder.decode
    monkeypatch.setattr(model._decoder, "decode", lambda *batch: (sizes.append(len(batch[0])), decode(*batch)))
    monkeypatch.setattr("pbp_eval.models.hf_model.GATHERING_SECONDS", 2)

    def ask(_):
        for _ in range(4):
            model.generate([{"role": "user", "content": "Hello."}], max_tokens=2)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(ask, range(2)))
    assert sizes.count(2) >= 3


def test_restricted_replies_are_labels(model):
    assert all(Llama3(model, restrict=True).predict_preference(query).text in CHOICES for query in QUERIES[:2])


def test_real_weights_write_legal_plans_from_the_prompts_that_they_are_trained_on(small, tmp_path):
    agent = Llama3(SMOL, legal=True, reply_tokens=40)
    job = {"config": "action", "split": "shot_1", "setting": "end-to-end", "data": small}
    scores = pbp_eval.run(agent, **job, limit=2, out=tmp_path)
    assert (scores["executable"], scores["unparsed"], read_json(tmp_path / "run.json")["protocol"]) == (1, 0, "legal")
    chats = {chat["id"]: chat["prompt"] for chat in pbp_eval.conversations(**job, prompt="turns")}
    for prediction in read_lines(tmp_path / "predictions.jsonl"):
        tokens = agent.model.tokenizer.apply_chat_template(chats[prediction["id"]], add_generation_prompt=True)
        assert prediction["usage"]["actions"]["prompt_tokens"] == len(tokens["input_ids"])


def test_the_record_says_which_weights(model):
    assert (model.settings["checkpoint"], len(model.settings["commit"])) == (SMOL, 40)


def test_sampling_follows_its_seed_and_its_limit_and_a_second_call_draws_anew(model):
    def sampled(seed):
        sampler = like(model, temperature=5.0, seed=seed, reply_tokens=4)
        assert (sampler.settings["seed"], sampler.settings["temperature"]) == (seed, 5)
        return [sampler.generate(pbp_eval.messages(QUERIES[2])) for _ in range(2)]

    first, second = sampled(0)
    assert (first.usage["completion_tokens"], first.usage["replies_cut_off"]) == (4, 1)
    assert first != second
    assert [first, second] == sampled(0) != sampled(1)


def test_a_prompt_that_is_too_long_is_refused(model):
    with pytest.raises(UserError, match="leaves no room for a reply in the 8192"):
        model.generate(pbp_eval.messages(watching(*["move to sink_1"] * 3000)))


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
