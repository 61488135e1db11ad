"""The index of a repo's renders: where in which archive each file lies."""

import hashlib
import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.support.errors import UserError
from pbp_core.support.layout import TABLES
from pbp_core.support.media import RenderFile
from pbp_dataset.integrity import damaged, read_table, reading


class IndexedRender(NamedTuple):
    """A row of the index: one video or annotations file and, once it is packed, its place in an archive."""

    path: str
    size: int
    sha256: str
    renderer_version: int
    frames: int
    archive: str = ""
    offset: int = 0

    @property
    def file(self) -> RenderFile:
        file = RenderFile.parse(self.path)
        if file is None:
            raise UserError(f"The index of renders lists {self.path!r}, which is no render's name. Push again.")
        return file


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def hash_of_renders(renders: Iterable[IndexedRender]) -> str:
    """Files in existing repos are named by this hash, so the text that is hashed must stay as it is."""
    return short_hash(repr(tuple(renders)).replace(f"{IndexedRender.__name__}(", "Entry("))


def index_path(renders: Iterable[IndexedRender]) -> str:
    return f"{TABLES}/renders-{hash_of_renders(renders)}.parquet"


def index_bytes(renders: Iterable[IndexedRender]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([render._asdict() for render in renders]), file, compression="zstd")
    return file.getvalue()


@lru_cache(maxsize=2)
def read_index(path: Path) -> dict[str, IndexedRender]:
    """The renders by their paths. Safe to keep, since the file's name carries a hash of its content."""
    with reading(path, downloaded=True):
        renders = [IndexedRender(**row) for row in read_table(path).select(IndexedRender._fields).to_pylist()]
    if PurePosixPath(index_path(renders)).name != path.name:
        raise damaged(path, downloaded=True)
    return {render.path: render for render in renders}
