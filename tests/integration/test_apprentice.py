import json
import random
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from huggingface_hub import cached_assets_path
from stand_in_hub import Hub, Repo
from support import BIN, ROOT, free_port, pbp, process, read_json, read_lines, refusal

import pbp_eval
from pbp_core.tasks.task import Task
from pbp_core.world.primitives import perform
from pbp_core.world.steps import parse_step
from pbp_eval.protocol.simulator import Simulator

pytestmark = pytest.mark.slow

TINY = {"modality": "text", "watching_epochs": 30, "planning_epochs": 12}
BARELY = {"modality": "text", "watching_epochs": 2, "planning_epochs": 2, "examples": 6}
IMITATE = {"imitate": True}
GLIMPSE = BARELY | {"modality": "video", "examples": 2, "frames": 2, "size": 64, "encoder": "microsoft/resnet-50"}


def job(data, out, setting, options=None, config="action", split="test"):
    sets = [part for name, value in (options or {}).items() for part in ("--set", f"{name}={value}")]
    rows = ["--config", config, "--split", split, "--data", data]
    return ["run", "apprentice", *rows, "--setting", setting, *sets, "--out", out]


def answers(run):
    return [line["reply"] for line in read_lines(run / "predictions.jsonl")]


def weights(folder):
    files = {path.name: path.read_bytes() for path in folder.glob("*/*.safetensors")}
    assert files
    return files


def forget():
    shutil.rmtree(cached_assets_path("pbp", "apprentice"))


@pytest.fixture(autouse=True)
def empty_cache():
    forget()


@pytest.fixture(scope="module")
def trained(tiny, tmp_path_factory):
    """A folder with a tiny apprentice in `model`, and its `run`."""
    folder = tmp_path_factory.mktemp("apprentice")
    result = pbp(*job(tiny, folder / "run", "two-stage-blind", TINY | {"save": folder / "model"}))
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def housetrained(small, tmp_path_factory):
    """As `trained`, for households."""
    folder = tmp_path_factory.mktemp("housetrained")
    options = {"modality": "text", "planning_epochs": 6, "save": folder / "model"}
    result = pbp(*job(small, folder / "run", "end-to-end", options, "household"), "--limit", 40)
    assert result.exit_code == 0, result.output
    return folder


def test_it_learns_households_and_follows_ways_that_it_never_met(small, housetrained):
    floor = pbp_eval.run("latest", config="household", setting="end-to-end", data=small, limit=40)
    scores = read_json(housetrained / "run/scores.json")
    assert scores["wishes_met"] > floor["wishes_met"]
    assert scores["wishes_met_held_out"] > 0.15  # a fixed list of labels gets none
    assert scores["pair_success"] > 0


def test_it_asks_and_learns_in_a_stay_with_the_weights_for_households(small, housetrained, tmp_path):
    assert "Run it on household" in refusal(*job(small, tmp_path / "none", "end-to-end", BARELY, "continual"))
    pbp(
        *job(small, tmp_path / "run", "end-to-end", config="continual"), "--model", housetrained / "model", "--limit", 1
    )
    floor = pbp_eval.run("guess", config="continual", setting="end-to-end", data=small, limit=1)
    scores = read_json(tmp_path / "run/scores.json")
    assert scores["questions"] > 0
    assert scores["wishes_met"] > floor["wishes_met"]


def test_it_watches_a_households_videos(small, tmp_path):
    options = GLIMPSE | {"examples": 1, "save": tmp_path / "model"}
    pbp(*job(small, tmp_path / "run", "end-to-end", options, "household", "short"), "--limit", 2)
    scores = read_json(tmp_path / "run/scores.json")
    assert scores["count"] == 2
    assert scores["frames_per_row"] > 0
    assert "way_watcher.safetensors" in weights(tmp_path / "model")


def test_it_learns_to_name_the_preference_and_to_plan(tiny, trained, tmp_path):
    floor = pbp_eval.run("hedge", config="action", setting="two-stage-blind", data=tiny)
    scores = read_json(trained / "run/scores.json")
    assert scores["accuracy_ci95"][0] > floor["accuracy_ci95"][1]
    assert scores["success_ci95"][0] > floor["success_ci95"][1]
    assert read_json(trained / "run/run.json")["protocol"] == "legal"

    pbp(*job(tiny, tmp_path / "alone", "preference", split="shot_0"), "--model", trained / "model")
    assert read_json(tmp_path / "alone/scores.json")["accuracy"] > 0.5
    assert read_json(tmp_path / "alone/run.json")["protocol"] == "free"


def test_end_to_end_is_its_two_stages(tiny, trained, tmp_path):
    pbp(*job(tiny, tmp_path / "run", "end-to-end"), "--model", trained / "model")
    assert [reply["actions"] for reply in answers(tmp_path / "run")] == [
        it["actions"] for it in answers(trained / "run")
    ]


