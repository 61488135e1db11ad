"""The tables of each run's commonest mistakes: confused labels, why plans failed, and what harm they did."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from pbp_core.rows import Row
from pbp_core.tasks.task import Task
from pbp_eval.report.collection import RunCollection
from pbp_eval.report.measures import ACCURACY
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import Table

MISTAKES_PER_RUN = 5
RUN_COLUMNS = ("agent", "level", "run")
# The cells that say what went wrong in one row.
Mistake = tuple[str, ...]


def confusions(collection: RunCollection) -> Table:
    runs = [run for run in collection.runs if ACCURACY in run.scores]
    header = (*RUN_COLUMNS, "true", "given", "rows")
    return Table(
        "confusions", "Most confused labels", "", header, _commonest(runs, _wrong_labels), RUN_COLUMNS, is_detail=True
    )


def failures(collection: RunCollection) -> Table:
    runs = [run for run in collection.runs if run.plans]
    header = (*RUN_COLUMNS, "cause", "rows")
    return Table(
        "failures", "Why plans failed", "", header, _commonest(runs, _causes_of_failure), RUN_COLUMNS, is_detail=True
    )


def harms(collection: RunCollection) -> Table:
    runs = [run for run in collection.runs if run.plans]
    header = (*RUN_COLUMNS, "harm", "rows")
    note = "Judged where each plan ended or failed."
    return Table("harms", "Commonest harms", note, header, _commonest(runs, _harms_done), RUN_COLUMNS, is_detail=True)


def _commonest(runs: Iterable[ScoredRun], mistakes_of: Callable[[ScoredRun], Iterable[Mistake]]) -> list[list[str]]:
    return [
        [run.name, run.config, f"{run.split}, {run.setting}", *mistake, f"{count} of {len(run.rows)}"]
        for run in runs
        for mistake, count in Counter(mistakes_of(run)).most_common(MISTAKES_PER_RUN)
    ]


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
