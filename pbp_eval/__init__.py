"""Putting an agent to the test, and what to build and train one with.

Importing this registers the environment, so `gymnasium.make("pbp_eval:PbP-v0")` finds it.
"""

from typing import TYPE_CHECKING, Any

import gymnasium

from pbp_eval.agents.prompt_agent import PromptAgent
from pbp_eval.environment.chats import conversations
from pbp_eval.environment.rewards import reward
from pbp_eval.models.base import Model, Reply, Request, SpeedOnly
from pbp_eval.models.checkpoints import load_pretrained
from pbp_eval.models.constraints import legal_processor
from pbp_eval.models.devices import accelerator
from pbp_eval.models.loading import get_model
from pbp_eval.protocol.prompts import messages
from pbp_eval.protocol.train_set import Example, TrainSet
from pbp_eval.runs.from_python import run

if TYPE_CHECKING:
    from pbp_eval.models.hf_model import TransformersModel as TransformersModel

__all__ = [
    "Example",
    "Model",
    "PromptAgent",
    "Reply",
    "Request",
    "SpeedOnly",
    "TrainSet",
    "accelerator",
    "conversations",
    "get_model",
    "legal_processor",
    "load_pretrained",
    "messages",
    "reward",
    "run",
]

gymnasium.register("PbP-v0", entry_point="pbp_eval.environment.gym:PbpEnv")


def __getattr__(name: str) -> Any:
    """`TransformersModel` is public too, but needs torch, so it is imported only when it is asked for."""
    if name != "TransformersModel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pbp_eval.models.hf_model import TransformersModel

    return TransformersModel
