"""The command that scores a file of predictions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pbp_cli.run import Data, print_warnings
from pbp_core.support.errors import UserError
from pbp_core.tracks import track_of


def score(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSON, CSV or Parquet: id, and preference, actions or both.")
    ],
    config: Annotated[str | None, typer.Option(metavar="NAME", help="Needed unless the file states it.")] = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="By default the file's own, or else test.")] = None,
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
        str | None, typer.Option(metavar="NAME", help="With --out: free, legal, interactive or external.")
    ] = None,
    modality: Annotated[str | None, typer.Option(metavar="NAME", help="With --out: text or video.")] = None,
    data: Data = "pbp",
) -> None:
    """Score predictions that were made elsewhere.

    The file has an entry for each row, in any order. It may be up to 256 MB, and its text is UTF-8. A name that ends in
    `.csv` or `.tsv` is a table, separated by commas, semicolons, tabs or bars. One that ends in `.parquet` or `.pq` is
    Parquet, and any other is JSON Lines or a JSON array. A plan is a text or a list, which in a table may be as pandas
    and `datasets` print it.

    Missing rows are refused unless you pass --partial, and the scores then carry `partial` and `missing`. With --out
    too, the file must hold exactly the sample that `pbp run --limit` takes.

    Each line may state its `config`, `split` and `setting`, as those of a run's `predictions.jsonl` do. This command
    follows them, and any `run.json` in the file's folder, and refuses an option or a dataset that contradicts either.
    If nothing states the setting, the run has `preference-blind` for labels, `end-to-end` for plans or
    `two-stage-blind` for both, and is marked `setting_assumed`. Without --name, the agent is named after the file and
    joined with no other run. The protocol is `free` unless the file comes from a run with another, and the modality is
    `not stated`.
    """
    from pbp_dataset.reader import DatasetReader
    from pbp_metric.display import as_text
    from pbp_metric.inputs import ROW_COLUMNS
    from pbp_metric.prediction_file import PredictionFile

    origin = {"setting": setting, "name": name, "protocol": protocol, "modality": modality}
    for option, value in origin.items():
        if value and not out:
            raise UserError(f"--{option} is only recorded in a run's folder. Add --out, or leave it out.")
    dataset = DatasetReader.open(data)
    if config:  # a mistake in the command is named before one in the file
        dataset.require_points(config, split or "test")
    source = PredictionFile.read(file)
    config, split = source.settle("config", config), source.settle("split", split)
    if not config:
        raise UserError(f"{file} does not say which config it answers. Pass --config.")
    if out and not split and source.is_from_a_run:
        raise UserError(f"{file} is from a run of PbP 0.1.0, and does not say which split it answers. Pass --split.")
    split = split or "test"
    dataset.require_points(config, split)
    if "fingerprint" in source.spec and not dataset.has_rows(config, split, source.spec["fingerprint"]):
        raise UserError(f"{file} answers another build's {config}/{split} than that of {data}. Name it with --data.")
    rows = list(dataset.rows(config, split, ["id", *ROW_COLUMNS]))
    scores = source.score(rows, split, list(dataset.catalogue.preferences), partial)
    if track_of(config).sequential:
        print_warnings([f"A file does not say what its model was told between the requests of {config}. State that."])
    if out:
        from pbp_eval.runs.from_file import Origin, run_from_file

        result = run_from_file(source, data, config, split, Origin(**origin), out)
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
