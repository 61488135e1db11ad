"""Commands that talk to the Hugging Face Hub."""

from pathlib import Path
from typing import Annotated

import typer

from pbp_cli.dataset import lay_metric
from pbp_cli.render import ALL_VIEWS, read_views
from pbp_cli.run import Data

Repo = Annotated[str, typer.Argument(metavar="REPO", help="user/name")]


def push(
    repo: Repo,
    public: Annotated[bool, typer.Option("--public", help="Otherwise the repo is private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what an empty repo would get; no network.")] = False,
    metric: Annotated[bool, typer.Option("--metric", help="Push the metric as a Space, not the dataset.")] = False,
    data: Data = "pbp",
) -> None:
    """Upload the tables, the card and whatever is rendered. The same command carries on where it stopped.

    Nothing else in the folder is sent. The push stops at a damaged file. It refuses a repo that holds something else, a
    public one without --public, and a build that would pass the Hub's limits on files. With --public, a private repo is
    opened after the last commit.

    The card comes last, so it never names a file that is not there. Renders that were pushed stay in the repo even if
    you delete them here. So do its frames, and a folder that lacks some of them must pull first. Frames of another
    count, size, sampling or renderer replace them.

    At the Hub's limit on commits, the push waits as long as the Hub asks, or else ten minutes at a time. It gives up if
    one commit is refused for three hours. A connection that is silent for two minutes counts as dead. The warning about
    storage counts this repo alone, since PbP knows neither your plan nor your other repos.
    """
    from pbp_dataset.hub import push as hub
    from pbp_dataset.hub.uploads import total_size
    from pbp_dataset.hub_errors import time_out_silent_connections
    from pbp_dataset.reader import DatasetReader
    from pbp_metric.space import MARK, space_files

    hub.require_repo_id(repo)
    visibility = "public" if public else "private"
    kind = "Space" if metric else "dataset"
    target = f"the {visibility} {kind} {repo}"
    if dry_run and metric:
        typer.echo(f"Would send {', '.join(space_files(repo))} to {target}.")
        return
    if dry_run:
        plan = hub.dry_run(DatasetReader.open(data), repo)
        for upload in plan.uploads:
            typer.echo(f"{upload.size:>13,}  {upload.path}")
        amount = f"{len(plan.uploads):,} files, {total_size(plan.uploads) / 1e9:,.2f} GB"
        typer.echo(f"Would send {amount}, to {target}. Commits: {plan.commit_count}.")
        for warning in plan.warnings(private=not public):
            typer.echo(warning, err=True)
        return
    time_out_silent_connections()
    if metric:
        commits = hub.push_space(repo, space_files(repo), MARK, public)
    else:
        commits = hub.push(DatasetReader.open(data), repo, public, typer.echo)
    typer.echo(f"Pushed to {target}. Commits: {commits}." if commits else f"Nothing new for {target}.")


def pull(
    repo: Repo,
    views: Annotated[str, typer.Option(metavar="LIST", help="Any of ego, third and map, or none.")] = ALL_VIEWS,
    data: Data = "pbp",
) -> None:
    """Download a pushed dataset with its videos, in few requests. The same command carries on where it stopped.

    It brings the config `frames` if its view is among --views, and replaces damaged files. It refuses a folder that
    holds recordings which the repo lacks, but keeps a household track that only the folder has. It leaves out a
    recording that the folder holds from another renderer version.
    """
    from pbp_dataset.hub import fetch
    from pbp_dataset.hub.push import require_repo_id
    from pbp_dataset.reader import DatasetReader

    require_repo_id(repo)
    folder = Path(data).expanduser()
    wanted_views = [] if views.lower() == "none" else read_views(views)
    count = fetch.pull(DatasetReader.on_hub(repo), folder, wanted_views)
    lay_metric(folder)
    typer.echo(f"{folder} holds the tables of {repo}, and {count:,} of its videos and annotations.")
    if frames := DatasetReader.open(folder).manifest.frames:
        typer.echo(f"Its config frames has {frames.recordings:,} recordings.")
