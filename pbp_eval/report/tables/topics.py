"""The table of scores by topic."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import estimate_text, value_text
from pbp_eval.report.ranking import ranking_keys
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import report_of
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import interval

HEADER = ("agent", "level", "run", "measure", "topic", "count", "score (95%)", "floor")
NOTE = "In percent, for the runs that are ranked or on test, with each run's weakest topic first."


def by_topic(collection: RunCollection) -> Table:
    ranked = {
        run
        for key in ranking_keys(collection.runs)
        for own in grouped(collection.runs, lambda run: run.name)
        for run in key.runs_among(own)
    }
    runs = [run for run in collection.runs if run in ranked or run.split == "test"]
    lines = [line for run in runs for line in _topic_lines(collection, run)]
    return Table("topics", "Scores by topic", NOTE, HEADER, lines, HEADER[:4], is_detail=True)


def _topic_lines(collection: RunCollection, run: ScoredRun) -> Iterator[list[str]]:
    measure = report_of(run.eval_track).topic_measure(run)
    floors = list(map(_values_by_topic, collection.floors(run)))
    by_topic = _values_by_topic(run)
    for topic in sorted(by_topic, key=lambda topic: (fmean(by_topic[topic][0]), topic)):
        values, units = by_topic[topic]
        score = estimate_text(measure, Estimate(fmean(values), *interval(values, units, 0, 1)))
        floor = value_text(measure, max(fmean(floor[topic][0]) for floor in floors))
        yield [run.name, run.config, f"{run.split}, {run.setting}", measure, topic, str(len(values)), score, floor]


def _values_by_topic(run: ScoredRun) -> dict[str, tuple[list[float], list[str | None]]]:
    """Returns each topic's values, and the unit of each."""
    by_topic: dict[str, tuple[list[float], list[str | None]]] = defaultdict(lambda: ([], []))
    for topic, unit, value in report_of(run.eval_track).topic_values(run):
        values, units = by_topic[topic]
        values.append(value)
        units.append(unit)
    return by_topic
