"""Finding an agent by name or file, and making one."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baselines.reference import Reference
from baselines.settings import Setting
from pbp_core.catalogue import Catalogue
from pbp_core.errors import UserError, require_choice

BUILT_IN = {
    "empty": "reference:Empty",
    "random": "reference:Chance",
    "copy": "reference:Copy",
    "guess": "reference:Guess",
    "nearest": "reference:Nearest",
    "induction": "reference:Induction",
    "llama3": "llama3:Llama3",
}
MODALITIES = ("text", "video")


@dataclass(frozen=True)
class AgentClass:
    """`source` is the hash of a user's file, which tells an edited agent from the one that a run was made with."""

    name: str
    cls: type
    source: str | None = None

    def require(self, setting_name: str, setting: Setting) -> None:
        for method, needed in (("predict_preference", setting.predicts), ("plan", setting.plans)):
            if needed and not callable(getattr(self.cls, method, None)):
                raise UserError(f"{self.name} cannot do --setting {setting_name}, which needs a `{method}` method.")

    def make(self, model: str | None, catalogue: Catalogue) -> Any:
        arguments: dict[str, Any] = {} if model is None else {"model": model}
        if issubclass(self.cls, Reference):
            arguments["catalogue"] = catalogue
        try:
            inspect.signature(self.cls).bind(**arguments)
        except TypeError as error:
            remedy = "Pass --model, or give its arguments defaults" if model is None else "Leave out --model"
            raise UserError(f"{self.name} cannot be constructed ({error}). {remedy}.") from None
        agent = self.cls(**arguments)
        require_choice("modality", getattr(agent, "modality", "text"), MODALITIES)
        return agent


def find_agent(name: str) -> AgentClass:
    file, _, class_name = name.rpartition(":")
    if not file.endswith(".py"):
        require_choice("agent", name, [*BUILT_IN, "file.py:Class"])
        module, class_name = BUILT_IN[name].split(":")
        try:
            return AgentClass(name, getattr(importlib.import_module(f"baselines.{module}"), class_name))
        except ModuleNotFoundError as error:
            raise UserError(f"{name} needs {error.name}. Install PbP with its `models` extra.") from None
    path = Path(file)
    if not path.is_file():
        raise UserError(f"There is no file {file}. Name an agent as file.py:Class.")
    classes = {key: value for key, value in vars(_import_file(path)).items() if inspect.isclass(value)}
    require_choice(f"class in {file}:", class_name, classes)
    return AgentClass(name, classes[class_name], hashlib.sha256(path.read_bytes()).hexdigest()[:16])


def _import_file(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"pbp_agent_{path.stem}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.resolve().parent))  # last, so that its neighbours import but shadow nothing
    # Compiled afresh: the bytecode cache misses an edit that keeps the size within the same second.
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return module
