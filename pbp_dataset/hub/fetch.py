"""Getting renders from the Hub: one file, or a whole dataset."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from huggingface_hub import hf_hub_download, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff  # type: ignore[attr-defined]

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes
from pbp_core.support.layout import WORKSHOP
from pbp_core.support.media import ANNOTATIONS
from pbp_core.support.progress import progress
from pbp_dataset.build.folder import editing, manifest_in, publish
from pbp_dataset.hub.index import IndexedRender, read_index
from pbp_dataset.hub.tables import with_playable_columns
from pbp_dataset.hub_errors import RUN_AGAIN, SILENCE_SECONDS, explaining_hub_errors
from pbp_dataset.manifest import table_path
from pbp_dataset.reader import DatasetReader


def index_of(dataset: DatasetReader) -> Mapping[str, IndexedRender]:
    return read_index(dataset.file(dataset.manifest.renders)) if dataset.manifest.renders else {}


def fetch_render(dataset: DatasetReader, render: IndexedRender) -> Path:
    """The file in the media root. If it is not there, just its own bytes are read from its archive."""
    path = dataset.media_root / render.file.path
    if path.is_file():
        return path
    address = hf_hub_url(dataset.name, render.archive, repo_type="dataset", revision=dataset.hub_revision)
    headers = build_hf_headers() | {"Range": f"bytes={render.offset}-{render.offset + render.size - 1}"}
    with explaining_hub_errors(dataset.name):
        response = http_backoff("GET", address, headers=headers, timeout=SILENCE_SECONDS)
        hf_raise_for_status(response)
    _store(dataset.media_root, render, response.content)
    return path


def pull(dataset: DatasetReader, folder: Path, views: Collection[str]) -> int:
    """Make `folder` the dataset as it was pushed, with one request an archive. Returns how many renders it has."""
    with editing(folder):
        existing = manifest_in(folder)
        if existing and existing.fingerprints["pool"] != dataset.manifest.fingerprints["pool"]:
            raise UserError(f"{folder} holds another build than {dataset.name}. Choose another folder with --data.")
        _pull_tables(dataset, folder)
        kinds = {*views, ANNOTATIONS} if views else set()
        wanted = [render for render in index_of(dataset).values() if render.file.kind in kinds]
        _pull_renders(dataset, folder, wanted)
    return len(wanted)


def _pull_tables(dataset: DatasetReader, folder: Path) -> None:
    manifest = dataset.manifest.model_copy(deep=True, update={"renders": None})
    write_bytes(folder / manifest.catalogue, dataset.file(manifest.catalogue).read_bytes())
    for config, splits in dataset.manifest.files.items():
        for split, path_in_repo in splits.items():
            path = table_path(config, split, manifest.fingerprints[config])
            manifest.files[config][split] = path
            if not (folder / path).exists():
                write_bytes(folder / path, with_playable_columns(dataset.file(path_in_repo), {}))
    publish(folder, manifest)


def _pull_renders(dataset: DatasetReader, folder: Path, wanted: Collection[IndexedRender]) -> None:
    missing_by_archive = defaultdict(list)
    for render in wanted:
        if not (folder / render.path).exists():
            missing_by_archive[render.archive].append(render)
    downloads = folder / WORKSHOP / "pull"
    with progress("Fetching archives", len(missing_by_archive)) as advance:
        for archive, members in missing_by_archive.items():
            with explaining_hub_errors(dataset.name):
                path = hf_hub_download(
                    dataset.name, archive, repo_type="dataset", revision=dataset.hub_revision, local_dir=downloads
                )
            _unpack_and_delete(Path(path), members, folder)
            advance(1)
    shutil.rmtree(downloads, ignore_errors=True)


def _unpack_and_delete(archive: Path, members: Collection[IndexedRender], folder: Path) -> None:
    try:
        with archive.open("rb") as file:
            for member in members:
                file.seek(member.offset)
                _store(folder, member, file.read(member.size))
    finally:
        archive.unlink()


def _store(root: Path, render: IndexedRender, content: bytes) -> None:
    if hashlib.sha256(content).hexdigest() != render.sha256:
        raise UserError(f"{render.path} arrived damaged from the Hub. {RUN_AGAIN}")
    write_bytes(root / render.file.path, content)
