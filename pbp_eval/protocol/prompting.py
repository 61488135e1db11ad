"""An observation as a prompt."""

import hashlib
import re
from collections.abc import Callable
from importlib.resources import files

import yaml
from jinja2 import StrictUndefined, Template

from pbp_core import Demonstration, Observation

_SOURCE = (files("pbp_eval.protocol") / "prompts.yaml").read_text(encoding="utf-8")
_TEXTS = yaml.safe_load(_SOURCE)
_TEMPLATES = {name: Template(text, undefined=StrictUndefined, trim_blocks=True) for name, text in _TEXTS.items()}
_PRIMITIVES = (files("pbp_core.world") / "data" / "primitives.txt").read_text(encoding="utf-8")
_VIDEO = "\0"
PROMPTS_HASH = hashlib.sha256(repr((_TEXTS, _PRIMITIVES)).encode()).hexdigest()[:16]


def as_steps(recording: Demonstration) -> str:
    return ", ".join(recording.actions or ())


def as_words(recording: Demonstration) -> str:
    """As in the paper's case study. A label does not depend on ids, and they are 40% of the tokens."""
    return re.sub(r"_\d+\b", "", as_steps(recording)).replace("_", " ")


def prompt_for(observation: Observation, show: Callable[[Demonstration], str] | None = None) -> str:
    show = show or (as_words if observation.choices else as_steps)
    labelling = "watched" if observation.query else "blind" if observation.choices else "summary"
    name = "plan" if observation.primitives else labelling
    return str(_TEMPLATES[name].render(**vars(observation), show=show))


def interleaved(observation: Observation) -> tuple[list[str], list[Demonstration]]:
    """The prompt's pieces of text, and the video that stands between each and the next."""
    videos: list[Demonstration] = []

    def show(recording: Demonstration) -> str:
        videos.append(recording)
        return _VIDEO

    return prompt_for(observation, show).split(_VIDEO), videos


def tile_names(count: int, columns: int) -> list[str]:
    return [_TEMPLATES["tile"].render(row=index // columns + 1, column=index % columns + 1) for index in range(count)]
