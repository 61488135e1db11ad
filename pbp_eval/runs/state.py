"""Checksums of what an agent holds, so that other values or weights never pass for those of a stored run."""

import copyreg
import dis
import inspect
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
import xxhash

from pbp_core.support.files import checksum_of
from pbp_eval.models.base import Model
from pbp_eval.runs.sources import essence, is_users

# An entry's name begins with its kind. Code, and the globals that it names, may be mended in an unfinished run.
ATTRIBUTE, CODE, GLOBAL, WEIGHTS, FILE = "attribute ", "code of ", "global ", "weights in ", "file named by "
UNREADABLE = "unreadable "  # begins the value of an entry with a part that has no checksum
WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".gguf", ".onnx", ".npy", ".npz", ".pkl", ".joblib")
# Of a client from one of these packages only the address counts, and not its key or its connections.
CLIENT_PACKAGES = {"openai", "anthropic", "litellm", "httpx", "requests", "aiohttp"}
_PLUMBING = {"threading", "concurrent", "asyncio", "logging", "loguru", "tqdm"}  # whose objects decide no answer


def values_of(agent: object) -> dict[str, Any]:
    """Returns the agent's attributes, its own methods, and the variables outside it that those name."""
    values: dict[str, Any] = {}
    for cls in (cls for cls in reversed(type(agent).__mro__) if _is_users(cls.__module__)):
        for name, member in _members(cls).items():
            if functions := _functions_in(member):
                values[f"{CODE}{cls.__name__}.{name}"] = list(map(_code_of, functions))
                values |= {GLOBAL + name: value for function in functions for name, value in _named_by(function)}
            else:
                values[ATTRIBUTE + name] = member
    values |= {f"{ATTRIBUTE}{name}": value for name, value in _attributes(agent).items()}
    values.pop(ATTRIBUTE + "concurrency", None)
    return values


def snapshot(values: Mapping[str, Any], weights_only: bool) -> dict[str, str]:
    """Returns a checksum of each value, and a separate one of the weights in it."""
    entries = {}
    for name, value in values.items():
        contents = Contents(value)
        if contents.has_weights:
            entries[WEIGHTS + name] = contents.of_weights.hexdigest()
        if not weights_only:
            flaw = f"{UNREADABLE}{contents.unreadable} " if contents.unreadable else ""
            entries[name] = flaw + contents.of_values.hexdigest()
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


