"""The config `frames`: JPEG pictures in Parquet files, which stock `datasets` reads with only Pillow.

Each file is written once and named by its hash, so any number of processes can add to a folder of them. The card
lists them, and an index says which recording is where.
"""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from PIL import Image

from pbp_core.support.errors import UserError
from pbp_core.support.files import sha256_of, write_bytes
from pbp_dataset import integrity
from pbp_dataset.manifest import FRAMES_FORMAT, FrameSet, FrameTables
from pbp_dataset.reader import DatasetReader

JPEG = {"quality": 95, "subsampling": 0}  # colour keeps its full resolution, since small things are told by it
ROWS_PER_GROUP = 8
_HASH_DIGITS = 16
_INDEX = "index"


def as_jpegs(frames: Iterable[NDArray[np.uint8]]) -> list[bytes]:
    pictures = []
    for frame in frames:
        file = io.BytesIO()
        Image.fromarray(frame).save(file, "JPEG", **JPEG)
        pictures.append(file.getvalue())
    return pictures


def write_part(root: Path, frame_set: FrameSet, split: str, jpegs_of: Mapping[str, Sequence[bytes]]) -> None:
    """Writes one file, with a row for each recording."""
    import datasets

    features = datasets.Features(id=datasets.Value("string"), frames=datasets.List(datasets.Image()))
    schema = features.arrow_schema
    rows = [{"id": name, "frames": [{"bytes": jpeg} for jpeg in jpegs]} for name, jpegs in jpegs_of.items()]
    table = pa.Table.from_pylist(rows, schema.with_metadata(schema.metadata | {"pbp": frame_set.model_dump_json()}))
    options = {"row_group_size": ROWS_PER_GROUP, "use_dictionary": False, "write_statistics": ["id"]}
    _write(root, f"{frame_set.folder}/{split}", table, **options)


def _write(root: Path, stem: str, table: pa.Table, **options: object) -> str:
    file = io.BytesIO()
    pq.write_table(table, file, compression="zstd", write_page_checksum=True, **options)
    path = f"{stem}-{hashlib.sha256(file.getbuffer()).hexdigest()[:_HASH_DIGITS]}.parquet"
    write_bytes(root / path, file.getvalue())
    return path


def is_intact(path: Path) -> bool:
    """Returns whether a file is there, with the hash that its name states."""
    return path.is_file() and path.stem.endswith(sha256_of(path)[:_HASH_DIGITS])


def splits_by_id(dataset: DatasetReader) -> dict[str, str]:
    """Returns the split of its pool that each recording is in."""
    pools = [config for track in dataset.tracks_with_pools for config in track.pools]
    tables = [(config, split) for config in pools for split in dataset.manifest.files[config]]
    return {row["id"]: split for config, split in tables for row in dataset.rows(config, split, ["id"])}


def part_files(root: Path, frame_set: FrameSet) -> list[Path]:
    """Returns the folder's files of pictures, the oldest first. Another process may be deleting a damaged one."""
    written_at = {}
    for path in (root / frame_set.folder).glob("*.parquet"):
        with suppress(FileNotFoundError):
            written_at[path] = path.stat().st_mtime_ns
    return sorted((path for path in written_at if _split_of(path.name) != _INDEX), key=written_at.__getitem__)


def survey_parts(dataset: DatasetReader, frame_set: FrameSet) -> dict[str, list[str]]:
    """Returns the ids in each of the folder's files that can be listed.

    Those of another build cannot, nor one that repeats a recording, as when two commands have drawn it at once.
    """
    root, unlisted, parts = dataset.media_root, splits_by_id(dataset), {}
    for path in part_files(root, frame_set):
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                made_as = json.loads(file.schema_arrow.metadata[b"pbp"])
                ids = file.read(["id"], use_threads=False)["id"].to_pylist()
        except integrity.TABLE_ERRORS:
            continue
        if made_as == frame_set.model_dump() and all(unlisted.get(name) == _split_of(path.name) for name in ids):
            parts[path.relative_to(root).as_posix()] = ids
            for name in ids:
                del unlisted[name]
    return parts


def write_index(dataset: DatasetReader, frame_set: FrameSet) -> FrameTables | None:
    """Returns the config as the folder now holds it, for the card to state."""
    parts = dict(sorted(survey_parts(dataset, frame_set).items()))
    if not parts:
        return None
    rows = [{"id": name, "path": path, "row": row} for path, ids in parts.items() for row, name in enumerate(ids)]
    index = _write(dataset.media_root, f"{frame_set.folder}/{_INDEX}", pa.Table.from_pylist(rows))
    files: dict[str, list[str]] = {}
    for path in parts:
        files.setdefault(_split_of(path), []).append(path)
    return FrameTables(of=frame_set, index=index, recordings=len(rows), files=files)


def _split_of(path: str) -> str:
    return PurePosixPath(path).name.rpartition("-")[0]


def require_frames(dataset: DatasetReader) -> FrameTables:
    tables = dataset.manifest.frames
    if tables is None:
        raise UserError(f"{dataset.name} has no config frames yet. Run `pbp render --frames 8 --size 224` first.")
    if tables.of.format > FRAMES_FORMAT:
        raise UserError(f"The frames of {dataset.name} are in format {tables.of.format}, which needs a newer PbP.")
    return tables


def checked_file(dataset: DatasetReader, path: str) -> Path:
    """Returns one of the config's files, downloaded if need be, and compared with its hash."""
    with _reading(dataset, path) as file:
        if not is_intact(file):
            raise ValueError("the hash differs")
    return file


@lru_cache(maxsize=2)
def read_index(dataset: DatasetReader, path: str) -> dict[str, tuple[str, int]]:
    """Returns each recording's file and row. They are safe to keep, since the index is named by its hash."""
    columns = integrity.read_table(checked_file(dataset, path)).to_pydict()
    return dict(zip(columns["id"], zip(columns["path"], columns["row"], strict=True), strict=True))


def read_frames(dataset: DatasetReader, recording_id: str) -> NDArray[np.uint8] | None:
    """Returns a recording's frames, if the config has it. Only its group of rows is read, and checked by its CRCs."""
    place = read_index(dataset, require_frames(dataset).index).get(recording_id)
    if place is None:
        return None
    group, row = divmod(place[1], ROWS_PER_GROUP)
    with _reading(dataset, place[0]) as path, pq.ParquetFile(path, page_checksum_verification=True) as file:
        [stored] = file.read_row_group(group, use_threads=False).slice(row, 1).to_pylist()
        if stored["id"] != recording_id:
            raise ValueError("another recording")
        return np.stack([np.asarray(Image.open(io.BytesIO(frame["bytes"]))) for frame in stored["frames"]])


@contextmanager
def _reading(dataset: DatasetReader, path: str) -> Iterator[Path]:
    file = dataset.file(path) if dataset.hub_revision else dataset.media_root / path
    try:
        yield file
    except integrity.TABLE_ERRORS:
        if dataset.hub_revision:
            raise integrity.damaged(file, downloaded=True) from None
        remedy = "Copy it again, or repeat the `pbp render --frames` or `pbp pull` that made it"
        raise UserError(f"{file} is damaged or missing. {remedy}.") from None
