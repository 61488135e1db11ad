"""The index of a repo's renders: where in which archive each file lies, and fetching one from there."""

import hashlib
import io
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff  # type: ignore[attr-defined]

from pbp_core.support.errors import UserError
from pbp_core.support.files import sha256_of, write_bytes
from pbp_core.support.layout import TABLES
from pbp_core.support.media import RenderFile
from pbp_core.support.progress import notice
from pbp_dataset.hub_errors import RUN_AGAIN, SILENCE_SECONDS, explaining_hub_errors
from pbp_dataset.integrity import damaged, read_table, reading
from pbp_dataset.reader import DatasetReader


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


def index_of(dataset: DatasetReader) -> Mapping[str, IndexedRender]:
    return read_index(dataset.file(dataset.manifest.renders)) if dataset.manifest.renders else {}


def fetch_render(dataset: DatasetReader, render: IndexedRender) -> Path:
    """The file in the media root. If it is not there and sound, just its own bytes are read from its archive."""
    path = dataset.media_root / render.file.path
    if path.is_file():
        if sha256_of(path) == render.sha256:
            return path
        notice(f"{path} is damaged or outdated, so it is downloaded again.")
    address = hf_hub_url(dataset.name, render.archive, repo_type="dataset", revision=dataset.hub_revision)
    headers = build_hf_headers() | {"Range": f"bytes={render.offset}-{render.offset + render.size - 1}"}
    with explaining_hub_errors(dataset.name):
        response = http_backoff("GET", address, headers=headers, timeout=SILENCE_SECONDS)
        hf_raise_for_status(response)
    store_render(dataset.media_root, render, response.content)
    return path


def store_render(root: Path, render: IndexedRender, content: bytes) -> None:
    if hashlib.sha256(content).hexdigest() != render.sha256:
        raise UserError(f"{render.path} arrived damaged from the Hub. {RUN_AGAIN}")
    write_bytes(root / render.file.path, content)
