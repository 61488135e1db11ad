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
        if self.followed and not self.score.failure:
            return f"follows {' and '.join(f'“{label}”' for label in self.followed)} instead"
        return self.score.shortfall or "success"

    @property
    def first_reason(self) -> str:
        """The one line that says most about a failure."""
        if self.score.failure:
            return f"{self.score.failure.step}: {self.score.failure.reason}"
        return next(iter([*self.score.missed, *self.score.harms]), "")

    @property
    def followed(self) -> list[str]:
        """The rivals whose conditions all hold where the plan ends or fails, unless the user's own do."""
        if not self.has_plan or not self.score.missed:
            return []
        return [label for label, met in self._outcome.met.items() if all(met)]

    @property
    def approached(self) -> str | None:
        """The rival that a plan which follows none came closest to, if it is closer to that than to the user's way."""
        if not self.has_plan or self.followed:
            return None
        progress = {label: self._outcome.progress(label) for label in self._outcome.met}
        closest = [label for label in progress if progress[label] == max(progress.values())]
        return None if self.row["preference"] in closest or len(closest) > 1 else closest[0]

    def conditions_met(self, label: str) -> str:
        met = self._outcome.met[label]
        return f"{met.count(True)} of {len(met)}"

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
        return list(replayed(Task.from_json(self.row["world"]), self.steps_done, self.prediction["turns"]))

    @property
    def alignment(self) -> list[AlignedLine]:
        return aligned(self.score.plan, self.score.reference)

    @cached_property
    def _outcome(self) -> Outcome:
        return Task.from_json(self.row["world"]).execute(self.score.plan)


def _as_text(reply: str | Sequence[str] | None) -> str:
    if isinstance(reply, str):
        return reply
    return "\n".join(reply or ())