class Contents:
    """All that can be reached from a value.

    Attributes:
        of_weights: A hash of the arrays, tensors and models.
        of_values: A hash of all else.
        unreadable: The type of something that cannot be looked into.
        client: The package of a network client that is no part of a `Model`.
    """

    def __init__(self, value: Any, seen: Mapping[int, tuple[int, Any]] | None = None) -> None:
        self.of_values, self.of_weights = xxhash.xxh3_64(), xxhash.xxh3_64()
        self.has_weights = self.has_model = False
        self.unreadable = self.client = ""
        self._seen = dict(seen or {})  # numbered, and kept alive so that no id is used twice
        waiting = [value]
        while waiting:
            value = waiting.pop()
            if value is None or type(value) in (bool, int, float, complex, str, bytes):
                self.of_values.update(f"{value!r},".encode(errors="replace"))
            elif id(value) not in self._seen or type(value) is tuple:
                self._seen[id(value)] = len(self._seen), value
                try:
                    waiting += [type(value).__qualname__, *self._parts_of(value)]
                except Exception:
                    # The standard library's locks, files and sockets decide no answer.
                    if _package_of(type(value)) not in sys.stdlib_module_names:
                        self.unreadable = type(value).__name__
            else:
                self.of_values.update(b"again %d," % self._seen[id(value)][0])

    def _parts_of(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple, dict, MappingProxyType):
            return [len(value), *(value.items() if isinstance(value, Mapping) else value)]
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, Model):
            return self._add_model(value)
        if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
            self._add_weights(value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy())
            return [*value.shape]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self._add_weights(value.tobytes())
            return [*value.shape]
        if isinstance(value, np.random.Generator | np.random.RandomState):  # its arrays are no weights
            return [str(value.bit_generator.state if isinstance(value, np.random.Generator) else value.get_state())]
        if functions := _functions_in(value):
            return [[_code_of(function), *_named_by(function)] for function in functions]
        if isinstance(value, type) and _is_users(value.__module__):
            return [*_members(value).items(), *value.__bases__]
        if isinstance(value, FunctionType | type | ModuleType):
            if isinstance(value, FunctionType | ModuleType) and _package_of(value) in CLIENT_PACKAGES:
                self.client = _package_of(value)
            return [value.__name__]
        if _package_of(type(value)) in CLIENT_PACKAGES and hasattr(value, "close"):
            self.client = _package_of(type(value))
            return [str(getattr(value, "base_url", ""))]
        if _package_of(type(value)) in _PLUMBING:
            return []
        # What `pickle` would store. The last two of its parts are iterators.
        reduce = copyreg.dispatch_table.get(type(value), lambda it: it.__reduce_ex__(4))
        return [list(part) if isinstance(part, Iterator) else part for part in reduce(value)]

    def _add_model(self, model: Model) -> list[Any]:
        """A model is told by its `settings`. Those of a user's back end may miss its code and its weights."""
        self.has_model = True
        self._add_weights(repr(sorted(model.settings.items())).encode())
        if all(_is_users(cls.__module__) for cls in type(model).__mro__ if issubclass(cls, Model) and cls is not Model):
            self._add_weights(Contents(_attributes(model), self._seen).of_weights.digest())
        return [Contents(type(model), self._seen).of_values.digest()]

    def _add_weights(self, content: Any) -> None:
        self.has_weights = True
        self.of_weights.update(content)


def _package_of(code: Any) -> str:
    return str(code.__name__ if isinstance(code, ModuleType) else code.__module__).partition(".")[0]


def _is_users(module: str) -> bool:
    """Returns whether the module of that name is the user's own. A notebook has no file."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return is_users(Path(file)) if file else module not in sys.builtin_module_names


def _attributes(value: object) -> dict[str, Any]:
    """Returns what `__getstate__` gives, by name. With `__slots__` that is a pair of mappings."""
    state, attributes = value.__getstate__(), dict[str, Any]()
    for number, part in enumerate(state if isinstance(state, tuple) else [state]):
        attributes |= part if isinstance(part, Mapping) else {} if part is None else {f"state {number}": part}
    return attributes


def _members(cls: type) -> dict[str, Any]:
    """Returns the class's own methods and constants, without what Python keeps there."""
    return {
        name: member
        for name, member in vars(cls).items()
        if _functions_in(member) or not (name.startswith(("__", "_abc_")) or inspect.isdatadescriptor(member))
    }


def _functions_in(value: Any) -> list[FunctionType]:
    """Returns the user's own among a function, or a property, and all that its decorators wrap."""
    if isinstance(value, property | cached_property):
        value = value.fget if isinstance(value, property) else value.func
    is_users_function = isinstance(value, FunctionType) and _is_users(value.__globals__.get("__name__", ""))
    is_wrapper = not isinstance(value, type) and inspect.getattr_static(value, "__wrapped__", None) is not None
    return [*([value] if is_users_function else []), *(_functions_in(value.__wrapped__) if is_wrapper else [])]


def _code_of(function: FunctionType) -> list[Any]:
    return [essence(function.__code__), function.__defaults__, function.__kwdefaults__]


def _named_by(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """Yields the globals and enclosing variables that a function uses, and what it uses of the user's modules."""
    steps = list(_instructions(function.__code__))
    for name in dict.fromkeys(step.argval for step in steps if step.opname == "LOAD_GLOBAL"):
        if name in function.__globals__:
            yield name, (value := function.__globals__[name])
            if isinstance(value, ModuleType) and _is_users(value.__name__):
                used = (step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD"))
                yield from ((f"{name}.{member}", vars(value)[member]) for member in used if member in vars(value))
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            if name != "__class__":
                yield f"{name} in {function.__qualname__}", cell.cell_contents


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
