"""Running calls side by side, each in a Python process of its own.

A build may start from anyone's code, which rules `multiprocessing` out: it runs a script that has no `__main__` guard
again, refuses to start from a DataLoader's worker, and leaves its workers behind when the parent is killed.

A worker reads one pickled call from its standard input. It writes pickled messages to its standard output: amounts of
progress, and then one `_Outcome`.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from pbp_core.support.errors import UserError

T = TypeVar("T")
Advance = Callable[[int], None]


class _Outcome(NamedTuple):
    """What a call returned, or else raised."""

    result: Any = None
    error: Exception | None = None


def run_in_workers(calls: Sequence[Callable[[Advance], T]], advance: Advance) -> Generator[T, None, None]:
    """Yields each `call(advance)` as it ends. Calls and their results must be picklable.

    Calls start in order, one a core, so that a long one is not slowed by the short ones after it.
    """
    # The workers are stopped first, which frees the threads that wait for them.
    with ThreadPoolExecutor(usable_cores()) as threads, ExitStack() as workers:
        futures = [threads.submit(_delegate, call, workers.enter_context(_worker()), advance) for call in calls]
        for future in as_completed(futures):
            yield future.result()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
    # It imports from where this process does. In a session of its own, it leaves Ctrl-C for this process to handle.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    pipe = subprocess.PIPE
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)
    try:
        yield worker
    finally:
        # A worker that died before reading its call leaves it in the buffer, where closing tries to send it again.
        with suppress(BrokenPipeError), worker:
            worker.kill()


def _delegate(call: Callable[[Advance], T], worker: subprocess.Popen[bytes], advance: Advance) -> T:
    assert worker.stdin
    assert worker.stdout
    try:
        pickle.dump(call, worker.stdin)
        worker.stdin.flush()
        while not isinstance(message := pickle.load(worker.stdout), _Outcome):
            advance(message)
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        cause = "A process of the build was stopped, perhaps for lack of memory"
        raise UserError(f"{cause}. Build again, with smaller sizes if it recurs.") from None
    if message.error:
        raise message.error
    result: T = message.result
    return result


def serve() -> None:
    """A worker's whole life."""
    gc.disable()  # a call keeps most of what it makes, so collecting would cost much and free little
    call = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        outcome = _Outcome(result=call(_send))
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        outcome = _Outcome(error=error)
    _send(outcome)


def _send(message: int | _Outcome) -> None:
    try:
        pickle.dump(message, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # the parent is gone
        os._exit(1)


def _exit_with_parent() -> None:
    """The parent writes nothing after the call, so this read returns only when its end of the pipe closes."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
