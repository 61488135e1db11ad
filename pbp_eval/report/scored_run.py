"""One run, as reports and the viewer see it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pbp_core.rows import Row
from pbp_core.tracks import Track, track_of
from pbp_core.tracks.base import Trial
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.report.measures import ACCURACY
from pbp_eval.runs.estimates import Estimate
from pbp_eval.runs.scoring import run_scores, score_predictions
from pbp_eval.tracks import EvalTrack, eval_track
from pbp_metric.row_score import RowScore


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """An agent's replies to some rows, read and scored by today's metric.

    `agent` is what `pbp run` was given. `own_name` adds its model and options, `short_name` is that with its paths
    cut short, and `folder_label` tells it from any other agent of that name in the report. `split_size` counts the
    rows that a run without `--limit` has.
    """

    path: Path
    own_name: str
    agent: str
    config: str
    split: str
    setting: str
    protocol: str
    modality: str
    dataset: DatasetReader
    split_size: int
    rows: Sequence[Row]
    saved_predictions: Sequence[Prediction]
    examiner: Examiner
    short_name: str = ""
    folder_label: str = ""

    @property
    def name(self) -> str:
        name = self.short_name or self.own_name
        return f"{name} [{self.folder_label}]" if self.folder_label else name

    @cached_property
    def _rescored(self) -> tuple[list[Prediction], list[RowScore]]:
        return score_predictions(self.examiner, [*self.rows] * self.repeats, self.saved_predictions)

    @property
    def repeats(self) -> int:
        return len(self.saved_predictions) // len(self.rows)

    @property
    def predictions(self) -> list[Prediction]:
        """One for each row: that of its first repeat, as are `row_scores`."""
        return self._rescored[0][: len(self.rows)]

    @property
    def row_scores(self) -> list[RowScore]:
        return self.sample_scores[: len(self.rows)]

    @property
    def sample_scores(self) -> list[RowScore]:
        """The scores of all repeats of all rows."""
        return self._rescored[1]

    @cached_property
    def scores(self) -> dict[str, Any]:
        return run_scores(self.sample_scores, self.saved_predictions)

    def estimate(self, measure: str) -> Estimate:
        return Estimate(self.scores[measure], *self.scores[f"{measure}_ci95"])

    @cached_property
    def row_ids(self) -> tuple[str, ...]:
        return tuple(row["id"] for row in self.rows)

    def values_by_unit(self, measure: str) -> dict[Hashable, list[float]]:
        """Returns the values of a measure in each unit of rows."""
        own = self.track.own_rates(self.sample_scores).get(measure)
        trials = own or [Trial(score.unit or score.id, score.id, score.values[measure]) for score in self.sample_scores]
        values = defaultdict(list)
        for unit, _, value in trials:
            values[unit].append(value)
        return values

    def on_rows(self, row_ids: Collection[str]) -> "ScoredRun":
        """Returns the run as it would be had it answered only these of its rows."""
        if len(row_ids) == len(self.rows):
            return self
        rows = [row for row in self.rows if row["id"] in row_ids]
        return replace(
            self, rows=rows, saved_predictions=[one for one in self.saved_predictions if one["id"] in row_ids]
        )

    @property
    def plans(self) -> bool:
        return SETTINGS[self.setting].plans

    @property
    def main_measure(self) -> str:
        """The score by which the run is ranked, drawn and compared."""
        return self.track.headline if self.plans else ACCURACY

    @property
    def track(self) -> Track:
        return track_of(self.config)

    @property
    def eval_track(self) -> EvalTrack:
        return eval_track(self.track)

    @property
    def fingerprint(self) -> str:
        """Names its split, with the hash of the split's rows."""
        return f"{self.config}/{self.split} {self.dataset.fingerprint(self.config, self.split)}"

    @property
    def seed(self) -> int:
        """That of its dataset's build."""
        return self.dataset.manifest.recipe["seed"] or 0


def grouped(runs: Iterable[ScoredRun], key: Callable[[ScoredRun], Hashable]) -> list[list[ScoredRun]]:
    """Returns the runs that share each value of `key`, in the order in which the values first occur."""
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def role_label(role: str, references: Sequence[ScoredRun]) -> str:
    """Returns a name such as `floor (hedge or guess)`, since the best floor may differ from run to run."""
    return f"{role} ({' or '.join(dict.fromkeys(run.agent for run in references))})"
