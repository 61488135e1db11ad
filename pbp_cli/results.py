"""Commands that score and compare."""

import json
from pathlib import Path
from typing import Annotated

import typer

from baselines.backends.command import Config, Data, Split


def score(
    file: Annotated[Path, typer.Argument(help="JSON Lines or a JSON array: id, and preference, actions or both.")],
    config: Config,
    split: Split = "test",
    partial: Annotated[
        bool, typer.Option("--partial", help="Score a file that lacks rows, marked as partial.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    data: Data = "pbp",
) -> None:
    """Score predictions that were made elsewhere."""
    from pbp_dataset.reader import DatasetReader
    from pbp_metric.display import as_text
    from pbp_metric.prediction_file import score_file
    from pbp_metric.scoring import ROW_COLUMNS

    dataset = DatasetReader.open(data)
    dataset.require_points(config, split)
    rows = list(dataset.rows(config, split, ["id", *ROW_COLUMNS]))
    scores = score_file(file, rows, split, list(dataset.catalogue.preferences), partial)
    title = f"PARTIAL score, on {scores['count']} of the {len(rows)} rows of" if "partial" in scores else "Score on"
    typer.echo(json.dumps(scores, indent=2) if as_json else f"{title} {config}/{split}\n{as_text(scores)}")


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Finished runs, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html, tables.md, tables.tex.")] = Path("report"),
    data: Data = "pbp",
) -> None:
    """Turn runs into the paper's tables and figures, with floors and 95% intervals."""
    from rich.console import Console

    from pbp_dataset.reader import DatasetReader
    from pbp_eval.report.collection import RunCollection
    from pbp_eval.report.summary import terminal_tables
    from pbp_eval.report.writing import require_report_folder, write_report

    require_report_folder(out)
    collection = RunCollection(runs, DatasetReader.open(data))
    Console().print(*terminal_tables(collection.runs))
    typer.echo(f"Report: {write_report(collection, out)}")
