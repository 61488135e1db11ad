"""Checksums of what an agent holds, so that other values or weights never pass for those of a stored run."""

import dis
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash

from pbp_core.support.files import checksum_of
from pbp_eval.models.base import Model
from pbp_eval.runs.sources import essence, is_users

# An entry's name begins with its kind.
ATTRIBUTE, GLOBAL, WEIGHTS, FILE = "attribute ", "global ", "weights in ", "file named by "
UNREADABLE = "unreadable "  # begins the value of an entry that has no checksum
WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".npy", ".npz", ".pkl", ".joblib")


def values_of(agent: object) -> dict[str, Any]:
    """Returns the agent's attributes, and the variables outside it that its own methods name."""
    values: dict[str, Any] = {}
    for cls in filter(_is_users_class, reversed(type(agent).__mro__)):
        for name, member in vars(cls).items():
            if function := _function_in(member):
                values |= {GLOBAL + name: value for name, value in _named_by(function)}
            elif not name.startswith(("__", "_abc_")) and not inspect.isdatadescriptor(member):
                values[ATTRIBUTE + name] = member
    state = agent.__getstate__()
    for part in state if isinstance(state, tuple) else [state]:
        attributes = part if isinstance(part, Mapping) else {"state": part} if part else {}
        values |= {ATTRIBUTE + name: value for name, value in attributes.items() if name != "concurrency"}
    return values


def snapshot(values: Mapping[str, Any], weights_only: bool) -> dict[str, str]:
    """Returns a checksum of each value, and a separate one of the weights in it."""
    entries = {}
    for name, value in values.items():
        hasher = _Hasher()
        hasher.add(value)
        if hasher.has_weights:
            entries[WEIGHTS + name] = hasher.of_weights.hexdigest()
        if not weights_only:
            entries[name] = UNREADABLE + hasher.unreadable if hasher.unreadable else hasher.of_values.hexdigest()
    return entries


def files_named(values: Mapping[str, Any]) -> dict[str, str]:
    """Returns the checksum of each file, and each checkpoint's folder, that one of the values is the path of."""
    entries = {}
    for name, value in values.items():
        if isinstance(value, str | Path) and os.path.exists(value):  # noqa: PTH110 - which never raises
            path = Path(value)
            files = list(path.iterdir()) if path.is_dir() else [path]
            is_model = name.endswith(" model")
            has_weights = any(file.suffix in WEIGHT_SUFFIXES for file in files) or (is_model and path.is_dir())
            if has_weights or path.is_file():
                entries[(WEIGHTS if has_weights and is_model else "") + FILE + name] = checksum_of(path)
    return entries


class _Hasher:
    """A hash of all that can be reached from some values. Arrays, tensors and models count as weights."""

    def __init__(self) -> None:
        self.of_values, self.of_weights = xxhash.xxh3_64(), xxhash.xxh3_64()
        self.has_weights = False
        self.unreadable = ""  # the type of something that cannot be looked into
        self._seen: dict[int, tuple[int, Any]] = {}  # numbered, and kept alive so that no id is used twice

    def add(self, value: Any) -> None:
        waiting = [value]
        while waiting:
            value = waiting.pop()
            if value is None or type(value) in (bool, int, float, complex, str, bytes):
                self.of_values.update(repr(value).encode(errors="replace"))
            elif id(value) not in self._seen or type(value) is tuple:
                self._seen[id(value)] = len(self._seen), value
                try:
                    waiting += [type(value).__qualname__, *self._parts_of(value)]
                except Exception:
                    # The standard library's locks, files and sockets decide no answer.
                    if type(value).__module__.partition(".")[0] not in sys.stdlib_module_names:
                        self.unreadable = type(value).__name__
            else:
                self.of_values.update(b"again %d" % self._seen[id(value)][0])

    def _parts_of(self, value: Any) -> list[Any]:
        if isinstance(value, Model):
            return self._add_weights(repr(sorted(value.settings.items())).encode())
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            return self._add_weights(value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy())
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return self._add_weights(value.tobytes())
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if type(value) in (list, tuple, dict):
            return [len(value), *(value.items() if isinstance(value, dict) else value)]
        if isinstance(value, FunctionType) and is_users(Path(value.__code__.co_filename)):
            return [essence(value.__code__), value.__defaults__, value.__kwdefaults__, *_named_by(value)]
        if isinstance(value, type) and _is_users_class(value):
            return [_function_in(member) or member for name, member in vars(value).items() if _is_own(name, member)]
        if isinstance(value, FunctionType | type | ModuleType):
            return [value.__name__]
        # What `pickle` would store. The last two of its parts are iterators.
        reduced = value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]

    def _add_weights(self, content: Any) -> list[Any]:
        self.has_weights = True
        self.of_weights.update(content)
        return []


def _is_own(name: str, member: Any) -> bool:
    return bool(_function_in(member)) or not name.startswith(("__", "_abc_"))


def _is_users_class(cls: type) -> bool:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return is_users(Path(file)) if file else cls.__module__ not in sys.builtin_module_names


def _function_in(member: Any) -> Callable[..., Any] | None:
    function = inspect.unwrap(getattr(member, "fget", member)) if not isinstance(member, type) else None
    return function if isinstance(function, FunctionType) else None


def _named_by(function: Any) -> Iterator[tuple[str, Any]]:
    """Yields the globals and the enclosing variables that a function uses."""
    for name in _names_in(function.__code__):
        if name in function.__globals__:
            yield name, function.__globals__[name]
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    yield from ((name, cell.cell_contents) for name, cell in cells if name != "__class__" and "empty" not in repr(cell))


def _names_in(code: CodeType) -> list[str]:
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names_in(constant)]
    return [*(step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"), *inner]
