"""SmolLM2-135M behind a real `llama-server`, which `make test` installs."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import gguf
import pytest
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from support import SMOL, free_port, pbp, read_json, read_lines, until

import pbp_eval
from pbp_core.tracks import track_of

LLAMA_SERVER = Path(sys.prefix) / "llama.cpp/bin/llama-server"


def write_gguf(path):
    config, tokenizer, chat = (
        read_json(hf_hub_download(SMOL, f"{name}.json")) for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if it in special else gguf.TokenType.NORMAL for it in tokens])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(hf_hub_download(SMOL, "model.safetensors")).items():
        weights = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, where transformers rotates halves
            weights = weights.reshape(-1, 2, half_head, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module", autouse=True)
def llama_server(tmp_path_factory):
    assert LLAMA_SERVER.exists(), "`make test` installs llama.cpp"
    weights, port = tmp_path_factory.mktemp("gguf") / "smol.gguf", free_port()
    write_gguf(weights)
    options = {"model": weights, "host": "127.0.0.1", "port": port, "ctx-size": 4096, "parallel": 1, "threads": 1}
    command = [LLAMA_SERVER, *(str(part) for name, value in options.items() for part in (f"--{name}", value))]

    def is_ready():
        assert served.poll() is None, "llama-server stopped"
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health") as health:
            return json.load(health)["status"] == "ok"

    with subprocess.Popen(command) as served, pytest.MonkeyPatch.context() as patch:
        try:
            patch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            patch.setenv("OPENAI_API_KEY", "none")
            until(is_ready)
            yield
        finally:
            served.kill()
            weights.unlink()


def test_a_reply_that_is_cut_off_is_the_text_that_the_local_model_writes():
    chat = [{"role": "user", "content": "Tell me how to make a cup of tea."}]
    served, local = (
        pbp_eval.get_model(name, temperature=0).generate(chat, max_tokens=12) for name in ("openai:a", SMOL)
    )
    assert served.text == local.text
    assert served.usage["replies_cut_off"] == local.usage["replies_cut_off"] == 1


def test_a_small_model_plays_only_legal_steps(small, tmp_path, monkeypatch):
    monkeypatch.setitem(track_of("action").step_limits, "action", 3)
    job = "--config", "action", "--split", "shot_0", "--setting", "end-to-end", "--limit", 1, "--data", small
    result = pbp("run", "llm", "--model", "openai:a", "--interactive", "--set", "legal=true", *job, "--out", tmp_path)
    assert result.exit_code == 0, result.output
    [prediction] = read_lines(tmp_path / "predictions.jsonl")
    assert prediction["turns"]
    assert all(turn["reply"] == turn["step"] and turn["error"] is None for turn in prediction["turns"])
    assert prediction["usage"]["actions"]["prompt_tokens"] > 300
