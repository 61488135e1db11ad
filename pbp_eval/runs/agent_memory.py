"""Running an agent that has a memory: feeding it, rebuilding it, and keeping one person's apart from another's."""

import copy
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any

from pbp_core.observation import Event
from pbp_core.support.errors import UserError
from pbp_core.tracks import Track
from pbp_eval.models.base import CallLog, Model, Reply, Request
from pbp_eval.protocol.examiner import Prediction

OBSERVING = ContextVar("observing", default=False)  # whether the call in hand is one that `observe` makes


def observes(agent: object) -> bool:
    return callable(getattr(agent, "observe", None))


def needs_reset(agent: object, track: Track) -> bool:
    """Returns whether the agent holds one person's state. In a stay it may do so without `observe`."""
    return observes(agent) or (track.sequential and callable(getattr(agent, "reset", None)))


def copy_of(agent: object) -> Any:
    """Returns a deep copy of the agent, which shares its models."""
    try:
        return copy.deepcopy(agent)
    except Exception as error:
        cause = f"Each person needs a copy of an agent with a memory, and this one cannot be copied ({error})"
        raise UserError(f"{cause}. Set its `concurrency` to 1, or give it a `__deepcopy__` method.") from None


def tell(agent: Any, events: Sequence[Event], log: CallLog, before_each: Callable[[], None]) -> None:
    """Gives each event to the agent's `observe`, if it has one. The calls that it makes go to `log`."""
    token = OBSERVING.set(True)
    try:
        with log.opened():
            for event in events if observes(agent) else ():
                before_each()
                log.text_of(partial(agent.observe, event))
    finally:
        OBSERVING.reset(token)


def tell_again(agent: Any, events: Sequence[Event], prediction: Prediction) -> None:
    """Gives the agent the events of a finished request. Its calls get their stored replies, and nothing is sent."""

    def refuse(model: Model, request: Request) -> Reply:
        cause = f"The agent's memory cannot be rebuilt: after {prediction['id']}, `observe` now sends other prompts"
        raise UserError(f"{cause}. They must depend on the events alone. Use another --out.")

    log = CallLog(prediction.get("memory_calls", ()), prediction.get("repeat", 0), refuse)
    tell(agent, events, log, lambda: None)
