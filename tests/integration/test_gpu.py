"""The checks that need a GPU. `make test-gpu` runs them, and `make test` leaves them out."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from fakes import plain_video
from safetensors.torch import load_file
from support import BIN, SMOL, process, python, read_json

import pbp_eval
import pbp_metric
from pbp_core import Stage
from pbp_eval.protocol.observer import Observer

pytestmark = pytest.mark.gpu


@pytest.fixture(scope="session", autouse=True)
def gpu():
    if not torch.cuda.is_available():
        pytest.exit("These tests need a GPU, and torch finds none. Install the torch that is built for yours.", 1)


def loaded(name, dtype):
    model = pbp_eval.get_model(name, dtype=dtype)
    assert (model.network.device.type, str(model.network.dtype)) == ("cuda", f"torch.{dtype}")
    return model


def plans(model, rows, legal):
    """The calls are made at once, so they are batched."""

    def plan(row):
        seen = Observer(None).observe(row, Stage.PLAN)
        simulator = seen.simulator() if legal else None
        return model.generate(pbp_eval.messages(seen, "turns"), max_tokens=40, simulator=simulator).text

    with ThreadPoolExecutor(len(rows)) as pool:
        return list(pool.map(plan, rows))


@pytest.mark.parametrize("legal", [False, True])
def test_cuda_writes_what_the_cpu_does_in_float32(rows, legal):
    on_cpu = pbp_eval.get_model(SMOL, dtype="float32")
    on_cpu.network = type(loaded(SMOL, "float32").network).from_pretrained(SMOL, dtype="float32")
    some = rows["action"][:4]
    assert plans(loaded(SMOL, "float32"), some, legal) == plans(on_cpu, some, legal)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_half_precision_writes_sense_and_legal_plans(rows, dtype):
    model, some = loaded(SMOL, dtype), rows["action"][:4]
    assert (
        "Paris" in model.generate([{"role": "user", "content": "What is the capital of France?"}], max_tokens=16).text
    )
    for plan, row in zip(plans(model, some, legal=True), some, strict=True):
        assert pbp_metric.score_row({"actions": plan}, row)["executable"] == 1


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_an_image_text_model_sees_its_picture(dtype):
    model = loaded("HuggingFaceTB/SmolVLM2-256M-Video-Instruct", dtype)
    parts = [{"type": "image", "image": plain_video((220, 10, 10)).frames(1)[0]}]
    chat = [{"role": "user", "content": [*parts, {"type": "text", "text": "What colour is this? One word."}]}]
    assert model.generate(chat, choices=["Blue", "Red", "Green"]).text == "Red"


def test_egl_draws_on_the_gpu_nearly_what_mesa_draws(short, tmp_path):
    (tmp_path / "row").write_bytes(pickle.dumps(short[0]))

    def drawn(device):
        code = f"""
import os, pickle, numpy
from generation.rendering.embedded.drawing import canvas, context
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
os.environ["GLCONTEXT_DEVICE_INDEX"] = str({device} % len(context._egl_device_extensions()))
episode = EpisodeRenderer(pickle.load(open("row", "rb")), 8)
numpy.save("frames", list(episode.frames([0, len(episode) // 2, len(episode) - 1], "ego")))
print(canvas.shared_canvas().device)
"""
        return python(code, cwd=tmp_path), np.load(tmp_path / "frames.npy").astype(int)

    (gpu, on_gpu), (mesa, on_mesa) = drawn(0), drawn(-1)  # EGL lists Mesa's CPU driver last
    assert ("llvmpipe" in gpu, "llvmpipe" in mesa) == (False, True)
    # Drivers differ at edges and in how they filter textures.
    assert (np.abs(on_gpu - on_mesa).max(axis=-1) > 24).mean() < 0.02


@pytest.mark.parametrize("precision", ["no", "bf16", "fp16"])
def test_the_apprentice_learns(small, tmp_path, precision):
    job = ["--config", "action", "--setting", "two-stage-blind", "--data", small, "--out", tmp_path / "run"]
    options = ["modality=text", "watching_epochs=20", "planning_epochs=6", f"save={tmp_path / 'model'}"]
    sets = [part for option in options for part in ("--set", option)]
    environment = {"ACCELERATE_MIXED_PRECISION": precision, "HF_ASSETS_CACHE": str(tmp_path / "cache")}
    process(BIN / "pbp", "run", "apprentice", *job, *sets, **environment)
    weights = [tensor for file in tmp_path.glob("model/*/*.safetensors") for tensor in load_file(file).values()]
    assert {bool(tensor.isfinite().all()) for tensor in weights} == {True}
    floor = pbp_eval.run("hedge", config="action", setting="two-stage-blind", data=small)
    assert read_json(tmp_path / "run/scores.json")["success"] > floor["success_ci95"][1]
