"""Getting a whole dataset from the Hub."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes
from pbp_core.support.layout import SCRATCH
from pbp_core.support.media import ANNOTATIONS
from pbp_core.support.progress import notice, progress
from pbp_core.tracks import TRACKS
from pbp_dataset import frame_tables
from pbp_dataset.build.folder import editing, manifest_in, publish, publish_frames
from pbp_dataset.checksums import is_intact
from pbp_dataset.hub.index import IndexedRender, index_of, store_render
from pbp_dataset.hub.tables import with_playable_columns
from pbp_dataset.hub_errors import RUN_AGAIN, explaining_hub_errors
from pbp_dataset.manifest import Manifest
from pbp_dataset.reader import DatasetReader
from pbp_dataset.render_checks import stored_version

DOWNLOADS = f"{SCRATCH}/pull"


def pull(dataset: DatasetReader, folder: Path, views: Collection[str]) -> int:
    """Make `folder` the dataset as it was pushed, with one request an archive. Returns how many renders it has."""
    with editing(folder):
        existing = manifest_in(folder)
        if existing and not dataset.manifest.keeps_recordings_of(existing):
            raise UserError(f"{folder} holds another build than {dataset.name}. Choose another folder with --data.")
        _pull_tables(dataset, folder)
        kinds = {*views, ANNOTATIONS} if views else set()
        wanted = [render for render in index_of(dataset).values() if render.file.kind in kinds]
        in_step = [render for render in wanted if _is_in_step_with(folder, render)]
        _pull_renders(dataset, folder, in_step)
        if dataset.manifest.frames and dataset.manifest.frames.of.view in views:
            _pull_frames(dataset, folder)
        shutil.rmtree(folder / DOWNLOADS, ignore_errors=True)
    if left_out := len(wanted) - len(in_step):
        notice(
            f"{left_out} files were left out, since {folder} holds their recordings from another renderer version. "
            "To have them, pull into another folder."
        )
    return len(in_step)


def _pull_frames(dataset: DatasetReader, folder: Path) -> None:
    """The repo's files join those that the folder has of the same frames."""
    tables = frame_tables.require_frames(dataset)
    paths = [path for path in tables.paths if path != tables.index and not frame_tables.is_intact(folder / path)]
    with progress("Fetching frames", len(paths)) as advance:
        for path in paths:
            download = _download(dataset, path, folder)
            if not frame_tables.is_intact(download):
                download.unlink()
                raise UserError(f"{path} arrived damaged from the Hub. {RUN_AGAIN}")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            download.replace(folder / path)
            advance(1)
    publish_frames(folder, tables.of)


def _download(dataset: DatasetReader, path: str, folder: Path) -> Path:
    options: dict[str, Any] = {"repo_type": "dataset", "revision": dataset.hub_revision}
    with explaining_hub_errors(dataset.name):
        return Path(hf_hub_download(dataset.name, path, local_dir=folder / DOWNLOADS, **options))


def _keep_own_tracks(folder: Path, manifest: Manifest) -> None:
    """A repo that was built without a track does not take it from a folder that has it."""
    existing = manifest_in(folder)
    for track in TRACKS:
        if existing and track.options and track.splits.keys() <= existing.files.keys() - manifest.files.keys():
            for config in track.splits:
                for split in existing.files[config]:
                    DatasetReader(str(folder)).table_file(config, split)
                manifest.take_config(existing, config)
            manifest.recipe |= {option.name: existing.recipe[option.name] for option in track.options}


def _is_in_step_with(folder: Path, render: IndexedRender) -> bool:
    return stored_version(folder, render.file) in (None, render.renderer_version)


def _pull_tables(dataset: DatasetReader, folder: Path) -> None:
    manifest = dataset.manifest.model_copy(deep=True, update={"renders": None, "frames": None})
    contents = {manifest.catalogue: dataset.catalogue_file().read_bytes()}
    for config, splits in dataset.manifest.files.items():
        for split, path_in_repo in splits.items():
            path = manifest.table_path(config, split)
            manifest.files[config][split] = path
            source = dataset.table_file(config, split)
            with dataset.reading(source):
                contents[path] = source.read_bytes() if path == path_in_repo else with_playable_columns(source, {})
    _keep_own_tracks(folder, manifest)
    # Only now, so that a failed download leaves the folder's tables matching its checksums.
    for path, content in contents.items():
        write_bytes(folder / path, content)
    publish(folder, manifest)


def _pull_renders(dataset: DatasetReader, folder: Path, wanted: Collection[IndexedRender]) -> None:
    missing_by_archive = defaultdict(list)
    with progress("Checking videos", len(wanted)) as advance:
        for render in wanted:
            if _needs_download(folder / render.path, render):
                missing_by_archive[render.archive].append(render)
            advance(1)
    with progress("Fetching archives", len(missing_by_archive)) as advance:
        for archive, members in missing_by_archive.items():
            _unpack_and_delete(_download(dataset, archive, folder), members, folder)
            advance(1)


def _needs_download(path: Path, render: IndexedRender) -> bool:
    """A sound file that was rendered here stays, even if the repo has another."""
    if not path.exists():
        return True
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() == render.sha256:
        return False
    # Another render would hardly have just the same size.
    is_another_render = len(content) != render.size and is_intact(path)
    if not is_another_render:
        notice(f"{path} is damaged, so it is downloaded again.")
    return not is_another_render


def _unpack_and_delete(archive: Path, members: Collection[IndexedRender], folder: Path) -> None:
    try:
        with archive.open("rb") as file:
            for member in members:
                file.seek(member.offset)
                store_render(folder, member, file.read(member.size))
    finally:
        archive.unlink()
