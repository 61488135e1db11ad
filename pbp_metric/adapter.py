"""The scoring code as an `evaluate.Metric`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import datasets
import evaluate

from pbp_metric.inputs import ROW_COLUMNS, paired, plain
from pbp_metric.scoring import score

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
    """PbP's metric, with `add`, `add_batch` and `compute`.

    Every input travels as JSON in one string schema. With alternative schemas, `evaluate` lets the first row choose,
    and silently mangles the rows that differ.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        # On disk, programs that run at once wait for each other's cache locks.
        if options.get("num_process", 1) == 1:
            options["keep_in_memory"] = True
        super().__init__(*args, **options)
        self._added_batches: list[dict[str, list[str]]] = []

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
        batch = {"predictions": _encoded(predictions), "references": _encoded(map(_scored_columns, references))}
        super().add_batch(**batch, **unknown)
        self._added_batches.append(batch)

    def compute(self, *, predictions: Any = None, references: Any = None, **options: Any) -> Any:
        """Score these rows and all that were added since the last call. If that fails, the added ones are kept."""
        if predictions is None and references is None and self.writer is None and self.num_process == 1:
            raise ValueError("There are no rows to score: pass predictions and references, or add some first.")
        added = list(self._added_batches)
        try:
            scores = super().compute(predictions=predictions, references=references, **options)
        except Exception:
            self._added_batches = added
            if self.writer is None and self.num_process == 1:  # `evaluate` has thrown its rows away
                for batch in added:
                    super().add_batch(**batch)
            raise
        self._added_batches = []
        return scores

    def _compute(self, predictions: list[str], references: list[str], labels: Iterable[str] | None = None) -> Any:
        return score(map(json.loads, predictions), map(json.loads, references), labels)


def _scored_columns(reference: Any) -> Any:
    if isinstance(reference, Mapping):
        return {column: reference[column] for column in ROW_COLUMNS if column in reference}
    return reference


def _encoded(values: Iterable[Any]) -> list[str]:
    return [json.dumps(value, default=_as_plain) for value in values]


def _as_plain(value: Any) -> Any:
    if plain(value) is value:
        raise ValueError(f"Cannot score a {type(value).__name__}: use text, lists of text, and dicts of those.")
    return plain(value)
