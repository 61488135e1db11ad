"""Commands that make and check the dataset."""

from pathlib import Path
from typing import Annotated

import typer

from baselines.command import Data
from pbp_core.errors import UserError

RELATED_HELP = "How many demonstrations show the target. By default one, and two out of five."


def build(
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same rows.")] = 0,
    recordings: Annotated[int, typer.Option(metavar="N", help="Over the three levels.")] = 15_000,
    test_points: Annotated[int, typer.Option(metavar="N", help="Over the three levels.")] = 5_000,
    related: Annotated[str | None, typer.Option(metavar="N|all", help=RELATED_HELP)] = None,
    data: Data = "pbp",
) -> None:
    """Build the dataset, and lay the metric's script beside it."""
    from generation.recipe import Recipe
    from pbp_dataset import export

    folder = Path(data).expanduser()
    manifest = export.build(folder, Recipe(seed, recordings, test_points, _related(related)))
    lay_metric(folder)
    typer.echo(f"Built {recordings} recordings and {test_points} test points in {folder}. Fingerprints:")
    for config, fingerprint in manifest.fingerprints.items():
        typer.echo(f"  {config:<12}{fingerprint}")


def lay_metric(folder: Path) -> None:
    from pbp_core.files import write_text
    from pbp_metric import SCRIPT

    script = folder.resolve().parent / "pbp_metric" / SCRIPT.name
    if not script.exists():
        write_text(script, SCRIPT.read_text(encoding="utf-8"))


def _related(text: str | None) -> int | None:
    from pbp_core.layout import SHOTS

    if text is None:
        return None
    if text.lower() == "all":
        return max(SHOTS)
    if not text.isdecimal():
        raise UserError(f"--related takes a number or all, not {text!r}.")
    return int(text)
