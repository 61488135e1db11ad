"""Running a render so that only sound files count as rendered."""

from collections.abc import Sequence
from pathlib import Path

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import ANNOTATIONS, RenderFile
from pbp_core.support.progress import notice, progress
from pbp_dataset.checksums import add_checksum
from pbp_dataset.render_checks import DamagedRenderError, RenderSurvey
from pbp_dataset.videos.render_spec import RenderSpec
from pbp_dataset.videos.updating import bring_up_to_date, outdated_files


def render_and_seal(spec: RenderSpec, row: Row) -> None:
    """An earlier renderer's files are replaced only if the spec says so, or needs a file that would not match them."""
    if (spec.update or not spec.is_done(row)) and outdated_files(spec, row):
        bring_up_to_date(spec, row)
    else:
        for path in spec.render(row):
            add_checksum(path)


def survey_recording(spec: RenderSpec, row: Row) -> RenderSurvey:
    """Of those of the spec's files for this recording that exist."""
    survey = RenderSurvey()
    survey.check(spec.root, row, [file for file in _files_of(spec, row) if (spec.root / file.path).exists()])
    return survey


def clear_unfinished(spec: RenderSpec, rows: Sequence[Row]) -> list[Row]:
    """The rows that lack a sound file, or are to be updated. Damaged files are named and deleted, to be drawn again."""
    unfinished = []
    with progress("Checking videos", len(rows)) as advance:
        for row in rows:
            survey = survey_recording(spec, row)
            for file, fault in survey.faults.items():
                if isinstance(fault, DamagedRenderError):
                    notice(f"{spec.root / file.path} {fault}, so it is rendered again.")
                    _delete(spec.root / file.path)
            is_sound = all(file in survey.sound for file in _files_of(spec, row))
            if not is_sound or (spec.update and outdated_files(spec, row)):
                unfinished.append(row)
            advance(1)
    return unfinished


def _delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot replace {path}: {error.strerror}. Make that place writable.") from None


def _files_of(spec: RenderSpec, row: Row) -> list[RenderFile]:
    return [RenderFile(row["id"], kind, spec.backend, spec.fps) for kind in (ANNOTATIONS, *spec.views)]
