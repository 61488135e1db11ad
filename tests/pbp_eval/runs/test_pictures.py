"""What a run records of the frames that its agent saw, pictures of the present, and films of a run's plans."""

import gymnasium
import numpy as np
import pyarrow.parquet as pq
import pytest
from fakes import Parrot
from gymnasium.utils.env_checker import check_env
from support import pbp, read_json, read_lines, refusal

import pbp_eval
from pbp_core import Turn
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, video_path
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample
from pbp_eval.report.collection import RunCollection


class Watcher:
    modality = "video"

    def __init__(self, *calls):
        self.calls = calls

    def plan(self, observation):
        for keywords in self.calls:
            assert observation.demonstrations[0].frames(1, size=16, **keywords).shape == (1, 16, 16, 3)


class Scripted:
    """It gives these plans, or plays the first one, and keeps its turns."""

    def __init__(self, *plans):
        self.plans, self.turns, self.seen = list(plans), [], []

    def plan(self, observation):
        return self.plans.pop(0)

    def act(self, observation, turn):
        self.turns.append(turn)
        self.seen.append(turn.frame(64))
        return [*self.plans[0], "done"][len(turn.history)]


@pytest.fixture
def job(small, tmp_path):
    return {"config": "action", "setting": "end-to-end", "limit": 1, "data": small, "out": tmp_path / "run"}


@pytest.fixture
def row(rows):
    return sample(rows["action"], 1)[0]


def test_a_run_records_each_sampling_and_its_report_names_the_help(job):
    pbp_eval.run(Watcher({"sampling": "key"}, {"indices": [0]}), **job)
    assert read_json(job["out"] / "run.json")["sampling"] == ["indices", "key"]
    assert RunCollection([job["out"]], DatasetReader.open(job["data"])).runs[0].name == "Watcher sampling=key"


def test_a_video_agents_prompt_explains_the_drawing(job):
    model = Parrot()
    pbp_eval.run(pbp_eval.PromptAgent(model, modality="video", frames=1), **job | {"split": "shot_1"})
    assert ("blue splashes" in model.requests[0].text, len(model.requests[0].images)) == (True, 1)
    assert read_json(job["out"] / "run.json")["modality"] == "video"


def test_a_turns_frame_follows_the_steps_that_were_done_and_stays_that_turns(job, row):
    agent = Scripted([row["actions"][0], "pick up the moon", row["actions"][1]])
    pbp_eval.run(agent, **job, interactive=True)
    start, moved, refused, later = agent.seen
    assert (start.shape, start.dtype) == ((64, 64, 3), np.uint8)
    assert [(a == b).all() for a, b in ((start, moved), (moved, refused), (refused, later))] == [False, True, False]
    assert (agent.turns[1].frame(64) == moved).all()
    assert read_json(job["out"] / "run.json")["render"]["backend"] == "embedded"


def test_a_turn_without_a_picture_says_why(job):
    with pytest.raises(UserError, match="never mixes back ends"):
        pbp_eval.run(Scripted([]), **job, interactive=True, backend="omnigibson")
    with pytest.raises(UserError, match="not made by `pbp run`"):
        Turn("", (), ()).frame()


@pytest.mark.filterwarnings("error")
def test_the_environment_renders_the_present_however_often_it_is_asked(small, row):
    env = gymnasium.make("pbp_eval:PbP-v0", config="action", split="test", data=small, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(options={"id": row["id"]})
    pictures = [env.render()]
    for step in row["actions"][:2]:
        env.step(step)
        pictures.append(env.render())
    assert (pictures[0].shape, len({picture.tobytes() for picture in pictures})) == ((512, 512, 3), 3)
    env.reset(options={"id": row["id"]})
    for step in row["actions"][:2]:
        env.step(step)
    assert (env.render() == pictures[-1]).all()


@pytest.mark.slow
def test_a_runs_plans_are_filmed_up_to_the_step_that_failed(job, rows, small):
    first, second = sample(rows["action"], 2)
    reply = f"1. {first['actions'][0].upper()}\n2. pick up moon_1\n3. {first['actions'][1]}"
    pbp_eval.run(Scripted(reply, "No idea."), **job | {"limit": 2})
    run = job["out"]
    result = pbp("render", "--run", run, "--views", "ego", "--workers", 1, "--data", small)
    assert "2 of 2 plans are rendered" in result.stdout, result.output
    assert f"{first['id']}: step 2 (pick up moon_1): there is no moon_1" in result.stdout
    filmed = [
        pq.read_table(run / video_path(row["id"], ANNOTATIONS))["action"].unique().to_pylist()
        for row in (first, second)
    ]
    assert filmed == [first["actions"][:1], [None]]
    assert not list(small.glob(f"videos/**/{first['id']}.*"))

    written = (run / video_path(first["id"])).stat().st_mtime_ns
    assert pbp("render", first["id"], "--run", run, "--views", "ego", "--data", small).exit_code == 0
    assert (run / video_path(first["id"])).stat().st_mtime_ns == written
    assert len(read_lines(run / "predictions.jsonl")) == 2


def test_what_cannot_be_filmed_gets_one_line(job, small, tmp_path):
    command = ["render", "--data", small, "--run"]
    assert "holds no finished run" in refusal(*command, tmp_path / "nowhere")
    pbp_eval.run("empty", **job)
    assert "has no row 'nobody'" in refusal(*command, job["out"], "nobody")
    assert "cannot draw an agent's own plans" in refusal(*command, job["out"], "--backend", "omnigibson")
    pbp_eval.run("empty", **job | {"setting": "preference", "out": tmp_path / "labels"})
    assert "has no plans" in refusal(*command, tmp_path / "labels")
