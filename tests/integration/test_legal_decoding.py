"""A tiny random model with a real tokenizer: it has no wish to be legal, or to stop."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers as hf
from support import SMOL, pbp, read_json, read_lines

import pbp_eval
import pbp_metric
from pbp_core.observation import Stage
from pbp_dataset.reader import DatasetReader
from pbp_eval.models.constraints import LegalPlan, Speller
from pbp_eval.protocol.observer import Observer

STOP = 2


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("random"), hf.AutoTokenizer.from_pretrained(SMOL)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = hf.LlamaConfig(vocab_size=len(tokenizer), **sizes, max_position_embeddings=4096, initializer_range=0.5)
    torch.manual_seed(0)
    for part in hf.LlamaForCausalLM(config), tokenizer:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def model(checkpoint):
    return pbp_eval.get_model(checkpoint)


@pytest.fixture(scope="module")
def some(all_rows):
    return all_rows[::50]


def asked(row):
    return Observer(None).observe(row, Stage.PLAN)


def plan_for(model, row, limit=1024):
    return LegalPlan(asked(row).simulator(), Speller(model.tokenizer, [STOP]), "\n", [STOP], limit)


def assert_executes(reply, row):
    scores = pbp_metric.score_row({"actions": reply}, row)
    assert (scores["executable"], scores["unparsed"]) == (1, 0), reply


def test_batches_and_forced_tokens_give_what_stock_generate_does_in_fewer_passes(model, some):
    chats, stock, passes = [pbp_eval.messages(asked(row), "turns") for row in some], [], []
    for chat, row in zip(chats, some, strict=True):
        prompt = model.encode(pbp_eval.Request(chat))["input_ids"]
        processor = pbp_eval.legal_processor([asked(row)], model.tokenizer, 80)
        stock.append(
            model.network.generate(prompt, max_new_tokens=80, logits_processor=[processor])[0, prompt.shape[1] :]
        )
    with model.network.register_forward_hook(lambda *_: passes.append(1)), ThreadPoolExecutor(len(some)) as pool:
        replies = list(
            pool.map(
                lambda chat, row: model.generate(chat, max_tokens=80, simulator=asked(row).simulator()), chats, some
            )
        )
    assert [reply.text for reply in replies] == [model.tokenizer.decode(tokens[:-1]).strip() for tokens in stock]
    assert len(passes) < 0.6 * sum(map(len, stock))


def test_the_processor_serves_a_sampled_batch_once(model, some):
    processor = pbp_eval.legal_processor([asked(row) for row in some], model.tokenizer, 60)
    options = {"max_new_tokens": 60, "do_sample": True, "logits_processor": [processor], "pad_token_id": 2}
    output = model.network.generate(torch.ones(len(some), 3, dtype=torch.long), **options)
    for reply, row in zip(model.tokenizer.batch_decode(output[:, 3:], skip_special_tokens=True), some, strict=True):
        assert_executes(reply, row)
    with pytest.raises(ValueError, match="serves one call"):
        model.network.generate(torch.ones(len(some), 3, dtype=torch.long), **options)


@pytest.mark.parametrize("limit", [9, 10, 17, 40, 100_000])
def test_a_model_that_never_wants_to_stop_ends_with_a_whole_step_within_the_limit(model, some, limit):
    for row in some:
        plan, written = plan_for(model, row, limit), []
        while allowed := plan.allowed():
            written.append(max(allowed))  # the stop token has the lowest number
            plan.advance(written[-1])
        assert len(written) <= limit
        assert written[-1] == STOP
        assert_executes(model.tokenizer.decode(written[:-1]), row)


@pytest.mark.parametrize("model", [SMOL, "openai-community/gpt2"])
def test_every_reference_plan_can_be_written(small, all_rows, model):
    tokenizer = hf.AutoTokenizer.from_pretrained(model)
    speller = Speller(tokenizer, [tokenizer.eos_token_id])
    for row in [*all_rows[::5], *DatasetReader.open(small).rows("household", "short")]:
        plan = LegalPlan(asked(row).simulator(), speller, "\n", speller.stops, 1024)
        for token in [*tokenizer.encode("\n".join(row["actions"]), add_special_tokens=False), tokenizer.eos_token_id]:
            assert token in plan.allowed()
            plan.advance(token)


@pytest.mark.parametrize(
    ("options", "protocol"),
    [([], "legal"), (["--set", "temperature=1"], "legal"), (["--interactive"], "interactive")],
)
def test_a_run_records_its_protocol_and_every_step_is_legal(checkpoint, small, tmp_path, options, protocol):
    job = ["--config", "action", "--split", "shot_0", "--setting", "two-stage-blind", "--limit", 2, "--data", small]
    result = pbp("run", "llama3", "--model", checkpoint, "--set", "legal=true", *options, *job, "--out", tmp_path)
    assert result.exit_code == 0, result.output
    run = read_json(tmp_path / "run.json")
    assert (run["protocol"], run["agent_settings"]["prompt"]) == (protocol, "turns")
    for prediction in read_lines(tmp_path / "predictions.jsonl"):
        assert (prediction["scores"]["failure"], prediction["scores"].get("illegal_steps", 0)) == (None, 0)
