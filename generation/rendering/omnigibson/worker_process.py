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
from generation.rendering.omnigibson.worker.wire import EpisodeSpec, RecordingError, Wire
from pbp_core.support.errors import UserError

WORKER_SCRIPT = Path(__file__).with_name("worker") / "start.py"
SILENCE_SECONDS = 1200  # Isaac Sim compiles its shaders at its first start
PARTING_SECONDS = 5  # how long a worker gets to leave before it is killed
WHAT_TO_INSTALL = (
    f"OmniGibson {' or '.join(RELEASES)} with Isaac Sim, in an environment of its own (see docs/guides/omnigibson.md)"
)


def interpreter(python: str | None) -> str:
    """The absolute path of the program that `--omnigibson-python` names."""
    remedy = f"Install {WHAT_TO_INSTALL}, and name its Python."
    if python is None:
        raise UserError(f"--backend omnigibson needs --omnigibson-python PATH. {remedy}")
    found = shutil.which(Path(python).expanduser() if python.startswith("~") else python)  # Path would drop a ./
    if not found:
        raise UserError(f"--omnigibson-python {python} is no program. {remedy}")
    return str(Path(found).absolute())  # not resolved: an environment's Python is a link to another's


class WorkerProcess:
    """One running worker, which serves the scene of its first episode.

    `facts` is what the worker found out about its environment, and `problem` why it cannot render, if it cannot.
    Isaac Sim's own output goes to the file `log`.
    """

    def __init__(self, python: str, logs: Path) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self.log = logs / f"{uuid.uuid4().hex[:12]}.log"
        self.facts: Mapping[str, str] = {}
        self.problem: str | None = None
        self._scene: str | None = None
        self._alive = True
        our_end, worker_end = socket.socketpair()
        our_end.settimeout(SILENCE_SECONDS)
        self._wire = Wire(our_end)
        with worker_end:
            self._process = self._start(python, worker_end.fileno())
        atexit.register(self.close)
        try:
            hello, _ = self._receive()
            self.facts = hello["facts"]
            problem = hello["problem"]
        except RecordingError as error:
            problem = f"At its start {error}. Install {WHAT_TO_INSTALL}."
        if problem:
            self.problem = f"--omnigibson-python {python} cannot render. {problem}"
            self.close()

    def _start(self, python: str, socket_descriptor: int) -> subprocess.Popen[bytes]:
        try:
            with self.log.open("wb") as log:
                return subprocess.Popen(
                    [python, "-u", str(WORKER_SCRIPT), str(socket_descriptor)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[socket_descriptor],
                    start_new_session=True,
                )
        except OSError as error:
            raise UserError(f"--omnigibson-python {python} does not start: {error.strerror}.") from None

    def can_serve(self, scene: str) -> bool:
        return self._alive and self._scene in (None, scene)

    def perform(self, episode: EpisodeSpec) -> Iterator[tuple[Any, dict[str, bytes]]]:
        """The episode's messages with their images, up to its end. If they are not all read, the worker is stopped."""
        self._scene = episode["scene"]
        ready_for_another = False
        try:
            with suppress(OSError):  # reading will say what became of it
                self._wire.send(episode)
            message, images = self._receive()
            while message["type"] not in ("done", "failed"):
                yield message, images
                message, images = self._receive()
            if message.get("fatal"):
                raise RecordingError(f"{message['cause']} (log: {self.log})")
            ready_for_another = True
            if message["type"] == "failed":
                raise RecordingError(message["cause"])
        finally:
            if not ready_for_another:
                self.close()

    def _receive(self) -> tuple[Any, dict[str, bytes]]:
        try:
            return self._wire.receive()
        except TimeoutError:
            fate = f"was silent for {SILENCE_SECONDS} seconds"
        except (EOFError, OSError):
            self.close()
            fate = f"ended with status {self._process.returncode}"
            _, _, last_line = self.log.read_text(errors="replace").strip().rpartition("\n")
            if last_line:
                fate += f" ({last_line[:200]})"
        raise RecordingError(f"the worker {fate} (log: {self.log})")

    def close(self) -> None:
        """A worker leaves when its socket closes; one that hangs is killed, with whatever it started."""
        if self._alive:
            self._alive = False
            self._wire.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(PARTING_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            atexit.unregister(self.close)
