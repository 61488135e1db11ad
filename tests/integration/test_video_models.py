"""Each video reaches the model, in its place. LLaVA-NeXT-Video and EILEV are tiny random models of the real classes."""

import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as hf
from fakes import PlainFootage, plain_video
from PIL import ImageColor
from support import SMOL, pbp, read_json, read_lines, refusal

import pbp_eval
import pbp_metric
from baselines.eilev import Eilev
from baselines.llama3 import Llama3
from baselines.llava_next import LlavaNext
from baselines.vlm import Vlm
from pbp_core import Demonstration, Observation, Turn
from pbp_core.observation import Stage
from pbp_core.support.errors import UserError
from pbp_dataset.reader import DatasetReader
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.models.base import CallLog
from pbp_eval.protocol.blank_links import BlankLinks
from pbp_eval.protocol.observer import Observer
from pbp_eval.runs.benchmark import MEASURE_OF_PART

TINY = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION = TINY | {"intermediate_size": 32, "image_size": 32, "patch_size": 8, "initializer_range": 0.5}


def watching(shades):
    shown = tuple(
        plain_video(shade, label) for shade, label in zip(shades, ("iced tea", "rare steak", "firm egg"), strict=False)
    )
    return Observation(
        None, None, shown, plain_video(shades[-1]), ("iced tea", "rare steak", "firm egg"), None, None, Stage.WATCHED
    )


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("models"), hf.AutoTokenizer.from_pretrained(SMOL)
    tokenizer.add_tokens(["<video>"], special_tokens=True)
    text = TINY | {"vocab_size": len(tokenizer), "max_position_embeddings": 2048}
    torch.manual_seed(0)
    llava = hf.LlavaNextVideoConfig(
        vision_config=hf.CLIPVisionConfig(**VISION),
        text_config=hf.LlamaConfig(**text, intermediate_size=32),
        video_token_index=len(tokenizer) - 1,
    )
    eilev = hf.Blip2Config(
        vision_config=VISION,
        qformer_config=TINY | {"intermediate_size": 32, "encoder_hidden_size": 16, "initializer_range": 0.5},
        text_config=hf.OPTConfig(**text, ffn_dim=32, word_embed_proj_dim=16).to_dict(),
        num_query_tokens=4,
    )
    for part in (hf.LlavaNextVideoForConditionalGeneration(llava), tokenizer):
        part.save_pretrained(folder / "llava_next")
    images = hf.BlipImageProcessorPil(size={"height": 32, "width": 32})
    for part in (hf.Blip2ForConditionalGeneration(eilev), tokenizer, images):
        part.save_pretrained(folder / "eilev")
    return {name: str(folder / name) for name in ("llava_next", "eilev")}


def inputs_of(agent, observation):
    with torch.inference_mode():
        return agent.model.encode(pbp_eval.Request(agent.messages(observation)))


def read_by(agent, language, observation):
    """The embeddings that the language model is given."""
    seen = []
    hook = language.register_forward_pre_hook(
        lambda _, args, named: seen.append(named.get("inputs_embeds")), with_kwargs=True
    )
    agent.predict_preference(observation)
    hook.remove()
    return seen[0][0]


@pytest.mark.parametrize("name", ["llava_next", "eilev"])
def test_changing_one_video_changes_its_own_positions_alone(checkpoints, name):
    agent = LlavaNext(checkpoints[name]) if name == "llava_next" else Eilev(checkpoints[name])
    language = agent.model.network.model.language_model if name == "llava_next" else agent.model.network
    shades = [10, 70, 130, 190]
    before, ids = read_by(agent, language, watching(shades)), inputs_of(agent, watching(shades))["input_ids"][0]
    for video, heading in enumerate(["Recording 1:", "Recording 2:", "Recording 3:", "Last recording:"]):
        after = read_by(agent, language, watching([*shades[:video], 250, *shades[video + 1 :]]))
        changed = (before != after).any(dim=1).nonzero().flatten().tolist()
        assert changed == list(range(changed[0], changed[0] + (8 * 4 if name == "llava_next" else 4)))
        assert agent.model.tokenizer.decode(ids[: changed[0]]).strip().endswith(heading)


