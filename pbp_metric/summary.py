"""Summing up the scores of many rows."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import fmean, pstdev
from typing import Any

from pbp_metric.intervals import interval, wilson
from pbp_metric.row_score import RowScore


def summarise(rows: Sequence[RowScore]) -> dict[str, Any]:
    scores: dict[str, Any] = {"count": len(rows), "unparsed": sum(row.unparsed for row in rows)}
    ids: list[Hashable] = [row.id or position for position, row in enumerate(rows)]
    # The samples of one row are not independent, and nor are the rows of one unit.
    groups = [row.unit or row_id for row, row_id in zip(rows, ids, strict=True)]
    few = any(row.track and row.track.few_units for row in rows)
    for key in rows[0].values:
        if all(key in row.values for row in rows):  # rows of several tracks have only some scores in common
            values = [row.values[key] for row in rows]
            scores |= _mean(key, values, interval(values, groups, 0, _highest(key, rows), ids, few))
            if key == "levenshtein":
                scores["levenshtein_std"] = pstdev(values)
    for track in dict.fromkeys(row.track for row in rows if row.track):
        for key, trials in track.own_rates([row for row in rows if row.track is track]).items():
            if trials:
                units, items, rates = zip(*trials, strict=True)
                are_independent = len(set(units)) == len(units)
                ci95 = wilson(rates) if are_independent else interval(rates, units, 0, 1, items, few)
                scores |= _mean(key, rates, ci95)
    return scores | _of_repeats(rows, few)


def _of_repeats(rows: Sequence[RowScore], few: bool) -> dict[str, Any]:
    """Where each row has equally many samples: how many, and the share of rows that succeed in all (pass^k)."""
    samples = defaultdict(list)
    for position, row in enumerate(rows):
        samples[row.id or position].append(row)
    repeats, *others = {len(of_row) for of_row in samples.values()}
    key = next((key for key in ("success", "accuracy") if all(key in row.values for row in rows)), None)
    if repeats == 1 or others or not key:
        return {}
    values = [min(row.values[key] for row in of_row) for of_row in samples.values()]
    groups = [of_row[0].unit or row_id for row_id, of_row in samples.items()]
    ci95 = interval(values, groups, 0, 1, list(samples), few)
    return {"repeats": repeats} | _mean("all_repeats_succeed", values, ci95)


def _highest(key: str, rows: Sequence[RowScore]) -> float:
    if key == "levenshtein":
        return max(row.longer_plan for row in rows)
    if key in ("questions", "needless_questions"):
        return max(max(row.track.step_limits.values()) for row in rows if row.track)
    return 1


def _mean(key: str, values: Sequence[float], ci95: list[float]) -> dict[str, Any]:
    return {key: fmean(values), f"{key}_ci95": ci95}
