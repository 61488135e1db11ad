"""From a recording to its stored videos and annotations, whichever back end draws it."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import remainder, tau
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from generation.rendering.backends import renderer_for
from generation.rendering.frame_source import Trajectory
from generation.rendering.renderer import Render, Renderer, Watcher
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.layout import SCRATCH
from pbp_core.support.media import ANNOTATIONS, BACKENDS, VIEWS, RenderFile, require_options
from pbp_core.support.progress import notice, progress
from pbp_dataset.checksums import write_with_checksum
from pbp_dataset.integrity import read_table
from pbp_dataset.render_checks import DamagedRenderError, RenderSurvey, stated_version

SAME_PLACE = 0.05  # metres by which two renders of one recording may differ
# Where an earlier renderer's files go. It is inside `videos`, which may be a link to another disk.
SUPERSEDED = "videos/superseded"


class MismatchError(ValueError):
    """A recording's new views would not be in step with its stored ones."""


def annotations_of(row: Row, trajectory: Trajectory, made_by: Mapping[str, Any]) -> pa.Table:
    steps, xs, ys, headings = zip(*trajectory, strict=True)
    actions: Sequence[str | None] = row["actions"] or (None,)  # an empty plan has one still frame
    columns = {
        "frame": pa.array(range(len(trajectory)), pa.int32()),
        "step": pa.array(steps, pa.int32()),
        "action": pa.array([actions[step] for step in steps], pa.string()),
        "x": pa.array(xs, pa.float32()),
        "y": pa.array(ys, pa.float32()),
        "yaw": pa.array([remainder(heading, tau) for heading in headings], pa.float32()),
    }
    return pa.table(columns, metadata={"pbp": json.dumps({"id": row["id"], **made_by})})


@dataclass(frozen=True)
class RenderSpec:
    """A request for renders: which, and under which folder.

    `python` is the interpreter of a back end that has its own. With `update`, older renders are drawn again.
    """

    root: Path
    views: Sequence[str]
    backend: str
    fps: int
    python: str | None = None
    update: bool = False
    watch: Watcher | None = None

    @property
    def renderer(self) -> Renderer:
        return renderer_for(self.backend, self.python, self.root / SCRATCH / self.backend)

    @property
    def outputs(self) -> list[str]:
        return [f"{self.backend}/{self.fps}fps/{kind}" for kind in (ANNOTATIONS, *self.views)]

    def require_valid(self) -> None:
        require_options(self.views, self.backend, self.fps)
        self.renderer.require_ready()

    def path(self, row: Row, kind: str) -> Path:
        """Returns where one of the recording's views lies, or its annotations."""
        return self.root / self._file(row, kind).path

    def survey(self, row: Row) -> RenderSurvey:
        return RenderSurvey().check(self.root, row, [self._file(row, kind) for kind in (ANNOTATIONS, *self.views)])

    def unfinished(self, rows: Sequence[Row]) -> list[Row]:
        """Returns the rows that lack a sound file, or are to be updated. Damaged files are named and deleted."""
        unfinished = []
        with progress("Checking videos", len(rows)) as advance:
            for row in rows:
                survey = self.survey(row)
                for file, fault in survey.faults.items():
                    if isinstance(fault, DamagedRenderError):
                        notice(f"{self.root / file.path} {fault}, so it is rendered again.")
                        with _changing(self.root / file.path):
                            (self.root / file.path).unlink(missing_ok=True)
                if len(survey.sound) <= len(self.views) or (self.update and self.outdated(row)):
                    unfinished.append(row)
                advance(1)
        return unfinished

    def batches(self, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
        return ([row] for row in sorted(rows, key=lambda row: row["scene"]))

    def keep(self, rendered: Sequence[tuple[Row, None]]) -> dict[str, str]:
        """The files are written already. A faulty one that was there before is a failure."""
        return {
            row["id"]: f"{self.root / file.path} {fault}. Delete it to render it again."
            for row, _ in rendered
            for file, fault in reversed(self.survey(row).faults.items())
        }

    def finish(self) -> None:
        """Nothing lists the videos, so nothing is left to do."""

    def outdated(self, row: Row) -> dict[str, int]:
        """Returns the version of each of the recording's views, and last its annotations, that is not today's."""
        versions = {kind: stated_version(self.root, self._file(row, kind)) for kind in (*VIEWS, ANNOTATIONS)}
        return {kind: version for kind, version in versions.items() if version and version < BACKENDS[self.backend]}

    def render(self, row: Row) -> None:
        """Writes the annotations and views that are missing. No new file would match an earlier renderer's, so those
        are drawn again too. They are moved aside once all are drawn, and never deleted.
        """
        missing = [kind for kind in (ANNOTATIONS, *self.views) if not self.path(row, kind).exists()]
        outdated = self.outdated(row) if missing or self.update else {}
        views = [kind for kind in (*outdated, *missing) if kind != ANNOTATIONS]
        render = self.renderer.render(row, views, self.fps, self.watch)
        for note in render.notes:
            notice(f"{row['id']}: {note}")
        if outdated:
            self._replace(row, render)
        else:
            self._store(row, render)

    def _replace(self, row: Row, render: Render) -> None:
        # Without the lock, a second process could move the first one's new files over the old ones.
        with _changing(self.path(row, ANNOTATIONS)), FileLock(self.root / SCRATCH / "update.lock"):
            moved = self.outdated(row)
            for kind, version in moved.items():
                name = self._file(row, kind).path.removeprefix("videos/")
                aside = self.root / SUPERSEDED / f"renderer-{version}" / name
                aside.parent.mkdir(parents=True, exist_ok=True)
                self.path(row, kind).replace(aside)
            self._store(row, render)
        if moved and not self.update:
            notice(
                f"{row['id']} was rendered by version {min(moved.values())}, which can draw no further file, so "
                f"version {BACKENDS[self.backend]} drew all its views again. "
                f"The old files are kept in {self.root / SUPERSEDED}."
            )

    def _store(self, row: Row, render: Render) -> None:
        """Annotations that are there already stay, and must agree."""
        path, table = self.path(row, ANNOTATIONS), annotations_of(row, render.trajectory, render.provenance)
        if not path.exists():
            file = io.BytesIO()
            pq.write_table(table, file, compression="zstd")
            write_with_checksum(path, file.getvalue())
        elif not _in_step(read_table(path), table):
            raise MismatchError(f"{path.with_suffix('.*')} came from another renderer or run. Delete them to redraw.")
        for view, video in render.videos.items():
            write_with_checksum(self.path(row, view), video)

    def _file(self, row: Row, kind: str) -> RenderFile:
        return RenderFile(row["id"], kind, self.backend, self.fps)


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot replace {path}: {error.strerror}. Make that place writable.") from None


def _in_step(stored: pa.Table, new: pa.Table) -> bool:
    if stored.schema.metadata[b"pbp"] != new.schema.metadata[b"pbp"] or stored["step"] != new["step"]:
        return False
    return all(np.allclose(stored[axis].to_numpy(), new[axis].to_numpy(), atol=SAME_PLACE) for axis in ("x", "y"))
