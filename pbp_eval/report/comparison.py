"""How far one run is ahead of another, row by row."""

from statistics import fmean

from pbp_eval.report.measures import DISTANCE
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.track_report import report_of
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import bonett_price, student


def paired_lead(run: ScoredRun, other: ScoredRun, measure: str) -> Estimate:
    """Returns `run` less `other`. Both answered the same rows."""
    own, others = (report_of(run.eval_track).values_by_unit(one, measure) for one in (run, other))
    # Rows of one unit are not independent, so a unit gives one gap. All units of a run are equally large.
    gaps = [fmean(own[unit]) - fmean(others[unit]) for unit in own]
    values = {value for unit in own for value in (*own[unit], *others[unit])}
    if measure == DISTANCE:
        longest = max(score.longer_plan for score in (*run.row_scores, *other.row_scores))
        interval = student(gaps, -longest, longest)
    elif values <= {0, 1}:
        interval = bonett_price(gaps)
    else:
        interval = student(gaps, -1, 1)
    return Estimate(fmean(gaps), *interval)
