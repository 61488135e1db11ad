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
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_core.support.progress import progress
from pbp_dataset.build.folder import editing, manifest_in, publish
from pbp_dataset.hub.index import Entry, read_index
from pbp_dataset.hub.tables import with_players
from pbp_dataset.hub_errors import AGAIN, talking_to_hub
from pbp_dataset.manifest import table_path
from pbp_dataset.reader import DatasetReader


def index_of(dataset: DatasetReader) -> Mapping[str, Entry]:
    return read_index(dataset.file(dataset.manifest.renders)) if dataset.manifest.renders else {}


def fetch(dataset: DatasetReader, name: RenderFile) -> Path:
    """Read just this file's bytes from its archive, into the media root."""
    entry = index_of(dataset)[name.path]
    address = hf_hub_url(dataset.name, entry.archive, repo_type="dataset", revision=dataset.hub_revision)
    span = {"Range": f"bytes={entry.offset}-{entry.offset + entry.size - 1}"}
    with talking_to_hub(dataset.name):
        response = http_backoff("GET", address, headers=build_hf_headers() | span)
        hf_raise_for_status(response)
    _keep(dataset.media_root, entry, response.content)
    return dataset.media_root / name.path


def pull(dataset: DatasetReader, folder: Path, views: Collection[str]) -> int:
    """Make `folder` the dataset as it was pushed, with an archive a request. Returns how many renders it has."""
    with editing(folder):
        if (held := manifest_in(folder)) and held.fingerprints["pool"] != dataset.manifest.fingerprints["pool"]:
            raise UserError(f"{folder} holds another build than {dataset.name}. Choose another folder with --data.")
        manifest = dataset.manifest.model_copy(deep=True, update={"renders": None})
        write_bytes(folder / manifest.catalogue, dataset.file(manifest.catalogue).read_bytes())
        for config, splits in manifest.files.items():
            for split, path in splits.items():
                splits[split] = table_path(config, split, manifest.fingerprints[config])
                if not (folder / splits[split]).exists():
                    write_bytes(folder / splits[split], with_players(dataset.file(path), {}))
        publish(folder, manifest)

        wanted = [entry for entry in index_of(dataset).values() if views and entry.name.kind in (*views, ANNOTATIONS)]
        lacking = defaultdict(list)
        for entry in wanted:
            if not (folder / entry.path).exists():
                lacking[entry.archive].append(entry)
        downloads = folder / WORKSHOP / "pull"
        with progress("Fetching archives", len(lacking)) as advance:
            for archive, members in lacking.items():
                _unpack(dataset, archive, members, folder, downloads)
                advance(1)
        shutil.rmtree(downloads, ignore_errors=True)
    return len(wanted)


def _unpack(dataset: DatasetReader, archive: str, members: Collection[Entry], folder: Path, downloads: Path) -> None:
    with talking_to_hub(dataset.name):
        path = Path(
            hf_hub_download(
                dataset.name, archive, repo_type="dataset", revision=dataset.hub_revision, local_dir=downloads
            )
        )
    try:
        with path.open("rb") as file:
            for member in members:
                file.seek(member.offset)
                _keep(folder, member, file.read(member.size))
    finally:
        path.unlink()


def _keep(root: Path, entry: Entry, content: bytes) -> None:
    if hashlib.sha256(content).hexdigest() != entry.sha256:
        raise UserError(f"{entry.path} arrived damaged from the Hub. {AGAIN}")
    write_bytes(root / entry.name.path, content)
