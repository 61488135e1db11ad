"""Tiny random models of the real classes, with a real tokenizer and every chat template that TRL ships."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from threading import Event
from unittest.mock import Mock

import peft
import pytest
import torch
import transformers as hf
import trl
from support import SMOL, until

import pbp_eval
import pbp_metric
from pbp_core import Stage, UserError
from pbp_eval.protocol.observer import Observer
from pbp_metric.parsing.replies import without_reasoning

TEMPLATES = {path.stem: path.read_text() for path in (Path(trl.__file__).parent / "chat_templates").glob("*.jinja")}
TINY = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
CHOICES = ("iced tea", "rare steak")
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(scope="module")
def tokenizer():
    """As in the models' own, each marker is one token."""
    tokenizer = hf.AutoTokenizer.from_pretrained(SMOL)
    markers = re.findall(r"<\|\w+\|?>|<\w+\|>|</?think>|\[/?(?:INST|THINK)\]", "".join(TEMPLATES.values()))
    tokenizer.add_tokens(sorted(set(markers)), special_tokens=True)
    return tokenizer


def saved(folder, tokenizer, kind=hf.LlamaConfig, **options):
    torch.manual_seed(0)
    tokens = {"vocab_size": len(tokenizer), "eos_token_id": 2, "bos_token_id": 1, "pad_token_id": 2}
    config = kind(**tokens, **TINY | {"max_position_embeddings": 4096, "initializer_range": 0.5} | options)
    for part in hf.AutoModelForCausalLM.from_config(config), tokenizer:
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory, tokenizer):
    return saved(tmp_path_factory.mktemp("random"), tokenizer)


@pytest.fixture(scope="module")
def with_template(checkpoint, tokenizer):
    """Makes the same weights a model with another template, without loading anything again."""
    network = pbp_eval.get_model(checkpoint).network

    def model(name, **options):
        tokenizer.chat_template = TEMPLATES.get(name, name)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(hf.AutoTokenizer, "from_pretrained", lambda _: tokenizer)
            made = pbp_eval.get_model(checkpoint, **options)
        made.network = network
        return made

    yield model
    tokenizer.chat_template = TEMPLATES["smollm2"]


@pytest.fixture
def row(rows):
    return rows["action"][0] | {"demonstrations": rows["action"][0]["demonstrations"][:1]}


def asked(row):
    return Observer(CHOICES).observe(row, Stage.PLAN)


def executes(reply, row):
    scores = pbp_metric.score_row({"actions": reply}, row)
    return (scores["executable"], scores["unparsed"]) == (1, 0)


def prompt_of(model, chat):
    return model.encode(pbp_eval.Request(chat))["input_ids"][0].tolist()


@contextmanager
def wishing(model, chat=HELLO, reply=""):
    """The model writes `reply` as long as it is let. Yields a list that holds what it has read after the prompt."""
    wish, read = model.tokenizer.encode(reply, add_special_tokens=False), []
    length = len(prompt_of(model, chat))

    def steer(_, args, named, output):
        [(cache, unread)] = named["texts"]
        read[:] = [*cache.tokens, *unread][length:]
        if len(read) < len(wish) and read == wish[: len(read)]:
            output.logits[0, -1, wish[len(read)]] = 1e4

    def unless_probed(network, args, named, output):
        if "texts" in named:
            steer(network, args, named, output)

    with model.network.register_forward_hook(unless_probed, with_kwargs=True):
        yield read


def test_a_legal_plan_that_its_limit_ends_counts_as_cut_off(checkpoint, row):
    model, plan = pbp_eval.get_model(checkpoint), "\n".join(row["actions"])
    with wishing(model, reply=f"{plan}<|im_end|>"):
        whole, cut = (model.generate(HELLO, max_tokens=it, simulator=asked(row).simulator()) for it in (200, 12))
    assert (whole.text, whole.usage["replies_cut_off"]) == (plan, 0)
    assert (executes(cut.text, row), cut.usage["replies_cut_off"]) == (True, 1)


