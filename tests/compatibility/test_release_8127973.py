"""What users stored with the release that added households opens in every later one. These tests stay for good."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import av
import numpy as np
import pytest
from report_tables import table
from support import SMOL, pbp, read_json, read_lines

import pbp_dataset

pytestmark = pytest.mark.usefixtures("stored")

TESTS = dict.fromkeys(["test", "shot_0", "shot_1", "shot_2", "shot_3", "shot_5", "direct"], 135)
SIZES = {
    "action": TESTS | {"train": 465, "validation": 75},
    "option": TESTS | {"train": 405, "validation": 135},
    "sequence": TESTS | {"train": 460, "validation": 80},
    "pool": {"main": 2025, "direct": 1166},
    "preferences": {"main": 290},
    "household": {"test": 8, "short": 8, "long": 8, "ask": 4, "train": 16, "validation": 2},
    "household_pool": {"main": 2017},
}
RENDERED = "91a2295e6eb3d1d4"
COMMANDS = {
    "household": "run latest --config household --setting two-stage-blind --limit 6",
    "interactive": "run asker --config household --split ask --setting end-to-end --interactive --limit 4",
    "own": "run agent.py:Copier --config action --split shot_1 --setting two-stage-blind --limit 6 --set steps=3",
    "file": "score runs/own/predictions.jsonl --config action --split shot_1 --partial --name elsewhere "
    "--setting two-stage-blind",
    "gpt4": "run gpt4 --model gpt-4o --config action --setting preference --limit 4 --set temperature=0",
    "llama3": f"run llama3 --model {SMOL} --config action --split shot_0 --setting preference --limit 2 "
    "--set restrict=true",
}
# The scores that do not depend on what counts as harm.
KEPT = ("count", "accuracy", "levenshtein", "executable", "preference_satisfied", "wishes_met", "questions")


@pytest.fixture
def release():
    return "8127973"


def succeeds(command, *more):
    result = pbp(*command.split(), *more)
    assert result.exit_code == 0, result.output
    return result.stdout


def answers_in(run):
    return [(line["id"], line["reply"], line.get("turns")) for line in read_lines(f"{run}/predictions.jsonl")]


def scores_of(run):
    return {key: value for key, value in read_json(f"{run}/scores.json").items() if key.removesuffix("_ci95") in KEPT}


def assert_scores(run, expected):
    assert scores_of(run) == {key: pytest.approx(value) for key, value in expected.items()}


def journal_of(run):
    [journal] = Path(run).glob("journal-*.jsonl")
    return read_lines(journal)


def test_every_row_of_every_split_loads():
    sizes = {config: {split: len(rows) for split, rows in pbp_dataset.load(config).items()} for config in SIZES}
    assert sizes == SIZES


@pytest.mark.slow
def test_the_rows_and_the_render_match_their_checksums():
    assert succeeds("verify --no-rules").count("1 sound") == 2


def test_the_render_is_used_as_it_is(stored):
    before = {path: path.read_bytes() for path in stored.glob("pbp/videos/**/*.*")}
    assert {pbp_dataset.video(RENDERED, view) for view in ("ego", "map")} < before.keys()
    with av.open(pbp_dataset.video(RENDERED)) as container:
        video = np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]).astype(np.int16)
    annotations = pbp_dataset.annotations(RENDERED)
    assert (len(annotations), set(annotations["step"].to_pylist())) == (len(video), {0, 1, 2, 3})
    assert np.abs(pbp_dataset.frames(RENDERED, 2) - video[[0, -1]]).mean() < 3
    assert {path: path.read_bytes() for path in stored.glob("pbp/videos/**/*.*")} == before


@pytest.mark.parametrize("name", ["household", "interactive", "own", "file"])
def test_a_finished_run_keeps_its_answers_and_scores(name):
    run = f"runs/{name}"
    # A file that came from a run is read from that run's raw replies.
    answers, scores = answers_in("runs/own" if name == "file" else run), scores_of(run)
    succeeds(COMMANDS[name], "--out", run)
    assert answers_in(run) == answers
    assert_scores(run, scores)


def test_an_unfinished_household_run_is_finished():
    succeeds(COMMANDS["household"], "--out", "unfinished/household")
    assert answers_in("unfinished/household") == answers_in("runs/household")
    assert_scores("unfinished/household", scores_of("runs/household"))


def test_a_users_own_agent_is_asked_only_what_is_left():
    with Path("agent.py").open("a") as agent:  # an agent that was mended may finish its run
        agent.write("\n    def plan(self, observation):\n        return f'wait {self.steps}'\n")
    succeeds(COMMANDS["own"], "--out", "unfinished/own")
    released, now = ([reply for _, reply, _ in answers_in(run)] for run in ("runs/own", "unfinished/own"))
    assert now == released[:2] + [reply | {"actions": "wait 3"} for reply in released[2:]]


class SaysWarmMilk(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        choice = {"index": 0, "finish_reason": "stop", "message": {"content": "warm milk"}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"model": "mock", "choices": [choice]}).encode())


@pytest.mark.slow
def test_an_unfinished_run_of_an_api_pays_only_for_what_is_left(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), SaysWarmMilk) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        # A run names its server, and the mock's port differs each time.
        record, address = Path("unfinished/gpt4/run.json"), f"127.0.0.1:{server.server_port}"
        record.write_text(record.read_text().replace(read_json(record)["agent_settings"]["server"], address))
        monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://{address}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        try:
            succeeds(COMMANDS["gpt4"], "--out", "unfinished/gpt4")
        finally:
            server.shutdown()
    labels = [reply["preference"] for _, reply, _ in answers_in("unfinished/gpt4")]
    assert labels == ["iced tea", "iced tea", "warm milk", "warm milk"]


@pytest.mark.slow
def test_an_unfinished_run_of_a_local_model_is_finished():
    [saved] = journal_of("unfinished/llama3")
    succeeds(COMMANDS["llama3"], "--out", "unfinished/llama3")
    first, second = read_lines("unfinished/llama3/predictions.jsonl")
    assert [first[key] for key in ("id", "reply", "usage")] == [saved[key] for key in ("id", "reply", "usage")]
    assert second["scores"]["unparsed"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["two-stage-blind", "end-to-end"])
def test_the_apprentices_weights_give_the_answers_that_they_gave(setting):
    succeeds(f"run apprentice --model apprentice --config action --setting {setting} --limit 8 --out again")
    assert answers_in("again") == answers_in(f"runs/apprentice-{setting}")


@pytest.mark.slow
def test_the_runs_are_reported():
    succeeds("report runs")
    lines = table(Path("report"), "Success")

    def scores(name, config, *terms):
        fitting = [line for line in lines if name in line["agent"] and set(terms) <= set(line["terms"])]
        return [line[config].split()[0] for line in fitting if line.get(config)]

    for name in "agent.py:Copier steps=3", "elsewhere":
        assert scores(name, "action", "one demonstration", "blind two-stage") == ["16.7"]
    assert scores("latest", "household", "test set", "blind two-stage") == ["33.3"]
    assert scores("asker (interactive)", "household", "incomplete history", "end-to-end") == ["100.0"]
    assert scores("(legal)", "action", "three demonstrations from other homes", "blind two-stage") == ["87.5"]
