"""An edited agent, a second command or a damaged file never passes for the run that was asked for."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from support import BIN, pbp, read_json, read_lines, refusal, until

from pbp_core.support.errors import UserError
from pbp_eval.runs.folder import RunFolder
from pbp_metric.scoring import METRIC_VERSION

COPIER = """
import os

class Agent:
    plans = 0

    def plan(self, observation):
        self.plans += 1
        if str(self.plans) == os.environ.get("CRASH_AT"):
            raise KeyError("a bug")
        return observation.demonstrations[0].actions
"""


@pytest.fixture
def command(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(COPIER)

    def arguments(agent="mine.py:Agent", out="run", data=small):
        return "run", agent, "--config", "action", "--setting", "end-to-end", "--limit", 3, "--data", data, "--out", out

    yield arguments
    sys.modules.pop("my_steps", None)


@pytest.fixture
def interrupted(command, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyError):  # noqa: PT012
        patch.setenv("CRASH_AT", "3")
        pbp(*command())
    return next(Path("run").glob("journal-*"))


@pytest.mark.parametrize(
    "agent",
    [
        "import my_steps\nclass Agent:\n    def plan(self, observation): return my_steps.PLAN",
        "class Agent:\n    def plan(self, observation):\n        import my_steps\n        return my_steps.PLAN",
    ],
    ids=["at once", "late"],
)
def test_an_edit_to_an_imported_module_is_noticed(command, agent):
    Path("mine.py").write_text(agent)
    Path("my_steps.py").write_text("PLAN = 'wait 5'")
    pbp(*command())
    assert "already finished" in pbp(*command()).stderr
    assert list(read_json("run/run.json")["agent_modules"]) == ["my_steps.py"]
    del sys.modules["my_steps"]
    Path("my_steps.py").write_text("PLAN = 'wait 6'")
    assert "my_steps.py has changed since" in refusal(*command())
    pbp(*command(out="second"))
    assert read_lines("second/predictions.jsonl")[0]["actions"] == ["wait 6"]


def test_any_path_to_the_agent_resumes_its_run(command, interrupted, tmp_path, monkeypatch):
    for agent in "./mine.py:Agent", f"{tmp_path}/mine.py:Agent":
        assert pbp(*command(agent)).exit_code == 0
    Path("other.py").write_text(COPIER)
    assert "with agent 'mine.py:Agent'" in refusal(*command("other.py:Agent"))
    monkeypatch.chdir("run")
    assert pbp(*command("../mine.py:Agent", out=".")).exit_code == 0


def test_an_agent_that_changes_folder_moves_nothing(command, small, tmp_path):
    Path("pbp").symlink_to(small)
    Path("a/b").mkdir(parents=True)
    Path("mine.py").write_text(COPIER + "os.chdir('a')\nAgent.__init__ = lambda self: os.chdir('b')")
    assert pbp(*command(data="pbp")).exit_code == 0
    assert (tmp_path / "run/scores.json").is_file()
    assert list(tmp_path.glob("a/**/*")) == [tmp_path / "a/b"]


@pytest.mark.slow
def test_a_second_command_waits_if_it_is_the_same_and_is_refused_if_not(command):
    waiting = COPIER.replace("self.plans += 1", "while not os.path.exists('go'): __import__('time').sleep(0.05)")
    Path("mine.py").write_text(waiting)
    arguments = [BIN / "pbp", *map(str, command())]
    with subprocess.Popen(arguments) as first:
        try:
            until(lambda: list(Path("run").glob("journal-*")))
            Path("mine.py").write_text(COPIER)
            assert "mine.py has changed since" in refusal(*command())
            Path("mine.py").write_text(waiting)
            second = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True)
            assert "Waiting for another command" in second.stderr.readline()
        finally:
            Path("go").touch()
    assert "already finished" in second.communicate()[1]
    assert first.returncode == second.returncode == 0


def flips(path, count=150):
    """Leaves the file with one bit flipped, each time another."""
    sound, rng = path.read_bytes(), Random(0)
    for _ in range(count):
        damaged = bytearray(sound)
        damaged[rng.randrange(len(sound) - 1)] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        yield


def contents(folder):
    """What decides a score, or why it cannot be read."""
    try:
        job = [getattr(folder.record(), key) for key in ("config", "split", "setting", "limit")]
        replies = {row_id: prediction["reply"] for row_id, prediction in folder._saved_predictions().items()}
    except UserError as error:
        return str(error)
    return job, replies, folder.finished and folder.scores()


@pytest.mark.parametrize("name", ["run.json", "predictions.jsonl", "scores.json", "journal"])
def test_a_flipped_bit_is_named_or_changes_nothing(command, interrupted, name):
    path = interrupted
    if name != "journal":
        pbp(*command())
        path = Path("run", name)
    folder = RunFolder(Path("run"))
    sound = contents(folder)
    for _ in flips(path):
        found = contents(folder)
        assert found == sound or (isinstance(found, str) and path.name in found)


@pytest.mark.parametrize("name", ["run.json", "predictions.jsonl", "scores.json"])
def test_a_file_that_lost_its_last_line_is_named(command, small, name):
    pbp(*command())
    path = Path("run", name)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert f"{name} is damaged" in refusal(*command())
    assert f"{name} is damaged" in refusal("report", "run", "--data", small)


def test_an_older_run_is_scored_again_from_its_replies(command):
    pbp(*command())
    shutil.copytree("run", "old")
    run = {key: value for key, value in read_json("run/run.json").items() if key not in ("checksums", "metric_version")}
    Path("old/run.json").write_text(json.dumps(run))
    Path("old/scores.json").write_text('{"count": 3}')
    misread = [{"id": row["id"], "reply": row["reply"], "actions": []} for row in read_lines("run/predictions.jsonl")]
    Path("old/predictions.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in misread))
    pbp(*command(out="old"))
    assert read_json("old/run.json")["metric_version"] == METRIC_VERSION
    assert read_json("old/scores.json") == read_json("run/scores.json")
    assert read_lines("old/predictions.jsonl") == read_lines("run/predictions.jsonl")
    assert {"success", "harms"} <= read_lines("old/predictions.jsonl")[0]["scores"].keys()
