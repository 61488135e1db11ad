"""From a recording to its files, whichever back end draws it."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import remainder, tau
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pbp_core.errors import UserError
from pbp_core.files import write_bytes
from pbp_core.media import BACKENDS, RENDER_FORMAT, annotations_path, require_options, video_path

Row = Mapping[str, Any]


class Film(Protocol):
    """A back end's version of one recording."""

    def __len__(self) -> int: ...

    def track(self) -> Sequence[tuple[int, float, float, float]]:
        """For each frame: its step, and the x, y and heading of the robot's base."""

    def frames(self, indices: Iterable[int], view: str) -> Iterator[NDArray[np.uint8]]:
        """RGBA."""


@contextmanager
def _render_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(f"Rendering needs {error.name}. Install PbP with its `render` extra.") from None


def open_film(row: Row, backend: str, fps: int) -> Film:
    require_options((), backend, fps)
    return _film(row["scene"], tuple(row["actions"]), row["world"], fps)


@lru_cache(maxsize=8)
def _film(scene: str, actions: tuple[str, ...], world: str, fps: int) -> Film:
    with _render_extra():
        from generation.embedded import film

    return film.Film({"scene": scene, "actions": actions, "world": world}, fps)


def provenance(backend: str, fps: int) -> dict[str, Any]:
    return {"format": RENDER_FORMAT, "backend": backend, "renderer_version": BACKENDS[backend], "fps": fps}


def annotations_of(row: Row, film: Film, backend: str, fps: int) -> pa.Table:
    steps, xs, ys, headings = zip(*film.track(), strict=True)
    columns = {
        "frame": pa.array(range(len(film)), pa.int32()),
        "step": pa.array(steps, pa.int32()),
        "action": [row["actions"][step] for step in steps],
        "x": pa.array(xs, pa.float32()),
        "y": pa.array(ys, pa.float32()),
        "yaw": pa.array([remainder(heading, tau) for heading in headings], pa.float32()),
    }
    return pa.table(columns, metadata={"pbp": json.dumps({"id": row["id"], **provenance(backend, fps)})})


def missing_views(root: Path, recording_id: str, views: Iterable[str], backend: str, fps: int) -> list[str]:
    return [view for view in views if not (root / video_path(recording_id, view, backend, fps)).exists()]


def render(row: Row, root: Path, views: Iterable[str], backend: str, fps: int) -> None:
    """Write the annotations, and those of `views` that `root` lacks."""
    with _render_extra():
        from generation.encoding import encode

    film = open_film(row, backend, fps)
    table, path = annotations_of(row, film, backend, fps), root / annotations_path(row["id"], backend, fps)
    if not path.exists():
        file = io.BytesIO()
        pq.write_table(table, file, compression="zstd")
        write_bytes(path, file.getvalue())
    elif json.loads(pq.read_schema(path).metadata[b"pbp"])["renderer_version"] != BACKENDS[backend]:
        raise UserError(
            f"Another version of the renderer drew {path.with_suffix('.*')}. Delete those files to redraw them."
        )
    for view in missing_views(root, row["id"], views, backend, fps):
        described = {"id": row["id"], "view": view, **provenance(backend, fps)}
        video = encode(film.frames(range(len(film)), view), fps, described)
        write_bytes(root / video_path(row["id"], view, backend, fps), video)
