"""An OpenGL context that works in forked processes too, such as a DataLoader's workers.

Mesa's CPU driver, llvmpipe, can draw in threads of its own. A forked child inherits the driver but not the threads,
and would wait for them for ever.
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import moderngl

from pbp_core.support.errors import UserError

GL_PACKAGES = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"
LOCAL_RANKS = ("LOCAL_RANK", "SLURM_LOCALID")  # as torchrun and accelerate, or else srun, number a machine's processes
_EGL_EXTENSIONS = 0x3055
_MOST_DEVICES = 64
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
    try:
        options: dict[str, Any] = {}
        if sys.platform == "linux":
            options = {"backend": "egl", "device_index": _device_index()}
        return moderngl.create_context(330, standalone=True, **options)
    except Exception as error:  # glcontext raises plain exceptions
        raise UserError(f"OpenGL is not available ({error}). On Debian or Ubuntu: {GL_PACKAGES}") from None


def _device_index() -> int:
    """Returns this rank's EGL device. glcontext takes GLCONTEXT_DEVICE_INDEX instead, if that is set.

    EGL may list each GPU once for each driver, and lists Mesa's CPU driver last. So ranks take turns among the devices
    of the first one's driver.
    """
    rank = int(next(filter(None, map(os.environ.get, LOCAL_RANKS)), 0))
    if rank <= 0:
        return 0
    drivers = _egl_device_extensions()
    alike = [index for index, driver in enumerate(drivers) if driver == drivers[0]] or [0]
    return alike[rank % len(alike)]


def _egl_device_extensions() -> list[bytes]:
    """Returns the extensions of each device, which tell one driver's devices from another's."""
    address_of = ctypes.CDLL("libEGL.so.1").eglGetProcAddress
    address_of.restype = pointer = ctypes.c_void_p
    list_devices = ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_int, pointer, pointer)(address_of(b"eglQueryDevicesEXT"))
    describe = ctypes.CFUNCTYPE(ctypes.c_char_p, pointer, ctypes.c_int)(address_of(b"eglQueryDeviceStringEXT"))
    devices, count = (pointer * _MOST_DEVICES)(), ctypes.c_int()
    list_devices(_MOST_DEVICES, devices, ctypes.byref(count))
    return [describe(device, _EGL_EXTENSIONS) for device in devices[: count.value]]


def _note_driver_threads() -> None:
    """The driver starts once in a process. If another library started it, it may have threads all the same."""
    for thread_name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            if thread_name.read_bytes().startswith(b"llvmpipe-"):
                _threaded_drivers.add(os.getpid())


if sys.platform == "linux":
    os.register_at_fork(before=_note_driver_threads)
