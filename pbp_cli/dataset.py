"""Commands that make and check the dataset."""

from pathlib import Path
from typing import Annotated

import typer

from baselines.command import Data
from pbp_core.errors import UserError

VIOLATIONS_SHOWN = 5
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
    from pbp_core.files import write_text
    from pbp_dataset import export
    from pbp_metric import SCRIPT

    folder = Path(data).expanduser()
    script = folder.resolve().parent / "pbp_metric" / SCRIPT.name
    try:
        manifest = export.build(folder, Recipe(seed, recordings, test_points, _related(related)))
        if not script.exists():
            write_text(script, SCRIPT.read_text(encoding="utf-8"))
    except OSError as error:
        raise UserError(
            f"Cannot write {error.filename or data}: {error.strerror or error}. Choose another --data."
        ) from None
    typer.echo(f"Built {recordings} recordings and {test_points} test points in {folder}. Fingerprints:")
    for config, fingerprint in manifest.fingerprints.items():
        typer.echo(f"  {config:<12}{fingerprint}")


def _related(text: str | None) -> int | None:
    from pbp_core.layout import SHOTS

    if text is None:
        return None
    if text.lower() == "all":
        return max(SHOTS)
    if not text.isdecimal():
        raise UserError(f"--related takes a number or all, not {text!r}.")
    return int(text)


def verify(data: Data = "pbp") -> None:
    """Check a built dataset against the benchmark's eight rules."""
    from pbp_dataset import verify as checks
    from pbp_dataset.stored import Stored

    built = checks.as_build(Stored.open(data))
    broken = False
    for verdict in checks.verify(built):
        result = f"BROKEN, {len(verdict.violations)} times" if verdict.violations else "holds"
        note = f" ({verdict.note})" if verdict.note else ""
        typer.echo(f"Rule {verdict.rule.number}, {verdict.rule.name}: {result}{note}")
        for violation in verdict.violations[:VIOLATIONS_SHOWN]:
            typer.echo(f"  {violation}")
        broken |= bool(verdict.violations)
    if not built.full_size:
        typer.echo(
            "Not of the default size, so the limits on coverage, plan length and the classifier were not applied."
        )
    raise typer.Exit(int(broken))
