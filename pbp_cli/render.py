"""The command that draws recordings."""

from typing import Annotated

import typer

from baselines.command import Data
from pbp_core.media import BACKEND, FPS, VIEWS, video_path

PATHS_SHOWN = 3


def render(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="By default, the whole pool.")] = None,
    views: Annotated[str, typer.Option(metavar="LIST", help="Any of ego, third and map.")] = ",".join(VIEWS),
    backend: Annotated[str, typer.Option(metavar="NAME")] = BACKEND,
    fps: Annotated[int, typer.Option(metavar="8|30")] = FPS,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N recordings.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="By default, one a core.")] = None,
    data: Data = "pbp",
) -> None:
    """Render videos and per-frame annotations. The same command carries on where it stopped."""
    from pbp_dataset import batch
    from pbp_dataset.stored import Stored

    stored = Stored.open(data)
    order = batch.Order(stored.media_root, [view.strip().lower() for view in views.split(",")], backend, fps)
    rows = batch.chosen(stored, ids or [], limit)
    failed = set()
    for recording_id, cause in batch.render_all(order, rows, workers):
        typer.echo(f"FAILED {recording_id}: {cause}", err=True)
        failed.add(recording_id)
    typer.echo(f"{len(rows) - len(failed)} of {len(rows)} recordings are rendered, in {order.root / 'videos'}")
    for row in rows if len(rows) <= PATHS_SHOWN else ():
        for view in order.views if row["id"] not in failed else ():
            typer.echo(f"  {order.root / video_path(row['id'], view, backend, fps)}")
    raise typer.Exit(int(bool(failed)))
