"""Loading a user's agent, and noting which version of its file, and of each module that it imports, was loaded."""

import hashlib
import importlib.util
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from pbp_eval.runs.record import RunRecord

OWN_PACKAGES = ("pbp_core", "generation", "pbp_dataset", "pbp_metric", "pbp_eval", "baselines", "pbp_cli")
_OWN_FOLDERS = [Path(__file__).resolve().parents[2] / package for package in OWN_PACKAGES]
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


def source_checksum(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()[:16]


class AgentSources:
    """The code of a user's agent: its file, and the modules it imports that are neither installed nor PbP's own.

    Checksums are taken of the very bytes that are compiled, so an edit during a run is not mistaken for what ran.
    """

    def __init__(self, file: Path) -> None:
        self.file = file.resolve()
        self._loaded: dict[Path, str] = {}

    @property
    def checksum(self) -> str:
        """That of the agent's own file."""
        return self._loaded[self.file]

    def load(self) -> ModuleType:
        name = f"pbp_agent_{self.file.stem}"
        loader = _NotingLoader(name, str(self.file), self._loaded)
        spec = importlib.util.spec_from_file_location(name, self.file, loader=loader)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        sys.path.append(str(self.file.parent))  # last, so that its neighbours import but shadow nothing
        with self.watching_imports():
            loader.exec_module(module)
        return module

    @contextmanager
    def watching_imports(self) -> Iterator[None]:
        """An agent may import as late as it likes, so this lasts as long as its code runs."""
        finder = _UserModuleFinder(lambda name, path: _NotingLoader(name, path, self._loaded))
        sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
        try:
            yield
        finally:
            sys.meta_path.remove(finder)

    def versions(self, run: RunRecord) -> dict[str, Any]:
        """The entries of `run.json` that list each version of each file, with those that are now loaded added."""
        modules = dict(run.agent_modules)
        for path, checksum in list(self._loaded.items()):
            if path != self.file:
                name = self._name_of(path)
                modules[name] = _with_latest(modules.get(name, []), checksum)
        return {"agent_sources": _with_latest(run.agent_sources, self.checksum), "agent_modules": modules}

    def changed_since(self, run: RunRecord) -> Path | None:
        """A file that is no longer as it was when `run` last used it."""
        if self.checksum not in run.agent_sources[-1:]:
            return self.file
        for name, versions in run.agent_modules.items():
            path = Path(self.file.parent, name)
            # Libraries generate modules in temporary folders, so only a neighbour of the agent is missed.
            if not path.exists() and Path(name).is_absolute():
                continue
            if self._checksum_now(path) not in versions[-1:]:
                return path
        return None

    def _checksum_now(self, path: Path) -> str | None:
        if path in self._loaded:
            return self._loaded[path]
        return source_checksum(path.read_bytes()) if path.is_file() else None

    def _name_of(self, path: Path) -> str:
        """Relative to the agent where it can be, so that the project may be moved."""
        folder = self.file.parent
        return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


class ObjectSource:
    """The code of an agent that was given as an object: its class's methods. A notebook has no file to look at."""

    def __init__(self, cls: type) -> None:
        self._name = cls.__name__
        methods = inspect.getmembers(cls, inspect.isfunction)
        self._checksum = source_checksum(repr([(name, essence(method.__code__)) for name, method in methods]).encode())

    def versions(self, run: RunRecord) -> dict[str, Any]:
        return {"agent_sources": _with_latest(run.agent_sources, self._checksum)}

    def changed_since(self, run: RunRecord) -> str | None:
        return None if self._checksum in run.agent_sources[-1:] else self._name


def essence(value: Any) -> Any:
    """Compiled code, less what differs from one process or notebook cell to the next."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, list(map(essence, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _with_latest(versions: list[str], checksum: str) -> list[str]:
    return versions if checksum in versions[-1:] else [*versions, checksum]


class _NotingLoader(SourceFileLoader):
    """A loader that puts the checksum of what it loads into `loaded`."""

    def __init__(self, name: str, path: str, loaded: dict[Path, str]) -> None:
        super().__init__(name, path)
        self._loaded = loaded

    def get_code(self, fullname: str) -> CodeType:
        """Compiled afresh: the bytecode cache misses an edit that keeps the size within the same second."""
        source = self.get_data(self.path)
        self._loaded[Path(self.path).resolve()] = source_checksum(source)
        return compile(source, self.path, "exec", dont_inherit=True)


class _UserModuleFinder:
    """An entry of `sys.meta_path` that finds what the later entries do, and gives a user's module another loader."""

    def __init__(self, make_loader: Callable[[str, str], SourceFileLoader]) -> None:
        self._make_loader = make_loader

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        later_finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later_finders if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and type(spec.loader) is SourceFileLoader and is_users(Path(spec.loader.path)):
            spec.loader = self._make_loader(spec.name, spec.loader.path)
        return spec


def is_users(path: Path) -> bool:
    """Returns whether code at this path is a user's own: neither installed nor PbP's."""
    if {"site-packages", "dist-packages"} & set(path.parts):
        return False
    return not any(map(path.resolve().is_relative_to, [_STANDARD_LIBRARY, *_OWN_FOLDERS]))
