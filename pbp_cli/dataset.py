"""Commands that make and check the dataset."""

from inspect import Parameter, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbp_cli.run import Data
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.splits import SHOTS
from pbp_core.tracks import BUILD_OPTIONS, IMPORTED_CONFIGS
from pbp_core.tracks.base import BuildOption

if TYPE_CHECKING:
    from generation.custom.validation import CatalogueFile

RELATED_HELP = (
    "How many demonstrations show the preference being tested. By default one does, and two out of five. "
    "`all` is the paper's case study."
)


def build(
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same rows.")] = 0,
    recordings: Annotated[
        int, typer.Option(metavar="N", help="The size of the pool's `main`, over all levels.")
    ] = 15_000,
    test_points: Annotated[int, typer.Option(metavar="N", help="The size of `test`, over all levels.")] = 5_000,
    related: Annotated[str | None, typer.Option(metavar="N|all", help=RELATED_HELP)] = None,
    catalogue: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own topics, as YAML.")] = None,
    data: Data = "pbp",
    **options: int | None,
) -> None:
    """Build the dataset from a seed.

    Beside the dataset's folder, this puts the script `pbp_metric/pbp_metric.py` if there is none, so that
    `evaluate.load("pbp_metric")` works there. A build that is killed leaves the previous one whole, and a rebuild keeps
    the videos and imported configs. A folder that PbP did not make is never written to.

    --recordings is from 2,025 to 300,000, and --test-points at least 405. `train` and `validation` get as many queries
    as there are recordings beyond the test points. If a size cannot work, the error suggests one that does.

    The other splits of households and stays grow with their `test`. A run holds its split in memory, which takes about
    4 GB for 1,000 rows of the longest histories.
    """
    from generation.recipe import Recipe
    from pbp_dataset.build import export

    folder = Path(data).expanduser()
    recipe = Recipe(seed, recordings, test_points, _read_related(related), options)
    custom = _read_catalogue(catalogue) if catalogue else None
    manifest = export.build(folder, recipe, custom)
    lay_metric(folder)
    typer.echo(f"Built {recordings} recordings and {test_points} test points in {folder}. Fingerprints of `test`:")
    for config, of_splits in manifest.fingerprints.items():
        if "test" in of_splits:
            typer.echo(f"  {config:<16}{of_splits['test']}")


def _parameter(option: BuildOption) -> Parameter:
    scaling = f" By default one for every {option.test_points_each} test points; 0 leaves the track out."
    limits = f"From {option.lowest:,} to {option.highest:,}."
    flag = typer.Option(metavar="N", help=f"{option.help} {limits}{'' if option.default else scaling}")
    return Parameter(
        option.name, Parameter.KEYWORD_ONLY, default=option.default, annotation=Annotated[int | None, flag]
    )


# Typer makes flags of a function's parameters, so the tracks' options take the place of `**options`.
*_own, _ = signature(build).parameters.values()
vars(build)["__signature__"] = signature(build).replace(parameters=[*_own, *map(_parameter, BUILD_OPTIONS)])


def _read_catalogue(path: Path) -> "CatalogueFile":
    from generation.custom.validation import CatalogueFile, entry_of
    from pbp_metric.parsing.labels import confusable

    file = CatalogueFile(path)
    for label, read_as in confusable(file.catalogue.preferences):
        cause = f"it cannot be told apart from {read_as!r}" if read_as else "it would not be read"
        raise entry_of(file.place, file.catalogue.preferences[label]).error(f"in a reply {cause}. Rename it.")
    return file


def import_(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=", ".join(IMPORTED_CONFIGS))],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The source's file of scenarios.")],
    data: Data = "pbp",
) -> None:
    """Add real people's preferences to a built dataset, as a config of their own.

    Importing again replaces the config, and `pbp build` keeps it. The file is UTF-8 YAML of up to 1 MB, with up to 50
    names in a list.
    """
    from generation.tracks import GENERATORS
    from pbp_dataset.build.export import add_config

    readers = {each.core.name: each.read_file for each in GENERATORS if each.read_file}
    require_choice("source", source, readers)
    rows = readers[source](file)
    fingerprint = add_config(Path(data).expanduser(), source, rows)
    typer.echo(f"Imported {len(rows)} scenarios as the config {source}, split test. Fingerprint: {fingerprint}")


def lay_metric(folder: Path) -> None:
    """Put the script that `evaluate.load("pbp_metric")` looks for beside the dataset, unless one is there."""
    from pbp_core.support.files import write_text
    from pbp_metric import SCRIPT

    script = folder.resolve().parent / "pbp_metric" / SCRIPT.name
    if not script.exists():
        write_text(script, SCRIPT.read_text(encoding="utf-8"))


def _read_related(text: str | None) -> int | None:
    if text is None:
        return None
    if text.lower() == "all":
        return max(SHOTS)
    if not text.isdecimal():
        raise UserError(f"--related takes a number or all, not {text!r}.")
    return int(text)
