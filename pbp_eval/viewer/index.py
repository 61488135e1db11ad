"""The rows that can be browsed: those of a split, or of a run."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import pyarrow.compute as pc
import pyarrow.parquet as pq

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.tracks import EvalTrack, eval_track
from pbp_eval.viewer.review import Review
from pbp_eval.viewer.search import folded
from pbp_eval.viewer.track_viewer import viewer_of

# A list does without these, which are most of a split's size.
LARGE_COLUMNS = ("demonstrations", "related", "world", "scene_description")
# Few, since one row may hold thousands of recordings.
ROWS_PER_BATCH = 50


class SplitRef(NamedTuple):
    """One split of one config. The pages call a config a level."""

    level: str
    split: str


@dataclass(frozen=True)
class Listing:
    """All rows of a split or of a run. A run's also have `reviews`, by id, and `run` is its address."""

    level: str
    split: str
    run: str
    rows: Sequence[Row]
    reviews: Mapping[str, Review]

    @property
    def track(self) -> EvalTrack:
        return eval_track(track_of(self.level))

    @property
    def split_ref(self) -> SplitRef:
        return SplitRef(self.level, self.split)

    @cached_property
    def folded_texts(self) -> dict[str, str]:
        """What a search looks in, by id. It holds all that the list shows of a row."""
        viewer = viewer_of(self.track)
        by_id = {}
        for row in self.rows:
            texts = [row["id"], str(len(row["actions"])), *viewer.search_texts(row)]
            texts += [value for facet in viewer.facets(row) for value in facet.values()]
            if review := self.reviews.get(row["id"]):
                texts += [review.verdict, *review.reasons, *review.score.missed, *review.score.harms]
            by_id[row["id"]] = folded(" ".join(texts))
        return by_id


class ViewerIndex:
    """All that can be browsed: a dataset, and runs on it by their addresses."""

    def __init__(self, collection: RunCollection) -> None:
        self.dataset = collection.dataset
        self.notices = collection.notices
        self.unfinished = collection.unfinished
        self.runs = _by_address(collection.runs)
        self.of_split = lru_cache(maxsize=16)(self._of_split)
        self.of_run = lru_cache(maxsize=8)(self._of_run)
        self._ids_in = cache(self._read_ids)

    def splits_of(self, level: str) -> list[str]:
        return list(self.dataset.manifest.files[level])

    def all_splits(self) -> list[SplitRef]:
        """Every split that holds test points, the `test` splits first."""
        split_refs = [SplitRef(level, split) for level in self.dataset.point_configs for split in self.splits_of(level)]
        return sorted(split_refs, key=lambda split_ref: split_ref.split != "test")

    def splits_with(self, id_start: str) -> Iterator[SplitRef]:
        """Those that have a row whose id begins so."""
        for split_ref in self.all_splits():
            if any(row_id.startswith(id_start) for row_id in self._ids_in(split_ref)):
                yield split_ref

    def split_of(self, row_id: str, preferred: SplitRef) -> SplitRef | None:
        """Several splits may share a test point."""
        return next(
            (split_ref for split_ref in (preferred, *self.all_splits()) if row_id in self._ids_in(split_ref)), None
        )

    def split_of_run(self, address: str) -> SplitRef:
        return SplitRef(self.runs[address].config, self.runs[address].split)

    def runs_like(self, address: str) -> list[str]:
        """Returns the addresses of all runs by the agent of this one: itself first, and then those in its setting."""
        if not address:
            return []
        run = self.runs[address]
        of_agent = [other for other in self.runs if self.runs[other].name == run.name]
        return sorted(of_agent, key=lambda other: (other != address, self.runs[other].setting != run.setting))

    def runs_with(self, row_id: str) -> list[str]:
        """Returns the addresses of the runs that answered this row."""
        return [address for address, run in self.runs.items() if row_id in run.row_ids]

    def review(self, run: str, row_id: str) -> Review:
        review = self.of_run(run).reviews.get(row_id)
        if not review:
            raise UserError(f"The run {run} has no test point {row_id[:40]!r}.")
        return review

    def whole_row(self, split_ref: SplitRef, row_id: str) -> Row:
        path = self.dataset.table_file(*split_ref)
        with self.dataset.reading(path), pq.ParquetFile(path) as file:
            batches = file.iter_batches(ROWS_PER_BATCH)
            row: Row = next(row for batch in batches for row in batch.filter(pc.field("id") == row_id).to_pylist())
        return row

    def _of_split(self, split_ref: SplitRef) -> Listing:
        self.dataset.require_points(*split_ref)
        names = pq.read_schema(self.dataset.table_file(*split_ref)).names
        rows = list(self.dataset.rows(*split_ref, [name for name in names if name not in LARGE_COLUMNS]))
        return Listing(split_ref.level, split_ref.split, run="", rows=rows, reviews={})

    def _of_run(self, address: str) -> Listing:
        if address not in self.runs:
            raise UserError(no_such_run(address))
        run = self.runs[address]
        answers = zip(run.rows, run.predictions, run.row_scores, strict=True)
        reviews = {row["id"]: Review(row, prediction, score) for row, prediction, score in answers}
        return Listing(run.config, run.split, address, run.rows, reviews)

    def _read_ids(self, split_ref: SplitRef) -> frozenset[str]:
        return frozenset(row["id"] for row in self.dataset.rows(*split_ref, ["id"]))


def no_such_run(address: str) -> str:
    """Returns what to tell a user whose bookmark names a run that is not there."""
    return (
        f"The run “{address[:120]}” is not among this viewer's runs, so its answers are not shown. "
        "Choose another, or start `pbp view` again with that run's folder."
    )


def _by_address(runs: Sequence[ScoredRun]) -> dict[str, ScoredRun]:
    """An address says who answered what, and ends in a hash of the answers, so that it never means another run.

    It depends neither on the other runs nor on the folder, unless two folders hold the very same run.
    """
    by_address: dict[str, ScoredRun] = {}
    for run in runs:
        experiment = [run.agent.rpartition(":")[2], run.config, run.split, run.setting]
        turns = [[turn["reply"] for turn in saved.get("turns", ())] for saved in run.saved_predictions]
        replies = [saved["reply"] for saved in run.saved_predictions]
        address = "-".join(
            [
                *re.findall(r"\w+", " ".join(experiment), re.ASCII),
                _hash(run.own_name, experiment, run.row_ids, replies, turns),
            ]
        )
        by_address[f"{address}-{_hash(str(run.path.resolve()))}" if address in by_address else address] = run
    return by_address


def _hash(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:8]
