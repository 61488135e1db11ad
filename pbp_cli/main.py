"""The `pbp` command."""

from baselines.command import new_app, politely, run
from pbp_cli.dataset import build, verify
from pbp_cli.grid import grid
from pbp_cli.render import render
from pbp_cli.results import report, score

app = new_app(help="PbP: a benchmark for planning with personalized preferences.", no_args_is_help=True)
for command in (build, run, grid, score, report, render, verify):
    app.command()(politely(command))