def test_two_histories_that_take_turns_are_each_read_once(checkpoint):
    def reply(model, story, times):
        return model.generate([{"role": "user", "content": story * times}], max_tokens=4).text

    model, read = pbp_eval.get_model(checkpoint), []
    stories = "I like tea. ", "Open the window. "
    for story in stories:
        reply(model, story, 100)
    with model.network.register_forward_pre_hook(lambda _, args: read.append(args[0].numel())):
        replies = [reply(model, story, 101) for story in stories]
    assert sum(read) < 50
    assert replies == [reply(pbp_eval.get_model(checkpoint), story, 101) for story in stories]


@pytest.mark.parametrize("name", sorted(TEMPLATES))
def test_every_template_goes_through_free_legal_and_restricted_decoding(with_template, row, name):
    model = with_template(name, reply_tokens=32)
    chat = [{"role": "system", "content": "Be tidy."}, *HELLO, {"role": "assistant", "content": "Hi."}, *HELLO]
    prompt = model.tokenizer.decode(prompt_of(model, chat))
    assert ("Be tidy." in prompt, prompt.count("Hello")) == (True, 2)
    assert executes(model.generate(chat, simulator=asked(row).simulator()).text, row)
    assert without_reasoning(model.generate(chat, choices=CHOICES).text) in CHOICES

    # A model that writes its turn as the template would is read rightly, and no constraint stands in its way.
    def turn(**reasoning):
        content = [{"type": "text", "text": "rare steak"}] if model._text_template._needs_parts else "rare steak"
        chat = [HELLO[0] | {"content": content}, {"role": "assistant", "content": content, **reasoning}]
        begun, whole = (
            model.tokenizer.apply_chat_template(it, tokenize=False, add_generation_prompt=len(it) == 1)
            for it in (chat[:1], chat)
        )
        begun, whole = (text.partition("rare steak")[2] for text in (begun, whole))
        return whole.removeprefix(begun).partition("rare steak")[0] if whole.startswith(begun) else None

    for before in {turn(), turn(reasoning_content="iced tea", thinking="iced tea")} - {None}:
        with wishing(model, reply=f"{before}rare steak<|im_end|>") as read:
            free = model.generate(HELLO)
            wished = list(read)
            held = model.generate(HELLO, choices=[*CHOICES, "rare egg"])
        assert [without_reasoning(reply.text) for reply in (free, held)] == ["rare steak"] * 2
        assert (read, held.usage) == (wished[: len(read)], free.usage)


@pytest.mark.parametrize(
    ("name", "effort", "wish", "before_answer"),
    [
        ("qwen3", "none", "<think>", ""),
        ("qwen3", None, "<think>\n\n</think>", "<think>\n\n</think>\n\n"),
        ("qwen3", None, "<think>\nHm.\n</think>", "<think>\nHm.\n</think>\n\n"),
        ("qwen3_5_think", None, "Hm.<|im_end|>", "Hm.\n</think>\n\n"),
        ("glm5", None, "Hm.</think>", "Hm.</think>"),
        ("glm5_3", "none", "Hm.</think>", "</think>"),
        ("deepseek_r1_distill", None, "Hm.</think>", "Hm.</think>\n\n"),
        ("gptoss", None, "<|channel|>final", "<|channel|>final<|message|>"),
        (
            "gptoss",
            "high",
            "<|channel|>analysis<|message|>Hm.<|end|>",
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>",
        ),
        ("mistral", None, "", " "),
    ],
)
def test_a_plan_starts_where_the_template_has_an_answer_start(with_template, row, name, effort, wish, before_answer):
    model = with_template(name, reply_tokens=80, **{"reasoning_effort": effort} if effort else {})
    with wishing(model, reply=wish) as read:
        reply = model.generate(HELLO, max_tokens=20, simulator=asked(row).simulator())
    expected = model.tokenizer.encode(before_answer + without_reasoning(reply.text))
    assert read[: len(expected)] == expected[: len(read)]
    assert len(read) > len(model.tokenizer.encode(before_answer))
    assert (executes(reply.text, row), "Hm." in reply.text) == (True, "Hm." in before_answer)


