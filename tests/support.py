"""What several test files need."""

import gc
import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import FunctionType, ModuleType

from typer.testing import CliRunner

from pbp_cli.main import app

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
SMALL = ["--recordings", "2100", "--test-points", "405"]
# All three levels with 21 labels, and no other track. It builds in a tenth of the time that `SMALL` takes.
TINY_CATALOGUE = ROOT / "tests/tiny.yaml"
TINY_SIZES = ["--recordings", "405", "--test-points", "135", "--households", "0", "--stays", "0"]
TINY_BUILD = ["--catalogue", str(TINY_CATALOGUE), *TINY_SIZES]
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def pbp(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def refusal(*arguments):
    """The one line that a mistake gets. On a slow machine, lines of progress come before it."""
    result = pbp(*arguments)
    assert result.exit_code == 1, result.output
    message = re.sub(r"(?m)^[\w ]+: \d+/\d+\n", "", result.stderr)
    assert len(message.strip().splitlines()) == 1, result.stderr
    return message


def process(*command, cwd=None, **environment):
    done = subprocess.run(
        [str(part) for part in command], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(code, cwd=None, **environment):
    return process(sys.executable, "-c", code, cwd=cwd, **environment)


def reachable(value):
    seen, waiting = {}, [value]
    while waiting:
        value = waiting.pop()
        if id(value) not in seen and not isinstance(value, type | ModuleType | FunctionType):
            seen[id(value)] = value
            waiting += gc.get_referents(value)
    return seen.values()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def read_json(path):
    return json.loads(Path(path).read_text())


def handled_pixels(episode):
    """For each step that handles a thing: how many pixels show it, in the last frame in which it is handled."""
    last = {now.step: (index, now.handled) for index, now in enumerate(episode.moments()) if now.handled}
    return {step: episode.pixels_of(index, [thing])[thing] for step, (index, thing) in last.items()}
