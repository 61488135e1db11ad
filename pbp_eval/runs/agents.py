"""Finding an agent by name or file, and making one."""

import hashlib
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.layout import IMPORTED
from pbp_eval.protocol.answering import Learner
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.reference.paper import Induction, Reference

BUILT_IN = {
    "empty": "pbp_eval.reference.paper:Empty",
    "random": "pbp_eval.reference.paper:Chance",
    "copy": "pbp_eval.reference.paper:Copy",
    "guess": "pbp_eval.reference.paper:Guess",
    "nearest": "pbp_eval.reference.paper:Nearest",
    "induction": "pbp_eval.reference.paper:Induction",
    "llama3": "baselines.llama3:Llama3",
    "llava_next": "baselines.llava_next:LlavaNext",
    "eilev": "baselines.eilev:Eilev",
    "vlm": "baselines.vlm:Vlm",
    "gpt4": "baselines.gpt4:Gpt4",
    "gpt4v": "baselines.gpt4v:Gpt4V",
    "vivit": "baselines.vivit:Vivit",
    "dag_opt": "baselines.dag_opt:DagOpt",
}
MODALITIES = ("text", "video")


@dataclass(frozen=True)
class AgentClass:
    """`source` is the hash of a user's file, which tells an edited agent from the one that a run was made with."""

    name: str
    cls: type
    source: str | None = None

    def refusal(self, setting_name: str, config: str = "") -> str | None:
        """Why it cannot do that setting, if it cannot."""
        setting = SETTINGS[setting_name]
        if config in IMPORTED:
            if getattr(self.cls, "modality", "text") == "video":
                return f"{config} has no video, which {self.name} needs. Choose a text agent."
            if issubclass(self.cls, Learner | Induction):
                return f"{config} has no closed list of labels to learn or induce, which {self.name} needs."
        if issubclass(self.cls, Learner) and setting_name not in self.cls.settings:
            return f"{self.name} cannot do --setting {setting_name}. Choose from: {', '.join(self.cls.settings)}."
        for method, needed in (("predict_preference", setting.predicts), ("plan", setting.plans)):
            if needed and not callable(getattr(self.cls, method, None)):
                return f"{self.name} cannot do --setting {setting_name}, which needs a `{method}` method."
        return None

    def read_options(self, texts: Sequence[str]) -> dict[str, Any]:
        """`NAME=VALUE` texts as arguments of the constructor, each of its annotated type."""
        parameters = inspect.signature(self.cls, eval_str=bool(texts)).parameters
        options = {}
        for name, _, value in (text.partition("=") for text in texts):
            require_choice(f"option of {self.name}:", name, [n for n in parameters if n not in ("model", "catalogue")])
            annotation = parameters[name].annotation
            try:
                options[name] = TypeAdapter(
                    str if annotation is inspect.Parameter.empty else annotation
                ).validate_python(value)
            except ValidationError as error:
                raise UserError(f"--set {name}: {error.errors()[0]['msg']}.") from None
        return options

    def make(self, model: str | None, options: Mapping[str, Any], catalogue: Catalogue) -> Any:
        arguments = dict(options) | ({} if model is None else {"model": model})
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
            return AgentClass(name, getattr(importlib.import_module(module), class_name))
        except ModuleNotFoundError as error:
            extra = "api" if name.startswith("gpt") else "models"
            raise UserError(f"{name} needs {error.name}. Install PbP with its `{extra}` extra.") from None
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