def test_the_imitator_learns_to_follow_a_demonstration(tiny, tmp_path):
    def success(split):
        pbp(*job(tiny, tmp_path / split, "end-to-end", TINY | IMITATE | {"planning_epochs": 15}, split=split))
        return read_json(tmp_path / split / "scores.json")["success"]

    assert success("shot_1") > success("shot_0") + 0.2


def test_saved_weights_answer_alike_from_a_folder_and_from_the_hub(tiny, trained, tmp_path):
    from baselines.apprentice import Apprentice

    agent = Apprentice.from_pretrained(trained / "model")
    pbp_eval.run(agent, config="action", setting="two-stage-blind", data=tiny, out=tmp_path / "folder")
    assert answers(tmp_path / "folder") == answers(trained / "run")
    assert not list(cached_assets_path("pbp", "apprentice").iterdir())

    agent.save_pretrained(tmp_path / "again")
    files = [path for path in (tmp_path / "again").rglob("*") if path.is_file()]
    with Hub() as hub:
        content = {path.relative_to(tmp_path / "again").as_posix(): path.read_bytes() for path in files}
        hub.repos["models/lab/apprentice"] = Repo(private=False, history=[content])
        command = [*job(tiny, tmp_path / "hub", "two-stage-blind"), "--model", "lab/apprentice"]
        process(BIN / "pbp", *command, **hub.environment(tmp_path / "home"))
        hub.shutdown()
    assert answers(tmp_path / "hub") == answers(trained / "run")


def test_weights_that_do_not_fit_are_refused(tiny, trained, tmp_path):
    model = shutil.copytree(trained / "model", tmp_path / "model")

    def refused(setting="two-stage-gt", options=None, config="action", folder=model):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        return refusal(*job(tiny, tmp_path / "run", setting, options, config), "--model", folder)

    assert "has no imitator for action" in refused("end-to-end", IMITATE)
    assert "has no planner for option" in refused(config="option")
    assert "was trained with modality=text" in refused(options={"modality": "video"})
    assert "has no config.json of an apprentice" in refused(folder=tiny)
    shutil.copytree(model / "action", model / "option")
    assert "knows other labels" in refused("preference", config="option")
    (model / "action/planner.safetensors").write_bytes(b"half a file")
    assert "planner.safetensors is damaged" in refused()
    (model / "config.json").write_text(json.dumps({"apprentice_format": 3}))
    assert "format 3, not 2" in refused()


