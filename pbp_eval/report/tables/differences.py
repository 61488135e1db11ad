"""The table of paired differences: how far one run is ahead of another, row by row."""

from itertools import combinations

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SATISFIED, SUCCESS, estimate_text
from pbp_eval.report.ranking import paired_lead
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import report_of

MEASURES = (SUCCESS, ACCURACY, DISTANCE, SATISFIED)
HEADER = ("level", "A", "B", "measure", "rows", "B - A (95%)", "really better")
NOTE = (
    f"B less A, row by row; rates in points. For {DISTANCE}, lower is better. One is really better if the interval "
    "leaves out 0. Rows that depend on each other count as one. Only runs on the same rows are paired. "
    "Give two runs to pair any two."
)


def differences(collection: RunCollection) -> Table:
    only_two = len(collection.runs) == 2
    lines = []
    for first, second in combinations(collection.runs, 2):
        if first.row_ids == second.row_ids and (only_two or _differ_in_one_way(first, second)):
            lines += [_line(first, second, measure) for measure in _shared_measures(first, second)]
    return Table("differences", "Paired differences", NOTE, HEADER, lines, ["level", "A", "B"], is_detail=True)


def _differ_in_one_way(first: ScoredRun, second: ScoredRun) -> bool:
    """A grid has thousands of pairs. These show the effect of one choice."""
    changed = [part for part in ("name", "split", "setting") if getattr(first, part) != getattr(second, part)]
    are_paired = all(report_of(run.eval_track).is_paired(run) for run in (first, second))
    return len(changed) == 1 and first.protocol == second.protocol and are_paired


def _shared_measures(first: ScoredRun, second: ScoredRun) -> list[str]:
    measures = dict.fromkeys((first.main_measure, *MEASURES, *first.track.own_measures))
    return [measure for measure in measures if measure in first.scores and measure in second.scores]


def _line(first: ScoredRun, second: ScoredRun, measure: str) -> list[str]:
    names = [f"{run.name}, {run.split}, {run.setting}" for run in (first, second)]
    lead = paired_lead(second, first, measure)
    better = "neither"
    if measure in report_of(first.eval_track).partial_credit:
        better = f"see {first.main_measure}"
    elif lead.low > 0 or lead.high < 0:
        second_is_better = lead.mean < 0 if measure == DISTANCE else lead.mean > 0
        better = "B" if second_is_better else "A"
    return [first.config, *names, measure, str(len(first.rows)), estimate_text(measure, lead), better]
