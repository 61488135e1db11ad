"""Finding an agent by name or file, reading its options, and making it."""

import ast
import inspect
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Unpack, get_args, get_origin, get_type_hints

from pydantic import BaseModel, PydanticUserError

from pbp_core.observation import Modality, Stage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.support.errors import UserError, needing_extra, require_choice
from pbp_core.tracks import Track
from pbp_eval.models.base import SpeedOnly, checked_option
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.runs.agent_memory import observes
from pbp_eval.runs.record import recorded
from pbp_eval.runs.sources import AgentSources, ObjectSource
from pbp_eval.tracks import EVAL_TRACKS, eval_track, reference_names

ENTRY_POINTS = "pbp.agents"
MODALITIES = get_args(Modality)
_SECRET = re.compile(r"key|token|secret|passw|auth|credential", re.IGNORECASE)
_HOLDS_SECRET = re.compile(r"@|://.*\?|^(sk-|hf_|Bearer )")  # as an address may, or a well-known kind of key
_SHORTEST_KEY = 12


@dataclass
class AgentSpec:
    """An agent as the user named it. It is made on first use, unless it came as an `instance`.

    PbP's own agents have no `sources`, since PbP's version stands for them.
    """

    name: str
    cls: type
    sources: AgentSources | ObjectSource | None = None
    instance: Any = None
    arguments: dict[str, Any] = field(default_factory=dict)  # that PbP itself gives the constructor
    model: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def agent(self) -> Any:
        agent = self._construct() if self.instance is None else self.instance
        require_choice("modality", modality_of(agent), MODALITIES)
        return agent

    def _construct(self) -> Any:
        arguments = self.arguments | self.options | ({} if self.model is None else {"model": self.model})
        try:
            inspect.signature(self.cls).bind(**arguments)
        except TypeError as error:
            remedy = "Pass --model, or give its arguments defaults" if self.model is None else "Leave out --model"
            raise UserError(f"{self.name} cannot be constructed ({error}). {remedy}.") from None
        return self.cls(**arguments)

    def read_options(self, texts: Sequence[str]) -> None:
        """Takes `NAME=VALUE` texts as arguments of the constructor, each of its annotated type."""
        types = _option_types(self.cls)
        for text in texts:
            name, equals, value = text.partition("=")
            if not equals:
                raise UserError(f"--set {text} has no value. Write --set {text}=VALUE.")
            if name == "model":
                raise UserError("The model is no option. Name it with --model.")
            if name not in types and _ANY_OTHER in types:
                self.options[name] = _literal(value)
            else:
                require_choice(f"option of {self.name}:", name, types)
                self.options[name] = _typed(name, types[name], value)

    def describe(self) -> dict[str, Any]:
        """Returns the entries of `run.json` that are known before the agent is made."""
        parameters, types = _parameters(self.cls), _option_types(self.cls)
        given, model = self.options, self.model
        if self.instance is not None:  # an object's arguments are found in its attributes of the same names
            held = {name: getattr(self.instance, name, _NOTHING) for name in parameters}
            held["model"] = getattr(held.get("model"), "name", held.get("model"))
            given = {name: value for name, value in held.items() if _is_recordable(name, value)}
            model = given.pop("model", None)
            defaults = _defaults(parameters)
            given = {name: value for name, value in given.items() if value != defaults.get(name, _NOTHING)}
        speed = {name for name in given if SpeedOnly in getattr(types.get(name), "__metadata__", ())}
        # The defaults of a base class are left out, since the subclass may pass it other values.
        defaults = _defaults(next(_constructors(self.cls), {}))
        return {
            "agent": self.name,
            "model": None if model is None else str(model),
            "options": recorded({name: value for name, value in given.items() if name not in speed}),
            "speed_options": recorded({name: given[name] for name in sorted(speed)}),
            "default_options": recorded({name: it for name, it in defaults.items() if name not in {*given, "model"}}),
        }

    def watching_imports(self) -> AbstractContextManager[None]:
        return self.sources.watching_imports() if isinstance(self.sources, AgentSources) else nullcontext()

    def refusal(self, track: Track, setting: str, interactive: bool = False) -> str | None:
        """Returns why it cannot do that setting, if it cannot."""
        agent = self.cls if self.instance is None else self.instance
        if interactive and not SETTINGS[setting].plans:
            return f"--setting {setting} asks for no plan, so there is nothing to play. Leave out --interactive."
        if modality_of(agent) == "video" and not track.has_video:
            return f"{track.name} has no video, which {self.name} needs. Choose a text agent."
        if supports := getattr(agent, "pbp_supports", None):
            settings = [name for name in track.settings if supports(name, track.has_labels)]
            if not settings:
                return f"{track.name} has no closed list of labels, which {self.name} needs."
            if setting not in settings:
                return f"{self.name} cannot do --setting {setting}. Choose from: {', '.join(settings)}."
        if observes(agent) and not callable(getattr(agent, "reset", None)):
            return f"{self.name} has `observe`, so it needs a `reset` method that forgets the last person."
        if hasattr(agent, "fit") and any("train" not in track.splits[config] for config in track.point_configs):
            return f"{track.name} has no `train` split, which {self.name} needs."
        for stage in SETTINGS[setting].stages_on(track, interactive):
            if not callable(getattr(agent, stage.method, None)):
                if stage is Stage.ACT:
                    return f"{self.name} cannot do --interactive, which needs an `act` method."
                return f"{self.name} cannot do --setting {setting}, which needs a `{stage.method}` method."
        return None


def modality_of(agent: object) -> Modality:
    return getattr(agent, "modality", "text")