@pytest.mark.parametrize("name", ["llava_next", "eilev"])
def test_a_saved_checkpoint_runs_on_real_frames(checkpoints, name, small, tmp_path):
    options = ["--config", "action", "--split", "shot_1", "--setting", "two-stage", "--limit", 1, "--data", small]
    options += ["--set", "reply_tokens=8", "--set", "temperature=0.5", "--set", "sampling=key"]
    assert pbp("run", name, "--model", checkpoints[name], *options, "--out", tmp_path).exit_code == 0
    assert read_lines(tmp_path / "predictions.jsonl")[0]["usage"].keys() == {"preference", "actions"}
    assert read_json(tmp_path / "run.json")["render"]["backend"] == "embedded"
    assert read_json(tmp_path / "run.json")["sampling"] == ["key"]


@pytest.mark.parametrize("name", ["llava_next", "eilev", "vlm"])
def test_tokens_are_counted_exactly_without_weights(checkpoints, name):
    checkpoint = checkpoints.get(name, "HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    agent = {"llava_next": LlavaNext, "eilev": Eilev, "vlm": Vlm}[name](checkpoint, frames=2)
    count = agent.model.count_tokens(pbp_eval.Request(agent.messages(watching([0, 80, 160, 240]))))
    assert "network" not in vars(agent.model)
    assert count == inputs_of(agent, watching([0, 80, 160, 240]))["input_ids"].shape[1]


@pytest.mark.parametrize(("stray", "factor"), [({}, 2.0), ({"type": "linear", "factor": 2.5}, 2.5)])
def test_llava_next_scales_rope_where_its_frames_would_not_fit(checkpoints, tmp_path, stray, factor):
    folder = shutil.copytree(checkpoints["llava_next"], tmp_path / "model")
    config = read_json(folder / "config.json")
    config["text_config"] |= stray
    (folder / "config.json").write_text(json.dumps(config))
    plain, scaled = LlavaNext(str(folder)), LlavaNext(str(folder), frames=512, reply_tokens=1)
    assert "rope_scaling" not in plain.pbp_settings
    assert scaled.pbp_settings["rope_scaling"]["factor"] == factor
    frequencies = [agent.model.network.model.language_model.rotary_emb.inv_freq for agent in (plain, scaled)]
    assert torch.allclose(frequencies[0], frequencies[1] * factor)
    assert scaled.predict_preference(watching([0, 80, 160, 240])).usage["prompt_tokens"] > 2048


@pytest.mark.skipif(hf.utils.is_torchvision_available(), reason="torchvision is installed")
@pytest.mark.parametrize("config", ["Qwen2VLConfig", "LlavaOnevisionConfig", "InternVLConfig"])
def test_a_processor_that_needs_torchvision_says_so(small, tmp_path, config):
    images = hf.Qwen2VLImageProcessorPil()
    for part in (getattr(hf, config)(), hf.AutoTokenizer.from_pretrained(SMOL), images):
        part.save_pretrained(tmp_path / "model")
    options = ["--config", "action", "--setting", "preference", "--data", small, "--out", tmp_path / "run"]
    assert "needs torchvision" in refusal("run", "vlm", "--model", tmp_path / "model", *options)


def test_smolvlm_with_its_real_weights_sees_the_frames():
    agent = Vlm("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", frames=1)
    inputs = inputs_of(agent, watching([0, 80, 160, 240]))
    assert inputs["pixel_values"][0].mean(dim=(1, 2, 3)).diff().min() > 0
    text = agent.model.tokenizer.decode(inputs["input_ids"][0])
    assert [part.count("<image>") for part in text.split("Its preference:")] == [64] * 4

    parts = [{"type": "image", "image": plain_video((220, 10, 10)).frames(1)[0]}]
    parts.append({"type": "text", "text": "What colour is this? One word."})
    assert "red" in agent.model.generate([{"role": "user", "content": parts}], max_tokens=8).text.lower()


def test_a_history_that_cannot_fit_is_refused_before_a_frame_is_drawn(checkpoints):
    history = (Demonstration(None, None, None, "weekday"),) * 480
    observation = Observation("Make my tea.", "A kitchen.", history, None, None, None, "", occasion="weekday")
    for kind, name in (Vlm, "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"), (Eilev, checkpoints["eilev"]):
        with pytest.raises(UserError, match="retrieve=K"):
            kind(name, overflow="stop").plan(observation)


# The contexts of the paper's checkpoints, and what a frame costs in them.
REAL_SIZES = {
    "llama3": (Llama3, SMOL, 8192, {}),
    "vlm": (Vlm, "HuggingFaceTB/SmolVLM2-256M-Video-Instruct", 8192, {}),
    "llava_next": (LlavaNext, None, 4096, {"frame_tokens": lambda: 144}),
    "eilev": (Eilev, None, 2048, {}),
}


@pytest.mark.parametrize("name", REAL_SIZES)
def test_each_part_of_the_benchmark_fits_each_of_the_papers_models(checkpoints, small, monkeypatch, name):
    """Only the prompts are made. Which recordings are kept is tested with the retrievers."""
    kind, checkpoint, context, members = REAL_SIZES[name]
    agent, requests = kind(checkpoint or checkpoints[name]), []
    model = agent.model
    vars(model).update(members, complete=lambda request: requests.append(request) or pbp_eval.Reply(""))
    model.config.get_text_config().max_position_embeddings = context
    model.config.num_query_tokens = 32
    if name == "llava_next":
        model.stretch_for(agent.frames)
    if name != "llama3":
        agent._ranker = SimpleNamespace(ranking=lambda it: list(range(len(it.demonstrations))))
    for config in MEASURE_OF_PART:
        row = next(DatasetReader.open(small).rows(config, "test"))
        observation = Observer(None, agent.modality, BlankLinks()).observe(row, Stage.PLAN)
        with CallLog().opened() as log:
            agent.plan(observation)
        assert model.context - model.count_tokens(requests[-1]) >= 256
        kept = requests[-1].text.count("How the user had it done")
        assert 0 < kept == len(row["demonstrations"]) - log.usage["recordings_left_out"]
        if config != "household":
            assert requests[-1].text == pbp_eval.Request(agent.messages(observation)).text
    assert (log.usage["prompts_shortened"], agent.pbp_settings["overflow"]) == (kept < 60, "retrieve")


def test_eilev_ends_a_label_at_a_newline_but_not_a_plan(checkpoints):
    agent = Eilev(checkpoints["eilev"], reply_tokens=3)
    network, [newline] = agent.model.network, agent.model.tokenizer.encode("\n")
    network.generation_config.eos_token_id = newline  # as in stock BLIP-2
    network.lm_head.register_forward_hook(lambda *it: it[2].index_fill(-1, torch.tensor([newline]), 1e4))
    planning = Observation("Make my tea.", "A kitchen.", (plain_video(0),), None, None, None, "")
    replies = agent.predict_preference(watching([0, 80, 160, 240])), agent.plan(planning)
    assert [reply.usage["completion_tokens"] for reply in replies] == [1, 3]


def test_siglip_with_its_real_weights_retrieves_for_each_job():
    history = tuple(plain_video(ImageColor.getrgb(colour)) for colour in ["red", "green", "blue", "yellow"])
    observation = Observation("A blue picture and a red picture", "", history, None, None, None, "")
    assert FrameRetriever(2, None, "even").choose(observation) == [0, 2]


def test_smolvlm_writes_a_legal_plan_and_plays_a_legal_step(small, rows):
    agent = Vlm("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", frames=1, legal=True, reply_tokens=24)
    row = rows["action"][0] | {"demonstrations": rows["action"][0]["demonstrations"][:1]}
    links = SimpleNamespace(backend="embedded", footage=lambda _: PlainFootage(), note_simulator=lambda: None)
    observation = replace(Observer(None, "video", links).observe(row, Stage.PLAN), primitives="")  # a shorter prompt
    scores = pbp_metric.score_row({"actions": agent.plan(observation).text}, row)
    assert (scores["executable"], scores["unparsed"]) == (1, 0)
    turn = Turn("", ("move to sink_1", "done"), (), link=lambda size: np.full((size, size, 3), 255, np.uint8))
    assert agent.act(observation, turn).text in turn.legal
    inputs = inputs_of(agent, replace(observation, turn=turn))
    assert inputs["pixel_values"][0].mean(dim=(1, 2, 3)).tolist() == pytest.approx([-1, 1])
    assert agent.model.tokenizer.decode(inputs["input_ids"][0]).split("You see this now:")[1].count("<image>") == 64
