"""How far one run is ahead of another, row by row."""

from collections import defaultdict
from statistics import fmean

from pbp_eval.report.measures import DISTANCE, PAIR_SUCCESS
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import bonett_price, student
from pbp_metric.summary import pair_successes


def paired_lead(run: ScoredRun, other: ScoredRun, measure: str) -> Estimate:
    """`run` less `other`, on the rows that both answered. A smaller `--limit` takes a part of a larger one's rows."""
    own, others = _values_by_group(run, measure), _values_by_group(other, measure)
    shared = [group for group in own if group in others]
    # Twins are not independent, so a pair gives one gap. All groups of a run are equally large.
    gaps = [fmean(own[group]) - fmean(others[group]) for group in shared]
    values = {value for group in shared for value in (*own[group], *others[group])}
    if measure == DISTANCE:
        longest = max(score.longer_plan for score in (*run.row_scores, *other.row_scores))
        interval = student(gaps, -longest, longest)
    elif values <= {0, 1}:
        interval = bonett_price(gaps)
    else:
        interval = student(gaps, -1, 1)
    return Estimate(fmean(gaps), *interval)


def _values_by_group(run: ScoredRun, measure: str) -> dict[str, list[float]]:
    """A group is a pair of twins, or a row that has no twin."""
    if measure == PAIR_SUCCESS:
        return {pair: [success] for pair, success in pair_successes(run.row_scores).items()}
    values = defaultdict(list)
    for row_id, score in zip(run.row_ids, run.row_scores, strict=True):
        values[score.pair or row_id].append(score.values[measure])
    return values
