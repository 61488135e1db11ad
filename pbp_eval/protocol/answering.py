"""What the runner asks of our own baselines, beyond the two methods that any agent has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pbp_core import Observation
from pbp_core.observation import Stage
from pbp_core.support.errors import UserError

LABEL_TOKENS = 48
SUMMARY_TOKENS = 128
PLAN_TOKENS = 1024
LEAST_REPLY_TOKENS = 256


@dataclass(frozen=True)
class Answer:
    """A model's reply, with what it cost. A `failure` is the call's, not the model's: it is tried again, not scored."""

    reply: Any
    usage: Mapping[str, int] = field(default_factory=dict)
    failure: str | None = None


class Baseline(ABC):
    """An agent that answers many observations at once. `pbp_settings`, all that decides its answers, is recorded."""

    pbp_settings: Mapping[str, Any]

    @abstractmethod
    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        """Each with its position, in any order. All are of one stage."""

    def predict_preference(self, observation: Observation) -> Any:
        _, answer = next(self.answers([observation]))
        return answer.reply

    plan = predict_preference


class UnbatchedBaseline(Baseline):
    """A baseline that gains nothing from batches."""

    @abstractmethod
    def answer(self, observation: Observation) -> Answer: ...

    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        return enumerate(map(self.answer, observations))


class Example(NamedTuple):
    """A training row: what is shown, and the right answers."""

    observation: Observation
    preference: str
    actions: Sequence[str]


class Learner(UnbatchedBaseline):
    """A baseline that is first shown the `train` split, as the run's setting and number of shots would show it."""

    settings: tuple[str, ...]  # those that it can do

    @abstractmethod
    def fit(self, examples: Sequence[Example], key: str) -> None:
        """`key` is the same whenever examples and settings are, so weights can be kept under it."""


def reply_tokens(observation: Observation) -> int:
    """How long a reply may be."""
    if observation.stage is Stage.PLAN:
        return PLAN_TOKENS
    return SUMMARY_TOKENS if observation.stage is Stage.SUMMARY else LABEL_TOKENS


def room_for_reply(model: str, prompt: int, wanted: int, context: int) -> int:
    """transformers runs past a model's context without an error, and the output is then noise."""
    if context - prompt < min(wanted, LEAST_REPLY_TOKENS):
        raise UserError(
            f"A prompt of {prompt} tokens leaves no room for a reply in the {context} that {model} can hold. "
            "Use fewer shots or frames, or a model with a longer context."
        )
    return min(wanted, context - prompt)


def usage_of(prompt: int, reply: int, limit: int) -> dict[str, int]:
    return {"prompt_tokens": prompt, "completion_tokens": reply, "replies_cut_off": int(reply >= limit)}
