"""A plan set line by line beside the reference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

import Levenshtein

from pbp_metric.parsing.steps import Token


class Match(StrEnum):
    """Where the other plan has the same step."""

    SAME = "same"  # on this line
    REORDERED = "reordered"  # on another line
    REPEATED = "repeated"  # less often
    ABSENT = "absent"  # nowhere


class Cell(NamedTuple):
    """One step of either plan, numbered from 1."""

    number: int
    step: str
    match: Match


class AlignedLine(NamedTuple):
    """A step of the plan beside one of the reference. Either side may have none."""

    plan: Cell | None
    reference: Cell | None


def aligned(plan: Sequence[Token], reference: Sequence[Token]) -> list[AlignedLine]:
    """Both plans, whole. As many lines differ as the edit distance counts."""
    plan_indices: list[int | None] = []
    reference_indices: list[int | None] = []
    is_equal = []
    for edit, start, end, reference_start, reference_end in Levenshtein.opcodes(plan, reference):
        for index, reference_index in zip_longest(range(start, end), range(reference_start, reference_end)):
            plan_indices.append(index)
            reference_indices.append(reference_index)
            is_equal.append(edit == "equal")
    left = _cells(plan, plan_indices, is_equal, other=reference)
    right = _cells(reference, reference_indices, is_equal, other=plan)
    return list(map(AlignedLine, left, right))


def _cells(
    steps: Sequence[Token], indices: Sequence[int | None], is_equal: Sequence[bool], other: Sequence[Token]
) -> Iterator[Cell | None]:
    lines = list(zip(indices, is_equal, strict=True))
    unpaired = Counter(other) - Counter(steps[index] for index, equal in lines if equal and index is not None)
    for index, equal in lines:
        if index is None:
            yield None
            continue
        step = steps[index]
        if equal:
            match = Match.SAME
        elif unpaired[step]:
            unpaired[step] -= 1
            match = Match.REORDERED
        elif step in other:
            match = Match.REPEATED
        else:
            match = Match.ABSENT
        yield Cell(index + 1, str(step), match)
