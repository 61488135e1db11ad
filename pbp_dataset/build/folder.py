"""Changing a dataset's folder so that its readers always find a whole one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes, write_text
from pbp_core.support.layout import WORKSHOP
from pbp_core.tracks import IMPORTED_CONFIGS
from pbp_dataset.build import card
from pbp_dataset.manifest import README, Manifest


@contextmanager
def editing(folder: Path) -> Iterator[None]:
    """The folder must be ours, empty or new."""
    ours = manifest_in(folder) or (folder / WORKSHOP).is_dir()
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not a PbP dataset. Move it, or choose another folder with --data.")
    try:
        (folder / WORKSHOP).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / WORKSHOP / "lock"):
            yield
    except OSError as error:
        cause = f"{error.filename or folder}: {error.strerror or error}"
        raise UserError(f"Cannot write {cause}. Mend that, or choose another --data.") from None


def manifest_in(folder: Path) -> Manifest | None:
    readme = folder / README
    return Manifest.from_readme(readme.read_text("utf-8-sig", errors="replace")) if readme.is_file() else None


def publish(folder: Path, manifest: Manifest) -> None:
    """With its files in place, one rename switches every reader to `manifest`. Then the files it outdates go.

    Imported configs that `manifest` lacks are added to it.
    """
    previous = manifest_in(folder)
    for config in IMPORTED_CONFIGS:
        if (
            previous
            and config in previous.files
            and all((folder / p).exists() for p in previous.files[config].values())
        ):
            manifest.files.setdefault(config, previous.files[config])
            manifest.fingerprints.setdefault(config, previous.fingerprints[config])
    write_bytes(folder / card.CLIP, card.clip().read_bytes())
    write_text(folder / README, card.render_card(folder, manifest))
    for path in previous.paths - manifest.paths if previous else ():
        (folder / path).unlink(missing_ok=True)
