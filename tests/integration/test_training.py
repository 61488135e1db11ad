"""The scripts in examples/, for a few real steps each, with tiny random models."""

import runpy
from pathlib import Path

import pytest
import torch
import transformers as hf
import trl
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from support import BIN, ROOT, SMOL, pbp, process, read_json, read_lines

import pbp_eval
from baselines.vlm import Vlm
from pbp_core import UserError
from pbp_dataset.reader import DatasetReader

SMOL_VLM = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
TINY = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def launch(script, small, out, *options):
    process(BIN / "accelerate", "launch", f"examples/{script}", "--data", small, "--out", out, *options, cwd=ROOT)
    [checkpoint] = out.glob("checkpoint-*")
    return read_json(checkpoint / "trainer_state.json")


def first_weights(model):
    return hf.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).model.layers[0].mlp.up_proj.weight


def test_fine_tuning_changes_the_model_and_pbp_runs_the_result(small, tiny, tmp_path):
    options = "--model", tiny, "--steps", 3, "--batch-size", 1
    assert launch("finetune.py", small, tmp_path / "tuned", *options)["global_step"] == 3
    assert not torch.equal(first_weights(tmp_path / "tuned"), first_weights(tiny))
    job = ["--config", "action", "--setting", "end-to-end", "--limit", 1, "--data", small, "--out", tmp_path / "run"]
    pbp("run", "llama3", "--model", tmp_path / "tuned", "--set", "legal=true", "--set", "reply_tokens=30", *job)
    assert read_json(tmp_path / "run/scores.json")["executable"] == 1


@pytest.fixture(autouse=True)
def _as_in_a_new_process():
    """accelerate keeps one precision for a whole process."""
    AcceleratorState._reset_state(reset_partial_state=True)
    yield
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture
def tiny(tmp_path):
    tokenizer = hf.AutoTokenizer.from_pretrained(SMOL)
    for part in hf.LlamaForCausalLM(hf.LlamaConfig(vocab_size=len(tokenizer), **TINY)), tokenizer:
        part.save_pretrained(tmp_path / "tiny")
    return str(tmp_path / "tiny")


def finetune(small, out, **options):
    runpy.run_path(str(ROOT / "examples/finetune.py"))["main"](out, data=small, batch_size=1, **options)


@pytest.mark.parametrize("prompt", ["paper", "turns"])
def test_the_trainers_default_length_is_refused_and_without_one_no_row_is_lost(small, tiny, tmp_path, prompt):
    chats = pbp_eval.conversations("sequence", "train", "end-to-end", small, prompt=prompt).shuffle(0).take(6)
    options = {"output_dir": str(tmp_path), "use_cpu": True, "bf16": False, "report_to": "none"}
    with pytest.raises(UserError, match="max_length=None"):
        trl.SFTTrainer(tiny, trl.SFTConfig(**options), train_dataset=chats)
    trainer = trl.SFTTrainer(tiny, trl.SFTConfig(**options, max_length=None), train_dataset=chats)
    for chat, ids in zip(chats, trainer.train_dataset["input_ids"], strict=True):
        assert trainer.processing_class.decode(ids).endswith(chat["completion"][0]["content"] + "<|im_end|>\n")


def test_bf16_holds_the_weights_in_bfloat16_also_after_a_model_was_made(small, tiny, tmp_path):
    pbp_eval.get_model(tiny)
    finetune(small, tmp_path / "out", model=tiny, steps=1, bf16=True)
    assert {tensor.dtype for tensor in load_file(tmp_path / "out/model.safetensors").values()} == {torch.bfloat16}


