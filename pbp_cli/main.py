"""The `pbp` command."""

from typing import Annotated

import typer

from pbp_cli.benchmark import benchmark
from pbp_cli.dataset import build, import_
from pbp_cli.grid import grid
from pbp_cli.hub import pull, push
from pbp_cli.render import render
from pbp_cli.results import report
from pbp_cli.run import exit_on_user_error, new_app, run
from pbp_cli.score import score
from pbp_cli.serve import serve
from pbp_cli.verify import verify
from pbp_cli.view import view
from pbp_core import __version__

app = new_app(no_args_is_help=True)
for command in (build, run, benchmark, grid, serve, score, report, render, view, verify, push, pull, import_):
    app.command(command.__name__.rstrip("_"))(exit_on_user_error(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pbp {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print PbP's version.")] = False,
) -> None:
    """PbP: a benchmark for planning with personalized preferences."""
