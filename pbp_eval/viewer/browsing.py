"""The rows that the pages list: those of a split, or of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from pbp_core.rows import Row
from pbp_core.support.errors import require_choice
from pbp_eval.report.collection import RunCollection
from pbp_eval.viewer.review import Review

COLUMN_OF_FILTER: dict[str, Literal["topic", "preference", "scene"]] = {
    "topic": "topic",
    "label": "preference",
    "scene": "scene",
}


@dataclass(frozen=True)
class Listing:
    """All rows of a split or of a run. A run's also have `reviews`, by id, and `run` is its number, as text."""

    level: str
    split: str
    run: str
    rows: Sequence[Row]
    reviews: Mapping[str, Review]

    def values_of(self, filter_name: str) -> list[str]:
        return sorted({row[COLUMN_OF_FILTER[filter_name]] for row in self.rows})


@dataclass(frozen=True)
class Selection:
    """A listing, narrowed by the user. `filters` has the values that each filter lets through; none means all."""

    listing: Listing
    filters: Mapping[str, Sequence[str]]
    failures_only: bool

    @property
    def rows(self) -> list[Row]:
        rows = list(self.listing.rows)
        for name, values in self.filters.items():
            if values:
                rows = [row for row in rows if row[COLUMN_OF_FILTER[name]] in values]
        if self.failures_only:
            rows = [row for row in rows if self.listing.reviews[row["id"]].is_failure]
        return rows

    @property
    def parameters(self) -> dict[str, Any]:
        """Those of an address that leads back to this selection."""
        listing = self.listing
        failures = "on" if self.failures_only else ""
        return {
            "level": listing.level,
            "split": listing.split,
            "run": listing.run,
            **self.filters,
            "failures": failures,
        }

    def neighbours(self, row_id: str) -> dict[str, str]:
        """The ids before and after a row, under the texts of their links."""
        ids = [row["id"] for row in self.rows]
        if row_id not in ids:
            return {}
        position = ids.index(row_id)
        neighbours = {}
        if position > 0:
            neighbours["Previous"] = ids[position - 1]
        if position + 1 < len(ids):
            neighbours["Next"] = ids[position + 1]
        return neighbours


class Library:
    """All that can be browsed: a dataset, and runs on it by their numbers."""

    def __init__(self, collection: RunCollection) -> None:
        self.dataset = collection.dataset
        self.notices = collection.notices
        self.runs = {str(number): run for number, run in enumerate(collection.runs, 1)}
        self.listing = lru_cache(maxsize=8)(self._listing)

    def _listing(self, level: str, split: str, run_number: str) -> Listing:
        """A run, if one is chosen, decides the level and the split."""
        if not run_number:
            require_choice("level", level, self.dataset.point_configs)
            return Listing(level, split, run="", rows=list(self.dataset.rows(level, split)), reviews={})
        require_choice("run", run_number, self.runs)
        run = self.runs[run_number]
        answers = zip(run.rows, run.predictions, run.row_scores, strict=True)
        reviews = {row["id"]: Review(prediction, score) for row, prediction, score in answers}
        return Listing(run.config, run.split, run_number, run.rows, reviews)
