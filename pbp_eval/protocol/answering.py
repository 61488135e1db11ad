"""What the runner asks of our own baselines, beyond the two methods that any agent has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from pbp_core import Observation, Turn
from pbp_core.observation import Stage
from pbp_eval.protocol.prompts import TurnObservation
from pbp_metric.parsing.replies import without_reasoning

LABEL_TOKENS = 48  # for a label, or for one step
SUMMARY_TOKENS = 128
PLAN_TOKENS = 1024
REASONING_TOKENS = 16_384  # for any reply of a model that thinks first


class ReplyOptions(TypedDict, total=False):
    """The `--set` options of every model that writes its reply, whether it runs here or behind an API."""

    temperature: NonNegativeFloat
    top_p: Annotated[float, Field(gt=0, le=1)]
    seed: NonNegativeInt
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
    reply_tokens: PositiveInt


class Incident(StrEnum):
    """Something that befell a reply. An `Answer` counts it in its `usage`."""

    CUT_OFF = "replies_cut_off"
    ONLY_REASONING = "replies_only_reasoning"
    FILTERED = "replies_filtered"
    TOO_LONG = "replies_too_long"  # the runner sees this one for itself


@dataclass(frozen=True)
class Answer:
    """A model's reply, with what it cost. A `failure` is the call's, not the model's: it is tried again, not scored."""

    reply: Any
    usage: Mapping[str, int] = field(default_factory=dict)
    failure: str | None = None
    # From an API: the `model` that the server says it used, and the parameters of the `request` that it accepted.
    served: Mapping[str, Any] = field(default_factory=dict)
    # Of a plan that was played a step at a time: the record of each turn.
    turns: Sequence[Mapping[str, Any]] = ()


class Baseline(ABC):
    """An agent that answers many observations at once. `pbp_settings`, all that decides its answers, is recorded."""

    pbp_settings: Mapping[str, Any]
    games_at_once = 1  # in an interactive run

    @abstractmethod
    def answers(self, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        """Each with its position, in any order. All are of one stage."""

    def predict_preference(self, observation: Observation) -> Any:
        _, answer = next(self.answers([observation]))
        return answer.reply

    plan = predict_preference


class PromptedBaseline(Baseline):
    """A baseline that takes any prompt, so that it can also play a step at a time."""

    def act(self, observation: Observation, turn: Turn) -> Any:
        return self.plan(TurnObservation.of(observation, turn))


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


@dataclass(frozen=True)
class TrainSet:
    """The `train` split, as a learner is shown it before a run."""

    examples: Sequence[Example]
    key: str  # the same whenever the examples and the run are, so weights can be kept under it
    run: Mapping[str, Any] = field(default_factory=dict)  # as in `run.json`


class Learner(UnbatchedBaseline):
    """A baseline that is first shown the `train` split."""

    settings: tuple[str, ...]  # those that it can do
    settings_without_labels: tuple[str, ...] = ()  # those that it can do where a preference is free text
    # Whether nothing of a training row is withheld. Otherwise it sees each as the run would show it.
    sees_whole_rows = False
    trains = True  # one that was given its weights only looks at the split

    @abstractmethod
    def fit(self, course: TrainSet) -> None: ...


def asks_for_reasoning(options: ReplyOptions) -> bool:
    return options.get("reasoning_effort", "none") != "none"


def reply_tokens(observation: Observation, options: ReplyOptions | None = None) -> int:
    """How long a reply may be, its reasoning included."""
    if options and "reply_tokens" in options:
        return options["reply_tokens"]
    if options and asks_for_reasoning(options):
        return REASONING_TOKENS
    if observation.stage is Stage.PLAN:
        return PLAN_TOKENS
    return SUMMARY_TOKENS if observation.stage is Stage.SUMMARY else LABEL_TOKENS


def as_unfinished_reasoning(reply: str) -> str:
    """A reply that a server cut off, marked as reasoning unless its own markers say where its reasoning is.

    Where the server's chat template opened the reasoning, a reply that never left it has no marker at all. The mark is
    stored with the reply, so that whoever scores it later gives it nothing either.
    """
    has_markers = without_reasoning(reply).split() != reply.split()
    return reply if has_markers else f"<think>{reply}"


def usage_of(prompt: int, reply: int, limit: int) -> dict[str, int]:
    return {"prompt_tokens": prompt, "completion_tokens": reply, Incident.CUT_OFF: int(reply >= limit)}
