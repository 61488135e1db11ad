"""An observation as a prompt."""

import hashlib
from collections.abc import Callable
from importlib.resources import files

import yaml
from jinja2 import StrictUndefined, Template

from pbp_core import Demonstration, Observation

_SOURCE = (files("baselines") / "prompts.yaml").read_text(encoding="utf-8")
_TEXTS = yaml.safe_load(_SOURCE)
_TEMPLATES = {name: Template(text, undefined=StrictUndefined, trim_blocks=True) for name, text in _TEXTS.items()}
_PRIMITIVES = (files("pbp_core") / "data" / "primitives.txt").read_text(encoding="utf-8")
PROMPTS_HASH = hashlib.sha256(repr((_TEXTS, _PRIMITIVES)).encode()).hexdigest()[:16]


def as_steps(recording: Demonstration) -> str:
    return ", ".join(recording.actions or ())


def prompt_for(observation: Observation, show: Callable[[Demonstration], str] = as_steps) -> str:
    name = "plan" if observation.primitives else "watched" if observation.query else "blind"
    return str(_TEMPLATES[name].render(**vars(observation), show=show))
