"""From a recording to its files, whichever back end draws it."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from math import remainder, tau
from pathlib import Path
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from generation.rendering.embedded.film import Film
    from generation.rendering.omnigibson.session import Session

Track = Sequence[tuple[int, float, float, float]]  # for each frame: its step, and the base's x, y and heading

# Packages that the `render` extra leaves out on other systems, for which they have no wheels.
ONLY_ON = {
    "decord": "Linux, Windows and Apple silicon",
    "embreex": "x86-64 Linux, Windows and macOS",
    "moderngl": "x86-64 Linux, Windows and Apple silicon",
    "mujoco": "Linux, Windows and Apple silicon",
}


class MismatchError(ValueError):
    """A recording's new views would not be in step with its stored ones."""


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


def open_film(row: Row, fps: int) -> "Film":
    """The embedded back end's, which can draw any one frame."""
    return _film(row["scene"], tuple(row["actions"]), row["world"], fps)


@lru_cache(maxsize=8)
def _film(scene: str, actions: tuple[str, ...], world: str, fps: int) -> "Film":
    with render_extra():
        from generation.rendering.embedded import film

    return film.Film({"scene": scene, "actions": actions, "world": world}, fps)


def provenance(backend: str, fps: int) -> dict[str, Any]:
    return {"format": RENDER_FORMAT, "backend": backend, "renderer_version": BACKENDS[backend], "fps": fps}


def annotations_of(row: Row, track: Track, made: Mapping[str, Any]) -> pa.Table:
    steps, xs, ys, headings = zip(*track, strict=True)
    columns = {
        "frame": pa.array(range(len(track)), pa.int32()),
        "step": pa.array(steps, pa.int32()),
        "action": [row["actions"][step] for step in steps],
        "x": pa.array(xs, pa.float32()),
        "y": pa.array(ys, pa.float32()),
        "yaw": pa.array([remainder(heading, tau) for heading in headings], pa.float32()),
    }
    return pa.table(columns, metadata={"pbp": json.dumps({"id": row["id"], **made})})


@dataclass(frozen=True)
class RenderJob:
    """What to render, and where to. `python` is the interpreter of OmniGibson's environment."""

    root: Path
    views: Sequence[str]
    backend: str
    fps: int
    python: str | None = None

    def require_valid(self) -> None:
        require_options(self.views, self.backend, self.fps)
        if self.backend == OMNIGIBSON:
            from generation.rendering.omnigibson.session import interpreter

            interpreter(self.python)
        elif self.python:
            raise UserError(f"--omnigibson-python is for --backend {OMNIGIBSON}. Add that, or leave it out.")

    def workers_for(self, cores: int) -> int:
        """One a core, but a single simulator fills a GPU."""
        return cores if self.backend == EMBEDDED else 1

    def video(self, row: Row, view: str) -> Path:
        return self.root / video_path(row["id"], view, self.backend, self.fps)

    def notes(self, row: Row) -> Path:
        return self.root / annotations_path(row["id"], self.backend, self.fps)

    def is_done(self, row: Row) -> bool:
        return self.notes(row).exists() and all(self.video(row, view).exists() for view in self.views)

    def session(self, scene: str) -> "Session":
        with render_extra():
            from generation.rendering.omnigibson.session import interpreter
            from generation.rendering.omnigibson.shooting import session_for

        return session_for(interpreter(self.python), self.root / WORKSHOP / OMNIGIBSON, scene)

    def render(self, row: Row) -> None:
        """Write the annotations, and those views that are not there."""
        lacking = [view for view in self.views if not self.video(row, view).exists()]
        made, track, videos = self._shot(row, lacking)
        table, path = annotations_of(row, track, made), self.notes(row)
        if not path.exists():
            file = io.BytesIO()
            pq.write_table(table, file, compression="zstd")
            write_bytes(path, file.getvalue())
        elif not _same_take(pq.ParquetFile(path).read(use_threads=False), table):
            raise MismatchError(f"{path.with_suffix('.*')} came from another renderer or take. Delete them to redraw.")
        for view, video in videos.items():
            write_bytes(self.video(row, view), video)

    def _shot(self, row: Row, views: Sequence[str]) -> tuple[Mapping[str, Any], Track, Mapping[str, bytes]]:
        made = provenance(self.backend, self.fps)

        def described(view: str) -> dict[str, Any]:
            return {"id": row["id"], "view": view, **made}

        with render_extra():
            from generation.rendering.encoding import encode
            from generation.rendering.omnigibson.shooting import shoot

        if self.backend == EMBEDDED:
            film = open_film(row, self.fps)
            with render_extra():  # a video is read back with decord, which is imported late
                videos = {v: encode(film.frames(range(len(film)), v), self.fps, described(v)) for v in views}
            return made, film.track(), videos
        session = self.session(row["scene"])
        made["simulator"] = session.facts.get("omnigibson")
        return made, *shoot(session, row, views, self.fps, described)


def _same_take(stored: pa.Table, new: pa.Table) -> bool:
    if stored.schema.metadata[b"pbp"] != new.schema.metadata[b"pbp"] or stored["step"] != new["step"]:
        return False
    return all(np.allclose(stored[axis].to_numpy(), new[axis].to_numpy(), atol=0.05) for axis in "xy")
