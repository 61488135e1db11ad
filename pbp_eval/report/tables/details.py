"""The tables of details: scores by topic, paired differences, and each run's commonest mistakes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from statistics import fmean

from pbp_core.rows import Row
from pbp_core.tasks.task import Task
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY, DISTANCE, SATISFIED, SUCCESS, merit, value_text
from pbp_eval.report.ranking import paired_lead, ranking_keys
from pbp_eval.report.scored_run import ScoredRun, grouped
from pbp_eval.report.tables.scores import rows_in_words
from pbp_eval.report.tables.table import Cell, Line, Number, ReportTables, score_cell
from pbp_eval.report.track_report import in_words, report_of
from pbp_eval.runs.estimates import Estimate
from pbp_metric.intervals import interval

TOPICS_NOTE = "For the runs that are ranked or on the test set, with each run's weakest topic first."
PAIRED_MEASURES = (SUCCESS, ACCURACY, DISTANCE, SATISFIED)
PAIRED_NOTE = (
    "The first less the second, row by row; rates in points. For edit distance, lower is better. One is really better "
    "if the interval leaves out 0. Rows that depend on each other count as one."
)
PAIRED_NEEDS = "two runs on the same rows. Among more than two, a pair may differ only in its agent, setting or split"
MISTAKES_PER_RUN = 5
# The cells that say what went wrong in one row.
Mistake = tuple[str, ...]
MistakeFinder = Callable[[ScoredRun], Iterable[Mistake]]


def detail_tables(collection: RunCollection) -> list[ReportTables]:
    labelling = [run for run in collection.runs if ACCURACY in run.scores]
    planning = [run for run in collection.runs if run.plans]
    confusions = _commonest(["true", "given"], labelling, _wrong_labels)
    failures = _commonest(["cause"], planning, _causes_of_failure)
    harms = _commonest(["harm"], planning, _harms_done)
    parts = [
        ("topics", "Scores by topic (%)", TOPICS_NOTE, "a finished run", _by_topic(collection)),
        ("differences", "Paired differences", PAIRED_NOTE, PAIRED_NEEDS, _differences(collection)),
        ("confusions", "Most confused labels", "", "a run that predicts labels, and gets one wrong", confusions),
        ("failures", "Why plans failed", "X is any thing.", "a run in which a plan failed", failures),
        ("harms", "Commonest harms", "X is any thing.", "a run in which a plan did harm", harms),
    ]
    return [ReportTables(*part, is_detail=True) for part in parts]


def _terms(run: ScoredRun) -> list[str]:
    return [run.config, run.name, in_words(run, run.split), in_words(run, run.setting)]


def _commonest(columns: list[str], runs: list[ScoredRun], mistakes_of: MistakeFinder) -> list[Line]:
    lines = []
    for run in runs:
        for mistake, count in Counter(mistakes_of(run)).most_common(MISTAKES_PER_RUN):
            cells: dict[str, Cell] = dict(zip(columns, mistake, strict=True))
            lines.append(Line(cells | {"rows": Number(f"{count} of {len(run.rows)}")}, _terms(run), run.config))
    return lines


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


def _by_topic(collection: RunCollection) -> list[Line]:
    ranked = {
        run
        for key in ranking_keys(collection.runs)
        for own in grouped(collection.runs, lambda run: run.name)
        for run in key.runs_among(own)
    }
    runs = [run for run in collection.runs if run in ranked or run.split == "test"]
    return [line for run in runs for line in _topic_lines(collection, run)]


def _topic_lines(collection: RunCollection, run: ScoredRun) -> Iterator[Line]:
    measure = report_of(run.eval_track).topic_measure(run)
    floors = list(map(_values_by_topic, collection.floors(run)))
    by_topic = _values_by_topic(run)
    for topic in sorted(by_topic, key=lambda topic: (fmean(by_topic[topic][0]), topic)):
        values, units = by_topic[topic]
        cells: dict[str, Cell] = {
            "topic": topic,
            "count": Number(str(len(values))),
            "score": score_cell(measure, Estimate(fmean(values), *interval(values, units, 0, 1))),
            "floor": Number(value_text(measure, max(fmean(floor[topic][0]) for floor in floors))),
        }
        yield Line(cells, [*_terms(run), in_words(run, measure)], run.config)


def _values_by_topic(run: ScoredRun) -> dict[str, tuple[list[float], list[str | None]]]:
    """Returns each topic's values, and the unit of each."""
    by_topic: dict[str, tuple[list[float], list[str | None]]] = defaultdict(lambda: ([], []))
    for topic, unit, value in report_of(run.eval_track).topic_values(run):
        values, units = by_topic[topic]
        values.append(value)
        units.append(unit)
    return by_topic


def _differences(collection: RunCollection) -> list[Line]:
    return [
        line
        for first, second in combinations(collection.runs, 2)
        if first.row_ids == second.row_ids and (len(collection.runs) == 2 or _differ_in_one_way(first, second))
        for line in _paired_lines(first, second)
    ]


def _differ_in_one_way(first: ScoredRun, second: ScoredRun) -> bool:
    """A grid has thousands of pairs. These show the effect of one choice."""
    changed = [part for part in ("name", "split", "setting") if getattr(first, part) != getattr(second, part)]
    are_paired = all(report_of(run.eval_track).is_paired(run) for run in (first, second))
    return len(changed) == 1 and first.protocol == second.protocol and are_paired


def _shared_measures(first: ScoredRun, second: ScoredRun) -> list[str]:
    measures = dict.fromkeys((first.main_measure, *PAIRED_MEASURES, *first.track.own_measures))
    return [measure for measure in measures if measure in first.scores and measure in second.scores]


def _paired_lines(first: ScoredRun, second: ScoredRun) -> Iterator[Line]:
    """The run that is ahead on the first measure comes first. Each is called by what tells it from the other."""
    measures = _shared_measures(first, second)
    if measures and merit(measures[0], first.scores[measures[0]]) < merit(measures[0], second.scores[measures[0]]):
        first, second = second, first
    aspects = list(zip(_terms(first), _terms(second), strict=True))
    names = [", ".join(aspect[side] for aspect in aspects if aspect[0] != aspect[1]) for side in (0, 1)]
    terms = [" against ".join(names), *(own for own, other in aspects if own == other), rows_in_words([first])]
    for measure in measures:
        lead = paired_lead(first, second, measure)
        better = "neither"
        if measure in report_of(first.eval_track).partial_credit:
            better = f"see {in_words(first, first.main_measure)}"
        elif lead.low > 0 or lead.high < 0:
            better = names[merit(measure, lead.mean) < 0]
        cells: dict[str, Cell] = {"measure": in_words(first, measure), "difference": score_cell(measure, lead)}
        yield Line(cells | {"really better": better}, terms, first.config)
