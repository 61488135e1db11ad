"""Finding an agent by name or file, and making one."""

import importlib
import inspect
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from pbp_core.observation import Stage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.support.errors import UserError, require_choice
from pbp_core.tracks import Track
from pbp_eval.protocol.answering import Learner
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.runs.sources import AgentSources, ObjectSource
from pbp_eval.tracks import EVAL_TRACKS, eval_track, reference_names
from pbp_eval.tracks.reference import Reference

# Each script in `baselines`, with its class and the extra that it needs. One is imported only when it is asked for.
BASELINES = {
    "llama3": ("Llama3", "models"),
    "llava_next": ("LlavaNext", "models"),
    "eilev": ("Eilev", "models"),
    "vlm": ("Vlm", "models"),
    "gpt4": ("Gpt4", "api"),
    "gpt4v": ("Gpt4V", "api"),
    "vivit": ("Vivit", "models"),
    "dag_opt": ("DagOpt", "models"),
    "apprentice": ("Apprentice", "models"),
}
MODALITIES = ("text", "video")


@dataclass(frozen=True)
class AgentClass:
    """An agent that is yet to be made, unless it came as an `instance`. Only a user's own has `sources`."""

    name: str
    cls: type
    sources: AgentSources | ObjectSource | None = None
    instance: Any = None

    def watching_imports(self) -> AbstractContextManager[None]:
        return self.sources.watching_imports() if isinstance(self.sources, AgentSources) else nullcontext()

    def is_respelling_of(self, run: Mapping[str, Any], working_folder: Path) -> bool:
        """Whether the agent in a `run.json` is this one, by another path to its file."""
        file, _, class_name = run["agent"].rpartition(":")
        if not isinstance(self.sources, AgentSources) or not self.name.endswith(f":{class_name}"):
            return False
        if (working_folder / file).resolve() == self.sources.file:
            return True
        # The run may have been started from another folder.
        return Path(file).name == self.sources.file.name and self.sources.checksum in run.get("agent_sources", [])

    def refusal(self, track: Track, setting: str, interactive: bool = False) -> str | None:
        """Why it cannot do that setting, if it cannot."""
        agent = self.cls if self.instance is None else self.instance
        if interactive and not SETTINGS[setting].plans:
            return f"--setting {setting} asks for no plan, so there is nothing to play. Leave out --interactive."
        if modality_of(agent) == "video" and not track.has_video:
            return f"{track.name} has no video, which {self.name} needs. Choose a text agent."
        if issubclass(self.cls, Learner) and (refusal := self._refusal_to_learn(self.cls, track, setting)):
            return refusal
        for stage in SETTINGS[setting].stages_on(track, interactive):
            if not callable(getattr(agent, stage.method, None)):
                if stage is Stage.ACT:
                    return f"{self.name} cannot do --interactive, which needs an `act` method."
                return f"{self.name} cannot do --setting {setting}, which needs a `{stage.method}` method."
        return None

    def _refusal_to_learn(self, learner: type[Learner], track: Track, setting: str) -> str | None:
        settings = learner.settings if track.has_labels else learner.settings_without_labels
        if not settings:
            return _needs_labels(self.name, track)
        if any("train" not in track.splits[config] for config in track.point_configs):
            return f"{track.name} has no `train` split, which {self.name} needs."
        if setting not in settings:
            return f"{self.name} cannot do --setting {setting}. Choose from: {', '.join(settings)}."
        return None

    def read_options(self, texts: Sequence[str]) -> dict[str, Any]:
        """`NAME=VALUE` texts as arguments of the constructor, each of its annotated type."""
        if not texts:
            return {}
        types = _option_types(self.cls)
        options = {}
        for text in texts:
            name, _, value = text.partition("=")
            require_choice(f"option of {self.name}:", name, types)
            try:
                options[name] = TypeAdapter(types[name]).validate_python(value)
            except ValidationError as error:
                raise UserError(f"--set {name}: {error.errors()[0]['msg']}.") from None
        return options

    def make(self, model: str | None, options: Mapping[str, Any], catalogue: Catalogue) -> Any:
        agent = self._construct(model, options, catalogue) if self.instance is None else self.instance
        require_choice("modality", modality_of(agent), MODALITIES)
        return agent

    def _construct(self, model: str | None, options: Mapping[str, Any], catalogue: Catalogue) -> Any:
        arguments = dict(options)
        if model is not None:
            arguments["model"] = model
        if issubclass(self.cls, Reference):
            arguments["catalogue"] = catalogue
        try:
            inspect.signature(self.cls).bind(**arguments)
        except TypeError as error:
            remedy = "Pass --model, or give its arguments defaults" if model is None else "Leave out --model"
            raise UserError(f"{self.name} cannot be constructed ({error}). {remedy}.") from None
        return self.cls(**arguments)


def modality_of(agent: object) -> str:
    return getattr(agent, "modality", "text")


def find_agent(agent: object, track: Track) -> AgentClass:
    """`agent` is an object, or a name: that of a reference agent or a baseline, or `file.py:Class`."""
    if isinstance(agent, str):
        return _by_name(agent, track)
    if inspect.isclass(agent):
        raise UserError(f"{agent.__name__} is a class. Pass an object of it, as in {agent.__name__}().")
    return AgentClass(type(agent).__name__, type(agent), ObjectSource(type(agent)), agent)


def _by_name(name: str, track: Track) -> AgentClass:
    file, _, class_name = name.rpartition(":")
    if file.endswith(".py"):
        return _from_file(Path(file), class_name)
    require_choice("agent", name, [*reference_names(), *BASELINES, "file.py:Class"])
    if name in BASELINES:
        return _baseline(name)
    agents = eval_track(track).reference_agents
    if name not in agents:
        configs = [config for own in EVAL_TRACKS if name in own.reference_agents for config in own.core.point_configs]
        raise UserError(f"The reference agent {name} takes only the config {' or '.join(configs)}. Choose another.")
    return AgentClass(name, agents[name])


def _needs_labels(name: str, track: Track) -> str:
    return f"{track.name} has no closed list of labels to learn or induce, which {name} needs."


def _baseline(name: str) -> AgentClass:
    class_name, extra = BASELINES[name]
    try:
        return AgentClass(name, getattr(importlib.import_module(f"baselines.{name}"), class_name))
    except ModuleNotFoundError as error:
        raise UserError(f"{name} needs {error.name}. Install PbP with its `{extra}` extra.") from None


def _from_file(path: Path, class_name: str) -> AgentClass:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Name an agent as file.py:Class.")
    sources = AgentSources(path)
    classes = {name: value for name, value in vars(sources.load()).items() if inspect.isclass(value)}
    require_choice(f"class in {path}:", class_name, classes)
    return AgentClass(f"{path}:{class_name}", classes[class_name], sources)


def _option_types(cls: type) -> dict[str, Any]:
    """The constructor's arguments that `--set` may give, with those of a `**options: Unpack[...]`."""
    types: dict[str, Any] = {}
    for name, parameter in inspect.signature(cls, eval_str=True).parameters.items():
        if get_origin(parameter.annotation) is Unpack:
            [typed_dict] = get_args(parameter.annotation)
            types |= get_type_hints(typed_dict, include_extras=True)
        elif name not in ("model", "catalogue"):
            types[name] = str if parameter.annotation is parameter.empty else parameter.annotation
    return types
