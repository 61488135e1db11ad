"""An observation as a prompt."""

import hashlib
import re
from collections.abc import Callable
from importlib.resources import files

import yaml
from jinja2 import StrictUndefined, Template

from pbp_core import Demonstration, Observation
from pbp_core.observation import Stage
from pbp_core.world.primitives import primitives_text

_SOURCE = (files("pbp_eval.protocol") / "prompts.yaml").read_text(encoding="utf-8")
_TEXTS = yaml.safe_load(_SOURCE)
_TEMPLATES = {name: Template(text, undefined=StrictUndefined, trim_blocks=True) for name, text in _TEXTS.items()}
_VIDEO_MARK = "\0"
PROMPTS_HASH = hashlib.sha256(repr((_TEXTS, primitives_text())).encode()).hexdigest()[:16]


def as_steps(recording: Demonstration) -> str:
    return ", ".join(recording.actions or ())


def as_words(recording: Demonstration) -> str:
    """As in the paper's case study. A label does not depend on ids, and they are 40% of the tokens."""
    return re.sub(r"_\d+\b", "", as_steps(recording)).replace("_", " ")


def prompt_for(observation: Observation, show: Callable[[Demonstration], str] | None = None) -> str:
    """`show` gives the text that stands for a recording: by default its steps."""
    if show is None:
        show = as_words if observation.stage in (Stage.WATCHED, Stage.BLIND) else as_steps
    return str(_TEMPLATES[observation.stage].render(**vars(observation), show=show))


def interleaved(observation: Observation) -> tuple[list[str], list[Demonstration]]:
    """The prompt's pieces of text, and the video that stands between each and the next."""
    videos: list[Demonstration] = []

    def show(recording: Demonstration) -> str:
        videos.append(recording)
        return _VIDEO_MARK

    return prompt_for(observation, show).split(_VIDEO_MARK), videos


def tile_names(count: int, columns: int) -> list[str]:
    """How the prompt refers to each video, where all are tiled into one image."""
    cells = (divmod(index, columns) for index in range(count))
    return [_TEMPLATES["tile"].render(row=row + 1, column=column + 1) for row, column in cells]