@pytest.mark.parametrize("name", ["qwen3", "qwen3_5_think", "gptoss", "mistral"])
def test_the_processor_for_stock_generate_starts_there_too(with_template, row, name):
    model = with_template(name)
    prompt = torch.tensor([prompt_of(model, HELLO)])
    processor = pbp_eval.legal_processor([asked(row)], model.tokenizer, 50)
    output = model.network.generate(prompt, max_new_tokens=50, logits_processor=[processor])
    text = model.tokenizer.decode(output[0, prompt.shape[1] :])
    assert re.search(r"(</think>\n\n|final<\|message\|>|\A )[a-z]", text)
    assert executes(text, row)


@pytest.mark.parametrize(
    ("name", "opening"), [("qwen3", "<think>\n"), ("qwen3_5_think", ""), ("phi4_mini_reasoning", "<think>")]
)
def test_a_reply_that_thinks_gets_room_and_one_that_chatters_does_not(with_template, name, opening):
    model, thought = with_template(name), "So. " * 5
    with wishing(model, reply=f"{opening}{thought}</think>iced tea<|im_end|>"):
        reply = model.generate(HELLO, max_tokens=6)
        assert (without_reasoning(reply.text), reply.usage["replies_cut_off"]) == ("iced tea", 0)
        reply = with_template(name, reply_tokens=6).generate(HELLO)
        assert (without_reasoning(reply.text), reply.usage["replies_cut_off"]) == ("", 1)
    with wishing(model, reply=thought):
        assert not opening or model.generate(HELLO, max_tokens=6).usage["completion_tokens"] == 6


def test_a_model_whose_template_hides_that_it_thinks_is_known_by_its_behaviour(with_template):
    model = with_template("phi4_mini_reasoning", reply_tokens=40)
    assistant, think = model.tokenizer.convert_tokens_to_ids(["<|assistant|>", "<think>"])

    def opens_a_thought(_, args, named, output):
        if named.get("input_ids", torch.zeros(1, 1))[0, -1] == assistant:
            output.logits[0, -1, think] = 1e4

    hook = model.network.register_forward_hook(opens_a_thought, with_kwargs=True)
    with hook, wishing(model, reply="<think>Hm.</think>\n\nrare steak"):
        assert model.generate(HELLO, choices=CHOICES).text == "<think>Hm.</think>rare steak"


def test_reasoning_that_runs_out_of_room_is_counted_and_still_gets_an_answer(with_template):
    reply = with_template("qwen3_5_think", reply_tokens=20).generate(HELLO, choices=CHOICES)
    assert without_reasoning(reply.text) in CHOICES
    assert (reply.usage["replies_cut_off"], reply.usage["completion_tokens"] <= 20) == (1, True)


@pytest.mark.parametrize(("name", "thought"), [("smollm2", ""), ("qwen3", "<think>\nHm.\n</think>\n\n")])
@pytest.mark.parametrize("end", ["<answer>", "<|im_end|>"])
def test_reasoned_states_the_preference_and_then_answers_under_the_constraint(with_template, row, name, thought, end):
    agent = pbp_eval.PromptAgent(with_template(name, reply_tokens=60), prompt="reasoned", legal=True, restrict=True)
    blind = Observer(CHOICES).observe(row, Stage.BLIND)
    for observation, method in (asked(row), agent.plan), (blind, agent.predict_preference):
        with wishing(agent.model, agent.messages(observation), f"{thought}They like firm egg. {end}"):
            text = without_reasoning(method(observation).text)
        [answer] = re.fullmatch(r"They like firm egg. <answer>(.*)</answer>", text, re.DOTALL).groups()
        assert answer in CHOICES if observation is blind else executes(text, row)


