"""The command that compares runs."""

from pathlib import Path
from typing import Annotated

import typer

from baselines.backends.command import Data


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Finished runs, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html, tables.md, tables.tex.")] = Path("report"),
    data: Data = "pbp",
) -> None:
    """Score runs afresh, and turn them into tables and figures with floors and 95% intervals."""
    from rich.console import Console

    from pbp_dataset.reader import DatasetReader
    from pbp_eval.report.collection import RunCollection
    from pbp_eval.report.summary import terminal_tables
    from pbp_eval.report.writing import require_report_folder, write_report

    require_report_folder(out)
    collection = RunCollection(runs, DatasetReader.open(data))
    Console().print(*terminal_tables(collection.runs))
    typer.echo("\n".join(collection.notices))
    typer.echo(f"Report: {write_report(collection, out)}")
