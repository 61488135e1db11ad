"""What all figures share."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS, as_shown
from pbp_eval.report.scored_run import ScoredRun

AXIS_LABELS = {SUCCESS: "success (%)", ACCURACY: "accuracy (%)", DISTANCE: "edit distance"}
# Told apart with any colour vision.
ORANGE = "#d55e00"
YELLOW = "#f0c75e"
BLUE = "#56b4e9"
GREEN = "#0b7a5b"
LONGEST_OPTION = 14
LONGEST_NAME = 44


class Picture(NamedTuple):
    """A finished figure. `name` is its anchor in the page, and its file's stem."""

    name: str
    title: str
    note: str
    png: bytes


def panels(rows: int, columns: int, row_inches: float) -> tuple[Figure, Any]:
    """A figure, and its axes as an array `[row, column]`."""
    figure = Figure((max(7.0, 4.6 * columns), row_inches * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def as_png(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=110)
    return file.getvalue()


def means(runs: Sequence[ScoredRun], measure: str) -> list[float]:
    return [as_shown(measure, run.scores[measure]) for run in runs]


def whiskers(runs: Sequence[ScoredRun], measure: str) -> list[list[float]]:
    """How far the intervals reach below the means, and how far above."""
    estimates = [run.estimate(measure) for run in runs]
    below = [as_shown(measure, estimate.mean - estimate.low) for estimate in estimates]
    above = [as_shown(measure, estimate.high - estimate.mean) for estimate in estimates]
    return [below, above]


def short_name(run: ScoredRun) -> str:
    """Its name without folders, models' owners and long options."""
    words = [word for word in run.name.split() if "=" not in word or len(word) <= LONGEST_OPTION]
    last_parts = [word.split("/")[-1] for word in words]
    return " ".join(last_parts)[:LONGEST_NAME]
