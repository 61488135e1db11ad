"""One answer of a run, set against the reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import Levenshtein

from pbp_core.rows import Row
from pbp_eval.protocol.examiner import Prediction
from pbp_metric.parsing.steps import Token
from pbp_metric.scoring import RowScore


class Line(NamedTuple):
    """`edit` is equal, replace, insert or delete. A side that has no step here has no number."""

    edit: str
    number: int | None
    step: str
    reference_number: int | None
    reference: str


@dataclass(frozen=True)
class Review:
    row: Row
    prediction: Prediction
    score: RowScore

    @property
    def faults(self) -> list[str]:
        wrong_label = self.score.values.get("accuracy") == 0
        label = "wrong label" if self.prediction.get("preference") else "no readable label"
        return list(filter(None, [label * wrong_label, self.score.shortfall]))

    @property
    def replies(self) -> dict[str, str]:
        found = self.prediction.get("reply", {})
        return {stage: "\n".join(reply) if isinstance(reply, list) else reply or "" for stage, reply in found.items()}

    @property
    def alignment(self) -> list[Line]:
        return list(aligned(self.score.plan, self.score.reference))


def aligned(plan: Sequence[Token], reference: Sequence[Token]) -> Iterator[Line]:
    """The lines that are not `equal` number the edit distance."""
    for edit, start, end, reference_start, reference_end in Levenshtein.opcodes(plan, reference):
        for own, other in zip_longest(range(start, end), range(reference_start, reference_end)):
            yield Line(edit, *_side(plan, own), *_side(reference, other))


def _side(steps: Sequence[Token], index: int | None) -> tuple[int | None, str]:
    return (None, "") if index is None else (index + 1, str(steps[index]))
