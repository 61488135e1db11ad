"""The worker's process, from our side."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from generation.rendering.omnigibson.worker.releases import RELEASES
from generation.rendering.omnigibson.worker.wire import Job, RecordingError, Wire
from pbp_core.support.errors import UserError

START = Path(__file__).with_name("worker") / "start.py"
SILENCE_SECONDS = 1200  # Isaac Sim compiles its shaders at its first start
PARTING_SECONDS = 5
INSTALL = f"OmniGibson {' or '.join(RELEASES)} with Isaac Sim, in an environment of its own (see docs/omnigibson.md)"


def interpreter(python: str | None) -> str:
    if python is None:
        raise UserError(f"--backend omnigibson needs --omnigibson-python PATH. Install {INSTALL}, and name its Python.")
    found = shutil.which(Path(python).expanduser() if python.startswith("~") else python)  # Path would drop a ./
    if not found:
        raise UserError(f"--omnigibson-python {python} is no program. Install {INSTALL}, and name its Python.")
    return str(Path(found).absolute())  # not resolved: an environment's Python is a link to another's


class Session:
    """It says what it found in `facts`, and why it cannot render in `problem`. Isaac's own output goes to `log`."""

    def __init__(self, python: str, logs: Path) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self.log, self.scene, self.alive = logs / f"{uuid.uuid4().hex[:12]}.log", "", True
        self.facts: Mapping[str, str] = {}
        ours, theirs = socket.socketpair()
        ours.settimeout(SILENCE_SECONDS)
        self._wire = Wire(ours)
        try:
            with theirs, self.log.open("wb") as log:
                command = [python, "-u", str(START), str(theirs.fileno())]
                streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()], start_new_session=True, **streams)
        except OSError as error:
            raise UserError(f"--omnigibson-python {python} does not start: {error.strerror}.") from None
        atexit.register(self.close)
        try:
            hello = self._receive()[0]
            self.facts, problem = hello["facts"], hello["problem"]
        except RecordingError as error:
            problem = f"At its start {error}. Install {INSTALL}."
        self.problem = problem and f"--omnigibson-python {python} cannot render. {problem}"
        if problem:
            self.close()

    def perform(self, job: Job) -> Iterator[tuple[Any, dict[str, bytes]]]:
        """The job's messages, up to its end. If they are not all read, the worker is stopped."""
        self.scene, settled = job["scene"], False
        try:
            with suppress(OSError):  # reading will say what became of it
                self._wire.send(job)
            while (reply := self._receive())[0]["type"] not in ("done", "failed"):
                yield reply
            settled = not reply[0].get("fatal")
            if reply[0]["type"] == "failed":
                raise RecordingError(reply[0]["cause"] + ("" if settled else f" (log: {self.log})"))
        finally:
            if not settled:
                self.close()

    def _receive(self) -> tuple[Any, dict[str, bytes]]:
        try:
            return self._wire.receive()
        except TimeoutError:
            what = f"was silent for {SILENCE_SECONDS} seconds"
        except (EOFError, OSError):
            self.close()
            last = self.log.read_text(errors="replace").strip().rpartition("\n")[2][:200]
            what = f"ended with status {self._process.returncode}{last and f' ({last})'}"
        raise RecordingError(f"the worker {what} (log: {self.log})")

    def close(self) -> None:
        """A worker leaves when its socket closes; one that hangs is killed, with whatever it started."""
        if self.alive:
            self.alive = False
            self._wire.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(PARTING_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            atexit.unregister(self.close)
