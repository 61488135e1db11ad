"""The real worker in OmniGibson's environment, with the double in place of the running simulator.

A worker takes seconds to start, so the tests that end one come last.
"""

import json
import re
import shutil
import sys

import av
import pytest
from support import pbp, read_json, refusal

import pbp_dataset
from generation.rendering.omnigibson import renderer, worker_process
from generation.rendering.omnigibson.episode_spec import episode_spec
from pbp_core.world.steps import FORMS, parse_step
from pbp_dataset.reader import DatasetReader

SCENE = "Rs_int"


@pytest.fixture(scope="module")
def pool(default):
    rows = (row for split in ("main", "direct") for row in DatasetReader.open(default).rows("pool", split))
    return sorted((row for row in rows if row["scene"] == SCENE), key=lambda row: len(row["actions"]))


@pytest.fixture
def own(default, tmp_path):
    return shutil.copytree(default, tmp_path / "pbp", ignore=shutil.ignore_patterns("videos"))


@pytest.fixture
def render(own, simulator):
    """The worker lives on from test to test, as it does from recording to recording."""
    options = ["--backend", "omnigibson", "--omnigibson-python", simulator.double, "--data", own]
    return lambda rows, *more: pbp("render", *(row["id"] for row in rows), *options, *more)


@pytest.fixture(autouse=True)
def few_frames(monkeypatch):
    """The worker acts at one frame a second. It still gives each motion a frame, and checks each step."""
    monkeypatch.setattr(renderer, "episode_spec", lambda row, views, _, release: episode_spec(row, views, 1, release))


@pytest.fixture(scope="module", autouse=True)
def stop_workers():
    yield
    for worker in renderer._workers.values():
        worker.close()


def kinds_of_step(row):
    steps = list(map(parse_step, row["actions"]))
    placings = {(step.link, step.qualifier) for step in steps if step.verb == "place"}
    return {step.verb for step in steps} | placings


def having(pool, verb):
    return next(row for row in pool if verb in kinds_of_step(row))


def test_food_is_cooked_and_tinted_on_3_7_2(pool, own, simulator_3_7_2):
    cooking = [row for row in pool if "cook" in kinds_of_step(row)]
    in_microwave = next(row for row in cooking if "toggle on microwave_1" in row["actions"])
    options = ["--backend", "omnigibson", "--omnigibson-python", simulator_3_7_2.double, "--data", own]
    result = pbp("render", cooking[0]["id"], in_microwave["id"], *options, "--views", "ego")
    assert result.exit_code == 0, result.output
    picture = read_json(simulator_3_7_2.assets / "last_picture.json")
    assert picture == {"switch markers": False, "viewer camera": False, "tint": True}


def test_a_households_recording_is_refused_by_name_where_the_assets_lack_its_fixture(render, own):
    pool = DatasetReader.open(own).rows("household_pool", "main")
    row = next(row for row in pool if row["scene"] == "house_double_floor_lower" and "open fridge_1" in row["actions"])
    result = render([row], "--views", "map")
    assert result.exit_code == 1
    assert re.search(rf"FAILED {row['id']}: .*house_double_floor_lower has no \w+; a later one does", result.stderr)


def test_every_primitive_is_acted_out_in_one_loaded_scene(render, pool, own, simulator):
    chosen, left = [], {*FORMS, ("next to", ""), ("on", "corner"), ("in", "bottom")}
    assert left <= set().union(*map(kinds_of_step, pool))
    while left:
        chosen.append(max(pool, key=lambda row: len(kinds_of_step(row) & left) / len(row["actions"])))
        left -= kinds_of_step(chosen[-1])
    result = render(chosen, "--views", "map")
    assert result.exit_code == 0, result.output
    log = renderer._workers[str(simulator.double)].log  # an earlier test may have started the worker
    assert set(own.glob(".pbp/omnigibson/*.log")) <= {log}
    assert log.read_text().count(f"Loading {SCENE}") == 1
    for row in chosen:
        steps = pbp_dataset.annotations(row["id"], data=own, backend="omnigibson")["step"].to_pylist()
        assert set(steps) == set(range(len(row["actions"])))


def test_a_households_chain_and_its_separate_jobs_are_acted_out(render, own):
    pool = DatasetReader.open(own).rows("household_pool", "main")
    requests = [row for row in pool if row["scene"] == SCENE and row["topic"].count(";") >= 2]
    requests.sort(key=lambda row: len(row["actions"]))
    chain = next(row for row in requests if "cutting fruit; serving fruit" in row["topic"])
    jobs = next(row for row in requests if ", but " in row["preference"])
    result = render([chain, jobs], "--views", "map")
    assert result.exit_code == 0, result.output
    assert "household track, map (omnigibson, 8 fps): 2 sound" in pbp("verify", "--no-rules", "--data", own).stdout


