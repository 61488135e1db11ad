"""An observation as the messages of a chat, and as the environment's texts."""

import hashlib
import os
import re
import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from jinja2 import DictLoader, Environment, StrictUndefined, Template, TemplateError
from PIL import Image

from pbp_core import Demonstration, Feedback, Observation, Stage
from pbp_core.observation import Event
from pbp_core.support.errors import UserError
from pbp_core.support.files import checksum_of
from pbp_core.tracks import TRACKS
from pbp_core.world.primitives import primitives_text
from pbp_eval.models.base import LABEL_TOKENS, PLAN_TOKENS, Message
from pbp_eval.protocol.person import ASK
from pbp_eval.protocol.simulator import Simulator

PROMPTS = ("paper", "turns", "reasoned")
SUMMARY_TOKENS = 128
STATEMENT_TOKENS = 512  # for what `reasoned` has the model say before its answer
REASONED = (
    ". First state in your own words how this user likes this done, and why you think so. "
    "Then give your answer between <answer> and </answer>."
)

Prompt = str | os.PathLike[str]
# It gives what stands for a recording in a prompt: a text, or any run of texts and pictures.
Show = Callable[[Demonstration], Any]


def _texts(path: str) -> dict[str, str]:
    file = files("pbp_eval") / path
    return dict(yaml.safe_load(file.read_bytes())) if file.is_file() else {}


def told(events: Iterable[Event], show: Callable[[Demonstration], str]) -> str:
    """Returns events as a prompt tells of them. An agent's own steps lose their ids, which are 40% of the tokens."""
    lines = []
    for event in events:
        if isinstance(event, Feedback):
            lines.append(f"Request {event.position + 1} ({event.occasion}): {event.instruction}")
            lines += [f"You said: {question}. The user answered: {answer}" for question, answer in event.answers]
            lines += [f"You did: {_without_ids(event.actions) or 'nothing'}", f"The user said: {event.text}"]
        else:
            request = f" {event.instruction}" if event.instruction else ""
            lines.append(f"The user showed you ({event.occasion}):{request} {show(event)}")
    return "\n".join(lines)


def _without_ids(steps: Iterable[str]) -> str:
    return re.sub(r"_\d+\b", "", ", ".join(steps)).replace("_", " ")


def hash_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


_COMMON, _DIALOGUE = _texts("protocol/prompts.yaml"), _texts("protocol/dialogue.yaml")
# A track's template `TRACK_NAME` stands in for the common one `NAME`.
_OF_TRACK = {track.name: _texts(f"tracks/{track.name}/prompts.yaml") for track in TRACKS}
_ALL = _COMMON | _DIALOGUE | {name: text for texts in _OF_TRACK.values() for name, text in texts.items()}
_TEMPLATES = Environment(loader=DictLoader(_ALL), undefined=StrictUndefined, trim_blocks=True)
_TEMPLATES.filters["told"] = told
# A run records the hash of the prompts that it uses, so that answers to other wordings are never mixed in.
PROMPTS_HASH = hash_of((_COMMON, primitives_text()))
DIALOGUE_HASH = hash_of(_DIALOGUE)
TRACK_PROMPTS = {track: hash_of(texts) for track, texts in _OF_TRACK.items() if texts}


def messages(observation: Observation, prompt: Prompt = "paper", *, show: Show | None = None) -> list[Message]:
    """Returns the chat that our baselines send for an observation.

    The actions and labels that all rows share come first, so that a server can cache them. When a label is asked for,
    steps have no ids, as in the paper's case study.

    Args:
        observation: What the agent was given. With its `turn` set, the chat asks for one step.
        prompt: `paper` asks in one message. `turns` gives a planner each demonstration as an earlier exchange, and no
            list of actions. `reasoned` has the model state the preference, and then answer in `<answer>` tags; `legal`
            and `restrict` hold only that answer. Anything else is the path of a Jinja template, which has the
            observation's fields, `show(demonstration)`, a turn's `picture`, and our own prompt as `paper()`.
        show: Gives what stands for a recording: a text, or a list of texts and pictures. By default that is its steps
            or, for a video agent, eight frames.

    Example:
        `messages(observation, show=lambda recording: recording.frames(4, size=224))`
    """
    if prompt == "turns" and _stage_of(observation) is Stage.PLAN:
        return _as_turns(observation)

    def write(as_text: Callable[[Any], str]) -> str:
        values: dict[str, Any] = {"show": lambda recording: as_text((show or default_show(observation))(recording))}
        turn = observation.turn
        values["picture"] = as_text(turn.frame()) if turn and observation.modality == "video" else ""
        return _prompt_text(observation, prompt, values)

    return chat_of(write)


def chat_of(write: Callable[[Callable[[Any], str]], str]) -> list[Message]:
    """Returns the message that `write` gives. It is passed a function that makes text of texts and pictures."""
    pictures: list[Any] = []
    mark = uuid.uuid4().hex  # which stands for a picture, and is in nobody's text

    def as_text(shown: Any) -> str:
        if isinstance(shown, str):
            return shown
        if isinstance(shown, Image.Image) or getattr(shown, "ndim", None) == 3:
            pictures.append(shown)
            return f"{mark}{len(pictures) - 1}{mark}"
        return "".join(map(as_text, shown))

    text = write(as_text)
    if mark not in text:
        return [{"role": "user", "content": text}]
    pieces = [pictures[int(piece)] if index % 2 else piece for index, piece in enumerate(text.split(mark))]
    return [{"role": "user", "content": [_as_part(piece) for piece in pieces if not isinstance(piece, str) or piece]}]


