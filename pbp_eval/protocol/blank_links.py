"""Links to black pictures, with which a prompt can be measured or laid out before anything is drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pbp_core import Feedback, Observation
from pbp_core.support.errors import UserError
from pbp_core.support.media import DEFAULT_BACKEND


@dataclass(frozen=True)
class BlankLinks:
    """An observer's links. They stand for each recording's footage too."""

    backend: str = DEFAULT_BACKEND
    id: str = ""

    def footage(self, recording_id: str) -> "BlankLinks":
        return BlankLinks(self.backend, recording_id)

    def frames(self, count: int, view: str, *, size: int, indices: Iterable[int] | None, sampling: str) -> Any:
        return np.zeros((count if indices is None else len(list(indices)), size, size, 3), np.uint8)

    def frames_key(self, count: int, sampling: str) -> str:
        return f"blank-{count}"

    def seconds(self) -> float:
        cause = "A prompt is measured without its videos, so their length is not known"
        raise UserError(f"{cause}. Leave out --dry-run, and use --set overflow=stop.")

    def camera(self, config: str, scene: str, world: str) -> Callable[[tuple[str, ...], int], Any]:
        return lambda steps, size: _blank_picture(size)

    def note_simulator(self) -> None:
        pass


def blanked(observation: Observation) -> Observation:
    """Returns the observation with black pictures in place of its own."""
    query, turn = observation.query, observation.turn
    return replace(
        observation,
        demonstrations=tuple(replace(shown, link=BlankLinks()) for shown in observation.demonstrations),
        events=tuple(it if isinstance(it, Feedback) else replace(it, link=BlankLinks()) for it in observation.events),
        query=query and replace(query, link=BlankLinks()),
        turn=turn and replace(turn, link=_blank_picture),
    )


def _blank_picture(size: int) -> Any:
    return np.zeros((size, size, 3), np.uint8)
