from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from support import pbp, read_json, refusal

from baselines.training import notears
from baselines.training.clips import Clips
from pbp_core import Demonstration, Observation, Stage
from pbp_eval import Example

TINY = {"size": 32, "frames": 4, "width": 64, "depth": 1, "rate": 2e-3, "batch": 2}


def test_notears_gradient():
    rng = np.random.default_rng(0)
    data, vector = rng.normal(size=(7, 3)), rng.uniform(0, 0.4, 2 * 9 * 10 + 2 * 30 + 3)
    numeric = approx_fprime(vector, lambda at: notears.objective(at, data, 3.0, 0.5)[0], 1e-7)
    assert notears.objective(vector, data, 3.0, 0.5)[1] == pytest.approx(numeric, abs=1e-4)


@pytest.mark.slow
def test_notears_recovers_a_known_graph():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 400))
    c += 3 * np.tanh(2 * a) + 2 * b
    d += 3 * np.sin(c / 2)
    graph = notears.learn(np.column_stack([d, a, c, b]), 300).graph
    assert {(int(i), int(j)) for i, j in np.argwhere(graph)} == {(1, 2), (3, 2), (2, 0)}


@pytest.mark.slow
def test_dag_opt_beats_copying_and_refuses_to_plan(tiny, tmp_path):
    job = ["run", "dag_opt", "--config", "action", "--data", tiny, "--out", tmp_path, "--setting"]
    assert "cannot do --setting end-to-end. Choose from: preference." in refusal(*job, "end-to-end")
    assert "traits, examples, iterations" in refusal(*job, "preference", "--set", "speed=9")
    assert "--set traits: " in refusal(*job, "preference", "--set", "traits=many")
    pbp(*job, "preference", "--set", "traits=12", "--set", "examples=1", "--set", "iterations=5")
    assert read_json(tmp_path / "scores.json")["accuracy_ci95"][0] > 1 / 3


def fading(name, start, end):
    def frames(count, view, size, **_):
        return np.linspace(start, end, count).astype(np.uint8).reshape(-1, 1, 1, 1) * np.ones((size, size, 3), np.uint8)

    footage = SimpleNamespace(frames=frames, frames_key=lambda count, sampling: name, seconds=lambda: 2)
    return Demonstration(None, None, None, link=footage)


class Examples(list):
    setting = shots = renderer = None

    def __init__(self, examples, fingerprint):
        super().__init__(examples)
        self.fingerprint = fingerprint


@pytest.mark.slow
def test_vivit_learns_an_order_in_time_as_a_label_and_as_a_plan():
    from baselines.vivit import Vivit

    videos = {"dawn": fading("dawn", 0, 250), "dusk": fading("dusk", 250, 0)}
    plans = {"dawn": ["move to lamp_1", "toggle off lamp_1"], "dusk": ["toggle on lamp_1"]}
    labelled = {
        label: Observation(None, None, (), video, tuple(videos), None, None, Stage.WATCHED)
        for label, video in videos.items()
    }
    asked = {
        label: Observation("Light.", "lamp_1", (video,), None, None, None, "rules") for label, video in videos.items()
    }
    for key, observations in (("labels", labelled), ("plans", asked)):
        agent = Vivit(epochs=60, **TINY)
        agent.fit(Examples([Example(observations[label], label, plans[label]) for label in videos], key))
        for label, observation in observations.items():
            answer = agent.predict_preference if key == "labels" else agent.plan
            lines = [line.strip() for line in answer(observation).splitlines()]
            assert lines == ([label] if key == "labels" else plans[label])


@pytest.mark.slow
def test_vivit_resumes_from_its_last_epoch(capsys):
    from baselines.vivit import Vivit

    query = Observation(None, None, (), fading("dawn", 0, 250), ("dawn", "dusk"), None, None, Stage.WATCHED)

    def weights(key, epochs):
        agent.pbp_settings["epochs"] = epochs
        agent.fit(Examples([Example(query, "dawn", [])], key))
        return agent.network.head.weight.tolist()

    agent = Vivit(**TINY)
    unbroken = weights("unbroken", 3)
    assert weights("broken", 2) != unbroken
    assert weights("broken", 3) == unbroken
    assert capsys.readouterr().out.count("Epoch") == 6


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["preference", "end-to-end"])
def test_vivit_trains_and_answers_on_real_videos(tiny, tmp_path, setting):
    options = [
        part for name, value in (TINY | {"epochs": 1, "examples": 2}).items() for part in ("--set", f"{name}={value}")
    ]
    job = ["--config", "action", "--split", "shot_1", "--setting", setting, "--limit", 1, "--data", tiny]
    assert "Epoch 1: training loss" in pbp("run", "vivit", *job, *options, "--out", tmp_path / "first").stdout
    assert "Epoch" not in pbp("run", "vivit", *job, *options, "--out", tmp_path / "again").stdout
    assert read_json(tmp_path / "first/scores.json") == read_json(tmp_path / "again/scores.json")


def test_clips_of_each_sampling_are_kept_apart():
    asked = []

    def frames(count, view, size, indices, sampling):
        asked.append(sampling)
        return np.full((count, size, size, 3), len(asked), np.uint8)

    footage = SimpleNamespace(frames=frames, frames_key=lambda count, sampling: sampling, seconds=lambda: 2)
    recording = Demonstration(None, None, None, link=footage)
    shades = [Clips(4, 16, sampling).of(recording).max() for sampling in ("even", "key", "key", "even")]
    assert (shades, asked) == ([1, 2, 2, 1], ["even", "key"])
