"""The renders that a dataset's folder holds, and whether each is whole and what its name says."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, SIZE, RenderFile
from pbp_core.support.progress import progress
from pbp_dataset.reader import DatasetReader


class Take(NamedTuple):
    """What all files of one recording, back end and frame rate have in common."""

    renderer_version: int
    frames: int


class FaultError(Exception):
    """The message completes a sentence about the file."""


@dataclass(frozen=True)
class Survey:
    sound: Mapping[RenderFile, Take]
    faults: Mapping[RenderFile, str]


def survey(dataset: DatasetReader) -> Survey:
    """Files that are not of this build's recordings are passed over."""
    root, known = dataset.media_root, set(dataset.recording_ids())
    groups: dict[RenderFile, list[RenderFile]] = defaultdict(list)
    for path in sorted(root.glob("videos/*/*/*/*")):
        if (name := RenderFile.parse(path.relative_to(root).as_posix())) and name.id in known:
            groups[name._replace(kind=ANNOTATIONS)].append(name)
    sound, faults = {}, {}
    with progress("Checking videos", len(groups)) as advance:
        for notes, names in groups.items():
            for name in sorted(names, key=lambda name: name != notes):
                try:
                    if name == notes:
                        sound[name] = _annotated(root / name.path, name, dataset.recording(name.id)["actions"])
                    elif (take := _filmed(root / name.path, name)) == sound.get(notes):
                        sound[name] = take
                    else:
                        raise FaultError(_mismatch(take, sound.get(notes)))
                except FaultError as fault:
                    faults[name] = str(fault)
            advance(1)
    return Survey(sound, faults)


def _mismatch(take: Take, annotated: Take | None) -> str:
    if annotated is None:
        return "has no sound annotations beside it"
    return "has {1} frames from renderer version {0}, but its annotations {3} from {2}".format(*take, *annotated)


def _annotated(path: Path, name: RenderFile, actions: Sequence[str]) -> Take:
    try:
        table = pq.read_table(path)
        steps = dict(zip(table["step"].to_pylist(), table["action"].to_pylist(), strict=True))
    except (pa.ArrowException, OSError, KeyError):
        raise FaultError("is truncated or damaged") from None
    version = _version((table.schema.metadata or {}).get(b"pbp", b""), name)
    if steps != dict(enumerate(actions)):
        raise FaultError("does not list its recording's steps")
    return Take(version, len(table))


def _filmed(path: Path, name: RenderFile) -> Take:
    """Nothing is decoded, which for the pool would take hours."""
    try:
        import av
    except ModuleNotFoundError:
        raise UserError("Checking videos needs av. Install PbP with its `render` extra.") from None

    try:
        with av.open(path, format="mp4") as container:
            stream = container.streams.video[0]
            whole = sum(_whole(bytes(packet)) for packet in container.demux(stream) if not packet.is_corrupt)
            comment, frames, form = container.metadata.get("comment", ""), stream.frames, (stream.width, stream.height)
    except (av.FFmpegError, IndexError):
        raise FaultError("is truncated or damaged") from None
    if whole != frames:
        raise FaultError(f"is truncated or damaged: {whole} of its {frames} frames are whole")
    if form != (SIZE, SIZE):
        raise FaultError(f"is not {SIZE} x {SIZE}")
    return Take(_version(comment, name), frames)


def _whole(packet: bytes) -> bool:
    """A frame is a run of units, each led by its length. A hole in the file reads as zeros."""
    position = 0
    while position < len(packet) and (length := int.from_bytes(packet[position : position + 4])):
        position += 4 + length
    return 0 < position == len(packet) and bytes(64) not in packet


def _version(provenance: str | bytes, name: RenderFile) -> int:
    try:
        said: dict[str, Any] = json.loads(provenance)
        made = RenderFile(said["id"], said.get("view", ANNOTATIONS), said["backend"], said["fps"])
        version = int(said["renderer_version"])
    except (ValueError, KeyError, TypeError):
        raise FaultError("was not made by PbP") from None
    if made != name:
        raise FaultError(f"was made as {made.path}")
    return version


def missing(dataset: DatasetReader, found: Survey, view: str, backend: str, fps: int) -> Iterator[RenderFile]:
    names = (RenderFile(recording_id, view, backend, fps) for recording_id in dataset.recording_ids())
    return (name for name in names if name not in found.sound and name not in found.faults)
