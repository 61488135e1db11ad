"""How far one run is ahead of another, row by row."""

from statistics import fmean

from pbp_eval.report.measures import DISTANCE
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import bonett_price, student


def paired_lead(run: ScoredRun, other: ScoredRun, measure: str) -> Estimate:
    """`run` less `other`, on the rows that both answered. A smaller `--limit` takes a part of a larger one's rows."""
    of_other = dict(zip(other.row_ids, other.row_scores, strict=True))
    gaps = [
        score.values[measure] - of_other[row_id].values[measure]
        for row_id, score in zip(run.row_ids, run.row_scores, strict=True)
        if row_id in of_other
    ]
    if measure == DISTANCE:
        longest = max(score.longer_plan for score in (*run.row_scores, *other.row_scores))
        interval = student(gaps, -longest, longest)
    elif set(gaps) <= {-1, 0, 1}:
        interval = bonett_price(gaps)
    else:
        interval = student(gaps, -1, 1)
    return Estimate(fmean(gaps), *interval)
