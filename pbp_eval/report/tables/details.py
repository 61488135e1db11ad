"""The tables of details: scores by topic, paired differences, and each run's commonest mistakes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from statistics import fmean

from pbp_core.rows import Row
from pbp_core.tasks.task import Task
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SATISFIED, SUCCESS, estimate_text, value_text
from pbp_eval.report.ranking import paired_lead, ranking_keys
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.table import Table
from pbp_eval.report.track_report import report_of
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import interval

TOPICS_HEADER = ("agent", "level", "run", "measure", "topic", "count", "score (95%)", "floor")
TOPICS_NOTE = "In percent, for the runs that are ranked or on test, with each run's weakest topic first."
PAIRED_MEASURES = (SUCCESS, ACCURACY, DISTANCE, SATISFIED)
PAIRED_HEADER = ("level", "A", "B", "measure", "rows", "B - A (95%)", "really better")
PAIRED_NOTE = (
    f"B less A, row by row; rates in points. For {DISTANCE}, lower is better. One is really better if the interval "
    "leaves out 0. Rows that depend on each other count as one. Only runs on the same rows are paired. "
    "Give two runs to pair any two."
)
MISTAKES_PER_RUN = 5
RUN_COLUMNS = ("agent", "level", "run")
# The cells that say what went wrong in one row.
Mistake = tuple[str, ...]
MistakeFinder = Callable[[ScoredRun], Iterable[Mistake]]


def detail_tables(collection: RunCollection) -> list[Table]:
    labelling = [run for run in collection.runs if ACCURACY in run.scores]
    planning = [run for run in collection.runs if run.plans]
    return [
        _by_topic(collection),
        _differences(collection),
        _commonest("confusions", "Most confused labels", ["true", "given"], labelling, _wrong_labels),
        _commonest("failures", "Why plans failed", ["cause"], planning, _causes_of_failure),
        _commonest("harms", "Commonest harms, where each plan ended or failed", ["harm"], planning, _harms_done),
    ]


def _commonest(name: str, title: str, columns: list[str], runs: list[ScoredRun], mistakes_of: MistakeFinder) -> Table:
    lines = [
        [run.name, run.config, f"{run.split}, {run.setting}", *mistake, f"{count} of {len(run.rows)}"]
        for run in runs
        for mistake, count in Counter(mistakes_of(run)).most_common(MISTAKES_PER_RUN)
    ]
    return Table(name, title, "", (*RUN_COLUMNS, *columns, "rows"), lines, RUN_COLUMNS, is_detail=True)


def _wrong_labels(run: ScoredRun) -> Iterator[Mistake]:
    for row, prediction in zip(run.rows, run.predictions, strict=True):
        given = prediction["preference"]
        if not given:
            yield "any", "no readable label"
        elif given != row["preference"]:
            yield row["preference"], given


def _causes_of_failure(run: ScoredRun) -> Iterator[Mistake]:
    for row, score in zip(run.rows, run.row_scores, strict=True):
        if score.failure:
            yield (_without_names(score.failure.reason, row),)
        elif score.shortfall:
            yield (score.shortfall,)


def _harms_done(run: ScoredRun) -> Iterator[Mistake]:
    for row, score in zip(run.rows, run.row_scores, strict=True):
        once_each = dict.fromkeys(_without_names(harm, row) for harm in score.harms)
        yield from ((harm,) for harm in once_each)


def _without_names(reason: str, row: Row) -> str:
    """With X for each thing, so that the same cause in different scenes is counted as one."""
    real_thing = "|".join(map(re.escape, Task.from_json(row["world"]).world.things))
    invented_thing = "(?<=there is no ).*"
    return re.sub(rf"{invented_thing}|\b({real_thing})\b", "X", reason)


def _by_topic(collection: RunCollection) -> Table:
    ranked = {
        run
        for key in ranking_keys(collection.runs)
        for own in grouped(collection.runs, lambda run: run.name)
        for run in key.runs_among(own)
    }
    runs = [run for run in collection.runs if run in ranked or run.split == "test"]
    lines = [line for run in runs for line in _topic_lines(collection, run)]
    return Table("topics", "Scores by topic", TOPICS_NOTE, TOPICS_HEADER, lines, TOPICS_HEADER[:4], is_detail=True)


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


def _differences(collection: RunCollection) -> Table:
    only_two = len(collection.runs) == 2
    lines = []
    for first, second in combinations(collection.runs, 2):
        if first.row_ids == second.row_ids and (only_two or _differ_in_one_way(first, second)):
            lines += [_paired_line(first, second, measure) for measure in _shared_measures(first, second)]
    return Table(
        "differences", "Paired differences", PAIRED_NOTE, PAIRED_HEADER, lines, ["level", "A", "B"], is_detail=True
    )


def _differ_in_one_way(first: ScoredRun, second: ScoredRun) -> bool:
    """A grid has thousands of pairs. These show the effect of one choice."""
    changed = [part for part in ("name", "split", "setting") if getattr(first, part) != getattr(second, part)]
    are_paired = all(report_of(run.eval_track).is_paired(run) for run in (first, second))
    return len(changed) == 1 and first.protocol == second.protocol and are_paired


def _shared_measures(first: ScoredRun, second: ScoredRun) -> list[str]:
    measures = dict.fromkeys((first.main_measure, *PAIRED_MEASURES, *first.track.own_measures))
    return [measure for measure in measures if measure in first.scores and measure in second.scores]


def _paired_line(first: ScoredRun, second: ScoredRun, measure: str) -> list[str]:
    names = [f"{run.name}, {run.split}, {run.setting}" for run in (first, second)]
    lead = paired_lead(second, first, measure)
    better = "neither"
    if measure in report_of(first.eval_track).partial_credit:
        better = f"see {first.main_measure}"
    elif lead.low > 0 or lead.high < 0:
        second_is_better = lead.mean < 0 if measure == DISTANCE else lead.mean > 0
        better = "B" if second_is_better else "A"
    return [first.config, *names, measure, str(len(first.rows)), estimate_text(measure, lead), better]
