"""An OpenGL context that works in forked processes too, such as a DataLoader's workers.

Mesa's CPU driver, llvmpipe, can draw in threads of its own. A forked child inherits the driver but not the threads,
and would wait for them for ever. GPU drivers are not made to survive a fork either.
"""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import moderngl

from pbp_core.support.errors import InheritedDriverError, UserError

GL_PACKAGES = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"
LOCAL_RANKS = ("LOCAL_RANK", "SLURM_LOCALID")  # as torchrun and accelerate, or else srun, number a machine's processes
_EGL_EXTENSIONS = 0x3055
_MOST_DEVICES = 64
_DRIVER_FILES = (b"libgallium", b"_dri.so", b"libOSMesa", b"libnvidia-eglcore")
_FORKED_WITHOUT_EXEC = 0x40  # among the kernel's flags of a process
_survives_fork: list[bool] = []  # said of the driver when PbP first opens it, and inherited with it


def new_context() -> Any:
    if sys.platform == "linux" and _has_inherited_driver():
        raise InheritedDriverError(
            "This process cannot draw: it was forked from one that had started a GPU driver, or Mesa's threads. "
            "Start workers with `spawn`."
        )
    # Whatever the user has set, which costs nothing: one process a core is faster than the threads are.
    os.environ["LP_NUM_THREADS"] = "0"
    os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    try:
        options: dict[str, Any] = {}
        if sys.platform == "linux":
            options = {"backend": "egl", "device_index": _device_index()}
        context = moderngl.create_context(330, standalone=True, **options)
    except Exception as error:  # glcontext raises plain exceptions
        raise UserError(f"OpenGL is not available ({error}). On Debian or Ubuntu: {GL_PACKAGES}") from None
    _survives_fork.append("llvmpipe" in context.info["GL_RENDERER"] and not _has_driver_threads())
    return context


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


def _has_inherited_driver() -> bool:
    """The child finds this out by itself, since its parent may never have imported PbP."""
    process = Path("/proc/self")
    flags = int((process / "stat").read_bytes().rpartition(b")")[2].split()[6])
    if not flags & _FORKED_WITHOUT_EXEC or _has_driver_threads():  # threads that are here were started here
        return False
    if _survives_fork:
        return not all(_survives_fork)
    mapped = (process / "maps").read_bytes()
    return any(name in mapped for name in _DRIVER_FILES)


def _has_driver_threads() -> bool:
    """The driver starts once in a process. If another library started it, it may have threads all the same."""
    for thread_name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            if thread_name.read_bytes().startswith(b"llvmpipe-"):
                return True
    return False
