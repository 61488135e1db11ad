"""Scores over rows that come in pairs, for tools that take rows to be independent."""

from collections.abc import Sequence
from math import nan, sqrt
from statistics import fmean
from typing import NamedTuple

from pbp_core.tracks.household import pair_successes
from pbp_metric.intervals import variance_of_mean
from pbp_metric.row_score import RowScore


class TwinScore(NamedTuple):
    """One score of one row, with the name that the row shares with its twin."""

    pair: str
    id: str
    value: float


def stderr(scores: Sequence[TwinScore]) -> float:
    """Of their mean. One pair tells nothing of it."""
    pairs = [score.pair for score in scores]
    if len(set(pairs)) < 2:
        return nan
    return sqrt(variance_of_mean([score.value for score in scores], pairs))


def pair_success(successes: Sequence[TwinScore]) -> float:
    pairs = _whole_pairs(successes)
    return fmean(pair.value for pair in pairs) if pairs else nan


def pair_success_stderr(successes: Sequence[TwinScore]) -> float:
    return stderr(_whole_pairs(successes))


def _whole_pairs(successes: Sequence[TwinScore]) -> list[TwinScore]:
    rows = [RowScore({"success": score.value}, id=score.id, unit=score.pair) for score in successes]
    return [TwinScore(pair, pair, success) for pair, success in pair_successes(rows).items()]
