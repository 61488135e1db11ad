import asyncio
import base64
import io
import json
import os
import subprocess
from urllib.request import urlopen

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image
from support import BIN, pbp, read_json, read_lines, refusal

import pbp_dataset
from pbp_core import UserError
from pbp_core.tracks import track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner
from pbp_eval.protocol.sampling import sample
from pbp_eval.runs.external import external_run
from pbp_eval.tracks.household.agents import HouseholdGuess


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def connect(small, out):
    """Plays through a new `pbp serve`, with the `mcp` package's own client. Returns all that the tools said."""

    async def session(play, options):
        arguments = ["serve", "--config", "action", "--data", str(small), "--out", str(out), *map(str, options)]
        command = StdioServerParameters(command=str(BIN / "pbp"), args=arguments, env=dict(os.environ))
        said, stray_lines = [], []

        async def note_stray(message):
            stray_lines.append(message)

        async with Client(command, message_handler=note_stray) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result
                said.extend(part.text for part in result.content if part.type == "text")
                return said[-1] if result.content[0].type == "text" else result.content

            tools = {tool.name: list(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools}
            assert tools == {
                "next_request": [],
                "watch": ["recording", "count"],
                "step": ["action"],
                "submit_plan": ["plan"],
            }
            await play(call)
        assert not stray_lines
        return "\n".join(said)

    return lambda play, *options: asyncio.run(session(play, options))


@pytest.fixture
def opened(small, out):
    def run(config="action", split="test", limit=1, modality="text", name="mine"):
        return external_run(name, config, split, limit, modality, "embedded", str(small), out)

    return run


@pytest.mark.slow
def test_a_client_plays_from_text_through_a_restart_to_a_run_that_is_reported(connect, rows, small, out, tmp_path):
    first, second, third = sample(rows["action"], 3)

    async def begin(call):
        assert "next_request" in await call("step", fails=True, action="done")
        task = await call("next_request")
        assert all(text in task for text in [first["instruction"], *first["demonstrations"][0]["actions"]])
        assert await call("next_request") == task
        await call("submit_plan", plan="\n".join(first["actions"]))
        await call("submit_plan", fails=True, plan="wait 10")
        await call("next_request")
        assert "Not done: pick up unicorn_1" in await call("step", action="pick up unicorn_1")
        assert f"Done: {second['actions'][0]}" in await call("step", action=second["actions"][0])

    async def carry_on(call):
        assert "already done" in await call("submit_plan", fails=True, plan=second["actions"])
        assert "Your steps so far:\npick up unicorn_1 (not done" in await call("next_request")
        await asyncio.gather(*(call("step", action=step) for step in [*second["actions"][1:], "done"]))
        assert "Request 3 of 3" in await call("next_request")
        await call("submit_plan", plan=[])
        assert "No request is left" in await call("next_request")

    said = connect(begin, "--limit", 3) + connect(carry_on, "--limit", 3)
    assert not any(secret in said for row in (first, second, third) for secret in (row["id"], "success", "score"))
    predictions = read_lines(out / "predictions.jsonl")
    assert [(it["scores"]["success"], it["scores"]["illegal_steps"]) for it in predictions] == [(1, 0), (1, 1), (0, 0)]
    run = read_json(out / "run.json")
    assert (run["protocol"], run["modality"], "render" in run) == ("external", "text", False)
    assert "mcp-client (external)" in pbp("report", out, "--data", small, "--out", tmp_path / "report").stdout
    assert pbp("score", out / "predictions.jsonl", "--config", "action", "--partial", "--data", small).exit_code == 0

    with subprocess.Popen([BIN / "pbp", "view", out, "--data", small, "--port", "0"], stdout=subprocess.PIPE) as viewer:
        try:
            points = viewer.stdout.readline().split()[1].decode()
            pages = [urlopen(points.replace("?", f"/{row['id']}?")).read().decode() for row in (first, second)]
        finally:
            viewer.terminate()
    assert "\n".join(first["actions"]) in pages[0]
    assert "pick up unicorn_1" in pages[1]


@pytest.mark.slow
def test_a_client_plays_from_frames_and_gets_no_steps(connect, rows, small, out):
    [row] = sample(rows["action"], 1)
    recording = row["demonstrations"][1]

    async def play(call):
        assert "see recording 3" in await call("next_request")
        await call("watch", fails=True, recording=0)
        await call("watch", fails=True, recording=1, count=1000)
        images = await call("watch", recording=2, count=2)
        for image, frame in zip(images, pbp_dataset.frames(recording["id"], 2, data=small), strict=True):
            assert np.abs(np.asarray(Image.open(io.BytesIO(base64.b64decode(image.data))), int) - frame).mean() < 3
        await call("submit_plan", plan=json.dumps(row["actions"]))

    assert ", ".join(recording["actions"]) not in connect(play, "--limit", 1, "--modality", "video")
    run, scores = read_json(out / "run.json"), read_json(out / "scores.json")
    assert (run["modality"], run["render"]["backend"], run["sampling"]) == ("video", "embedded", ["even"])
    assert (scores["success"], scores["frames_per_row"]) == (1, 2)


def test_questions_before_a_plan_outlast_a_restart_and_are_counted(opened, small, out, tmp_path):
    with opened("household", "ask", 2) as run:
        question = next(line for line in run.next_request().splitlines() if line.startswith("ask about"))
        answer = run.step(question).splitlines()[0].removeprefix("The user answers: ")
    with opened("household", "ask", 2) as run:
        for row in sample(list(DatasetReader.open(small).rows("household", "ask")), 2):
            assert (answer in run.next_request()) == ("Request 1" in run.next_request())
            run.submit_plan(row["actions"])
    scores = read_json(out / "scores.json")
    assert (scores["pair_success"], scores["questions"]) == (1, 0.5)


def test_a_row_ends_at_its_limit_of_tries_and_a_finished_run_is_left_alone(opened, out):
    with opened() as run:
        run.next_request()
        outcomes = [run.step("fly") for _ in range(track_of("action").step_limits["action"])]
    assert ["is over" in outcome for outcome in outcomes[-2:]] == [False, True]
    files = {path.name: path.read_bytes() for path in out.iterdir()}
    with opened() as run, pytest.raises(UserError, match="No request is left"):
        run.submit_plan("wait 10")
    assert files == {path.name: path.read_bytes() for path in out.iterdir()}


def test_a_run_that_was_killed_before_it_was_scored_is_scored_on_the_next_start(opened, out, monkeypatch):
    with monkeypatch.context() as patch, opened() as run:
        patch.setattr("pbp_eval.runs.external.finish_run", lambda *arguments: None)
        run.next_request()
        run.step("done")
    with opened():
        assert read_json(out / "scores.json")["count"] == 1


def test_a_folder_is_for_one_run_and_one_server(opened, small, out):
    job = "--config", "action", "--limit", 1, "--data", small, "--out", out
    with opened(name="empty") as run:
        run.next_request()
        run.step("fly")
        assert "Another command" in refusal("serve", *job, "--name", "empty")
    assert "with agent 'empty'" in refusal("serve", *job)
    assert "with modality 'text'" in refusal("serve", *job, "--name", "empty", "--modality", "video")
    assert "with protocol 'external'" in refusal("run", "empty", "--setting", "end-to-end", *job)


@pytest.mark.parametrize("modality", ["text", "video"])
def test_a_stay_is_served_with_its_feedback_and_its_questions_across_a_restart(small, out, modality):
    dataset = DatasetReader.open(small)
    rows = sample(list(dataset.rows("continual", "test")), 1)
    examiner, guess = Examiner(dataset.catalogue, "continual", "end-to-end"), HouseholdGuess(dataset.catalogue)
    question = f"ask about {json.loads(rows[0]['world'])['wishes'][0]['things'][0]}"

    def opened():
        return external_run("mine", "continual", "test", 1, modality, "embedded", str(small), out)

    with opened() as run:
        assert "a new user" in run.next_request()
        with pytest.raises(UserError, match="Give it to `step`"):
            run.submit_plan(question)
        assert "This is how I like it" in run.step(question)
        said = []
        for row in rows[:20]:
            said.append(run.submit_plan(guess.plan(examiner.question(row, {}))))
            assert "The user said" not in run.next_request()
        assert run.next_request().count("The user said") == 20
        assert ("see recording 1, with `watch`" in "".join(said)) == (modality == "video")
    with opened() as run:
        again = run.next_request()
        assert all(reaction.rpartition("\n")[0] in again for reaction in said)
        if modality == "video":
            assert len(run.watch(1, 1)) == 1
        assert "11 more questions" in again
        for row in rows[20:]:
            run.next_request()
            assert "just how I like it" in run.submit_plan(row["actions"])
    scores = read_json(out / "scores.json")
    assert (scores["success_late"], scores["questions"]) == (1, 1 / 60)
