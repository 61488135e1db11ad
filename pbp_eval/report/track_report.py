"""What a track adds to a report. Its `report.py` subclasses `TrackReport`, and names an instance `PART`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.figures.plotting import ReportFigure
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table
from pbp_eval.tracks import EvalTrack


class TrackReport:
    """A track's part of a report. The methods are given the runs of that track alone, and there may be none."""

    # What each reference agent does, for the note above a table of scores.
    roles: ClassVar[Mapping[str, str]] = {
        "hedge": "looks at no demonstration",
        "guess": "follows a random rival",
        "copy": "copies a random demonstration",
        "nearest": "copies the most similar demonstration",
        "induction": "is the ceiling",
    }
    # Scores that an agent can raise without raising the headline score, and which therefore name no winner.
    partial_credit: ClassVar[Sequence[str]] = ()

    def tables(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> Iterable[Table]:
        """Returns the track's own tables. Those without rows are left out of the report."""
        return ()

    def figures(self, collection: RunCollection, runs: Sequence[ScoredRun]) -> Iterable[ReportFigure]:
        """Returns all the track's own figures, even those without panels, whose old files must be removed."""
        return ()

    def averaged(self, runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
        """Returns the sets of runs whose mean gets a line of its own in a table of scores."""
        return []

    def published(self, runs: Sequence[ScoredRun], measure: str) -> str:
        """Returns the figure that a paper gives for the mean of these runs, or else an empty string."""
        return ""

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


def report_of(track: EvalTrack) -> TrackReport:
    """Returns the track's part of a report."""
    return track.part("report", TrackReport())
