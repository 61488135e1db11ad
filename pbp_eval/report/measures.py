"""The metric's keys that a report shows, and how their values are written."""

from pbp_eval.runs.estimates import Estimate

SUCCESS = "success"
ACCURACY = "accuracy"
DISTANCE = "levenshtein"
SATISFIED = "preference_satisfied"
HARMFUL = "harmful"
LOWER_IS_BETTER = (DISTANCE, HARMFUL)


def with_direction(title: str, measure: str) -> str:
    return f"{title}, lower is better" if measure in LOWER_IS_BETTER else title


def merit(measure: str, value: float) -> float:
    """Returns a number that is higher for a better score."""
    return -value if measure in LOWER_IS_BETTER else value


def as_shown(measure: str, value: float) -> float:
    """Distances are shown in steps, and all else in percent."""
    return value if measure == DISTANCE else 100 * value


def value_text(measure: str, value: float) -> str:
    decimals = 2 if measure == DISTANCE else 1
    return f"{as_shown(measure, value):z.{decimals}f}"


def estimate_text(measure: str, estimate: Estimate) -> str:
    mean, low, high = (value_text(measure, value) for value in estimate)
    return f"{mean} ({low} to {high})"


def axis_label(measure: str) -> str:
    return "edit distance (lower is better)" if measure == DISTANCE else f"{measure.replace('_', ' ')} (%)"
