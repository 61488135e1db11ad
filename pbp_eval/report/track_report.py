"""What a track adds to a report. Its `report.py` subclasses `TrackReport`, and names an instance `PART`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import ClassVar

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.plotting import ReportFigure
from pbp_eval.report.measures import DISTANCE
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import ReportTables
from pbp_eval.tracks import EvalTrack


class TrackReport:
    """A track's part of a report. The methods are given the runs of that track alone, and there may be none."""

    # What each reference agent does, for the caption of a table of scores.
    roles: ClassVar[Mapping[str, str]] = {
        "hedge": "looks at no demonstration",
        "guess": "follows a random rival",
        "copy": "copies a random demonstration",
        "nearest": "copies the most similar demonstration",
        "induction": "works out the preference by rule",
    }
    # What readers call the splits, settings and measures. Any other is called by its name, with spaces.
    words: ClassVar[Mapping[str, str]] = {
        "test": "test set",
        "train": "training set",
        "validation": "validation set",
        "preference": "label prediction",
        "preference-blind": "blind label prediction",
        "two-stage-blind": "blind two-stage",
        "two-stage-gt": "two-stage with the true preference",
        DISTANCE: "edit distance",
    }
    # Scores that an agent can raise without raising the headline score, and which therefore name no winner.
    partial_credit: ClassVar[Sequence[str]] = ()

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> Iterable[ReportTables]:
        """Returns all the track's own tables, even those without lines, which say what they need."""
        return ()

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> Iterable[ReportFigure]:
        """Returns all the track's own figures, even those without panels, whose old files must be removed."""
        return ()

    def averaged(self, configs: Sequence[str], measure: str) -> Sequence[str]:
        """Returns those of a table's configs whose mean gets a column of its own."""
        return configs

    def published(self, runs: Sequence[ScoredRun], measure: str) -> tuple[str, float] | None:
        """Returns what a paper calls the model of these runs, and the mean that it gives for them, if it does."""
        return None

    def is_paired(self, run: ScoredRun) -> bool:
        """Returns whether a report of many runs lists this one's paired differences."""
        return True

    def topic_measure(self, run: ScoredRun) -> str:
        """Returns the score that is broken down by topic."""
        return run.main_measure

    def topic_values(self, run: ScoredRun) -> Iterable[tuple[str, str | None, float]]:
        """Returns the topic, the unit and the value of each thing that `topic_measure` counts."""
        for score in run.sample_scores:
            yield score.row["topic"], score.unit or score.id, score.values[run.main_measure]


@cache
def report_of(track: EvalTrack) -> TrackReport:
    """Returns the track's part of a report."""
    return track.part("report", TrackReport())


def in_words(run: ScoredRun, name: str) -> str:
    """Returns what readers call a split, a setting or a measure on the run's track."""
    return report_of(run.eval_track).words.get(name, name.replace("_", " "))


def legend_name(run: ScoredRun) -> str:
    """Returns the run's agent and setting, for a figure."""
    return f"{run.name}, {in_words(run, run.setting)}"
