"""The table of scores by topic."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from pbp_eval.report.collection import RunCollection, floor_of
from pbp_eval.report.measures import estimate_text, value_text
from pbp_eval.report.ranking import rankings
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import wilson

HEADER = ("agent", "level", "run", "measure", "topic", "count", "score (95%)", "floor")
NOTE = "In percent, for the runs that are ranked or on test, with each run's weakest topic first."


def by_topic(collection: RunCollection) -> Table:
    ranked = {
        run for standings in rankings(collection.runs).values() for standing in standings for run in standing.runs
    }
    runs = [run for run in collection.runs if run in ranked or run.split == "test"]
    lines = [line for run in runs for line in _lines(collection, run)]
    return Table("topics", "Scores by topic", NOTE, HEADER, lines, HEADER[:4], is_detail=True)


def _lines(collection: RunCollection, run: ScoredRun) -> Iterator[list[str]]:
    [floor] = collection.reference_runs(floor_of(run.track), [run])
    floor_values = _values_by_topic(floor)
    measure = run.main_measure
    for topic, values in sorted(_values_by_topic(run).items(), key=lambda item: (fmean(item[1]), item[0])):
        score = estimate_text(measure, Estimate(fmean(values), *wilson(values)))
        of_floor = value_text(measure, fmean(floor_values[topic]))
        yield [run.name, run.config, f"{run.split}, {run.setting}", measure, topic, str(len(values)), score, of_floor]


def _values_by_topic(run: ScoredRun) -> dict[str, list[float]]:
    values = defaultdict(list)
    for row, score in zip(run.rows, run.row_scores, strict=True):
        values[row["topic"]].append(score.values[run.main_measure])
    return values