@pytest.mark.filterwarnings("ignore:By default SFTTrainer")
def test_a_video_model_is_tuned_with_lora_on_what_a_run_sends_and_the_run_scores_it(small, tmp_path, monkeypatch):
    """A tiny random SmolVLM stands in, with the real tokenizer."""
    config = hf.AutoConfig.from_pretrained(SMOL_VLM)
    config.text_config.update(TINY | {"num_key_value_heads": 2, "head_dim": 8})
    config.vision_config.update(TINY | {"image_size": 64})
    parts = (
        hf.AutoTokenizer.from_pretrained(SMOL_VLM),
        hf.Idefics3ImageProcessorPil(max_image_size={"longest_edge": 64}),
    )
    for part in hf.AutoModelForImageTextToText.from_config(config), *parts:
        part.save_pretrained(tmp_path / "tiny")
    finetune(
        small, tmp_path / "tuned", model=str(tmp_path / "tiny"), setting="preference", frames=2, lora=True, steps=2
    )
    adapter = load_file(tmp_path / "tuned/adapter_model.safetensors")
    assert all(tensor.any() and "vision" not in name for name, tensor in adapter.items())

    job = {"config": "action", "split": "validation", "setting": "two-stage", "data": small}
    agent, sent = Vlm(str(tmp_path / "tuned"), frames=2, reply_tokens=4), []
    monkeypatch.setattr(agent.model, "encode", lambda it, encode=agent.model.encode: sent.append(it) or encode(it))
    assert pbp_eval.run(agent, **job, limit=1, out=tmp_path / "run")["count"] == 1
    assert read_json(tmp_path / "run/run.json")["agent_settings"]["base"]["checkpoint"] == str(tmp_path / "tiny")
    with pytest.warns(UserWarning, match="max_length=None"):
        chats = pbp_eval.conversations(**job, modality="video", frames=2)
    chat = chats[list(chats.with_format(None)["id"]).index(read_lines(tmp_path / "run/predictions.jsonl")[0]["id"])]
    filled = trl.data_utils.prepare_multimodal_messages(chat["prompt"], chat["images"])
    assert (len(chat["images"]), filled in [request.messages for request in sent]) == (8, True)


def reinforce(small, out, **options):
    main = runpy.run_path(str(ROOT / "examples/reinforce.py"))["main"]
    main(out, data=small, steps=2, generations=2, reply_tokens=8, **options)
    return read_json(out / "checkpoint-2/trainer_state.json")


def test_grpo_takes_the_conversations_and_the_reward(small, tiny, tmp_path):
    state = reinforce(small, tmp_path / "out", model=tiny)
    assert [0 <= entry["rewards/reward/mean"] <= 1 for entry in state["log_history"][:2]] == [True, True]


def test_grpo_plays_the_environment(small, tmp_path):
    """SmolLM2's chat template has no tool calls, so this is a tiny random model with one that TRL ships."""
    tokenizer = hf.AutoTokenizer.from_pretrained(SMOL)
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen2_5.jinja").read_text()
    for part in hf.LlamaForCausalLM(hf.LlamaConfig(vocab_size=len(tokenizer), **TINY)), tokenizer:
        part.save_pretrained(tmp_path / "tiny")
    state = reinforce(small, tmp_path / "out", model=str(tmp_path / "tiny"), multi_turn=True)
    assert [entry["rewards/Robot/mean"] for entry in state["log_history"][:2]] == [0, 0]


@pytest.mark.parametrize(("thinks", "of_bare_plan"), [(True, 0), (False, 1)])
def test_grpo_gives_nothing_for_a_draft_in_reasoning_that_the_template_opened(small, tmp_path, thinks, of_bare_plan):
    """A tiny random model stands in, and the trainer is handed completions as it would decode them."""
    tokenizer = hf.AutoTokenizer.from_pretrained(SMOL)
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates/qwen3_5_think.jinja").read_text()
    model = hf.LlamaForCausalLM(hf.LlamaConfig(vocab_size=len(tokenizer), **TINY))
    chats = pbp_eval.conversations("action", "train", "end-to-end", small)
    options = {"use_cpu": True, "bf16": False, "report_to": "none", "chat_template_kwargs": {"enable_thinking": thinks}}
    arguments = trl.GRPOConfig(output_dir=str(tmp_path), **options)
    trainer = trl.GRPOTrainer(model, pbp_eval.reward, args=arguments, train_dataset=chats, processing_class=tokenizer)
    row = chats[0]
    plan = row["completion"][0]["content"]
    texts = [plan, f"Let me see.\n</think>\n\n{plan}"]
    completions = [[{"role": "assistant", "content": text}] for text in texts]
    rewards = trainer._calculate_rewards([row] * 2, [row["prompt"]] * 2, completions, tokenizer(texts)["input_ids"])
    assert rewards.flatten().tolist() == [of_bare_plan, 1]


@pytest.mark.parametrize("last_words", [[], ["done", "wait 1"]])
def test_the_tool_earns_the_environments_reward(small, last_words):
    robot = runpy.run_path(str(ROOT / "examples/reinforce.py"))["Robot"](config="action", data=small)
    row = next(DatasetReader.open(small).rows("action", "train"))
    assert row["instruction"] in robot.reset(**row)
    for step in row["actions"] + last_words:
        robot.act(step)
    assert robot.get_reward() == 1
