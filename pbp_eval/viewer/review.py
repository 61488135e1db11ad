"""One answer of a run, set against the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import Levenshtein

from pbp_core.world.steps import Step
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.report.measures import ACCURACY, SUCCESS
from pbp_metric.row_score import RowScore


class AlignedLine(NamedTuple):
    """A step of a plan beside one of the reference. A side that has no step here has no number.

    `edit` is equal, replace, insert or delete.
    """

    edit: str
    number: int | None
    step: str
    reference_number: int | None
    reference: str


@dataclass(frozen=True)
class Review:
    """A run's answer to one row, with its score."""

    prediction: Prediction
    score: RowScore

    @property
    def is_failure(self) -> bool:
        """Where there is a plan, it alone decides."""
        return not self.score.values[SUCCESS if self._has_plan else ACCURACY]

    @property
    def verdict(self) -> str:
        """A few words on the plan, and on the label if it is wrong."""
        parts = []
        if self._has_plan:
            parts.append(self.score.shortfall or "success")
        if self.score.values.get(ACCURACY) == 0:
            parts.append("wrong label" if self.prediction["preference"] else "no readable label")
        return "; ".join(parts) or "right"

    @property
    def _has_plan(self) -> bool:
        return SUCCESS in self.score.values

    @property
    def replies(self) -> dict[str, str]:
        """The raw replies, under `preference` and `actions`."""
        return {answer: _as_text(reply) for answer, reply in self.prediction.get("reply", {}).items()}

    @property
    def alignment(self) -> list[AlignedLine]:
        return list(aligned(self.score.plan, self.score.reference))


def _as_text(reply: str | Sequence[str] | None) -> str:
    if isinstance(reply, str):
        return reply
    return "\n".join(reply or ())


def aligned(plan: Sequence[Step | str], reference: Sequence[Step | str]) -> Iterator[AlignedLine]:
    """Both plans, whole. As many lines are not `equal` as the edit distance counts."""
    for edit, start, end, reference_start, reference_end in Levenshtein.opcodes(plan, reference):
        for index, reference_index in zip_longest(range(start, end), range(reference_start, reference_end)):
            yield AlignedLine(edit, *_numbered(plan, index), *_numbered(reference, reference_index))


def _numbered(steps: Sequence[Step | str], index: int | None) -> tuple[int | None, str]:
    if index is None:
        return None, ""
    return index + 1, str(steps[index])
