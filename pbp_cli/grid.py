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
    """Run an agent through all of the paper's experiments, on the three levels.

    `test` is run in all six settings. `shot_0` and `direct` are run in `preference` and `preference-blind`. `shot_1`,
    `shot_2` and `shot_5` are run in those two, `two-stage` and `two-stage-blind`. Settings that the agent cannot do are
    named and left out.

    The model is loaded once, and the options are those of `pbp run`. For several processes, put `accelerate launch
    --no_python` before the command.
    """
    from pbp_core.tracks import DEFAULT_TRACK
    from pbp_eval.models.devices import current_ranks
    from pbp_eval.runs.folder import require_runs_only
    from pbp_eval.runs.runner import Runner, RunSpec

    runner = Runner(agent, DEFAULT_TRACK, model, options or [], data, backend)
    require_runs_only(runner.working_folder / out)
    specs = [
        RunSpec(level, split, setting, limit)
        for level in runner.dataset.catalogue.levels
        for split, settings in DEFAULT_TRACK.grid.items()
        for setting in settings
    ]
    speaks = current_ranks().is_first
    for setting in DEFAULT_TRACK.settings:
        if refusal := runner.agent_spec.refusal(DEFAULT_TRACK, setting):
            if speaks:
                typer.echo(f"Left out: {refusal}")
            specs = [spec for spec in specs if spec.setting != setting]
    folders = {spec._replace(repeats=repeats): out / f"{spec.config}-{spec.split}-{spec.setting}" for spec in specs}
    if dry_run:
        print_cost((runner, *run) for run in folders.items())
        return
    for number, (spec, folder) in enumerate(folders.items(), 1):
        if result := runner.run(spec, folder):
            typer.echo(f"{number}/{len(specs)} {spec.config} {spec.split} {spec.setting}")
            print_warnings(result.warnings)
    if speaks:
        typer.echo(f"Next: pbp report {out}")