@pytest.mark.parametrize("name", ["gptoss", "llama3_2", "muse_spark"])
def test_a_prompt_does_not_change_with_the_date(with_template, monkeypatch, name):
    class Later(datetime):
        now = staticmethod(lambda: datetime(2040, 5, 6))

    today = prompt_of(with_template(name), HELLO)
    monkeypatch.setattr(hf.utils.chat_template_utils, "datetime", Later)
    model = with_template(name)
    assert "2040" in model.tokenizer.apply_chat_template(HELLO, tokenize=False)
    assert prompt_of(model, HELLO) == today


def test_a_templates_error_is_one_line(with_template):
    with pytest.raises(UserError, match=r"refuses this chat: .*roles must alternate[^\n]*$"):
        with_template("gemma").generate(HELLO * 2)
    with pytest.raises(UserError, match=r"refuses this chat: .*minimal[^\n]*$"):
        with_template("qwen3_8", reasoning_effort="minimal").generate(HELLO)


def test_reasoning_effort_reaches_the_chat_template_or_is_refused(with_template):
    with pytest.raises(UserError, match="no chat template that takes a reasoning_effort"):
        with_template("smollm2", reasoning_effort="low").generate(HELLO)
    model = with_template("{{ reasoning_effort }} {{ enable_thinking }}", reasoning_effort="low")
    assert (model.tokenizer.decode(prompt_of(model, HELLO)), model.settings["new_tokens"]) == ("low True", [16_384] * 2)


def at_once(model, calls):
    """Returns the future of each call. They are one batch."""
    gathered = Event()
    model._worker.submit(gathered.wait)
    with ThreadPoolExecutor(len(calls)) as pool:
        futures = [pool.submit(model.generate, chat, **options) for chat, options in calls]
        until(lambda: len(model._waiting) == len(calls))
        gathered.set()
    return futures


def test_one_requests_error_is_its_own(with_template, row):
    class Broken:
        state, purposeful = "", ("wait 1", "wait 2")

        def step(self, step):
            raise RuntimeError(step)

    model, long = with_template("smollm2"), [{"role": "user", "content": "no " * 5000}]
    alone = model.generate(HELLO, max_tokens=9)
    # Without a stop token to choose, the plan goes on to a second step.
    with model.network.lm_head.register_forward_hook(lambda *it: it[2].index_fill(-1, torch.tensor([2]), -1e4)):
        too_long, broken, fine = at_once(
            model, [(long, {}), (HELLO, {"simulator": Broken()}), (HELLO, {"max_tokens": 9})]
        )
    assert ("leaves no room" in str(too_long.exception()), type(broken.exception())) == (True, RuntimeError)
    assert fine.result() == alone


def test_a_sample_does_not_depend_on_its_batch(with_template):
    calls = [([{"role": "user", "content": "Hello " * count}], {"max_tokens": 6}) for count in (1, 2, 3)]
    model = with_template("smollm2", temperature=1, top_p=0.9)
    alone = [model.generate(chat, **options) for chat, options in calls]
    assert [future.result() for future in at_once(with_template("smollm2", temperature=1, top_p=0.9), calls)] == alone


def stock_reply(network, model, chat):
    prompt = torch.tensor([prompt_of(model, chat)])
    with torch.inference_mode():
        return model.tokenizer.decode(network.generate(prompt, max_new_tokens=8)[0, prompt.shape[1] :])


def test_longrope_gives_what_stock_generate_does_in_a_batch_that_straddles_its_threshold(tokenizer, tmp_path):
    tokenizer.chat_template = TEMPLATES["smollm2"]
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4, "rope_theta": 1e4}
    options = {"rope_parameters": rope, "original_max_position_embeddings": 64}
    model = pbp_eval.get_model(saved(tmp_path, tokenizer, hf.Phi3Config, **options))
    chats = [[{"role": "user", "content": "Hello " * count}] for count in (2, 100, 28)]
    replies = [future.result().text for future in at_once(model, [(chat, {"max_tokens": 8}) for chat in chats])]
    assert replies == [stock_reply(model.network, model, chat) for chat in chats]


