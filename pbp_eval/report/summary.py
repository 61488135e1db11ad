"""Runs side by side, for a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from pbp_eval.report.results import Result

COLUMNS = {"accuracy": "accuracy", "levenshtein": "distance", "preference_satisfied": "satisfied"}


def summary(runs: Sequence[Result]) -> Iterator[Table]:
    """One table for each set of runs that answered the same rows in the same setting."""
    groups: dict[str, list[Result]] = defaultdict(list)
    for run in runs:
        groups[f"{run.level}/{run.split}, {run.setting}: {len(run.rows)} rows"].append(run)
    for title, group in groups.items():
        columns = COLUMNS | {key: key.removeprefix("preference_") for key in group[0].track.own_measures}
        keys = [key for key in columns if key in group[0].scores]
        header = (columns[key] for key in keys)
        table = Table("agent", *header, title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title))
        for run in group:
            table.add_row(
                Text(run.name),
                *("{:.2f} ({:.2f}-{:.2f})".format(run.scores[k], *run.scores[f"{k}_ci95"]) for k in keys),
            )
        yield table
