"""Putting an agent to the test, and training one.

Importing this registers the environment, so `gymnasium.make("pbp_eval:PbP-v0")` finds it.
"""

import gymnasium

from pbp_eval.environment.chats import conversations
from pbp_eval.environment.rewards import reward
from pbp_eval.runs.from_python import run

__all__ = ["conversations", "reward", "run"]

gymnasium.register("PbP-v0", entry_point="pbp_eval.environment.gym:PbpEnv")
