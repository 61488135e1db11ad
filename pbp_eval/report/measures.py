"""The metric's keys that a report shows, and how their values are written."""

from typing import NamedTuple

SUCCESS = "success"
ACCURACY = "accuracy"
DISTANCE = "levenshtein"
SATISFIED = "preference_satisfied"
HARMFUL = "harmful"


class Estimate(NamedTuple):
    """A mean with the ends of its 95% interval."""

    mean: float
    low: float
    high: float


def as_shown(measure: str, value: float) -> float:
    """Distances are shown in steps, and all else in percent."""
    return value if measure == DISTANCE else 100 * value


def value_text(measure: str, value: float) -> str:
    decimals = 2 if measure == DISTANCE else 1
    return f"{as_shown(measure, value):.{decimals}f}"


def estimate_text(measure: str, estimate: Estimate) -> str:
    mean, low, high = (value_text(measure, value) for value in estimate)
    return f"{mean} ({low} to {high})"
