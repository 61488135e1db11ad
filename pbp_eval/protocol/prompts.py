"""An observation as a prompt."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from importlib.resources import files
from typing import Any

import yaml
from jinja2 import DictLoader, Environment, StrictUndefined

from pbp_core import Demonstration, Observation, Turn
from pbp_core.observation import Stage
from pbp_core.tracks import HOUSEHOLD
from pbp_core.world.primitives import primitives_text
from pbp_eval.protocol.person import ASK

_PAPER_TEXTS = yaml.safe_load((files("pbp_eval.protocol") / "prompts.yaml").read_bytes())
_DIALOGUE_TEXTS = yaml.safe_load((files("pbp_eval.protocol") / "dialogue.yaml").read_bytes())
_HOUSEHOLD_TEXTS = yaml.safe_load((files("pbp_eval") / "tracks/household/prompts.yaml").read_bytes())
_TEMPLATES = Environment(
    loader=DictLoader(_PAPER_TEXTS | _DIALOGUE_TEXTS | _HOUSEHOLD_TEXTS), undefined=StrictUndefined, trim_blocks=True
)
_VIDEO_MARK = "\0"
_PICTURE_MARK = "\1"
# A run records the hash of the prompts that it uses, so that answers to other wordings are never mixed in.
PROMPTS_HASH = hashlib.sha256(repr((_PAPER_TEXTS, primitives_text())).encode()).hexdigest()[:16]
DIALOGUE_HASH = hashlib.sha256(repr(_DIALOGUE_TEXTS).encode()).hexdigest()[:16]
TRACK_PROMPTS = {HOUSEHOLD: hashlib.sha256(repr(_HOUSEHOLD_TEXTS).encode()).hexdigest()[:16]}

# It gives the text that stands for a recording.
Show = Callable[[Demonstration], str]


@dataclass(frozen=True, kw_only=True)
class TurnObservation(Observation):
    """An observation together with the turn that is to be played, as our own baselines are asked it."""

    turn: Turn

    @classmethod
    def of(cls, observation: Observation, turn: Turn) -> "TurnObservation":
        shown = {field.name: getattr(observation, field.name) for field in fields(Observation)}
        shown["stage"] = Stage.ACT
        return cls(**shown, turn=turn)


def render(template: str, **values: Any) -> str:
    """A request that has an occasion is a household's, and so gets that track's wording where there is one."""
    if values.get("occasion") and f"household_{template}" in _HOUSEHOLD_TEXTS:
        template = f"household_{template}"
    return str(_TEMPLATES.get_template(str(template)).render(**values))


def as_steps(recording: Demonstration) -> str:
    return ", ".join(recording.actions or ())


def as_words(recording: Demonstration) -> str:
    """As in the paper's case study. A label does not depend on ids, and they are 40% of the tokens."""
    return re.sub(r"_\d+\b", "", as_steps(recording)).replace("_", " ")


def prompt_for(observation: Observation, show: Show | None = None, picture: str = "") -> str:
    """By default a recording is shown as its steps. `picture` stands for what the robot sees in a turn."""
    if show is None:
        show = as_words if observation.stage in (Stage.WATCHED, Stage.BLIND) else as_steps
    if isinstance(observation, TurnObservation):
        task = task_text(observation, show) + asking_text(observation.turn.legal, observation.turn.answers)
        return render("act", **vars(observation), task=task, picture=picture)
    return render(observation.stage, **vars(observation), show=show)


def task_text(observation: Observation, show: Show = as_steps) -> str:
    """The prompt for a plan without its last line, which asks for the whole plan at once."""
    return render(Stage.PLAN, **vars(observation), show=show).rpartition("\n")[0]


def asking_text(legal: Sequence[str], answers: Sequence[tuple[str, str]]) -> str:
    """What follows the task where the person can be asked: that they can, and what they have said."""
    if not any(step.startswith(ASK) for step in legal):
        return ""
    return "\n" + render("household_asking", answers=answers)


def interleaved(observation: Observation) -> tuple[list[str], list[Demonstration]]:
    """The prompt's pieces of text, and the video that stands between each and the next.

    A turn's prompt also has a place for a picture, in its last piece. `with_present_picture` fills it.
    """
    videos: list[Demonstration] = []

    def show(recording: Demonstration) -> str:
        videos.append(recording)
        return _VIDEO_MARK

    return prompt_for(observation, show, _PICTURE_MARK).split(_VIDEO_MARK), videos


def with_present_picture(observation: Observation, text: str) -> list[Any]:
    """The end of an interleaved prompt: `text` alone or, in a turn, its two halves with the turn's frame between."""
    if not isinstance(observation, TurnObservation):
        return [text]
    before, _, after = text.rpartition(_PICTURE_MARK)
    return [before, observation.turn.frame(), after]


def tile_names(count: int, columns: int) -> list[str]:
    """How the prompt refers to each video, where all are tiled into one image."""
    cells = (divmod(index, columns) for index in range(count))
    return [render("tile", row=row + 1, column=column + 1) for row, column in cells]
