"""Runs side by side, for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich import box
from rich.table import Table
from rich.text import Text

from pbp_eval.protocol.settings import marked
from pbp_eval.report.measures import ACCURACY, DISTANCE, SUCCESS
from pbp_eval.report.scored_run import ScoredRun
from pbp_eval.report.tables.table import ReportTables

HEADINGS = {SUCCESS: "success", ACCURACY: "accuracy", DISTANCE: "distance"}
MOST_MEASURES = 3  # that fit in 80 columns
RANKING_COLUMNS = ("rank", "agent", "score", "mean", "standard deviation", "really ahead of")


def terminal_tables(runs: Sequence[ScoredRun]) -> Iterator[Table]:
    """One table for each set of runs that answered the same rows in the same setting and protocol."""
    runs_by_title = defaultdict(list)
    for run in runs:
        experiment = marked(f"{run.config}/{run.split}, {run.setting}", run.protocol)
        runs_by_title[f"{experiment}: {len(run.rows)} rows"].append(run)
    for title, group in runs_by_title.items():
        headings = _headings(group[0])
        table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title))
        for heading in "agent", *headings.values():
            table.add_column(heading, overflow="fold")
        for run in group:
            cells = ["{:.2f} ({:.2f}-{:.2f})".format(*run.estimate(measure)) for measure in headings]
            table.add_row(Text(run.name), *cells)
        yield table


def terminal_ranking(ranking: ReportTables) -> Iterator[Text | Table]:
    """One table for each score, under its terms."""
    [whole] = ranking.tables
    columns = [column for column in whole.columns if column.key in RANKING_COLUMNS]
    for terms, lines in groupby(whole.lines, lambda line: line.terms):
        yield Text(f"Ranked by {'; '.join(terms)}, in percent")
        table = Table(box=box.SIMPLE_HEAD)
        for column in columns:
            title = f"{column.key} (95%)" if column.has_intervals else column.key
            table.add_column(title, overflow="fold", no_wrap=column.has_intervals)
        for line in lines:
            table.add_row(*(Text(str(line.cells.get(column.key, ""))) for column in columns))
        yield table


def _headings(run: ScoredRun) -> dict[str, str]:
    of_track = {measure: measure.removeprefix("preference_") for measure in run.track.own_measures}
    headings = {measure: heading for measure, heading in (HEADINGS | of_track).items() if measure in run.scores}
    if len(headings) > MOST_MEASURES:
        del headings[DISTANCE]
    return {run.main_measure: headings[run.main_measure]} | headings