def find_agent(agent: object, track: Track, catalogue: Catalogue) -> AgentSpec:
    """`agent` is an object, `file.py:Class`, or the name of a reference agent or of an entry point."""
    if inspect.isclass(agent):
        raise UserError(f"{agent.__name__} is a class. Pass an object of it, as in {agent.__name__}().")
    if not isinstance(agent, str):
        return AgentSpec(type(agent).__name__, type(agent), ObjectSource(type(agent)), agent)
    file, _, class_name = agent.rpartition(":")
    if file.endswith(".py"):
        return _from_file(Path(file), class_name)
    if agent in (references := eval_track(track).reference_agents):
        return AgentSpec(agent, references[agent], arguments={"catalogue": catalogue})
    if others := [other.core.name for other in EVAL_TRACKS if agent in other.reference_agents]:
        raise UserError(f"{agent} runs only on the track {' or '.join(others)}. Choose from: {', '.join(references)}.")
    return _from_entry_point(agent)


def _from_entry_point(name: str) -> AgentSpec:
    registered = entry_points(group=ENTRY_POINTS)
    require_choice("agent", name, [*reference_names(), *sorted(registered.names), "file.py:Class"])
    entry, *others = {entry.value: entry for entry in registered.select(name=name)}.values()
    if others:
        raise UserError(f"Both {entry.value} and {others[0].value} are installed as {name}. Uninstall one.")
    if entry.dist and entry.dist.name == "pbp":
        with needing_extra("models", name):
            return AgentSpec(name, entry.load())
    cls = entry.load()
    return AgentSpec(name, cls, ObjectSource(cls))


def _from_file(path: Path, class_name: str) -> AgentSpec:
    if not path.is_file():
        raise UserError(f"There is no file {path}. Name an agent as file.py:Class.")
    sources = AgentSources(path)
    classes = {name: value for name, value in vars(sources.load()).items() if inspect.isclass(value)}
    require_choice(f"class in {path}:", class_name, classes)
    return AgentSpec(f"{path}:{class_name}", classes[class_name], sources)


_ANY_OTHER = "**"
_NOTHING = object()


def _constructors(cls: type) -> Iterator[dict[str, inspect.Parameter]]:
    """Yields the parameters of each `__init__`, from the class's own to those of its bases."""
    for base in cls.__mro__:
        if inspect.isfunction(init := vars(base).get("__init__")):
            _self, *parameters = inspect.signature(init).parameters.values()
            if base is BaseModel:  # whose `**data` would drop a misspelt field in silence
                parameters = list(inspect.signature(cls).parameters.values())
            yield {
                _ANY_OTHER if it.kind is it.VAR_KEYWORD else it.name: it.replace(annotation=_type_of(it, init))
                for it in parameters
                if it.kind is not it.VAR_POSITIONAL
            }


def _type_of(parameter: inspect.Parameter, init: Any) -> Any:
    """Returns the annotated type. Where there is none that can be evaluated, the default tells it."""
    if parameter.annotation is not parameter.empty:
        alone = SimpleNamespace(__annotations__={"it": parameter.annotation})
        with suppress(NameError):  # it is imported only for type checkers, or is local to a function
            return get_type_hints(alone, inspect.unwrap(init).__globals__, include_extras=True)["it"]
    by_default: dict[type, Any] = {bool: bool, int: int | float, float: float}
    return by_default.get(type(parameter.default), str)


def _parameters(cls: type) -> dict[str, inspect.Parameter]:
    """Returns the constructor's parameters. A plain `**options` stands for those of the base classes."""
    found: dict[str, inspect.Parameter] = {}
    for parameters in _constructors(cls):
        found.pop(_ANY_OTHER, None)
        found |= {name: parameter for name, parameter in parameters.items() if name not in found}
        if _ANY_OTHER not in found or get_origin(found[_ANY_OTHER].annotation) is Unpack:
            break
    return found


def _defaults(parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    return {name: it.default for name, it in parameters.items() if _is_recordable(name, it.default)}


def _option_types(cls: type) -> dict[str, Any]:
    """Returns the types of the arguments that `--set` may give, with those of a `**options: Unpack[...]`."""
    types: dict[str, Any] = {}
    for name, parameter in _parameters(cls).items():
        if get_origin(parameter.annotation) is Unpack:
            types = get_type_hints(get_args(parameter.annotation)[0], include_extras=True) | types
        elif name not in ("model", "catalogue"):
            types[name] = parameter.annotation
    return types


def _typed(name: str, annotation: Any, text: str) -> Any:
    """Returns the text as that type. If it is none as it stands, it is read as a literal, such as `[1, 2]`."""
    try:
        with suppress(UserError):
            return checked_option(name, annotation, text)
        return checked_option(name, annotation, _literal(text))
    except PydanticUserError:
        raise UserError(f"--set {name}: text cannot be made into {annotation}. Have the agent take a `str`.") from None


def _literal(text: str) -> Any:
    """Returns the value that the text spells in JSON or Python, or else the text."""
    for read in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, TypeError):
            return read(text)
    return text


def _is_recordable(name: str, value: Any) -> bool:
    """Nobody typed these values into a command, so one that may be a secret is known by its checksum alone."""
    if isinstance(value, str):
        keys = [key for variable, key in os.environ.items() if _SECRET.search(variable) and len(key) >= _SHORTEST_KEY]
        return not (_SECRET.search(name) or _HOLDS_SECRET.search(value) or any(key in value for key in keys))
    return value is None or isinstance(value, bool | int | float)
