"""The command that checks a dataset and its videos."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from baselines.backends.command import Backend, Data
from pbp_cli.render import Fps, read_views
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, EMBEDDED, FPS, require_options

if TYPE_CHECKING:
    from pbp_dataset.reader import DatasetReader

SHOWN = 5
VIEWS_HELP = "Views that every recording must have. By default, a video that is not rendered is no fault."


def verify(
    views: Annotated[str | None, typer.Option(metavar="LIST", help=VIEWS_HELP)] = None,
    backend: Backend = EMBEDDED,
    fps: Fps = FPS,
    rules: Annotated[bool, typer.Option(help="With --no-rules, check only the videos.")] = True,
    data: Data = "pbp",
) -> None:
    """Check a built dataset against the benchmark's eight rules, and check its videos."""
    from pbp_dataset.reader import DatasetReader

    dataset, required = DatasetReader.open(data), read_views(views) if views else []
    require_options(required, backend, fps)
    if dataset.hub_revision and (required or not rules):
        raise UserError(f"Videos are checked in a folder. Run `pbp pull {dataset.name}` first.")
    broken = rules and _rules_broken(dataset)
    if not dataset.hub_revision:
        broken |= _videos_broken(dataset, required, backend, fps)
    raise typer.Exit(int(broken))


def _rules_broken(dataset: "DatasetReader") -> bool:
    from pbp_dataset.build import verify as checks

    built, broken = checks.as_build(dataset), False
    for verdict in checks.verify(built):
        result = f"BROKEN, {len(verdict.violations)} times" if verdict.violations else "holds"
        note = f" ({verdict.note})" if verdict.note else ""
        _report(f"Rule {verdict.rule.number}, {verdict.rule.name}: {result}{note}", verdict.violations[:SHOWN])
        broken |= bool(verdict.violations)
    if not built.full_size:
        typer.echo("Not the default size and catalogue, so coverage, plan length and the classifier have no limits.")
    return broken


def _videos_broken(dataset: "DatasetReader", required: Sequence[str], backend: str, fps: int) -> bool:
    from pbp_dataset import renders

    found, broken = renders.survey(dataset), False
    sound = Counter((name.kind, name.backend, name.fps) for name in found.sound if name.kind != ANNOTATIONS)
    needed = {(view, backend, fps) for view in required}
    for kind in sorted(sound.keys() | needed):
        lacking = [name.path for name in renders.missing(dataset, found, *kind)]
        title = "Videos, {} ({}, {} fps)".format(*kind)
        _report(f"{title}: {sound[kind]} sound, {len(lacking)} missing", lacking[:SHOWN] * (kind in needed))
        broken |= bool(lacking) and kind in needed
    if found.faults:
        lines = [f"{name.path} {fault}" for name, fault in found.faults.items()]
        _report(f"BROKEN files: {len(lines)}. Delete them, and run `pbp render` again.", lines)
    elif not sound and not needed:
        typer.echo("Videos: none is rendered.")
    return broken or bool(found.faults)


def _report(title: str, lines: Sequence[str]) -> None:
    typer.echo("\n  ".join([title, *lines]))
