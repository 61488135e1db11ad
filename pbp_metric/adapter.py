"""The scoring code as an `evaluate.Metric`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import datasets
import evaluate

from pbp_metric.scoring import ROW_COLUMNS, paired, score

DESCRIPTION = "Scores preference labels and plans for the PbP benchmark; plans are also executed."
INPUTS = """
Args:
    predictions: one a reference: text for a label; a list of steps or text for a plan;
        a dict with `preference`, `actions` or both for a dataset row.
    references: all labels, all lists of steps, or all dataset rows.
    labels: the labels of a custom catalogue.
Returns:
    `count`, `unparsed`, and the means that the references allow, each with its `_ci95`.
"""


class Metric(evaluate.Metric):  # type: ignore[misc]
    """Every input travels as JSON in one string schema.

    With alternative schemas, `evaluate` lets the first row choose and silently mangles the rows that differ.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        # On disk, jobs that run at once wait for each other's cache locks.
        if options.get("num_process", 1) == 1:
            options["keep_in_memory"] = True
        super().__init__(*args, **options)

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features(predictions=datasets.Value("string"), references=datasets.Value("string"))
        return evaluate.MetricInfo(description=DESCRIPTION, citation="", inputs_description=INPUTS, features=features)

    def add(self, *, prediction: Any = None, reference: Any = None, **named: Any) -> None:
        """Add one prediction and its reference."""
        # `evaluate.combine` passes them under the plural names.
        prediction, reference = named.pop("predictions", prediction), named.pop("references", reference)
        self.add_batch(predictions=[prediction], references=[reference], **named)

    def add_batch(self, *, predictions: Any = None, references: Any = None, **unknown: Any) -> None:
        """Add several predictions and their references."""
        predictions, references = paired(predictions, references)
        rows = [{c: r[c] for c in ROW_COLUMNS if c in r} if isinstance(r, Mapping) else r for r in references]
        super().add_batch(predictions=_encoded(predictions), references=_encoded(rows), **unknown)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score these rows and all that were added since the last call."""
        if predictions is None and references is None and self.writer is None and self.num_process == 1:
            raise ValueError("There are no rows to score: pass predictions and references, or add some first.")
        return super().compute(predictions=predictions, references=references, **options)

    def _compute(self, predictions: list[str], references: list[str], labels: Iterable[str] | None = None) -> Any:
        return score([json.loads(p) for p in predictions], [json.loads(r) for r in references], labels)


def _encoded(values: Iterable[Any]) -> list[str]:
    return [json.dumps(value, default=_as_list) for value in values]


def _as_list(value: Any) -> Any:
    """pandas and NumPy hand lists over as arrays."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"Cannot score a {type(value).__name__}: use text, lists of text, and dicts of those.")
    return value.tolist()
