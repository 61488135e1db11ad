"""The command that serves the viewer."""

from pathlib import Path
from typing import Annotated

import typer

from pbp_cli.render import Fps
from pbp_cli.run import Backend, Data, print_warnings
from pbp_core.support.media import EMBEDDED, FPS, require_options


def view(
    runs: Annotated[list[Path] | None, typer.Argument(metavar="[RUN]...", help="Runs, or folders of them.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one.")] = 8290,
    backend: Backend = EMBEDDED,
    fps: Fps = FPS,
    data: Data = "pbp",
) -> None:
    """Browse the catalogue, the test points and runs' answers, on this machine only."""
    from pbp_dataset.reader import DatasetReader
    from pbp_dataset.videos.video_store import VideoStore
    from pbp_eval.report.collection import RunCollection
    from pbp_eval.viewer.index import ViewerIndex
    from pbp_eval.viewer.pages import Pages
    from pbp_eval.viewer.server import serve

    require_options([], backend, fps)
    dataset = DatasetReader.open(data)
    collection = RunCollection(runs or [], dataset)
    print_warnings(f"{path} is unfinished, so it is not shown." for path in collection.unfinished)
    index = ViewerIndex(collection)
    pages = Pages(index, VideoStore(dataset, backend, fps))
    first_page = f"points?run={next(iter(index.runs))}" if runs else ""
    serve(pages, port, lambda address: typer.echo(f"Open {address}{first_page} (Ctrl+C stops)"))
