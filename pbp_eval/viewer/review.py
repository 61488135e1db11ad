"""One answer of a run, set against the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import Levenshtein

from pbp_core.world.steps import Step
from pbp_eval.protocol.examiner import Prediction
from pbp_metric.scoring import RowScore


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
    def faults(self) -> list[str]:
        """What is wrong with the label and the plan, in a few words each."""
        faults = []
        if self.score.values.get("accuracy") == 0:
            faults.append("wrong label" if self.prediction.get("preference") else "no readable label")
        if self.score.shortfall:
            faults.append(self.score.shortfall)
        return faults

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
