"""The command that scores a file of predictions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from baselines.backends.command import Config, Data, Split, print_warnings
from pbp_core.support.errors import UserError


def score(
    file: Annotated[Path, typer.Argument(help="JSON Lines or a JSON array: id, and preference, actions or both.")],
    config: Config,
    split: Split = "test",
    partial: Annotated[
        bool, typer.Option("--partial", help="Score a file that lacks rows, marked as partial.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Gets a run, for `report` and `view`.")] = None,
    setting: Annotated[str | None, typer.Option(metavar="NAME", help="With --out: what the model was shown.")] = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="With --out: the agent. A report joins runs of one name."),
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --out: free, legal or interactive.")
    ] = None,
    modality: Annotated[str | None, typer.Option(metavar="NAME", help="With --out: text or video.")] = None,
    data: Data = "pbp",
) -> None:
    """Score predictions that were made elsewhere."""
    from pbp_dataset.reader import DatasetReader
    from pbp_metric.display import as_text
    from pbp_metric.inputs import ROW_COLUMNS
    from pbp_metric.prediction_file import score_file

    origin = {"setting": setting, "name": name, "protocol": protocol, "modality": modality}
    for option, value in origin.items():
        if value and not out:
            raise UserError(f"--{option} is only recorded in a run's folder. Add --out, or leave it out.")
    dataset = DatasetReader.open(data)
    dataset.require_points(config, split)
    rows = list(dataset.rows(config, split, ["id", *ROW_COLUMNS]))
    scores = score_file(file, rows, split, list(dataset.catalogue.preferences), partial)
    if out:
        from pbp_eval.runs.from_file import Origin, run_from_file

        result = run_from_file(file, data, config, split, Origin(**origin), partial, out)
        print_warnings(result.warnings)
        # The setting may score less than the file gives.
        scores = result.scores | {key: scores[key] for key in ("partial", "missing") if key in scores}
    if as_json:
        typer.echo(json.dumps(scores, indent=2))
        return
    title = f"PARTIAL score, on {scores['count']} of the {len(rows)} rows of" if "partial" in scores else "Score on"
    typer.echo(f"{title} {config}/{split}\n{as_text(scores)}")
    if out:
        typer.echo(f"Saved in {out}")
