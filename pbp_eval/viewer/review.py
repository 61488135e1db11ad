"""One answer of a run, and why it succeeded or failed: wish by wish, and turn by turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pbp_core.rows import Row
from pbp_core.tasks.task import Outcome, Task, Wish
from pbp_core.tasks.wording import missed_in_words
from pbp_core.world.description import describe
from pbp_core.world.steps import Step
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.report.measures import ACCURACY, SUCCESS
from pbp_eval.viewer.alignment import AlignedLine, aligned
from pbp_metric.row_score import RowScore


@dataclass(frozen=True)
class WishReview:
    """One wish, judged where a plan ends or fails."""

    wish: Wish
    task: Task
    outcome: Outcome

    @property
    def holds(self) -> bool:
        return self.outcome.holds(self.wish)

    @property
    def conditions_met(self) -> str:
        met = self.outcome.met[self._own_way]
        return f"{met.count(True)} of {len(met)}"

    @property
    def missed(self) -> list[str]:
        conditions = zip(self.task.rivals[self._own_way], self.outcome.met[self._own_way], strict=True)
        return [missed_in_words(condition, self.outcome.world) for condition, is_met in conditions if not is_met]

    @property
    def followed(self) -> list[str]:
        """The rivals whose conditions all hold, unless the wish does too."""
        if self.holds:
            return []
        return [label for label in self.wish.rivals if all(self.outcome.met[label])]

    @property
    def approached(self) -> str | None:
        """If the plan follows no rival: the one that it is closest to, unless another or the wish is as close."""
        if self.holds or self.followed:
            return None
        most = max(map(self.outcome.progress, self.wish.rivals))
        closest = [label for label in self.wish.rivals if self.outcome.progress(label) == most]
        return closest[0] if len(closest) == 1 and closest[0] not in self.wish.met_by else None

    @property
    def reason(self) -> str:
        """One line that names a missed wish, with what was done in its place or else the first thing that it lacks."""
        return f"“{self.wish.label}”: {_follows(self.followed) if self.followed else self.missed[0]}"

    @property
    def _own_way(self) -> str:
        return self.outcome.nearest_way(self.wish)


class ReplayedTurn(NamedTuple):
    """One reply of the agent, and what came of it.

    `scene` is what the agent was shown, and `changes` are the lines of that which were different afterwards.
    `steps_done` counts the steps of the plan up to the end of this turn.
    """

    reply: str
    step: str
    error: str | None
    answer: str | None  # the person's, to a question
    scene: str
    changes: Sequence[str]
    is_step: bool
    steps_done: int


def replayed(task: Task, plan: Sequence[Step], turns: Sequence[Mapping[str, Any]]) -> Iterator[ReplayedTurn]:
    """`plan` has the steps that were done. Other turns, such as a question or a refused step, change nothing."""
    episode = task.start()
    scene = describe(episode.world)
    for turn in turns:
        position = len(episode.steps)
        is_step = not turn["error"] and position < len(plan) and turn["step"] == str(plan[position])
        if is_step:
            episode.step(plan[position])
        after = describe(episode.world)
        changes = [line for line in after.splitlines() if line not in scene.splitlines()]
        yield ReplayedTurn(
            reply=turn["reply"] or "",
            step=turn["step"],
            error=turn["error"],
            answer=turn.get("answer"),
            scene=scene,
            changes=changes,
            is_step=is_step,
            steps_done=len(episode.steps),
        )
        scene = after


@dataclass(frozen=True)
class Review:
    """A run's answer to one row, with its score."""

    row: Row
    prediction: Prediction
    score: RowScore

    @property
    def has_plan(self) -> bool:
        return SUCCESS in self.score.values

    @property
    def is_failure(self) -> bool:
        """Where there is a plan, it alone decides."""
        return not self.score.values[SUCCESS if self.has_plan else ACCURACY]

    @property
    def verdict(self) -> str:
        """A few words on each kind of fault in the plan, and on the label if it is wrong."""
        parts = list(self._faults_of_plan()) or ["success"] if self.has_plan else []
        if self.score.values.get(ACCURACY) == 0:
            label = self.prediction["preference"]
            parts.append(f"wrong label “{label}”" if label else "no readable label")
        return "; ".join(parts) or "right"

    def _faults_of_plan(self) -> Iterator[str]:
        if not self.score.missed:
            yield from filter(None, [self.score.shortfall])
        elif not self.score.values["executable"]:
            yield self.score.shortfall
        elif not self.missed_wishes:
            followed = self.wishes[0].followed
            yield _follows(followed) if followed else self.score.shortfall
        if self.missed_wishes:
            yield f"misses {len(self.missed_wishes)} of {len(self.score.wishes)} wishes"
        if self.score.harms and not self.score.values["preference_satisfied"]:  # or else the shortfall says so
            yield "does harm"

    @property
    def missed_wishes(self) -> list[str]:
        """The labels of the wishes that do not hold, if the request has several."""
        return [wish.label for wish, holds in self.score.wishes if not holds and len(self.score.wishes) > 1]

    @property
    def reasons(self) -> list[str]:
        """A line for the step that failed, for each wish that was missed, and for the first harm."""
        failure = self.score.failure
        lines = [f"{failure.step}: {failure.reason}"] if failure else []
        if self.missed_wishes:
            lines += [wish.reason for wish in self.wishes if not wish.holds]
        elif not failure:
            lines += self.score.missed[:1]
        return [*lines, *self.score.harms[:1]]

    @property
    def wishes(self) -> list[WishReview]:
        """Empty where there is no plan."""
        if not self.has_plan:
            return []
        return [WishReview(wish, self._task, self._outcome) for wish in self._task.wishes_of(self.row["preference"])]

    @property
    def steps_done(self) -> list[Step]:
        """The plan, up to its first step that could not be done."""
        return self._outcome.episode.steps

    @property
    def is_reference_plan(self) -> bool:
        return list(map(str, self.steps_done)) == list(self.row["actions"])

    @property
    def replies(self) -> dict[str, str]:
        """The raw replies, under `preference` and `actions`. Those of an interactive plan are in `turns` instead."""
        replies = {answer: _as_text(reply) for answer, reply in self.prediction.get("reply", {}).items()}
        if self.prediction.get("turns") and not isinstance(self.prediction["reply"]["actions"], str):
            replies.pop("actions", None)
        return replies

    @property
    def turns(self) -> list[ReplayedTurn]:
        if "turns" not in self.prediction:
            return []
        return list(replayed(self._task, self.steps_done, self.prediction["turns"]))

    @property
    def alignment(self) -> list[AlignedLine]:
        return aligned(self.score.plan, self.score.reference)

    @cached_property
    def _task(self) -> Task:
        return Task.from_json(self.row["world"])

    @cached_property
    def _outcome(self) -> Outcome:
        return self._task.execute(self.score.plan)


def _follows(labels: Sequence[str]) -> str:
    return f"follows {' and '.join(f'“{label}”' for label in labels)} instead"


def _as_text(reply: str | Sequence[str] | None) -> str:
    if isinstance(reply, str):
        return reply
    return "\n".join(reply or ())
