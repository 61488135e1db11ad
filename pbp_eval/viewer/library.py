"""The rows that can be browsed: those of a split, or of a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import pyarrow.compute as pc
import pyarrow.parquet as pq

from pbp_core.rows import Row
from pbp_core.support.errors import UserError, require_choice
from pbp_eval.report.collection import RunCollection
from pbp_eval.viewer.review import Review

# A list does without these, which are most of a split's size.
LARGE_COLUMNS = ("demonstrations", "related", "world", "scene_description")
# Few, since one row may hold thousands of recordings.
ROWS_PER_BATCH = 50


class Place(NamedTuple):
    """One split of one config. The pages call a config a level."""

    level: str
    split: str


@dataclass(frozen=True)
class Listing:
    """All rows of a split or of a run. A run's also have `reviews`, by id, and `run` is its number, as text."""

    level: str
    split: str
    run: str
    rows: Sequence[Row]
    reviews: Mapping[str, Review]

    @property
    def place(self) -> Place:
        return Place(self.level, self.split)


class Library:
    """All that can be browsed: a dataset, and runs on it by their numbers."""

    def __init__(self, collection: RunCollection) -> None:
        self.dataset = collection.dataset
        self.notices = collection.notices
        self.unfinished = collection.unfinished
        self.runs = {str(number): run for number, run in enumerate(collection.runs, 1)}
        self.of_split = lru_cache(maxsize=16)(self._of_split)
        self.of_run = lru_cache(maxsize=8)(self._of_run)
        self._ids_in = cache(self._read_ids)

    def splits_of(self, level: str) -> list[str]:
        return list(self.dataset.manifest.files[level])

    def places(self) -> list[Place]:
        """Every split that holds test points, the `test` splits first."""
        places = [Place(level, split) for level in self.dataset.point_configs for split in self.splits_of(level)]
        return sorted(places, key=lambda place: place.split != "test")

    def places_with(self, id_start: str) -> Iterator[Place]:
        """Those that have a row whose id begins so."""
        for place in self.places():
            if any(row_id.startswith(id_start) for row_id in self._ids_in(place)):
                yield place

    def place_of(self, row_id: str, preferred: Place) -> Place | None:
        """Several splits may share a test point."""
        return next((place for place in (preferred, *self.places()) if row_id in self._ids_in(place)), None)

    def runs_with(self, row_id: str) -> list[str]:
        """The numbers of those that answered this row."""
        return [number for number, run in self.runs.items() if row_id in run.row_ids]

    def review(self, run_number: str, row_id: str) -> Review:
        review = self.of_run(run_number).reviews.get(row_id)
        if not review:
            raise UserError(f"Run {run_number} has no test point {row_id[:40]!r}.")
        return review

    def whole_row(self, place: Place, row_id: str) -> Row:
        path = self.dataset.table_file(*place)
        with self.dataset.reading(path), pq.ParquetFile(path) as file:
            batches = file.iter_batches(ROWS_PER_BATCH)
            row: Row = next(row for batch in batches for row in batch.filter(pc.field("id") == row_id).to_pylist())
        return row

    def _of_split(self, place: Place) -> Listing:
        self.dataset.require_points(*place)
        names = pq.read_schema(self.dataset.table_file(*place)).names
        rows = list(self.dataset.rows(*place, [name for name in names if name not in LARGE_COLUMNS]))
        return Listing(place.level, place.split, run="", rows=rows, reviews={})

    def _of_run(self, number: str) -> Listing:
        require_choice("run", number, self.runs)
        run = self.runs[number]
        answers = zip(run.rows, run.predictions, run.row_scores, strict=True)
        reviews = {row["id"]: Review(row, prediction, score) for row, prediction, score in answers}
        return Listing(run.config, run.split, number, run.rows, reviews)

    def _read_ids(self, place: Place) -> frozenset[str]:
        return frozenset(row["id"] for row in self.dataset.rows(*place, ["id"]))
