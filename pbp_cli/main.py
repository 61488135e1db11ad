"""The `pbp` command."""

from baselines.backends.command import exit_on_user_error, new_app, run
from pbp_cli.benchmark import benchmark
from pbp_cli.dataset import build, import_
from pbp_cli.grid import grid
from pbp_cli.hub import pull, push
from pbp_cli.render import render
from pbp_cli.results import report
from pbp_cli.score import score
from pbp_cli.verify import verify
from pbp_cli.view import view

app = new_app(help="PbP: a benchmark for planning with personalized preferences.", no_args_is_help=True)
for command in (build, run, benchmark, grid, score, report, render, view, verify, push, pull, import_):
    app.command(command.__name__.rstrip("_"))(exit_on_user_error(command))
