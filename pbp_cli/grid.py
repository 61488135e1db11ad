"""The command that runs the paper's whole grid."""

from pathlib import Path
from typing import Annotated

import typer

from baselines.backends.command import Agent, Backend, Data, Limit, Model, Options
from pbp_core.support.media import BACKEND


def grid(
    agent: Agent,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each run. Unfinished ones are resumed.")],
    limit: Limit = None,
    model: Model = None,
    options: Options = None,
    backend: Backend = BACKEND,
    data: Data = "pbp",
) -> None:
    """Run an agent on every level, setting and number of shots, and on `direct`."""
    from pbp_eval.protocol.settings import SETTINGS
    from pbp_eval.runs.folder import require_runs_only
    from pbp_eval.runs.grid import cells
    from pbp_eval.runs.runner import Runner

    runner = Runner(agent, model, options or [], data, backend)
    require_runs_only(out)
    refused = {setting: refusal for setting in SETTINGS if (refusal := runner.agent_class.refusal(setting))}
    for refusal in refused.values():
        typer.echo(f"Left out: {refusal}")
    todo = [cell for cell in cells(runner.dataset.catalogue.levels) if cell[2] not in refused]
    for number, cell in enumerate(todo, 1):
        if runner.run(*cell, limit, out / "-".join(cell)):
            typer.echo(f"{number}/{len(todo)} {' '.join(cell)}")
    typer.echo(f"Next: pbp report {out}")
