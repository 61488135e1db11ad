"""PbP's metric: `evaluate.load("pbp_metric")` beside a built dataset, or `pbp_metric.load()` anywhere."""

from pathlib import Path
from typing import Any

__all__ = ["load"]

SCRIPT = Path(__file__).with_name("pbp_metric.py")


def load(**options: Any) -> Any:
    """The `evaluate` metric. `options` are those of `evaluate.load`."""
    import evaluate  # takes seconds, and the scoring code needs none of it

    return evaluate.load(str(SCRIPT), **options)
