"""Summing up the scores of many rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import prod
from statistics import fmean, pstdev
from typing import Any

from pbp_core.preferences.household.habits import Kind
from pbp_core.tracks import HOUSEHOLD
from pbp_metric.intervals import interval, wilson
from pbp_metric.row_score import RowScore


def summarise(rows: Sequence[RowScore]) -> dict[str, Any]:
    scores: dict[str, Any] = {"count": len(rows), "unparsed": sum(row.unparsed for row in rows)}
    ids, groups = _ids_of(rows), groups_of(rows)
    for key in rows[0].values:
        if all(key in row.values for row in rows):  # rows of several tracks have only some scores in common
            values = [row.values[key] for row in rows]
            scores |= _mean(key, values, interval(values, groups, 0, _highest(key, rows), ids))
            if key == "levenshtein":
                scores["levenshtein_std"] = pstdev(values)
    if pairs := list(pair_successes(rows).values()):
        scores |= _mean("pair_success", pairs, wilson(pairs))
    for key, outcomes in _wishes_by_sort(rows):
        positions, numbers, holds = zip(*outcomes, strict=True)
        wishes = [(ids[position], number) for position, number in zip(positions, numbers, strict=True)]
        scores |= _mean(key, holds, interval(holds, [groups[position] for position in positions], 0, 1, wishes))
    return scores


def groups_of(rows: Sequence[RowScore]) -> list[Hashable]:
    """Returns each row's group. The samples of one row are not independent, and nor are twins."""
    return [row.pair or row_id for row, row_id in zip(rows, _ids_of(rows), strict=True)]


def _ids_of(rows: Sequence[RowScore]) -> list[Hashable]:
    return [row.id or position for position, row in enumerate(rows)]


def pair_successes(rows: Sequence[RowScore]) -> dict[str, float]:
    """Returns whether both twins succeeded, for each pair of which both were scored.

    With several samples, it is the chance that one sample of each twin succeeds, whatever their order.
    """
    successes: dict[str, dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.pair and "success" in row.values:
            successes[row.pair][row.id].append(row.values["success"])
    return {pair: prod(map(fmean, by_id.values())) for pair, by_id in successes.items() if len(by_id) == 2}


def _highest(key: str, rows: Sequence[RowScore]) -> float:
    if key == "levenshtein":
        return max(row.longer_plan for row in rows)
    return HOUSEHOLD.step_limits["household"] if key in ("questions", "needless_questions") else 1


def _mean(key: str, values: Sequence[float], ci95: list[float]) -> dict[str, Any]:
    return {key: fmean(values), f"{key}_ci95": ci95}


def _wishes_by_sort(rows: Sequence[RowScore]) -> Iterator[tuple[str, list[tuple[int, int, float]]]]:
    """Yields the key of each kind of wish that occurs, and of held-out ones, with the outcomes of those wishes.

    An outcome is the position of a row, the number of one of its wishes, and whether that holds.
    """
    outcomes = defaultdict(list)
    for position, row in enumerate(rows):
        for number, (wish, holds) in enumerate(row.wishes):
            for sort in (wish.kind, "held_out") if wish.held_out else (wish.kind,):
                outcomes[sort].append((position, number, float(holds)))
    return ((f"wishes_met_{sort}", outcomes[sort]) for sort in (*Kind, "held_out") if sort in outcomes)
