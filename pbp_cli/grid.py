"""The command that runs the paper's whole grid."""

from pathlib import Path
from typing import Annotated

import typer

from pbp_cli.run import Agent, Backend, Data, DryRun, Limit, Model, Options, Repeats, print_cost, print_warnings
from pbp_core.support.media import EMBEDDED


def grid(
    agent: Agent,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each run. Unfinished ones are resumed.")],
    limit: Limit = None,
    model: Model = None,
    options: Options = None,
    backend: Backend = EMBEDDED,
    data: Data = "pbp",
    repeats: Repeats = 1,
    dry_run: DryRun = False,
) -> None:
    """Run an agent on every level, setting and number of shots, and on `direct`."""
    from pbp_core.tracks import PAPER
    from pbp_eval.models.devices import current_ranks
    from pbp_eval.runs.folder import require_runs_only
    from pbp_eval.runs.grid import grid_jobs
    from pbp_eval.runs.runner import Runner

    runner = Runner(agent, PAPER, model, options or [], data, backend)
    require_runs_only(runner.working_folder / out)
    jobs = list(grid_jobs(runner.dataset.catalogue.levels, limit))
    speaks = current_ranks().is_first
    for setting in PAPER.settings:
        if refusal := runner.agent_spec.refusal(PAPER, setting):
            if speaks:
                typer.echo(f"Left out: {refusal}")
            jobs = [job for job in jobs if job.setting != setting]
    folders = {job._replace(repeats=repeats): out / f"{job.config}-{job.split}-{job.setting}" for job in jobs}
    if dry_run:
        print_cost((runner, *run) for run in folders.items())
        return
    for number, (job, folder) in enumerate(folders.items(), 1):
        if result := runner.run(job, folder):
            typer.echo(f"{number}/{len(jobs)} {job.config} {job.split} {job.setting}")
            print_warnings(result.warnings)
    if speaks:
        typer.echo(f"Next: pbp report {out}")
