"""The command that compares runs."""

from pathlib import Path
from typing import Annotated

import typer

DATA_HELP = "The dataset's folder or Hub id; ./pbp by default. With --average-seeds, repeat it for builds that moved."


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Finished runs, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html, tables and figures.")] = Path("report"),
    data: Annotated[list[str] | None, typer.Option(metavar="DIR", help=DATA_HELP)] = None,
    average_seeds: Annotated[
        bool, typer.Option("--average-seeds", help="Average each agent's runs on builds with different seeds.")
    ] = False,
) -> None:
    """Score runs afresh, rank their agents, and make tables and figures with floors and 95% intervals."""
    from rich.console import Console

    from pbp_dataset.reader import DatasetReader
    from pbp_eval.report.builds import collect_across_seeds
    from pbp_eval.report.collection import RunCollection
    from pbp_eval.report.tables.ranking import ranking_tables, seed_tables
    from pbp_eval.report.terminal import terminal_ranking, terminal_tables
    from pbp_eval.report.writing import report_parts, require_report_folder, write_report

    require_report_folder(out)
    console = Console()
    if average_seeds:
        collection = collect_across_seeds(runs, data or [])
        ranked, each_run = seed_tables(collection)
        page = write_report(collection, [ranked, each_run], out)
    else:
        collection = RunCollection(runs, DatasetReader.open(data[-1] if data else "pbp"))
        console.print(*terminal_tables(collection.runs))
        ranked, by_part = ranking_tables(collection)
        page = write_report(collection, [ranked, by_part, *report_parts(collection)], out)
    console.print(*terminal_ranking(ranked))
    typer.echo("\n".join([*collection.notices, f"For a paper: {collection.statement}", f"Report: {page}"]))
