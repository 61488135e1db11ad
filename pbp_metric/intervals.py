"""95% confidence intervals."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import sqrt
from statistics import NormalDist, fmean, pstdev, stdev

from scipy.special import stdtrit

_UPPER = 0.975


def interval(
    values: Sequence[float],
    groups: Sequence[Hashable],
    lowest: float,
    highest: float,
    rows: Sequence[Hashable] | None = None,
    few_groups: bool = False,
) -> list[float]:
    """Returns the interval of a mean that must lie between `lowest` and `highest`.

    Values of one group need not be independent. Values of one of the `rows` are samples of it, and count once.
    With `few_groups`, a rate's interval allows for how little they tell of their spread (Korn and Graubard, 1998).
    """
    rows = range(len(values)) if rows is None else rows
    count, row_count = len(set(groups)), _effective_count(rows)
    # A share that is 0 in every row is no surer than a rate that is, but Student's interval would be a point.
    is_rate = (lowest, highest) == (0, 1) and set(values) <= {0, 1}
    if count == len(set(rows)) and is_rate:
        return wilson(values, row_count)
    if count == len(values):
        return student(values, lowest, highest)
    mean, variance = fmean(values), variance_of_mean(values, groups)
    if is_rate:
        # As many independent rows would give this variance. It is never taken for more rows than there are.
        effective = min(row_count, mean * (1 - mean) / variance if variance else count)
        if few_groups and variance:
            effective = max(1, effective * (NormalDist().inv_cdf(_UPPER) / float(stdtrit(count - 1, _UPPER))) ** 2)
        return wilson(values, effective)
    if count < 2:
        return [float(lowest), float(highest)]
    half = float(stdtrit(count - 1, _UPPER)) * sqrt(variance)
    return [max(float(lowest), mean - half), min(float(highest), mean + half)]


def _effective_count(rows: Sequence[Hashable]) -> float:
    """Returns how many different rows there are, or fewer if some weigh more than others (Kish's formula)."""
    return len(rows) ** 2 / sum(samples**2 for samples in Counter(rows).values())


def variance_of_mean(values: Sequence[float], groups: Sequence[Hashable]) -> float:
    """The cluster-robust estimate. One group gives none, and so 0."""
    mean = fmean(values)
    deviations: dict[Hashable, float] = defaultdict(float)
    for value, group in zip(values, groups, strict=True):
        deviations[group] += value - mean
    count = len(deviations)
    if count < 2:
        return 0.0
    return count / (count - 1) * sum(deviation**2 for deviation in deviations.values()) / len(values) ** 2


def wilson(hits: Sequence[float], effective_count: float | None = None) -> list[float]:
    """For a rate. Unlike the normal approximation, it does not shrink to a point at 0 or 1."""
    n = effective_count or len(hits)
    rate, z = fmean(hits), NormalDist().inv_cdf(_UPPER)
    centre, half = rate + z * z / (2 * n), z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    scale = 1 + z * z / n
    return [max(0.0, min(rate, (centre - half) / scale)), min(1.0, max(rate, (centre + half) / scale))]


def bonett_price(gaps: Sequence[float]) -> list[float]:
    """For the difference of two rates on the same rows. A gap is that of one row, or the mean of a unit's rows.

    One gap of each sign is added, so runs that agree on a few rows are not thereby shown equal.
    """
    padded = [*gaps, 1, -1]
    mean, half = fmean(padded), NormalDist().inv_cdf(_UPPER) * pstdev(padded) / sqrt(len(padded))
    return [max(-1.0, mean - half), min(1.0, mean + half)]


def student(values: Sequence[float], lowest: float, highest: float) -> list[float]:
    """For a mean that must lie between `lowest` and `highest`. One value tells nothing, so it gets that whole range."""
    if len(values) < 2:
        return [float(lowest), float(highest)]
    mean, half = fmean(values), float(stdtrit(len(values) - 1, _UPPER)) * stdev(values) / sqrt(len(values))
    return [max(float(lowest), mean - half), min(float(highest), mean + half)]
