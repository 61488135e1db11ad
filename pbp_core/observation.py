"""What an agent is shown. Whatever a setting withholds is `None`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar, Protocol

from pbp_core.support.errors import UserError
from pbp_core.support.media import DEFAULT_COUNT, EVEN, SIZE


class Stage(StrEnum):
    """What an agent is being asked for."""

    WATCHED = "watched"  # a label, from labelled demonstrations and the query's own recording
    BLIND = "blind"  # a label, from unlabelled demonstrations, the request and the scene
    SUMMARY = "summary"  # as `blind`, but in its own words, where there is no list of labels
    PLAN = "plan"  # a whole plan
    ACT = "act"  # a plan, one step at a time

    @property
    def plans(self) -> bool:
        return self in (Stage.PLAN, Stage.ACT)

    @property
    def method(self) -> str:
        """The agent's method that answers."""
        return self.value if self.plans else "predict_preference"

    @property
    def answer(self) -> str:
        """The key of the answer, in a prediction and in a row."""
        return "actions" if self.plans else "preference"


class Footage(Protocol):
    """The pixels of one recording, drawn when they are asked for. Internal."""

    @property
    def id(self) -> str: ...

    @property
    def backend(self) -> str: ...

    def frames(self, count: int, view: str, *, size: int, indices: Iterable[int] | None, sampling: str) -> Any: ...

    def note_use(self, sampling: str) -> None:
        """For frames that were kept from an earlier call of `frames`."""

    def seconds(self) -> float: ...


@dataclass(frozen=True)
class Demonstration:
    """One recording of the robot fulfilling a request in the user's way."""

    instruction: str | None
    actions: tuple[str, ...] | None
    preference: str | None
    occasion: str | None = None  # in a household's history
    # No field, so that it stays out of `repr`, `==` and `asdict`.
    _footage: ClassVar[Footage | None] = None

    def frames(
        self,
        count: int = DEFAULT_COUNT,
        view: str = "ego",
        *,
        size: int = SIZE,
        indices: Iterable[int] | None = None,
        sampling: str = EVEN,
    ) -> Any:
        """A uint8 array `[count, size, size, 3]`, as from `pbp_dataset.frames`. `view` is ego, third or map."""
        return footage_of(self).frames(count, view, size=size, indices=indices, sampling=sampling)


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
    occasion: str | None = None  # of a household's request
    # No field, so that it stays out of `repr`, `==` and `asdict`.
    _new_simulator: ClassVar["partial[Any] | None"] = None

    def simulator(self) -> Any:
        """A fresh episode of the scene, to look ahead in: it has `legal`, `state` and `step(text)`.

        It knows nothing of the preference. A run whose agent uses it has the protocol `legal`.
        """
        if self._new_simulator is None:
            raise UserError("Only an observation that PbP made, and that describes its scene, has a simulator.")
        return self._new_simulator()


def with_simulator(new_simulator: "partial[Any]", observation: Observation) -> Observation:
    object.__setattr__(observation, "_new_simulator", new_simulator)
    return observation


@dataclass(frozen=True)
class Turn:
    """What an interactive agent knows before its next step.

    `state` describes the world as it is now, and `legal` lists the steps that can be done in it, with `done`.
    `history` has each earlier step, with why it could not be done or `None`. Where the person may be asked,
    `legal` also has the questions, and `answers` has each one so far with what the person said.
    """

    state: str
    legal: tuple[str, ...]
    history: tuple[tuple[str, str | None], ...]
    answers: tuple[tuple[str, str], ...] = ()
    # No field, so that it stays out of `repr`, `==` and `asdict`.
    _draw: ClassVar["partial[Any] | None"] = None

    def frame(self, size: int = SIZE) -> Any:
        """What the head camera sees in this turn, as a uint8 array `[size, size, 3]`."""
        if self._draw is None:
            raise UserError("This turn was not made by `pbp run`. In the environment, call `render()` instead.")
        return self._draw(size)


def with_picture(draw: "partial[Any]", turn: Turn) -> Turn:
    """`draw` takes the size."""
    object.__setattr__(turn, "_draw", draw)
    return turn