def test_it_saves_over_nothing_else(tiny, trained, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/config.json").write_text("{}")
    run = tmp_path / "run"
    assert "no config.json of an apprentice" in refusal(*job(tiny, run, "preference", {"save": tmp_path / "mine"}))
    assert "with other options" in refusal(*job(tiny, run, "preference", {"save": trained / "model"}))
    assert (tmp_path / "mine/config.json").read_text() == "{}"


class BareSimulator:
    """Only what the contract promises. What runs inside it is the benchmark's own business, so it is not traced."""

    def __init__(self, new):
        self.__simulator = untraced(new)

    legal = property(lambda self: untraced(lambda: self.__simulator.legal))
    state = property(lambda self: untraced(lambda: self.__simulator.state))

    def step(self, text):
        return untraced(lambda: self.__simulator.step(text))


def untraced(work):
    tracer = sys.getprofile()
    sys.setprofile(None)
    try:
        return work()
    finally:
        sys.setprofile(tracer)


@pytest.mark.parametrize(
    ("weights", "data", "config", "setting"),
    [("trained", "tiny", "action", "two-stage-blind"), ("housetrained", "small", "household", "end-to-end")],
)
def test_it_answers_with_nothing_but_the_observation_the_legal_steps_and_its_weights(
    request, weights, data, config, setting
):
    from baselines.apprentice import Apprentice

    files = set()

    class Traced(Apprentice):
        def predict_preference(self, observation):
            return self.traced(super().predict_preference, observation)

        def plan(self, observation):
            return self.traced(super().plan, observation)

        def traced(self, answer, observation):
            bare = replace(observation, link=partial(BareSimulator, observation.simulator))
            sys.setprofile(lambda frame, event, _: files.add(frame.f_code.co_filename))
            try:
                return answer(bare)
            finally:
                sys.setprofile(None)

    agent = Traced(str(request.getfixturevalue(weights) / "model"))
    data = request.getfixturevalue(data)
    assert pbp_eval.run(agent, config=config, setting=setting, data=data, limit=6)["preference_progress"] > 0
    ours = {Path(file).relative_to(ROOT).as_posix() for file in files if file.startswith(str(ROOT))}
    borrowed = {file for file in ours if not file.startswith((".venv/", "tests/", "baselines/"))}
    assert "baselines/training/apprentice/policy.py" in ours
    assert borrowed <= {"pbp_core/observation.py", "pbp_core/world/steps.py"}


def test_the_imitator_never_learns_from_a_label(tiny, tmp_path, monkeypatch):
    from pbp_eval.protocol.observer import Observer

    pbp(*job(tiny, tmp_path / "run", "end-to-end", BARELY | IMITATE | {"save": tmp_path / "told"}), "--limit", 1)
    forget()
    reveal = Observer.reveal

    def without_labels(observer, row):
        shown = [recording | {"preference": None} for recording in row["demonstrations"]]
        return reveal(observer, row | {"preference": None, "demonstrations": shown})

    monkeypatch.setattr(Observer, "reveal", without_labels)
    pbp(*job(tiny, tmp_path / "other", "end-to-end", BARELY | IMITATE | {"save": tmp_path / "untold"}), "--limit", 1)
    assert weights(tmp_path / "untold") == weights(tmp_path / "told")


@pytest.mark.parametrize(
    ("setting", "epochs"), [("two-stage-blind", [1, 2, 1, 2, 3, 4, 1, 2]), ("end-to-end", [1, 2, 1, 2])]
)
def test_training_resumes_and_repeats_from_its_seed(tiny, tmp_path, monkeypatch, setting, epochs):
    from baselines.training.states import TrainingStates

    def train(name, **options):
        options = BARELY | IMITATE | {"save": tmp_path / name} | options
        return pbp(*job(tiny, tmp_path / f"{name}-run", setting, options), "--limit", 1)

    train("unbroken")
    train("reseeded", seed=1)
    forget()
    save, saved = TrainingStates.save, []

    def save_and_stop(states, epochs_done):
        save(states, epochs_done)
        saved.append(epochs_done)
        raise KeyboardInterrupt

    monkeypatch.setattr(TrainingStates, "save", save_and_stop)
    while train("broken").exit_code:
        assert len(saved) <= 8
    assert saved == epochs
    assert weights(tmp_path / "broken") == weights(tmp_path / "unbroken") != weights(tmp_path / "reseeded")


def test_two_processes_watch_real_videos_and_a_later_run_trains_nothing(tiny, tmp_path):
    options = GLIMPSE | {"sampling": "key", "dtype": "bfloat16"}
    two = ["--multi_gpu", "--num_processes", 2, "--main_process_ip", "127.0.0.1", "--main_process_port", free_port()]
    _, _, *arguments = job(tiny, tmp_path / "two", "two-stage", options)
    script = ROOT / "baselines/apprentice.py"
    process(BIN / "accelerate", "launch", *two, script, *arguments, "--limit", 2, GLOO_SOCKET_IFNAME="lo")
    assert read_json(tmp_path / "two/run.json")["sampling"] == ["key"]

    assert "Training" not in pbp(*job(tiny, tmp_path / "one", "two-stage", options), "--limit", 2).output
    assert answers(tmp_path / "one") == answers(tmp_path / "two")
    assert read_json(tmp_path / "one/run.json")["sampling"] == ["key"]

    output = pbp(*job(tiny, tmp_path / "even", "two-stage", GLIMPSE), "--limit", 1).output
    assert "Training the watcher" in output
    assert "Training the planner" not in output


@pytest.mark.parametrize(("options", "splits"), [(GLIMPSE, ["shot_1"]), (BARELY, ["shot_0", "shot_5"])])
@pytest.mark.parametrize("setting", ["end-to-end", "preference-blind"])
def test_it_takes_any_number_of_demonstrations(tiny, tmp_path, setting, options, splits):
    for split in splits:
        pbp(*job(tiny, tmp_path / split, setting, options | IMITATE, split=split), "--limit", 2)
        scores = read_json(tmp_path / split / "scores.json")
        assert (scores["count"], scores.get("executable", 1)) == (2, 1)


def test_it_gets_a_pbp_score_but_sums_up_no_household(small, tmp_path):
    options = [part for name, value in (BARELY | {"examples": 2}).items() for part in ("--set", f"{name}={value}")]
    pbp("benchmark", "apprentice", *options, "--limit", 2, "--data", small, "--out", tmp_path / "all")
    score = read_json(tmp_path / "all/score.json")
    assert (score["protocol"], score["modality"]) == ("legal", "text")
    refused = refusal(*job(small, tmp_path / "run", "two-stage-blind", BARELY, "household"))
    assert "Choose from: end-to-end, two-stage-gt." in refused


def test_states_are_read_as_the_world_has_them(all_rows):
    from baselines.training.apprentice.scene import read_state

    rng = random.Random(0)
    for row in all_rows[::4]:
        simulator = Simulator.of(row["world"], row["level"])
        world = Task.from_json(row["world"]).world
        for _ in range(25):
            step = rng.choice(simulator.purposeful)
            simulator.step(step)
            perform(world, parse_step(step))
            things, (station, room, _, held) = read_state(simulator.state)
            holders = {name: "" if name == held else thing.holder for name, thing in things.items()}
            assert holders == {thing.id: thing.holder for thing in world.things.values()}
            assert (station, room) == (world.station.id if world.station else "nothing", world.room)
