"""The table of scores by topic."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from statistics import fmean
from typing import NamedTuple

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import WISHES_MET, estimate_text, value_text
from pbp_eval.report.ranking import ranking_keys
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import interval
from pbp_metric.summary import groups_of

HEADER = ("agent", "level", "run", "measure", "topic", "count", "score (95%)", "floor")
NOTE = (
    "In percent, for the runs that are ranked or on test, with each run's weakest topic first. Households count wishes."
)


class Mark(NamedTuple):
    """Whether one row or wish was right. Marks of one `group` are not independent."""

    value: float
    group: Hashable


def by_topic(collection: RunCollection) -> Table:
    ranked = {
        run
        for key in ranking_keys(collection.runs)
        for own in grouped(collection.runs, lambda run: run.name)
        for run in key.runs_among(own)
    }
    runs = [run for run in collection.runs if run in ranked or run.split == "test"]
    lines = [line for run in runs for line in _lines(collection, run)]
    return Table("topics", "Scores by topic", NOTE, HEADER, lines, HEADER[:4], is_detail=True)


def _lines(collection: RunCollection, run: ScoredRun) -> Iterator[list[str]]:
    floors = list(map(_marks_by_topic, collection.floors(run)))
    measure = WISHES_MET if WISHES_MET in run.scores else run.main_measure
    marks = _marks_by_topic(run)
    estimates = {topic: _estimate(marks[topic]) for topic in sorted(marks)}
    for topic in sorted(estimates, key=lambda topic: estimates[topic].mean):
        score = estimate_text(measure, estimates[topic])
        of_floor = value_text(measure, max(_estimate(floor[topic]).mean for floor in floors))
        count = str(len(marks[topic]))
        yield [run.name, run.config, f"{run.split}, {run.setting}", measure, topic, count, score, of_floor]


def _marks_by_topic(run: ScoredRun) -> dict[str, list[Mark]]:
    marks = defaultdict(list)
    for row, score, group in zip(run.rows, run.row_scores, groups_of(run.row_scores), strict=True):
        if score.wishes:
            for wish, (_, holds) in zip(row["wishes"], score.wishes, strict=True):
                marks[wish["topic"]].append(Mark(float(holds), group))
        else:
            marks[row["topic"]].append(Mark(score.values[run.main_measure], group))
    return marks


def _estimate(marks: list[Mark]) -> Estimate:
    values = [mark.value for mark in marks]
    return Estimate(fmean(values), *interval(values, [mark.group for mark in marks], 0, 1))
