"""95% confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist, fmean, stdev

from scipy.special import stdtrit

_UPPER = 0.975


def wilson(hits: Sequence[float]) -> list[float]:
    """For a rate. Unlike the normal approximation, it does not shrink to a point at 0 or 1."""
    n, rate, z = len(hits), fmean(hits), NormalDist().inv_cdf(_UPPER)
    centre, half = rate + z * z / (2 * n), z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    scale = 1 + z * z / n
    return [max(0.0, min(rate, (centre - half) / scale)), min(1.0, max(rate, (centre + half) / scale))]


def bonett_price(gaps: Sequence[float]) -> list[float]:
    """For the difference of two rates on the same rows. Runs that agree on a few rows are not thereby shown equal."""
    n = len(gaps) + 2
    up, down = ((gaps.count(gap) + 1) / n for gap in (1, -1))
    half = NormalDist().inv_cdf(_UPPER) * sqrt((up + down - (up - down) ** 2) / n)
    return [max(-1.0, up - down - half), min(1.0, up - down + half)]


def student(values: Sequence[float], lowest: float, highest: float) -> list[float]:
    """For a mean that must lie between `lowest` and `highest`. One value tells nothing, so it gets that whole range."""
    if len(values) < 2:
        return [float(lowest), float(highest)]
    mean, half = fmean(values), float(stdtrit(len(values) - 1, _UPPER)) * stdev(values) / sqrt(len(values))
    return [max(float(lowest), mean - half), min(float(highest), mean + half)]
