"""Summing up the scores of many rows."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import prod
from statistics import fmean, pstdev
from typing import Any

from pbp_core.preferences.household.habits import Kind
from pbp_core.tracks import HOUSEHOLD
from pbp_metric.intervals import interval
from pbp_metric.row_score import RowScore


def summarise(rows: Sequence[RowScore]) -> dict[str, Any]:
    scores: dict[str, Any] = {"count": len(rows), "unparsed": sum(row.unparsed for row in rows)}
    groups = groups_of(rows)
    for key in rows[0].values:
        if all(key in row.values for row in rows):  # rows of several tracks have only some scores in common
            values = [row.values[key] for row in rows]
            scores |= _mean(key, values, groups, _highest(key, rows))
            if key == "levenshtein":
                scores["levenshtein_std"] = pstdev(values)
    if pairs := list(pair_successes(rows).values()):
        scores |= _mean("pair_success", pairs, range(len(pairs)))
    for key, outcomes in _wishes_by_sort(rows, groups):
        scores |= _mean(key, [float(holds) for _, holds in outcomes], [group for group, _ in outcomes])
    return scores


def groups_of(rows: Sequence[RowScore]) -> list[Hashable]:
    """Rows of one group are not independent: twins have the same request in the same scene."""
    return [row.pair or position for position, row in enumerate(rows)]


def pair_successes(rows: Sequence[RowScore]) -> dict[str, float]:
    """For each pair of which both twins were scored, whether both succeeded. A row given twice counts by its mean."""
    successes: dict[str, dict[str | None, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.pair and "success" in row.values:
            successes[row.pair][row.id].append(row.values["success"])
    return {pair: prod(map(fmean, by_id.values())) for pair, by_id in successes.items() if len(by_id) == 2}


def _highest(key: str, rows: Sequence[RowScore]) -> float:
    if key == "levenshtein":
        return max(row.longer_plan for row in rows)
    return HOUSEHOLD.step_limits["household"] if key in ("questions", "needless_questions") else 1


def _mean(key: str, values: Sequence[float], groups: Sequence[Hashable], highest: float = 1) -> dict[str, Any]:
    return {key: fmean(values), f"{key}_ci95": interval(values, groups, 0, highest)}


def _wishes_by_sort(
    rows: Sequence[RowScore], groups: Sequence[Hashable]
) -> Iterator[tuple[str, list[tuple[Hashable, bool]]]]:
    """For each kind of wish that occurs, and for held-out ones: the key, and each wish's group and whether it holds."""
    outcomes = defaultdict(list)
    for row, group in zip(rows, groups, strict=True):
        for wish, holds in row.wishes:
            outcomes[wish.kind].append((group, holds))
            if wish.held_out:
                outcomes["held_out"].append((group, holds))
    return ((f"wishes_met_{sort}", outcomes[sort]) for sort in (*Kind, "held_out") if sort in outcomes)
