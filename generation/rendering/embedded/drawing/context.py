"""An OpenGL context that works in forked processes too, such as a DataLoader's workers.

Mesa's CPU driver, llvmpipe, can draw in threads of its own. A forked child inherits the driver but not the threads,
and would wait for them for ever.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import moderngl

from pbp_core.support.errors import UserError

GL_PACKAGES = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"
_threaded_drivers: set[int] = set()  # the processes in which llvmpipe had threads when they forked


def new_context() -> Any:
    if _threaded_drivers - {os.getpid()}:
        raise UserError(
            "This process cannot draw: it was forked after another library had started OpenGL with threads. "
            "Start workers with `spawn`, or set LP_NUM_THREADS=0 before Python starts."
        )
    # Whatever the user has set, which costs nothing: one process a core is faster than the threads are.
    os.environ["LP_NUM_THREADS"] = "0"
    os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(330, standalone=True, **options)
    except Exception as error:  # glcontext raises plain exceptions
        raise UserError(f"OpenGL is not available ({error}). On Debian or Ubuntu: {GL_PACKAGES}") from None


def _note_driver_threads() -> None:
    """The driver starts once in a process. If another library started it, it may have threads all the same."""
    for thread_name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            if thread_name.read_bytes().startswith(b"llvmpipe-"):
                _threaded_drivers.add(os.getpid())


if sys.platform == "linux":
    os.register_at_fork(before=_note_driver_threads)
