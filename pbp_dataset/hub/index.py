"""The index of a repo's renders: where in which archive each file lies."""

import hashlib
import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.errors import UserError
from pbp_core.support.media import RenderFile


class Entry(NamedTuple):
    path: str
    size: int
    sha256: str
    renderer_version: int
    frames: int
    archive: str = ""
    offset: int = 0

    @property
    def name(self) -> RenderFile:
        name = RenderFile.parse(self.path)
        if name is None:
            raise UserError(f"The index of renders lists {self.path!r}, which is no render's name. Push again.")
        return name


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def index_bytes(entries: Iterable[Entry]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([entry._asdict() for entry in entries]), file, compression="zstd")
    return file.getvalue()


@lru_cache(maxsize=2)
def read_index(path: Path) -> dict[str, Entry]:
    """Safe to keep, since the file's name carries a hash of its content."""
    rows = pq.ParquetFile(path).read(Entry._fields, use_threads=False).to_pylist()
    return {row["path"]: Entry(**row) for row in rows}
