"""Runs side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from baselines.run_folder import RunFolder

COLUMNS = {"accuracy": "accuracy", "levenshtein": "distance", "preference_satisfied": "satisfied"}


def tables(folders: Sequence[Path]) -> Iterator[Table]:
    """One table for each set of runs that answered the same rows in the same setting."""
    groups: dict[str, list[tuple[str, dict[str, Any]]]] = defaultdict(list)
    for folder in map(RunFolder, folders):
        scores, run = folder.scores(), folder.description() or {}
        title = f"{run['config']}/{run['split']}, {run['setting']}: {scores['count']} rows of {run['fingerprint']}"
        groups[title].append((" ".join(filter(None, [run["agent"], run["model"]])), scores))
    for title, runs in groups.items():
        keys = [key for key in COLUMNS if key in runs[0][1]]
        table = Table("agent", *(COLUMNS[key] for key in keys), title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for name, scores in runs:
            table.add_row(Text(name), *("{:.2f} ({:.2f}-{:.2f})".format(scores[k], *scores[f"{k}_ci95"]) for k in keys))
        yield table
