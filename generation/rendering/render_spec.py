"""From a recording to its files, whichever back end draws it."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from math import remainder, tau
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.files import write_bytes
from pbp_core.support.layout import WORKSHOP
from pbp_core.support.media import (
    BACKENDS,
    EMBEDDED,
    OMNIGIBSON,
    RENDER_FORMAT,
    annotations_path,
    require_options,
    video_path,
)
from pbp_core.support.progress import notice

if TYPE_CHECKING:
    from generation.rendering.embedded.episode_renderer import EpisodeRenderer
    from generation.rendering.omnigibson.worker_process import WorkerProcess

Trajectory = Sequence[tuple[int, float, float, float]]  # for each frame: its step, and the base's x, y and heading
SAME_PLACE = 0.05  # metres by which two renders of one recording may differ

# Packages that the `render` extra leaves out on other systems, for which they have no wheels.
ONLY_ON = {
    "decord": "Linux, Windows and Apple silicon",
    "embreex": "x86-64 Linux, Windows and macOS",
    "moderngl": "x86-64 Linux, Windows and Apple silicon",
    "mujoco": "Linux, Windows and Apple silicon",
}


class MismatchError(ValueError):
    """A recording's new views would not be in step with its stored ones."""


class Render(NamedTuple):
    """One render of a recording: what made it, where the robot went, and the MP4 of each view."""

    provenance: Mapping[str, Any]
    trajectory: Trajectory
    videos: Mapping[str, bytes]


@contextmanager
def render_extra() -> Iterator[None]:
    """Turns a missing package into one line that says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = "Install PbP with its `render` extra"
        if error.name in ONLY_ON:
            remedy += f", which has it only on {ONLY_ON[error.name]}"
        raise UserError(f"Rendering needs {error.name}. {remedy}.") from None


def open_episode(row: Row, fps: int) -> "EpisodeRenderer":
    """The recording in the embedded back end, which can draw any one frame."""
    return episode_of(row["scene"], tuple(row["actions"]), row["world"], fps)


@lru_cache(maxsize=8)
def episode_of(scene: str, actions: tuple[str, ...], world: str, fps: int) -> "EpisodeRenderer":
    """`actions` is any plan that executes in `world`, which is that column of a row."""
    with render_extra():
        from generation.rendering.embedded import episode_renderer

    return episode_renderer.EpisodeRenderer({"scene": scene, "actions": actions, "world": world}, fps)


def provenance(backend: str, fps: int) -> dict[str, Any]:
    """What every render, and every run that saw one, records of how it was made."""
    return {"format": RENDER_FORMAT, "backend": backend, "renderer_version": BACKENDS[backend], "fps": fps}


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

    `python` is the interpreter of OmniGibson's environment. With `update`, an earlier renderer's files are drawn again.
    """

    root: Path
    views: Sequence[str]
    backend: str
    fps: int
    python: str | None = None
    update: bool = False

    def require_valid(self) -> None:
        require_options(self.views, self.backend, self.fps)
        if self.backend == OMNIGIBSON:
            from generation.rendering.omnigibson.worker_process import interpreter

            interpreter(self.python)
        elif self.python:
            raise UserError(f"--omnigibson-python is for --backend {OMNIGIBSON}. Add that, or leave it out.")

    def workers_for(self, cores: int) -> int:
        """One a core, but a single simulator fills a GPU."""
        return cores if self.backend == EMBEDDED else 1

    def video(self, row: Row, view: str) -> Path:
        return self.root / video_path(row["id"], view, self.backend, self.fps)

    def notes(self, row: Row) -> Path:
        """The file of its annotations."""
        return self.root / annotations_path(row["id"], self.backend, self.fps)

    def lacking_views(self, row: Row) -> list[str]:
        return [view for view in self.views if not self.video(row, view).exists()]

    def is_done(self, row: Row) -> bool:
        return self.notes(row).exists() and not self.lacking_views(row)

    def worker(self, scene: str) -> "WorkerProcess":
        """The OmniGibson process for this scene."""
        with render_extra():
            from generation.rendering.omnigibson.recording import worker_for
            from generation.rendering.omnigibson.worker_process import interpreter

        return worker_for(interpreter(self.python), self.root / WORKSHOP / OMNIGIBSON, scene)

    def render(self, row: Row) -> list[Path]:
        """Write the annotations and those views that are not there, and return the new files."""
        return self.store(row, self.draw(row, self.lacking_views(row)))

    def draw(self, row: Row, views: Sequence[str]) -> Render:
        with render_extra():
            return self._draw(row, views) if self.backend == EMBEDDED else self._simulate(row, views)

    def store(self, row: Row, render: Render) -> list[Path]:
        """Returns the files that were written."""
        written = [] if self.notes(row).exists() else [self.notes(row)]
        self._store_annotations(row, annotations_of(row, render.trajectory, render.provenance))
        for view, video in render.videos.items():
            write_bytes(self.video(row, view), video)
            written.append(self.video(row, view))
        return written

    def _draw(self, row: Row, views: Sequence[str]) -> Render:
        from generation.rendering.encoding import encode

        episode = open_episode(row, self.fps)
        for note in episode.notes:
            notice(f"{row['id']}: {note}")
        made_by = provenance(self.backend, self.fps)
        videos = {}
        for view in views:
            videos[view] = encode(
                episode.frames(range(len(episode)), view), self.fps, _video_comment(row, made_by, view)
            )
        return Render(made_by, episode.trajectory(), videos)

    def _simulate(self, row: Row, views: Sequence[str]) -> Render:
        from generation.rendering.omnigibson.recording import record

        worker = self.worker(row["scene"])
        made_by = provenance(self.backend, self.fps) | {"simulator": worker.facts.get("omnigibson")}
        trajectory, videos = record(worker, row, views, self.fps, partial(_video_comment, row, made_by))
        return Render(made_by, trajectory, videos)

    def _store_annotations(self, row: Row, table: pa.Table) -> None:
        """Those that are there already stay, and must agree."""
        path = self.notes(row)
        if not path.exists():
            file = io.BytesIO()
            pq.write_table(table, file, compression="zstd")
            write_bytes(path, file.getvalue())
        elif not _in_step(pq.ParquetFile(path).read(use_threads=False), table):
            raise MismatchError(
                f"{path.with_suffix('.*')} came from another renderer or simulation. Delete them to redraw."
            )


def _video_comment(row: Row, made_by: Mapping[str, Any], view: str) -> dict[str, Any]:
    return {"id": row["id"], "view": view, **made_by}


def _in_step(stored: pa.Table, new: pa.Table) -> bool:
    if stored.schema.metadata[b"pbp"] != new.schema.metadata[b"pbp"] or stored["step"] != new["step"]:
        return False
    return all(np.allclose(stored[axis].to_numpy(), new[axis].to_numpy(), atol=SAME_PLACE) for axis in ("x", "y"))
