"""The command that checks a dataset and its videos."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pbp_cli.render import Fps, TrackName, read_track, read_views
from pbp_cli.run import Backend, Data
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, BACKENDS, EMBEDDED, FPS, require_options

if TYPE_CHECKING:
    from pbp_core.tracks import Track
    from pbp_dataset.reader import DatasetReader
    from pbp_dataset.render_checks import RenderSurvey

SHOWN = 5
VIEWS_HELP = "Views that every recording of --track must have. By default, a video that is not rendered is no fault."


class Series(NamedTuple):
    """The videos of one view, back end and frame rate."""

    view: str
    backend: str
    fps: int


def verify(
    views: Annotated[str | None, typer.Option(metavar="LIST", help=VIEWS_HELP)] = None,
    backend: Backend = EMBEDDED,
    fps: Fps = FPS,
    rules: Annotated[
        bool, typer.Option(help="With --no-rules, only look for damaged files and missing videos.")
    ] = True,
    data: Data = "pbp",
    track: TrackName = None,
) -> None:
    """Check a built dataset and its videos for damage, and check the benchmark's rules.

    It exits non-zero if a rule is broken. It counts the missing videos, and names each file that is damaged, or does
    not match its name, its recording or its annotations.

    Each rendered file carries the SHA-256 of its own content, so one changed bit is found without decoding. The videos
    of PbP 0.1.0 have none. Each of those is decoded once instead, which finds most damage.
    """
    from pbp_dataset.frame_tables import checked_file
    from pbp_dataset.reader import DatasetReader

    dataset = DatasetReader.open(data)
    required_views = read_views(views) if views else []
    require_options(required_views, backend, fps)
    if track is not None and not required_views:
        raise UserError("--track says whose recordings must have --views. Add that, or leave it out.")
    required_track = read_track(track)
    for config in required_track.pools:
        dataset.require(config, None)
    if dataset.hub_revision and (required_views or not rules):
        raise UserError(f"Videos are checked in a folder. Run `pbp pull {dataset.name}` first.")
    dataset.require_sound()
    rules_hold = _check_rules(dataset) if rules else True
    required = [Series(view, backend, fps) for view in required_views]
    videos_are_sound = True if dataset.hub_revision else _check_videos(dataset, required_track, required)
    if not dataset.hub_revision and dataset.manifest.frames:
        for path in dataset.manifest.frames.paths:
            checked_file(dataset, path)
        typer.echo(f"Frames: sound, of {dataset.manifest.frames.recordings} recordings.")
    if not (rules_hold and videos_are_sound):
        raise typer.Exit(1)


def _check_rules(dataset: "DatasetReader") -> bool:
    """Print each rule's verdict, and return whether all hold."""
    from pbp_dataset.build import verify as checks

    all_hold = True
    for verdict in checks.verify(dataset):
        result = f"BROKEN, {len(verdict.violations)} times" if verdict.violations else "holds"
        note = f" ({verdict.note})" if verdict.note else ""
        _print_list(f"Rule {verdict.rule.number}, {verdict.rule.name}: {result}{note}", verdict.violations[:SHOWN])
        if verdict.violations:
            all_hold = False
    if overlap := next(filter(None, map(dataset.training_overlap, dataset.point_configs)), None):
        typer.echo(overlap)
    if not checks.as_build(dataset).full_size:
        typer.echo("Not the default size and catalogue, so coverage, plan length and the classifier have no limits.")
    return all_hold


def _check_videos(dataset: "DatasetReader", required_track: "Track", required: Collection[Series]) -> bool:
    """Print what is rendered, and return whether no file is faulty and no required one is missing."""
    from pbp_dataset.render_checks import survey_renders

    survey = survey_renders(dataset)
    complete = True
    for track in dataset.tracks_with_pools:
        if not _check_track(survey, track, dataset.recording_ids(track), required if track is required_track else ()):
            complete = False
    if survey.faults:
        lines = [f"{file.path} {fault}" for file, fault in survey.faults.items()]
        _print_list(f"BROKEN files: {len(lines)}. Delete them, and run `pbp render` again.", lines)
    elif not required and all(file.kind == ANNOTATIONS for file in survey.sound):
        typer.echo("Videos: none is rendered.")
    return complete and not survey.faults


def _check_track(
    survey: "RenderSurvey", track: "Track", recording_ids: Sequence[str], required: Collection[Series]
) -> bool:
    """Print what is rendered of one track, and return whether the required series are complete."""
    is_default = track is read_track(None)
    subject = "Videos" if is_default else f"Videos of the {track.name} track"
    option = "" if is_default else f" --track {track.name}"
    of_track = set(recording_ids)
    sound = {file: version for file, version in survey.sound.items() if file.id in of_track}
    sound_count = Counter(Series(file.kind, file.backend, file.fps) for file in sound if file.kind != ANNOTATIONS)
    complete = True
    for series in sorted({*sound_count, *required}):
        missing = [file.path for file in survey.missing(recording_ids, *series)]
        title = f"{subject}, {series.view} ({series.backend}, {series.fps} fps)"
        title += f": {sound_count[series]} sound, {len(missing)} missing"
        if missing and series in required:
            _print_list(title, missing[:SHOWN])
            complete = False
        else:
            typer.echo(title)
    outdated = {file.id for file, version in sound.items() if version.renderer < BACKENDS.get(file.backend, 0)}
    if outdated:
        remedy = f"`pbp render --update{option}` draws them again"
        typer.echo(f"Recordings from an earlier renderer: {len(outdated)}. {remedy}.")
    return complete


def _print_list(title: str, lines: Sequence[str]) -> None:
    typer.echo("\n  ".join([title, *lines]))
