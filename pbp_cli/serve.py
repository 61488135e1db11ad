"""`pbp serve`."""

from pathlib import Path
from typing import Annotated

import typer

from pbp_cli.run import Backend, Config, Data, Limit, Split
from pbp_core.support.errors import needing_extra
from pbp_core.support.media import EMBEDDED


def serve(
    config: Config,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. An unfinished run there is resumed.")],
    split: Split = "test",
    limit: Limit = None,
    modality: Annotated[str, typer.Option(metavar="NAME", help="text, or video for frames and no steps.")] = "text",
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What reports call the agent.")] = "mcp-client",
    backend: Backend = EMBEDDED,
    data: Data = "pbp",
) -> None:
    """Let a coding assistant, or another MCP client, play a split over standard input and output.

    The server has four tools. `next_request` gives the task in hand, or else the next one, or says that none is left.
    `watch` gives `count` frames of one `recording`, and needs the `render` extra. `step` does one step, question or
    `done`, given as `action`. `submit_plan` gives the whole `plan` and ends the row, unless a step has been done.

    A row cannot be tried twice: a server that is restarted carries on, with the steps that were done. After the last
    row, `pbp report` and `pbp view` read the folder.

    On `continual`, the end of a task gives the person's reaction. A second call of `next_request`, or a restart, gives
    the whole stay so far.
    """
    from pbp_eval.runs.external import external_run

    with needing_extra("mcp", "`pbp serve`"):
        from pbp_eval.runs.mcp_server import mcp_server

    with external_run(name, config, split, limit, modality, backend, data, out) as run:
        mcp_server(run).run()
