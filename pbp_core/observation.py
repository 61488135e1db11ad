"""What an agent is shown. Whatever a setting withholds is `None`."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from pbp_core.support.errors import UserError


class Stage(StrEnum):
    """What an agent is being asked for."""

    WATCHED = "watched"  # a label, from labelled demonstrations and the query's own recording
    BLIND = "blind"  # a label, from unlabelled demonstrations, the request and the scene
    SUMMARY = "summary"  # as `blind`, but in its own words, where there is no list of labels
    PLAN = "plan"

    @property
    def method(self) -> str:
        """The agent's method that answers."""
        return "plan" if self is Stage.PLAN else "predict_preference"

    @property
    def answer(self) -> str:
        """The key of the answer, in a prediction and in a row."""
        return "actions" if self is Stage.PLAN else "preference"


class Footage(Protocol):
    """The pixels of one recording, drawn when they are asked for. Internal."""

    @property
    def id(self) -> str: ...

    @property
    def backend(self) -> str: ...

    def frames(self, count: int, view: str) -> Any: ...

    def seconds(self) -> float: ...


@dataclass(frozen=True)
class Demonstration:
    """One recording of the robot fulfilling a request in the user's way."""

    instruction: str | None
    actions: tuple[str, ...] | None
    preference: str | None
    # No field, so that it stays out of `repr`, `==` and `asdict`.
    _footage: ClassVar[Footage | None] = None

    def frames(self, count: int = 8, view: str = "ego") -> Any:
        """Evenly spaced frames, as a uint8 array `[count, 512, 512, 3]`. `view` is ego, third or map."""
        return footage_of(self).frames(count, view)


def with_footage(footage: Footage, demonstration: Demonstration) -> Demonstration:
    object.__setattr__(demonstration, "_footage", footage)
    return demonstration


def footage_of(demonstration: Demonstration) -> Footage:
    if demonstration._footage is None:
        raise UserError("This demonstration was not made by `pbp run`. Use pbp_dataset.frames(id) instead.")
    return demonstration._footage


@dataclass(frozen=True)
class Observation:
    """One test point, as far as the setting reveals it."""

    instruction: str | None
    scene_description: str | None
    demonstrations: tuple[Demonstration, ...]
    query: Demonstration | None
    choices: tuple[str, ...] | None
    preference: str | None
    primitives: str | None
    stage: Stage = Stage.PLAN
