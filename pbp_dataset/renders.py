"""The renders that a dataset's folder holds, and whether each is whole and what its name says."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, SIZE, RenderFile
from pbp_core.support.progress import progress
from pbp_dataset.reader import DatasetReader

# Compressed video never has this many zeros in a row, but a hole in a file does.
_HOLE = bytes(64)
_LENGTH_BYTES = 4


class RenderVersion(NamedTuple):
    """What the videos and annotations of one recording, back end and frame rate must have in common."""

    renderer: int
    frames: int


class RenderFaultError(Exception):
    """What is wrong with a file. The message completes a sentence that begins with the file's name."""


@dataclass
class RenderSurvey:
    """Files of renders, sorted into the sound and the faulty."""

    sound: dict[RenderFile, RenderVersion] = field(default_factory=dict)
    faults: dict[RenderFile, RenderFaultError] = field(default_factory=dict)

    def check(self, root: Path, row: Row, files: Iterable[RenderFile]) -> None:
        """Add files of the recording `row`. Annotations go first, since the videos are compared with them."""
        for file in sorted(files, key=lambda file: file.kind != ANNOTATIONS):
            try:
                if file.kind == ANNOTATIONS:
                    version = _check_annotations(root / file.path, file, row["actions"])
                else:
                    version = _check_video(root / file.path, file)
                    _require_in_step(version, self.sound.get(file.annotations))
                self.sound[file] = version
            except RenderFaultError as fault:
                self.faults[file] = fault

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
        table = pq.read_table(path)
        action_of_step = dict(zip(table["step"].to_pylist(), table["action"].to_pylist(), strict=True))
    except (pa.ArrowException, OSError, KeyError):
        raise RenderFaultError("is truncated or damaged") from None
    metadata = table.schema.metadata or {}
    renderer = _renderer_version(metadata.get(b"pbp", b""), file)
    if action_of_step != dict(enumerate(actions)):
        raise RenderFaultError("does not list its recording's steps")
    return RenderVersion(renderer, len(table))


def _check_video(path: Path, file: RenderFile) -> RenderVersion:
    """Nothing is decoded, which for the pool would take hours."""
    try:
        import av
    except ModuleNotFoundError:
        raise UserError("Checking videos needs av. Install PbP with its `render` extra.") from None

    try:
        with av.open(path, format="mp4") as container:
            stream = container.streams.video[0]
            packets = (bytes(packet) for packet in container.demux(stream) if not packet.is_corrupt)
            whole_frames = sum(1 for packet in packets if _is_whole_frame(packet))
            frames = stream.frames
            shape = (stream.width, stream.height)
            provenance = container.metadata.get("comment", "")
    except (av.FFmpegError, IndexError):
        raise RenderFaultError("is truncated or damaged") from None
    if whole_frames != frames:
        raise RenderFaultError(f"is truncated or damaged: {whole_frames} of its {frames} frames are whole")
    if shape != (SIZE, SIZE):
        raise RenderFaultError(f"is not {SIZE} x {SIZE}")
    return RenderVersion(_renderer_version(provenance, file), frames)


def _is_whole_frame(packet: bytes) -> bool:
    """An H.264 frame is a run of units, each led by its length."""
    if not packet or _HOLE in packet:
        return False
    position = 0
    while position < len(packet):
        length = int.from_bytes(packet[position : position + _LENGTH_BYTES])
        if length == 0:
            return False
        position += _LENGTH_BYTES + length
    return position == len(packet)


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
