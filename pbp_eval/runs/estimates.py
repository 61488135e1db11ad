"""Scores with their intervals, and the mean of several."""

from collections.abc import Sequence
from math import hypot
from statistics import fmean
from typing import NamedTuple


class Estimate(NamedTuple):
    """A mean with the ends of its 95% interval."""

    mean: float
    low: float
    high: float


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """They come from different configs, so their errors are independent and add in quadrature, on each side apart."""
    mean = fmean(estimate.mean for estimate in estimates)
    below = hypot(*(estimate.mean - estimate.low for estimate in estimates)) / len(estimates)
    above = hypot(*(estimate.high - estimate.mean for estimate in estimates)) / len(estimates)
    return Estimate(mean, mean - below, mean + above)
