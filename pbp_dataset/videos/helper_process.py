"""Drawing for a forked process that cannot use the OpenGL driver which it inherited.

A `DataLoader`'s workers are daemons, which `multiprocessing` allows no children, so the helper is a plain subprocess.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from threading import Lock
from typing import Any, TypeVar, cast

from pbp_core.support.errors import InheritedDriverError, UserError

Result = TypeVar("Result")


def with_driver(function: Callable[..., Result], *arguments: Any) -> Result:
    """Returns the result of the call, made here or, if this process cannot draw, in a helper process of its own."""
    with suppress(InheritedDriverError):
        return function(*arguments)
    helper, lock = _helper_of(os.getpid())
    assert helper.stdin
    assert helper.stdout
    request = pickle.dumps(partial(function, *arguments))
    with lock:
        try:
            helper.stdin.write(request)
            helper.stdin.flush()
            result, error = pickle.load(helper.stdout)
        except BaseException as failure:  # also an interruption, after which the next answer would be a stale one
            helper.kill()
            _helper_of.cache_clear()
            if isinstance(failure, EOFError | OSError | pickle.UnpicklingError):
                raise UserError("The process that drew for this worker has died. Start workers with `spawn`.") from None
            raise
    if error:
        raise error
    return cast(Result, result)


@cache
def _helper_of(process: int) -> "tuple[subprocess.Popen[bytes], Lock]":
    """The helper ends when its input does, and so with the process that started it."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(path or os.curdir for path in sys.path)}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment), Lock()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the answers
    answer: tuple[Any, Exception | None]
    with suppress(EOFError, BrokenPipeError):
        while True:
            call = pickle.load(sys.stdin.buffer)
            try:
                answer = call(), None
            except Exception as error:
                answer = None, error
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
