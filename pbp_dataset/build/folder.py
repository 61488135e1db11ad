"""Changing a dataset's folder so that its readers always find a whole one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from pbp_core.support.errors import UserError
from pbp_core.support.files import sha256_of, write_bytes, write_text
from pbp_core.support.layout import SCRATCH
from pbp_core.support.progress import notice
from pbp_core.tracks import IMPORTED_CONFIGS
from pbp_dataset.build import card
from pbp_dataset.frame_tables import write_index
from pbp_dataset.manifest import FRAMES, README, FrameSet, Manifest
from pbp_dataset.reader import DatasetReader


@contextmanager
def editing(folder: Path) -> Iterator[None]:
    """Lock the folder for writing. It must be a PbP dataset, empty or new."""
    is_ours = manifest_in(folder) or (folder / SCRATCH).is_dir()
    is_unused = not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))
    if not is_ours and not is_unused:
        raise UserError(f"{folder} exists and is not a PbP dataset. Move it, or choose another folder with --data.")
    try:
        (folder / SCRATCH).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / SCRATCH / "lock"):
            yield
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror or error}"
        raise UserError(f"Cannot write {cause}. Mend that, or choose another --data.") from None


def manifest_in(folder: Path) -> Manifest | None:
    readme = folder / README
    return Manifest.read(readme) if readme.is_file() else None


def publish(folder: Path, manifest: Manifest, keep_frames: bool = True) -> None:
    """With its files in place, one rename switches every reader to `manifest`. Then the files it outdates go.

    The tables are given checksums as they are, so each must be newly written or checked. Imported configs that
    `manifest` lacks are added to it, and so is the config `frames`, if it is still of these recordings.
    """
    previous = manifest_in(folder)
    if previous:
        _carry_over_imports(DatasetReader(str(folder)), manifest)
    if previous and previous.frames and keep_frames:
        manifest.frames = previous.frames if manifest.can_list_frames_of(previous) else None
        if not manifest.frames:
            notice(f"The config frames is of other recordings, so it is left out. Its files stay in {folder / FRAMES}.")
    manifest.checksums = {table: sha256_of(folder / table) for table in manifest.tables}
    for name in card.FIGURES:
        write_bytes(folder / name, card.figure(name).read_bytes())
    write_text(folder / README, card.render_card(folder, manifest))
    if previous:
        for path in previous.paths - manifest.paths:
            (folder / path).unlink(missing_ok=True)


def publish_frames(folder: Path, frame_set: FrameSet) -> None:
    """Makes the config `frames` list all that the folder holds of this set. The folder must be locked."""
    dataset = DatasetReader(str(folder))
    before, after = dataset.manifest.frames, write_index(dataset, frame_set)
    if after == before or (before and not after and before.of != frame_set):
        return
    dataset.require_sound()
    publish(folder, dataset.manifest.model_copy(update={FRAMES: after}), keep_frames=False)
    if before and before.of != frame_set:
        notice(f"The config frames now has {frame_set}. What it had before stays in {folder / before.of.folder}.")


def _carry_over_imports(previous: DatasetReader, manifest: Manifest) -> None:
    for config in IMPORTED_CONFIGS:
        if config in manifest.files or config not in previous.manifest.files:
            continue
        tables = previous.manifest.files[config]
        try:
            for split in tables:
                previous.table_file(config, split)
        except UserError:
            names = ", ".join(tables.values())
            notice(f"{names} is damaged or missing, so it is left out. Run `pbp import {config} FILE` again.")
            continue
        manifest.take_config(previous.manifest, config)
