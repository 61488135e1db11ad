"""From a recording to its files, whichever back end draws it."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import remainder, tau
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from generation.rendering.backends import renderer_for
from generation.rendering.frame_source import Trajectory
from generation.rendering.renderer import Render, Renderer, Watcher
from pbp_core.rows import Row
from pbp_core.support.files import write_bytes
from pbp_core.support.layout import SCRATCH
from pbp_core.support.media import annotations_path, require_options, video_path
from pbp_core.support.progress import notice

SAME_PLACE = 0.05  # metres by which two renders of one recording may differ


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

    def require_valid(self) -> None:
        require_options(self.views, self.backend, self.fps)
        self.renderer.require_ready()

    def video(self, row: Row, view: str) -> Path:
        return self.root / video_path(row["id"], view, self.backend, self.fps)

    def annotations(self, row: Row) -> Path:
        return self.root / annotations_path(row["id"], self.backend, self.fps)

    def lacking_views(self, row: Row) -> list[str]:
        return [view for view in self.views if not self.video(row, view).exists()]

    def is_done(self, row: Row) -> bool:
        return self.annotations(row).exists() and not self.lacking_views(row)

    def render(self, row: Row) -> list[Path]:
        """Write the annotations and those views that are not there, and return the new files."""
        return self.store(row, self.draw(row, self.lacking_views(row)))

    def draw(self, row: Row, views: Sequence[str]) -> Render:
        render = self.renderer.render(row, views, self.fps, self.watch)
        for note in render.notes:
            notice(f"{row['id']}: {note}")
        return render

    def store(self, row: Row, render: Render) -> list[Path]:
        """Returns the files that were written."""
        written = [] if self.annotations(row).exists() else [self.annotations(row)]
        self._store_annotations(row, annotations_of(row, render.trajectory, render.provenance))
        for view, video in render.videos.items():
            write_bytes(self.video(row, view), video)
            written.append(self.video(row, view))
        return written

    def _store_annotations(self, row: Row, table: pa.Table) -> None:
        """Those that are there already stay, and must agree."""
        path = self.annotations(row)
        if not path.exists():
            file = io.BytesIO()
            pq.write_table(table, file, compression="zstd")
            write_bytes(path, file.getvalue())
        elif not _in_step(pq.ParquetFile(path).read(use_threads=False), table):
            raise MismatchError(f"{path.with_suffix('.*')} came from another renderer or run. Delete them to redraw.")


def _in_step(stored: pa.Table, new: pa.Table) -> bool:
    if stored.schema.metadata[b"pbp"] != new.schema.metadata[b"pbp"] or stored["step"] != new["step"]:
        return False
    return all(np.allclose(stored[axis].to_numpy(), new[axis].to_numpy(), atol=SAME_PLACE) for axis in ("x", "y"))
