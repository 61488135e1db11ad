"""Replacing what an earlier renderer drew. Its files are moved aside, and never deleted."""

from pathlib import Path

from filelock import FileLock

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.layout import SCRATCH
from pbp_core.support.media import ANNOTATIONS, BACKENDS, VIEWS, RenderFile
from pbp_core.support.progress import notice
from pbp_dataset.checksums import add_checksum
from pbp_dataset.render_checks import stated_version
from pbp_dataset.videos.render_spec import RenderSpec

# Inside `videos`, which may be a link to another disk, so that a file is moved by renaming it.
SUPERSEDED = "videos/superseded"


def outdated_files(spec: RenderSpec, row: Row) -> dict[RenderFile, int]:
    """The recording's files that an earlier renderer made, of any view, with its version. Annotations come last."""
    files = [RenderFile(row["id"], kind, spec.backend, spec.fps) for kind in (*VIEWS, ANNOTATIONS)]
    versions = {file: stated_version(spec.root, file) for file in files}
    return {file: version for file, version in versions.items() if version and version < BACKENDS[spec.backend]}


def bring_up_to_date(spec: RenderSpec, row: Row) -> None:
    """Draw the views that the recording has again, with those that `spec` adds, so that all are in step.

    Nothing is moved until all are drawn.
    """
    outdated_views = [file.kind for file in outdated_files(spec, row) if file.kind != ANNOTATIONS]
    render = spec.draw(row, [*outdated_views, *spec.lacking_views(row)])
    try:
        # Without the lock, a second process could move the first one's new files over the old ones.
        with FileLock(spec.root / SCRATCH / "update.lock"):
            moved = outdated_files(spec, row)
            for file, version in moved.items():
                _move(spec.root / file.path, _place_aside(spec.root, file, version))
            for path in spec.store(row, render):
                add_checksum(path)
    except OSError as error:
        cause = f"Cannot bring the videos of {row['id']} in {spec.root} up to date: {error.strerror}"
        raise UserError(f"{cause}. Make that place writable.") from None
    if moved and not spec.update:
        notice(
            f"{row['id']} was rendered by version {min(moved.values())}, which can draw no further file, so version "
            f"{BACKENDS[spec.backend]} drew all its views again. The old files are kept in {spec.root / SUPERSEDED}."
        )


def _place_aside(root: Path, file: RenderFile, version: int) -> Path:
    return root / SUPERSEDED / f"renderer-{version}" / file.path.removeprefix("videos/")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
