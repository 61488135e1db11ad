"""The command that draws recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pbp_cli.run import Backend, Data
from pbp_core.support.errors import UserError, require_choice
from pbp_core.support.media import BACKENDS, DEFAULT_BACKEND, EVEN, FPS, SIZE, VIEWS, require_size
from pbp_core.tracks import DEFAULT_TRACK, TRACKS, Track

if TYPE_CHECKING:
    from pbp_core.rows import Row
    from pbp_dataset.reader import DatasetReader
    from pbp_dataset.videos.frames_spec import FramesSpec
    from pbp_dataset.videos.render_spec import RenderSpec
    from pbp_dataset.videos.slurm import Submission
    from pbp_eval.report.plans import PlayedPlan

PATHS_SHOWN = 3
DEFAULT_TASKS = 64
DEFAULT_MINUTES = 240
ALL_VIEWS = ",".join(VIEWS)
Fps = Annotated[int, typer.Option(metavar="8|30", help="The videos' frames a second.")]
WITH_VIDEO = {track.name: track for track in TRACKS if track.has_video}
TrackName = Annotated[
    str | None, typer.Option(metavar="|".join(WITH_VIDEO), help=f"Whose recordings. [default: {DEFAULT_TRACK.name}]")
]


def read_views(text: str) -> list[str]:
    views = list(dict.fromkeys(view.strip().lower() for view in text.split(",")))
    for view in views:
        require_choice("view", view, VIEWS)
    return views


def read_track(name: str | None) -> Track:
    if name is None:
        return DEFAULT_TRACK
    require_choice("track", name, WITH_VIDEO)
    return WITH_VIDEO[name]


def render(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="By default, all of --track.")] = None,
    views: Annotated[str | None, typer.Option(metavar="LIST", help="Any of ego, third and map. [default: all]")] = None,
    backend: Backend = DEFAULT_BACKEND,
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
    run: Annotated[Path | None, typer.Option(metavar="DIR", help="Draw this run's own plans, into its folder.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Draw again what an earlier renderer drew.")] = False,
    track: TrackName = None,
    frames: Annotated[int | None, typer.Option(metavar="N", help="No videos, but the config `frames`.")] = None,
    size: Annotated[int | None, typer.Option(metavar="PIXELS", help=f"Frames: a side. [default: {SIZE}]")] = None,
    sampling: Annotated[str | None, typer.Option(metavar="even|key", help="Frames: which. [default: even]")] = None,
) -> None:
    """Render videos with their annotations, or a few frames of each. The same command carries on where it stopped.

    Without ids this takes a track's whole pool, the splits for testing first. Files appear whole or not at all. A
    recording that fails is listed, the rest go on, and the exit status is non-zero. A damaged file is drawn again, but
    one that is whole and does not match its recording is never replaced: delete that yourself.

    The shares of --shard have about equal numbers of frames, and keep each scene's recordings together. Count from 0 or
    from 1: shard N is shard 0. With --slurm the command returns at once, and logs go to `.pbp/slurm` in the dataset's
    folder.

    --frames takes one of --views, and ids, --track, --shard and --slurm add to the same config. Each recording is in
    the split that its pool has it in. With other options or a later renderer the config switches to the new frames, and
    the old files stay in the folder.

    --update draws just the recordings and views that an earlier renderer stored, at the given --fps. With --views it
    also renders what is missing.

    --run needs the embedded back end. A plan with no possible step gets one still frame, and a step that changes
    nothing is filmed as a look. Where the picture cannot follow the symbolic world, filming goes on, and one line names
    the step. That happens when a place is full, a thing does not fit in a vessel, the arm finds no free way, a vessel
    is filled while it stands in the basin, a piece without a top is wiped, or a wait is longer than 30 seconds.

    OmniGibson has one worker by default, which inherits your environment. If Isaac Sim needs more, give
    --omnigibson-python a script that sets it and ends in `exec python "$@"`.
    """
    from generation.rendering.backends import renderer_for
    from generation.rendering.renderer import Capability
    from pbp_dataset.reader import DatasetReader
    from pbp_dataset.videos import batch, setup_check, shards
    from pbp_dataset.videos import slurm as cluster
    from pbp_dataset.videos.render_spec import RenderSpec

    if not slurm and any((jobs, partition, time, cpus, memory, gpus, sbatch)):
        raise UserError("--jobs, --partition, --time, --cpus, --memory, --gpus and --sbatch need --slurm. Add it.")
    if run and check:
        raise UserError("--check chooses its own recording. Leave out --run.")
    if run:
        renderer_for(backend).require(Capability.ANY_PLAN, "Leave out --backend.")
    if track is not None and (ids or run or check):
        raise UserError("Ids, --run and --check choose their own recordings. Leave out --track.")
    if frames is None and (size is not None or sampling is not None):
        raise UserError("--size and --sampling are those of the frames. Add --frames N.")
    if frames is not None and (run or check or update or fps != FPS or omnigibson_python):
        raise UserError("--run, --check, --update, --fps and --omnigibson-python are for videos. Leave out --frames.")
    dataset = DatasetReader.open(data)
    frames_spec = None if frames is None else _frames_spec(dataset, frames, size, sampling, views, backend)
    # An update by itself adds no views: each recording keeps those that it has.
    only_updates = update and views is None
    wanted_views = [] if only_updates else read_views(ALL_VIEWS if views is None else views)
    root = run.expanduser() if run else dataset.media_root
    spec = RenderSpec(root, wanted_views, backend, fps, omnigibson_python, update)
    batch_spec: batch.BatchSpec = frames_spec or spec
    batch_spec.require_valid()
    if check:
        for line in setup_check.check_setup(dataset, spec, ids or []):
            typer.echo(line)
        return
    plans = _select_plans(root, dataset, ids or [], limit) if run else {}
    if run:
        rows: Sequence[Row] = [plan.row for plan in plans.values()]
    else:
        rows = batch.select_recordings(dataset, ids or [], limit, read_track(track))
    if shard is not None:
        rows = shards.shard(rows, shard)
    if only_updates:
        rows = [row for row in rows if spec.outdated(row)]
    if slurm:
        allocation = cluster.Allocation(partition, time or DEFAULT_MINUTES, cpus or 1, memory, gpus, sbatch or [])
        _print_submission(cluster.submit(batch_spec, rows, jobs or DEFAULT_TASKS, allocation, workers))
        return
    failed = set()
    for recording_id, cause in batch.render_all(batch_spec, rows, workers):
        typer.echo(f"FAILED {recording_id}: {cause}", err=True)
        failed.add(recording_id)
    if frames_spec:
        if not _print_frames(frames_spec, rows):
            raise typer.Exit(1)
        return
    rendered = [row for row in rows if row["id"] not in failed]
    outcome = "brought up to date" if only_updates else "rendered"
    typer.echo(f"{len(rendered)} of {len(rows)} {'plans' if run else 'recordings'} are {outcome}, in {root / 'videos'}")
    if len(rows) <= PATHS_SHOWN:
        for row in rendered:
            for view in spec.views:
                typer.echo(f"  {spec.path(row, view)}")
    if run:
        _print_shortfalls([plans[row["id"]] for row in rendered])
    _print_versions(spec, rendered)
    if failed:
        raise typer.Exit(1)


def _frames_spec(
    dataset: "DatasetReader", count: int, size: int | None, sampling: str | None, views: str | None, backend: str
) -> "FramesSpec":
    from pbp_dataset.videos.frame_choice import FrameChoice
    from pbp_dataset.videos.frames_spec import FramesSpec
    from pbp_dataset.videos.video_store import frame_set_of

    if dataset.hub_revision:
        raise UserError(f"--data must be a folder here. Run `pbp pull {dataset.name}` first.")
    view, *others = read_views("ego" if views is None else views)
    if others:
        raise UserError("The config frames has one view. Name just one with --views.")
    size = SIZE if size is None else size
    require_size(size)
    require_choice("back end", backend, BACKENDS)
    choice = FrameChoice.of(count, EVEN if sampling is None else sampling.strip().lower())
    return FramesSpec(dataset.media_root, frame_set_of(backend, view, choice, size))


def _print_frames(spec: "FramesSpec", rows: Sequence["Row"]) -> bool:
    """Prints how many of the rows the config has, and returns whether that is all."""
    from pbp_dataset.frame_tables import survey_parts
    from pbp_dataset.reader import DatasetReader

    listed = {name for ids in survey_parts(DatasetReader.open(spec.root), spec.frame_set).values() for name in ids}
    done = sum(row["id"] in listed for row in rows)
    typer.echo(f"{done} of {len(rows)} recordings have {spec.frame_set}, in {spec.root / spec.frame_set.folder}")
    if done < len(rows):
        typer.echo("Run the same command again to try the rest.")
    return done == len(rows)


def _select_plans(
    folder: Path, dataset: "DatasetReader", ids: Sequence[str], limit: int | None
) -> dict[str, "PlayedPlan"]:
    from pbp_eval.report.plans import played_plans

    plans = played_plans(folder, dataset)
    wanted = list(dict.fromkeys(row_id.strip().lower() for row_id in ids or plans))
    if unknown := [row_id for row_id in wanted if row_id not in plans]:
        raise UserError(f"The run in {folder} has no row {unknown[0]!r}. Take an id from its predictions.jsonl.")
    return {row_id: plans[row_id] for row_id in wanted[:limit]}


def _print_shortfalls(plans: Sequence["PlayedPlan"]) -> None:
    stopped = [plan for plan in plans if plan.failure]
    if stopped:
        typer.echo(f"{len(stopped)} of them end before a step that could not be done, such as:")
    for plan in stopped[:PATHS_SHOWN]:
        typer.echo(f"  {plan.row['id']}: {plan.failure!s}".encode(errors="replace").decode())


def _print_versions(spec: "RenderSpec", rows: Sequence["Row"]) -> None:
    from pbp_dataset.videos.render_spec import SUPERSEDED

    if spec.update and (spec.root / SUPERSEDED).is_dir():
        typer.echo(f"The old files are kept in {spec.root / SUPERSEDED}. Delete that folder to free their space.")
    today = BACKENDS[spec.backend]
    if outdated := [row for row in rows if spec.outdated(row)]:
        typer.echo(f"{len(outdated)} of them are from a renderer before version {today}. --update draws them again.")


def _print_submission(submission: "Submission") -> None:
    typer.echo(
        f"Recordings: {submission.done} rendered, {submission.queued} already in the queue, "
        f"{submission.submitted} submitted."
    )
    if submission.task_ids:
        array_id, _, _ = submission.task_ids[0].partition("_")
        typer.echo(f"Job {array_id}, tasks: {len(submission.task_ids)}. Logs: {submission.logs}")