def test_the_back_ends_never_stand_in_for_each_other(render, pool, own, tmp_path):
    row, other = pool[:2]
    assert render([row], "--views", "third").exit_code == render([row]).exit_code == 0
    path = pbp_dataset.video(row["id"], data=own, backend="omnigibson")
    with av.open(path) as container:
        made = json.loads(container.metadata["comment"])
    assert (made["backend"], made["simulator"], (own / row["video"]).exists()) == ("omnigibson", "1.1.1", False)
    frames = pbp_dataset.frames(row["id"], 2, data=own, backend="omnigibson")
    assert (frames.shape, frames[0].std() < 2) == ((2, 512, 512, 3), True)  # the double's pictures are plain
    for function in pbp_dataset.frames, pbp_dataset.video, pbp_dataset.annotations:
        with pytest.raises(ValueError, match="omnigibson has not rendered"):
            function(other["id"], data=own, backend="omnigibson")

    (tmp_path / "eyes.py").write_text("""
class Eyes:
    modality = "video"
    def predict_preference(self, observation):
        observation.query.frames(1)
""")
    run = ["run", f"{tmp_path}/eyes.py:Eyes", "--config", "action", "--setting", "preference", "--limit", 1]
    run += ["--data", own, "--out", tmp_path / "run"]
    assert "omnigibson has not rendered" in refusal(*run, "--backend", "omnigibson")
    assert read_json(tmp_path / "run/run.json")["render"]["backend"] == "omnigibson"
    assert pbp(*run).exit_code == 0  # that run got no answer, so it has no claim on the folder
    assert read_json(tmp_path / "run/run.json")["render"]["backend"] == "embedded"
    assert "holds a run with render" in refusal(*run, "--backend", "omnigibson")


@pytest.mark.parametrize(
    ("fault", "verb", "said"),
    [
        ("jammed", "open", "has open = False, not True"),
        ("floating", "pick up", "is not on "),
        ("Cooked", "cook", "has cooked = False, not True"),
        ("ToggledOn", "fill", "has on = both, not True"),
    ],
)
def test_a_recording_that_disagrees_is_reported_and_not_saved(render, pool, own, simulator, fault, verb, said):
    (simulator.assets / "fault").write_text(fault)
    result = render([having(pool, verb)], "--views", "map")
    assert result.exit_code == 1
    assert "the simulator disagrees" in result.stderr
    assert said in result.stderr
    assert not (own / "videos").exists()


def test_a_hung_or_crashed_worker_loses_only_its_recording(render, pool, own, simulator, monkeypatch):
    render(pool[3:4], "--views", "map")
    renderer._workers[str(simulator.double)]._wire._connection.settimeout(3)
    monkeypatch.setattr(worker_process, "PARTING_SECONDS", 0.1)
    (simulator.assets / "fault").write_text("hang,crash")
    result = render(pool[:3], "--views", "map")
    hung, crashed = (line for line in result.stderr.splitlines() if line.startswith("FAILED"))
    assert (pool[0]["id"] in hung, "was silent" in hung) == (True, True)
    assert (pool[1]["id"] in crashed, "ended with status -6" in crashed) == (True, True)
    assert {path.name[:16] for path in own.glob("videos/**/*.mp4")} == {pool[2]["id"], pool[3]["id"]}


def test_check_reports_the_set_up_and_renders_apart_from_the_dataset(render, own, simulator, monkeypatch):
    monkeypatch.setattr(renderer, "episode_spec", episode_spec)
    result = render([], "--check")
    assert result.exit_code == 0, result.output
    assert "omnigibson  1.1.1" in result.stdout
    assert (len(list(own.glob(".pbp/check/**/*.mp4"))), list(own.glob("videos/*"))) == (3, [])
    picture = read_json(simulator.assets / "last_picture.json")
    assert not picture["switch markers"]
    assert not picture["viewer camera"]


def test_without_the_simulator_it_fails_at_once_and_never_falls_back(own, simulator, tmp_path, monkeypatch):
    command = ["render", "--limit", 2, "--backend", "omnigibson", "--data", own]
    assert "needs --omnigibson-python PATH. Install OmniGibson 1.1.1" in refusal(*command)
    assert "is no program" in refusal(*command, "--omnigibson-python", tmp_path / "python")
    assert "It has no OmniGibson. Install" in refusal(*command, "--omnigibson-python", sys.executable)
    assert "It has no Isaac Sim. Install 4.0" in refusal(*command, "--omnigibson-python", simulator.real)
    assert "ended with status 1" in refusal(*command, "--omnigibson-python", "false")
    (tmp_path / "omnigibson-3.9.2.dist-info").mkdir()
    (tmp_path / "omnigibson-3.9.2.dist-info/METADATA").write_text("Name: omnigibson\nVersion: 3.9.2\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    too_new = refusal(*command, "--omnigibson-python", sys.executable)
    assert "OmniGibson 3.9.2, which PbP does not support" in too_new
    assert "docs/guides/omnigibson.md" in too_new
    assert not (own / "videos").exists()


def test_an_interpreter_in_this_folder_is_not_looked_for_on_the_path(simulator, monkeypatch):
    monkeypatch.chdir(simulator.double.parent)
    assert worker_process.interpreter("./python") == str(simulator.double)