def _as_part(piece: Any) -> dict[str, Any]:
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    return {"type": "image", "image": Image.fromarray(piece) if isinstance(piece, np.ndarray) else piece}


def default_show(observation: Observation) -> Show:
    """A label does not depend on ids, which are 40% of the tokens, so they are left out, as in the paper."""

    def show(recording: Demonstration) -> Any:
        if recording.actions is None:
            return recording.frames()
        asks_label = observation.stage in (Stage.WATCHED, Stage.BLIND)
        return _without_ids(recording.actions) if asks_label else ", ".join(recording.actions)

    return show


def answer_tokens(observation: Observation, prompt: Prompt = "paper") -> int:
    """Returns how many tokens the answer to that prompt may need."""
    tokens = {Stage.PLAN: PLAN_TOKENS, Stage.SUMMARY: SUMMARY_TOKENS}.get(_stage_of(observation), LABEL_TOKENS)
    return tokens if prompt in ("paper", "turns") else tokens + STATEMENT_TOKENS


def prompt_settings(prompt: Prompt) -> dict[str, Any]:
    """Returns what a run records of a prompt's wording."""
    if prompt in PROMPTS:
        wording = {"turns": {"dialogue": DIALOGUE_HASH}, "reasoned": {"template": hash_of(REASONED)}}.get(
            str(prompt), {}
        )
    else:
        _users_template(prompt)
        wording = {"template": checksum_of(Path(prompt))}
    return {"prompts": PROMPTS_HASH, "prompt": os.fspath(prompt), **wording}


def _stage_of(observation: Observation) -> Stage:
    return Stage.ACT if observation.turn else Stage(observation.stage)


def _render(name: str, observation: Observation, **values: Any) -> str:
    template = _TEMPLATES.select_template([f"{observation.track}_{name}", name])
    return template.render(vars(observation) | values)


def _prompt_text(observation: Observation, prompt: Prompt, values: dict[str, Any]) -> str:
    stage = _stage_of(observation)

    @cache
    def paper() -> str:
        if turn := observation.turn:
            task = _task_text(observation, values["show"], turn.legal, turn.answers)
            text = _render("act", observation, task=task, **values)
        else:
            text = _render(stage.value, observation, **values)
        return _with_notes(text, observation, observation.conventions)

    if prompt == "reasoned" and stage is not Stage.SUMMARY:  # which is in the model's own words as it is
        return paper().removesuffix(", and nothing else.") + REASONED
    if prompt in PROMPTS:
        return paper()
    try:
        return _users_template(prompt).render(vars(observation) | values, stage=stage, paper=paper)
    except TemplateError as error:
        fields = ", ".join([*vars(observation), *values, "paper"])
        raise UserError(f"The template {prompt} fails: {error}. It may use: {fields}.") from None


def _with_notes(text: str, observation: Observation, conventions: str | None = None) -> str:
    """Puts what the pictures mean, and a memory's notes, after the first line of any prompt."""
    first, *rest = text.split("\n", 1)
    notes = observation.notes and f"What you remember of this user:\n{observation.notes}\n"
    return "\n".join([first, *filter(None, [conventions, notes]), *rest])


def _users_template(path: Prompt) -> Template:
    try:
        return _compiled(Path(path).read_text(encoding="utf-8-sig"))
    except OSError:
        raise UserError(f"Unknown prompt {str(path)!r}. Choose from: {', '.join(PROMPTS)}, or a file.") from None
    except (TemplateError, UnicodeError) as error:
        raise UserError(f"{path} is no Jinja template in UTF-8: {error}. Mend it.") from None


@cache
def _compiled(text: str) -> Template:
    return _TEMPLATES.from_string(text)


def _as_turns(observation: Observation) -> list[Message]:
    if any(recording.actions is None for recording in observation.recordings):
        raise UserError("The prompt `turns` needs the demonstrations' steps, and a video has none. Choose another.")
    chat = [{"role": "system", "content": _with_notes(_render("turns_system", observation), observation)}]
    for demonstration in observation.demonstrations:
        occasion = f"({demonstration.occasion}) " if demonstration.occasion else ""
        chat.append({"role": "user", "content": occasion + (demonstration.instruction or "")})
        chat.append({"role": "assistant", "content": "\n".join(demonstration.actions or ())})
    return [*chat, {"role": "user", "content": _render("turns_request", observation, show=default_show(observation))}]


def _task_text(observation: Observation, show: Show, legal: Sequence[str], answers: Sequence[tuple[str, str]]) -> str:
    """Returns the prompt for a plan, less its last line. Where the person can be asked, it says so."""
    task = _render("plan", observation, show=show).rpartition("\n")[0]
    may_ask = any(step.startswith(ASK) for step in legal)
    asking = _render("asking", observation, answers=answers) if may_ask else ""
    return f"{task}\n{asking}" if asking else task


def opening_text(observation: Observation, simulator: Simulator) -> str:
    """Returns the environment's first observation."""
    task = _task_text(observation, default_show(observation), simulator.legal, simulator.answers)
    return _render("opening", observation, task=task)


def request_text(observation: Observation) -> str:
    """Returns the environment's observation when a stay goes on: the observation's events, and the new request."""
    return _render("request", observation, show=default_show(observation))


def step_text(simulator: Simulator) -> str:
    """Returns each later one: what the last try did, and the world as it is now."""
    if simulator.said_done:
        return f"The robot has stopped.\n{simulator.state}"
    step, error = simulator.history[-1]
    outcome = f"Not done: {step} ({error})." if error else f"Done: {step}."
    if not error and (answer := dict(simulator.answers).get(step)):
        outcome = f"The user answers: {answer}"
    return f"{outcome}\n{simulator.state}"
