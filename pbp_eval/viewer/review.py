"""One answer of a run, and why it succeeded or failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pbp_core.rows import Row
from pbp_core.tasks.task import Outcome, Task
from pbp_core.world.steps import Step
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.report.measures import ACCURACY, SUCCESS
from pbp_eval.viewer.alignment import AlignedLine, aligned
from pbp_eval.viewer.turns import ReplayedTurn, replayed
from pbp_eval.viewer.wishes import WishReview
from pbp_metric.row_score import RowScore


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
        """A few words on the plan, and on the label if it is wrong."""
        parts = []
        if self.has_plan:
            parts.append(self._verdict_on_plan)
        if self.score.values.get(ACCURACY) == 0:
            label = self.prediction["preference"]
            parts.append(f"wrong label “{label}”" if label else "no readable label")
        return "; ".join(parts) or "right"

    @property
    def _verdict_on_plan(self) -> str:
        followed = [f"“{label}”" for wish in self.wishes for label in wish.followed]
        if followed and not self.score.failure:
            return f"follows {' and '.join(followed)} instead"
        return self.score.shortfall or "success"

    @property
    def first_reason(self) -> str:
        """The one line that says most about a failure."""
        if self.score.failure:
            return f"{self.score.failure.step}: {self.score.failure.reason}"
        return next(iter([*self.score.missed, *self.score.harms]), "")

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
        if "turns" in self.prediction:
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


def _as_text(reply: str | Sequence[str] | None) -> str:
    if isinstance(reply, str):
        return reply
    return "\n".join(reply or ())
