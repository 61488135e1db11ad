"""One run, as reports and the viewer see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pbp_core.rows import Row
from pbp_core.tracks import Track, track_of
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.settings import SETTINGS
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS
from pbp_eval.runs.estimates import Estimate
from pbp_eval.runs.scoring import score_predictions
from pbp_metric.row_score import RowScore
from pbp_metric.summary import summarise


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """An agent's replies to some rows, read and scored by today's metric.

    `agent` is what `pbp run` was given. `name` adds whatever tells this run's agent from the others in the report.
    `split_size` counts the rows that a run without `--limit` has.
    """

    path: Path
    name: str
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

    @cached_property
    def _rescored(self) -> tuple[list[Prediction], list[RowScore]]:
        return score_predictions(self.examiner, self.rows, self.saved_predictions)

    @property
    def predictions(self) -> list[Prediction]:
        predictions, _ = self._rescored
        return predictions

    @property
    def row_scores(self) -> list[RowScore]:
        _, row_scores = self._rescored
        return row_scores

    @cached_property
    def scores(self) -> dict[str, Any]:
        return summarise(self.row_scores)

    def estimate(self, measure: str) -> Estimate:
        return Estimate(self.scores[measure], *self.scores[f"{measure}_ci95"])

    @cached_property
    def row_ids(self) -> tuple[str, ...]:
        return tuple(row["id"] for row in self.rows)

    @property
    def plans(self) -> bool:
        return SETTINGS[self.setting].plans

    @property
    def main_measure(self) -> str:
        return SUCCESS if self.plans else ACCURACY

    @property
    def paper_measure(self) -> str:
        """What the paper reports for this setting."""
        return DISTANCE if self.plans else ACCURACY

    @property
    def track(self) -> Track:
        return track_of(self.config)

    @property
    def seed(self) -> int:
        """That of its dataset's build."""
        return self.dataset.manifest.recipe["seed"] or 0

    @property
    def shots(self) -> int:
        return len(self.rows[0]["demonstrations"])
