"""The rows that the pages list: those of a split, or of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pbp_core.rows import Row
from pbp_core.support.errors import require_choice
from pbp_dataset.reader import DatasetReader
from pbp_eval.report.results import Result
from pbp_eval.viewer.review import Review

# Each filter, with its column.
FILTERS: dict[str, Literal["topic", "preference", "scene"]] = {
    "topic": "topic",
    "label": "preference",
    "scene": "scene",
}


@dataclass(frozen=True)
class Listing:
    """`run` is a position among the runs, as text; `reviews` are by id."""

    level: str
    split: str
    run: str
    rows: Sequence[Row]
    reviews: Mapping[str, Review]

    def choices(self, name: str) -> list[str]:
        return sorted({row[FILTERS[name]] for row in self.rows})

    def filtered(self, wanted: Mapping[str, Sequence[str]], failures: bool) -> list[Row]:
        return [
            row
            for row in self.rows
            if all(row[FILTERS[name]] in values for name, values in wanted.items() if values)
            and not (failures and self.reviews and not self.reviews[row["id"]].faults)
        ]


class Library:
    def __init__(self, dataset: DatasetReader, runs: Sequence[Result]) -> None:
        self.dataset, self.runs = dataset, {str(number): run for number, run in enumerate(runs, 1)}
        self.listing = lru_cache(maxsize=8)(self._listing)

    def _listing(self, level: str, split: str, run: str) -> Listing:
        """A run decides the level and the split."""
        if not run:
            require_choice("level", level, self.dataset.point_configs)
            return Listing(level, split, "", list(self.dataset.rows(level, split)), {})
        require_choice("run", run, self.runs)
        result = self.runs[run]
        answers = zip(result.rows, result.predictions, result.by_row, strict=True)
        reviews = {row["id"]: Review(row, prediction, score) for row, prediction, score in answers}
        return Listing(result.level, result.split, run, result.rows, reviews)
