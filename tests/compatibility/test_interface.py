"""A program written against a release works in every later one. These tests stay for good."""

import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from compatibility import surface
from support import BIN, ROOT, pbp, process, read_lines

from pbp_eval.runs.registry import _option_types

RENDERED = "91a2295e6eb3d1d4"


def assert_still_accepted(now, then):
    """Every parameter is still there, and no call needs more than it did."""
    assert then.keys() <= now.keys()
    assert [name for name, required in now.items() if required and not then.get(name)] == []


def entries(released, part):
    return [entry for surface_then in released for entry in surface_then[part].items()]


def test_commands_and_flags(released):
    commands = surface.commands()
    for name, flags in entries(released, "commands"):
        assert_still_accepted(commands[name], flags)


def test_exported_names_take_the_same_arguments_in_the_same_order(released):
    exports = surface.exports()
    for name, parameters in entries(released, "exports"):
        assert_still_accepted(exports[name], parameters)
        assert list(exports[name])[: len(parameters)] == list(parameters)


def test_the_class_that_released_metric_scripts_extend():
    import evaluate

    from pbp_metric.adapter import Metric

    assert issubclass(Metric, evaluate.Metric)


@pytest.mark.parametrize("agent", ["empty", "random", "copy", "guess", "nearest", "induction"])
def test_reference_agents(stored, agent):
    job = ["--config", "option", "--setting", "two-stage", "--limit", 1]
    assert pbp("run", agent, *job, "--out", "run").exit_code == 0


@pytest.mark.slow
def test_baselines_and_their_options(released):
    options = surface.baseline_options()
    for script, parameters in entries(released, "baseline_options"):
        passed_on = _option_types(entry_points(group="pbp.agents")[script].load())  # through a plain `**options`
        assert_still_accepted(dict.fromkeys(passed_on, False) | options[script], parameters)
        assert f'run_script("{script}")' in (ROOT / f"baselines/{script}.py").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("script", [["baselines/llama3.py"], ["-m", "baselines.llama3"]], ids=["path", "module"])
def test_a_script_takes_the_flags_of_pbp_run(released, script):
    printed = process(sys.executable, *script, "--help", cwd=ROOT)
    flags = [flag for then in released for flag in then["commands"]["run"]]
    assert [flag for flag in flags if flag.startswith("--") and flag not in printed] == []


@pytest.mark.slow
def test_lm_eval_and_inspect_tasks(released):
    folder = Path(process(sys.executable, "-m", "baselines.harnesses").strip())
    assert (folder / "pbp.yaml").is_file()
    assert {task for then in released for task in then["lm_eval_tasks"]} <= set(surface.lm_eval_tasks())
    for then in released:
        assert_still_accepted(surface.inspect_task(), then["inspect_task"])


def test_the_viewers_routes(stored):
    point = read_lines("runs/finished/predictions.jsonl")[0]["id"]
    routes = [
        ("GET", "/", "text/html"),
        ("GET", "/points?level=option&split=shot_1&topic=fruit&label=fruit+on+bed&page=1", "text/html"),
        ("GET", "/points?level=tidybot", "text/html"),
        ("GET", "/points?run=1&failures=on", "text/html"),
        ("GET", f"/points/{point}?level=action", "text/html"),
        ("GET", f"/points/{point}?run=1", "text/html"),
        ("POST", f"/renders/{RENDERED}/ego", "application/json"),
        ("GET", f"/renders/{RENDERED}/ego", "video/mp4"),
        ("GET", "/static/style.css", "text/css"),
    ]
    with subprocess.Popen([BIN / "pbp", "view", "runs", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            host = server.stdout.readline().split("/")[2]
            for method, path, kind in routes:
                with urlopen(Request(f"http://{host}{path}", method=method)) as response:
                    assert (response.status, response.headers.get_content_type()) == (200, kind), path
        finally:
            server.kill()
