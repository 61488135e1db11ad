"""The renders that a dataset's folder holds, and whether each is whole and what its name says."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow.parquet as pq

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, SIZE, VIEWS, RenderFile
from pbp_core.support.progress import progress
from pbp_dataset.checksums import is_intact
from pbp_dataset.integrity import TABLE_ERRORS, read_table
from pbp_dataset.reader import DatasetReader

_ANNOTATION_COLUMNS = ["frame", "step", "action", "x", "y", "yaw"]


class RenderVersion(NamedTuple):
    """What the videos and annotations of one recording, back end and frame rate must have in common."""

    renderer: int
    frames: int


class RenderFaultError(Exception):
    """What is wrong with a file. The message completes a sentence that begins with the file's name."""


class DamagedRenderError(RenderFaultError):
    """A fault that leaves the file of no use, so that it may be deleted."""

    def __init__(self) -> None:
        super().__init__("is truncated or damaged")


@dataclass
class RenderSurvey:
    """Files of renders, sorted into the sound and the faulty."""

    sound: dict[RenderFile, RenderVersion] = field(default_factory=dict)
    faults: dict[RenderFile, RenderFaultError] = field(default_factory=dict)

    def check(self, root: Path, row: Row, files: Iterable[RenderFile], need_annotations: bool = True) -> Self:
        """Adds those of the recording's `files` that exist. Annotations go first, as videos are compared with them."""
        for file in sorted(files, key=lambda file: file.kind != ANNOTATIONS):
            if not (root / file.path).exists():
                continue
            try:
                version = _check(root / file.path, file, row["actions"])
                if file.kind != ANNOTATIONS and (need_annotations or file.annotations in self.sound):
                    _require_in_step(version, self.sound.get(file.annotations))
                self.sound[file] = version
            except RenderFaultError as fault:
                self.faults[file] = fault
        return self

    def missing(self, recording_ids: Iterable[str], view: str, backend: str, fps: int) -> Iterator[RenderFile]:
        files = (RenderFile(recording_id, view, backend, fps) for recording_id in recording_ids)
        return (file for file in files if file not in self.sound and file not in self.faults)


def survey_renders(dataset: DatasetReader) -> RenderSurvey:
    """Files that are not of this build's recordings are passed over."""
    root = dataset.media_root
    recording_ids = set(dataset.recording_ids())
    files_by_recording = defaultdict(list)
    for path in sorted(root.glob("videos/*/*/*/*")):
        file = RenderFile.parse(path.relative_to(root).as_posix())
        if file and file.id in recording_ids:
            files_by_recording[file.id].append(file)
    survey = RenderSurvey()
    with progress("Checking videos", len(files_by_recording)) as advance:
        for recording_id, files in files_by_recording.items():
            survey.check(root, dataset.recording(recording_id), files)
            advance(1)
    return survey


def require_sound_render(root: Path, row: Row, file: RenderFile) -> None:
    """Checks a file that is about to be handed to the user or to an agent.

    A video is still good to watch if it was copied without its annotations, or to an install without `av`.
    """
    if file.kind == ANNOTATIONS or find_spec("av"):
        faults = RenderSurvey().check(root, row, {file, file.annotations}, need_annotations=False).faults
    else:
        faults = {} if is_intact(root / file.path) else {file: DamagedRenderError()}
    for faulty, fault in faults.items():
        raise UserError(f"{root / faulty.path} {fault}. Delete it, and render it again.")


def stored_version(root: Path, file: RenderFile) -> int | None:
    """The renderer version of the recording to which `file` belongs, if anything of it is stored."""
    versions = (stated_version(root, file._replace(kind=kind)) for kind in (ANNOTATIONS, *VIEWS))
    return next(filter(None, versions), None)


def stated_version(root: Path, file: RenderFile) -> int | None:
    """What a file says of its renderer, without checking the rest. `None` if it is missing or does not say."""
    path = root / file.path
    if not path.is_file():
        return None
    try:
        if file.kind == ANNOTATIONS:
            return _renderer_version(pq.read_schema(path).metadata[b"pbp"], file)
        return _renderer_version(_video_header(path)[0], file) if find_spec("av") else None
    except (RenderFaultError, *TABLE_ERRORS):
        return None


def _check(path: Path, file: RenderFile, actions: Sequence[str]) -> RenderVersion:
    try:
        if not is_intact(path):
            raise DamagedRenderError
    except OSError as error:
        raise RenderFaultError(f"cannot be read ({error.strerror})") from None
    if file.kind == ANNOTATIONS:
        return _check_annotations(path, file, actions)
    provenance, frames, shape = _video_header(path)
    if shape != (SIZE, SIZE):
        raise RenderFaultError(f"is not {SIZE} x {SIZE}")
    return RenderVersion(_renderer_version(provenance, file), frames)


def _require_in_step(video: RenderVersion, annotations: RenderVersion | None) -> None:
    if annotations is None:
        raise RenderFaultError("has no sound annotations beside it")
    if video != annotations:
        raise RenderFaultError(
            f"has {video.frames} frames from renderer version {video.renderer}, "
            f"but its annotations {annotations.frames} from {annotations.renderer}"
        )


def _check_annotations(path: Path, file: RenderFile, actions: Sequence[str]) -> RenderVersion:
    try:
        table = read_table(path)
        columns = table.select(_ANNOTATION_COLUMNS).to_pydict()
        steps = columns["step"]
        is_in_order = columns["frame"] == list(range(len(table))) and steps == sorted(steps)
    except TABLE_ERRORS:
        raise DamagedRenderError from None
    if not is_in_order:
        raise DamagedRenderError
    metadata = table.schema.metadata or {}
    renderer = _renderer_version(metadata.get(b"pbp", b""), file)
    if set(zip(steps, columns["action"], strict=True)) != set(enumerate(actions or [None])):
        raise RenderFaultError("does not list its recording's steps")
    return RenderVersion(renderer, len(table))


def _video_header(path: Path) -> tuple[str, int, tuple[int, int]]:
    """Returns a video's provenance, its number of frames and their shape."""
    if not find_spec("av"):
        raise UserError("Checking videos needs av. Install PbP with its `render` extra.")
    import av

    try:
        with av.open(path, format="mp4", metadata_errors="replace") as container:
            stream = container.streams.video[0]
            return container.metadata.get("comment", ""), stream.frames, (stream.width, stream.height)
    except (av.FFmpegError, IndexError, AttributeError):  # the last, for a stream of no known codec
        raise DamagedRenderError from None


def _renderer_version(provenance: str | bytes, file: RenderFile) -> int:
    """`provenance` is the JSON in which a file says how it was made. It must agree with the file's name."""
    try:
        stated: dict[str, Any] = json.loads(provenance)
        made_as = RenderFile(stated["id"], stated.get("view", ANNOTATIONS), stated["backend"], stated["fps"])
        version = int(stated["renderer_version"])
    except (ValueError, KeyError, TypeError):
        raise RenderFaultError("was not made by PbP") from None
    if made_as != file:
        raise RenderFaultError(f"was made as {made_as.path}")
    return version