def test_a_prompt_without_images_does_not_get_the_positions_of_the_one_before(tokenizer, tmp_path, row):
    tokenizer.chat_template = TEMPLATES["qwen2_5_vl"]
    rope = {"rope_type": "default", "mrope_section": [2, 1, 1], "rope_theta": 1e4}
    text = TINY | {"vocab_size": len(tokenizer), "eos_token_id": 2, "num_key_value_heads": 2, "rope_parameters": rope}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 16}
    config = hf.Qwen2_5_VLConfig(text_config=text, vision_config=vision)
    for part in hf.Qwen2_5_VLForConditionalGeneration(config), tokenizer:
        part.save_pretrained(tmp_path)
    model, positions = pbp_eval.get_model(tmp_path), []
    rotary = model.network.model.language_model.rotary_emb
    rotary.register_forward_pre_hook(lambda _, args: positions.extend(args[1][-1, 0].tolist()))
    model.generate(HELLO, choices=CHOICES)
    positions.clear()
    model.network.model.rope_deltas = torch.tensor([[-20]])  # as a prompt with images leaves it
    model.generate(HELLO, max_tokens=20, simulator=asked(row).simulator())
    assert positions == list(range(len(positions)))
    assert len(positions) > len(prompt_of(model, HELLO))


@pytest.mark.parametrize(("processes", "span_gpus", "devices"), [(1, True, "auto"), (2, True, None), (1, False, None)])
def test_weights_are_loaded_straight_onto_their_gpus(checkpoint, monkeypatch, processes, span_gpus, devices):
    state, network_class = Mock(device=torch.device("cuda:1"), num_processes=processes), Mock()
    monkeypatch.setattr("pbp_eval.models.checkpoints.process_state", lambda: state)
    pbp_eval.load_pretrained(network_class, checkpoint, span_gpus=span_gpus)
    network_class.from_pretrained.assert_called_once_with(checkpoint, dtype="auto", device_map=devices or state.device)
    network_class.from_pretrained().to.assert_not_called()


@pytest.fixture
def adapter(checkpoint, tmp_path):
    """A LoRA folder as peft saves it, with no tokenizer, and the network that it was saved from."""
    settings = peft.LoraConfig(target_modules=["q_proj", "up_proj"], init_lora_weights=False)
    network = peft.get_peft_model(hf.AutoModelForCausalLM.from_pretrained(checkpoint), settings)
    network.save_pretrained(tmp_path / "adapter")
    return tmp_path / "adapter", network


def test_a_lora_folder_runs_on_its_base_and_the_record_names_both(checkpoint, adapter):
    folder, network = adapter
    base, tuned = pbp_eval.get_model(checkpoint), pbp_eval.get_model(folder)
    reply = tuned.generate(HELLO, max_tokens=8).text
    assert stock_reply(network, tuned, HELLO) == reply != base.generate(HELLO, max_tokens=8).text
    assert tuned.settings["base"] == {"checkpoint": checkpoint, "weights": base.settings["weights"]}
    assert (tuned.settings["checkpoint"], tuned.settings["weights"] != base.settings["weights"]) == (str(folder), True)


def test_an_adapter_that_cannot_run_says_why(checkpoint, tokenizer, adapter, tmp_path, monkeypatch):
    folder, _ = adapter
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "peft", None)
        with pytest.raises(UserError, match="extra"):
            pbp_eval.get_model(folder).generate(HELLO)
    config, other = folder / "adapter_config.json", tmp_path / "other"
    config.write_text(config.read_text().replace(checkpoint, str(other)))
    with pytest.raises(UserError, match="other, the base of"):
        pbp_eval.get_model(folder)
    saved(other, tokenizer, num_hidden_layers=2)
    with pytest.raises(UserError, match="does not fit the layers"):
        pbp_eval.get_model(folder).generate(HELLO)
