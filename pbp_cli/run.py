"""`pbp run`, and the options that other commands share with it."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import EMBEDDED
from pbp_core.tracks import POINT_CONFIGS, splits_of, track_of

if TYPE_CHECKING:
    from pbp_eval.runs.runner import Runner, RunSpec

Data = Annotated[str, typer.Option(metavar="DIR", help="The dataset's folder or, for reading, its Hub id.")]
Backend = Annotated[str, typer.Option(metavar="NAME", help="What draws the videos: embedded or omnigibson.")]
Config = Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(POINT_CONFIGS)}.", show_default=False)]
_SPLITS = dict.fromkeys(split for config in POINT_CONFIGS for split in splits_of(config))
Split = Annotated[str, typer.Option(metavar="NAME", help=f"Each config has some of {', '.join(_SPLITS)}.")]
Agent = Annotated[
    str, typer.Argument(metavar="AGENT", help="llm, vlm, another installed agent's name, or file.py:Class.")
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="A seeded sample, spread over the labels, or of whole groups of rows."),
]
Model = Annotated[str | None, typer.Option(metavar="ID", help="Passed to the agent as `model=`.")]
Options = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Passed to the agent. Repeat it for more.")
]
Interactive = Annotated[bool, typer.Option("--interactive", help="The agent plays a step at a time, through `act`.")]
Repeats = Annotated[int, typer.Option(min=1, metavar="K", help="Asks each row K times.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only counts the calls, prompt tokens and images to send.")]
SETTING_HELP = "preference, preference-blind, end-to-end, two-stage, two-stage-blind or two-stage-gt."


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None, **options)


def exit_on_user_error(command: Callable[..., None]) -> Callable[..., None]:
    """A user's mistake gets one line and no traceback."""

    @wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except UserError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None

    return guarded


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)


def print_cost(runs: Iterable[tuple["Runner", "RunSpec", Path]]) -> None:
    from pbp_eval.runs.dry_run import Cost, add_cost

    cost = Cost()
    for run in runs:
        add_cost(cost, *run)
    typer.echo(cost)


def run(
    agent: Agent,
    config: Config,
    setting: Annotated[str, typer.Option(metavar="NAME", help=SETTING_HELP)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. An unfinished run there is resumed.")],
    split: Split = "test",
    limit: Limit = None,
    model: Model = None,
    options: Options = None,
    backend: Backend = EMBEDDED,
    data: Data = "pbp",
    interactive: Interactive = False,
    repeats: Repeats = 1,
    dry_run: DryRun = False,
) -> None:
    """Run an agent on a split, and score it.

    Each --set reaches the agent's constructor as an argument of its annotated type, or else of its default's. Write a
    list as `[1,2]`. A plain `**options` takes those of the base class, or else any. All are recorded, but for names
    such as `api_key`, so pass secrets through the environment.

    The sample of --limit is dealt from each label in turn, or in whole pairs of twins or stays. It is the same for
    every agent and test split.

    --dry-run sends and writes nothing, and leaves out what --out already holds. It counts a local model's tokens, and
    estimates a server's. It can stop only calls through `get_model`. The agent's own code runs, on black frames and
    stand-in replies, so keep those out of any cache. In a stay it counts each request as a success with no question, so
    a real run costs somewhat more.

    The same command carries on with an unfinished run, and scores a finished one again from its raw replies. An
    interactive row that was interrupted begins again, and its calls through `get_model` get their stored replies. A
    second, identical command waits for the first.

    A folder is refused if it has another agent, model, option, setting, sample or split, or if a file in it is damaged.
    Only options that are marked `SpeedOnly` may change, such as `batch_size`, `concurrency` and `retries`. It is also
    refused if the agent's weights or prompts have changed: PbP hashes the tensors, arrays and models that the agent
    holds or names, and the files that its options point to, and has it make its first prompts again. A finished or
    running run is refused once the agent's file, or a module of yours that it imports, has been edited. An unfinished
    one is refused if its frames came from another renderer version.
    """
    from pbp_eval.protocol.settings import marked
    from pbp_eval.runs.runner import Runner, RunSpec
    from pbp_metric.display import as_text

    require_choice("config", config, POINT_CONFIGS)
    runner = Runner(agent, track_of(config), model, options or [], data, backend)
    spec = RunSpec(config, split, setting, limit, interactive, repeats)
    if dry_run:
        print_cost([(runner, spec, out)])
    elif result := runner.run(spec, out):
        heading = marked(f"{agent} on {config}/{split}, {setting}", result.protocol)
        typer.echo(f"{heading}\n{as_text(result.scores)}\nSaved in {out}")
        print_warnings(result.warnings)
