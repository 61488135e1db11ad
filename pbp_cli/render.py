"""The command that draws recordings."""

from typing import TYPE_CHECKING, Annotated

import typer

from baselines.backends.command import Backend, Data
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import EMBEDDED, FPS, VIEWS

if TYPE_CHECKING:
    from pbp_dataset.videos.slurm import Submission

PATHS_SHOWN = 3
DEFAULT_TASKS = 64
DEFAULT_MINUTES = 240
ALL_VIEWS = ",".join(VIEWS)
Fps = Annotated[int, typer.Option(metavar="8|30")]


def read_views(text: str) -> list[str]:
    views = list(dict.fromkeys(view.strip().lower() for view in text.split(",")))
    for view in views:
        require_choice("view", view, VIEWS)
    return views


def render(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="By default, the whole pool.")] = None,
    views: Annotated[str, typer.Option(metavar="LIST", help="Any of ego, third and map.")] = ALL_VIEWS,
    backend: Backend = EMBEDDED,
    fps: Fps = FPS,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the first N recordings.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, metavar="N", help="By default, one a core.")] = None,
    omnigibson_python: Annotated[str | None, typer.Option(metavar="PATH", help="OmniGibson's interpreter.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Test OmniGibson's set-up on one short recording.")] = False,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="Only that one of N equal shares.")] = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit what is missing as a job array.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="Slurm: tasks. [default: 64]")] = None,
    partition: Annotated[str | None, typer.Option(metavar="NAME", help="Slurm: the partition.")] = None,
    time: Annotated[int | None, typer.Option(min=2, metavar="MINUTES", help="Slurm: a task's. [default: 240]")] = None,
    cpus: Annotated[int | None, typer.Option(min=1, metavar="N", help="Slurm: a task's cores. [default: 1]")] = None,
    memory: Annotated[int | None, typer.Option(min=1, metavar="GB", help="Slurm: a task's memory.")] = None,
    gpus: Annotated[int | None, typer.Option(min=1, metavar="N", help="Slurm: a task's GPUs.")] = None,
    sbatch: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Slurm: any other option.")] = None,
    data: Data = "pbp",
) -> None:
    """Render videos and per-frame annotations. The same command carries on where it stopped."""
    from generation.rendering.job import RenderJob
    from pbp_dataset.reader import DatasetReader
    from pbp_dataset.videos import batch, setup_check, shards
    from pbp_dataset.videos import slurm as cluster

    if not slurm and any((jobs, partition, time, cpus, memory, gpus, sbatch)):
        raise UserError("--jobs, --partition, --time, --cpus, --memory, --gpus and --sbatch need --slurm. Add it.")
    dataset = DatasetReader.open(data)
    job = RenderJob(dataset.media_root, read_views(views), backend, fps, omnigibson_python)
    job.require_valid()
    if check:
        for line in setup_check.check_setup(dataset, job, ids or []):
            typer.echo(line)
        return
    rows = batch.select_recordings(dataset, ids or [], limit)
    if shard is not None:
        rows = shards.shard(rows, shard)
    if slurm:
        allocation = cluster.Allocation(partition, time or DEFAULT_MINUTES, cpus or 1, memory, gpus, sbatch or [])
        _print_submission(cluster.submit(job, rows, jobs or DEFAULT_TASKS, allocation, workers))
        return
    failed = set()
    for recording_id, cause in batch.render_all(job, rows, workers):
        typer.echo(f"FAILED {recording_id}: {cause}", err=True)
        failed.add(recording_id)
    rendered = [row for row in rows if row["id"] not in failed]
    typer.echo(f"{len(rendered)} of {len(rows)} recordings are rendered, in {job.root / 'videos'}")
    if len(rows) <= PATHS_SHOWN:
        for row in rendered:
            for view in job.views:
                typer.echo(f"  {job.video(row, view)}")
    if failed:
        raise typer.Exit(1)


def _print_submission(submission: "Submission") -> None:
    typer.echo(
        f"Recordings: {submission.done} rendered, {submission.queued} already in the queue, "
        f"{submission.submitted} submitted."
    )
    if submission.task_ids:
        array_id, _, _ = submission.task_ids[0].partition("_")
        typer.echo(f"Job {array_id}, tasks: {len(submission.task_ids)}. Logs: {submission.logs}")
