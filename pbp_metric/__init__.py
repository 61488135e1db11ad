"""PbP's metric: `evaluate.load("pbp_metric")` beside a built dataset, or `pbp_metric.load()` anywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

__all__ = ["load", "score_row"]

SCRIPT = Path(__file__).with_name("pbp_metric.py")


def load(**options: Any) -> Any:
    """The `evaluate` metric. `options` are those of `evaluate.load`."""
    import evaluate  # takes seconds, and the scoring code needs none of it

    return evaluate.load(str(SCRIPT), **options)


def score_row(prediction: Mapping[str, Any] | None, row: Mapping[str, Any]) -> dict[str, Any]:
    """One row's scores, for a dict with `preference`, `actions` or both. It is pure, and safe in threads.

    Beside the metric's keys it gives, in plain words, `failure` (the step that could not be done and why, or `None`),
    `missed` (each condition that does not hold) and `harms`.
    """
    from pbp_metric.scoring import score_one

    return score_one(prediction, row).as_dict()
