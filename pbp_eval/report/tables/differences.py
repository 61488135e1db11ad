"""The table of paired differences: how far one run is ahead of another, row by row."""

from itertools import combinations
from statistics import fmean

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SATISFIED, SUCCESS, Estimate, estimate_text
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table
from pbp_metric.intervals import bonett_price, student

MEASURES = (SUCCESS, ACCURACY, DISTANCE, SATISFIED)
HEADER = ("level", "A", "B", "measure", "rows", "B - A (95%)")
NOTE = "B less A, row by row; rates in points. Only runs on the same rows are paired. Give two runs to pair any two."


def differences(collection: RunCollection) -> Table:
    only_two = len(collection.runs) == 2
    lines = []
    for first, second in combinations(collection.runs, 2):
        if first.row_ids == second.row_ids and (only_two or _differ_in_one_way(first, second)):
            lines += [_line(first, second, measure) for measure in _shared_measures(first, second)]
    return Table("differences", "Paired differences", NOTE, HEADER, lines)


def _differ_in_one_way(first: ScoredRun, second: ScoredRun) -> bool:
    """A grid has thousands of pairs. These are the ones that show the effect of one choice."""
    changed = [part for part in ("name", "split", "setting") if getattr(first, part) != getattr(second, part)]
    return len(changed) == 1 and first.protocol == second.protocol and {first.split, second.split} <= {"test", "direct"}


def _shared_measures(first: ScoredRun, second: ScoredRun) -> list[str]:
    measures = (*MEASURES, *first.track.own_measures)
    return [measure for measure in measures if measure in first.scores and measure in second.scores]


def _line(first: ScoredRun, second: ScoredRun, measure: str) -> list[str]:
    names = [f"{run.name}, {run.split}, {run.setting}" for run in (first, second)]
    difference = estimate_text(measure, _difference(first, second, measure))
    return [first.config, *names, measure, str(len(first.rows)), difference]


def _difference(first: ScoredRun, second: ScoredRun, measure: str) -> Estimate:
    pairs = zip(first.row_scores, second.row_scores, strict=True)
    gaps = [of_second.values[measure] - of_first.values[measure] for of_first, of_second in pairs]
    if measure == DISTANCE:
        longest = max(score.longer_plan for score in (*first.row_scores, *second.row_scores))
        interval = student(gaps, -longest, longest)
    elif set(gaps) <= {-1, 0, 1}:
        interval = bonett_price(gaps)
    else:
        interval = student(gaps, -1, 1)
    return Estimate(fmean(gaps), *interval)
