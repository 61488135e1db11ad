"""Rendering many recordings, with one worker a core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from generation.rendering.renderer import Renderer
from pbp_core.rows import Row
from pbp_core.support.errors import UndrawableError, UserError
from pbp_core.support.progress import progress
from pbp_core.tracks import DEFAULT_TRACK, Track
from pbp_dataset.build.workers import usable_cores
from pbp_dataset.reader import DatasetReader


class BatchSpec(Protocol):
    """What `pbp render` is to make of each recording: its videos, or its frames."""

    @property
    def root(self) -> Path: ...

    @property
    def renderer(self) -> Renderer: ...

    @property
    def outputs(self) -> list[str]:
        """Names for what is made, by which a later command knows it in Slurm's queue."""

    def require_valid(self) -> None: ...

    def unfinished(self, rows: Sequence[Row]) -> list[Row]: ...

    def batches(self, rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
        """Yields the unfinished rows, in the pieces that one worker takes at a time."""

    def render(self, row: Row) -> Any: ...

    def keep(self, rendered: Sequence[tuple[Row, Any]]) -> dict[str, str]:
        """Takes a batch's rows with what `render` gave for each, and returns the id and cause of any failure."""

    def finish(self) -> None:
        """Is called in the main process, once all batches are done."""


def _render_batch(spec: BatchSpec, rows: Sequence[Row]) -> dict[str, str]:
    """Returns why each recording failed that did. What would fail them all, such as a full disk, is raised."""
    rendered, failures = [], {}
    for row in rows:
        try:
            rendered.append((row, spec.render(row)))
        except UndrawableError as error:
            failures[row["id"]] = str(error)
        except UserError:
            raise
        except Exception as error:
            failures[row["id"]] = f"{type(error).__name__}: {error}"
    return failures | (spec.keep(rendered) if rendered else {})


def select_recordings(
    dataset: DatasetReader, ids: Sequence[str], limit: int | None, track: Track = DEFAULT_TRACK
) -> Sequence[Row]:
    """Without `ids`, the track's whole pool, split after split."""
    rows = map(dataset.recording, ids or dataset.recording_ids(track)[:limit])
    distinct = {row["id"]: row for row in rows}
    return list(distinct.values())[:limit]


def render_all(spec: BatchSpec, rows: Sequence[Row], workers: int | None) -> Iterator[tuple[str, str]]:
    """The id and cause of each failure. What is already rendered is skipped."""
    spec.require_valid()
    workers = workers or spec.renderer.workers_for(usable_cores())
    todo = spec.unfinished(rows)
    batches = list(spec.batches(todo))
    with progress("Rendering", len(todo)) as advance:
        for batch, failures in zip(batches, _render_each(spec, batches, min(len(batches), workers)), strict=True):
            advance(len(batch))
            yield from failures.items()
    spec.finish()


def _render_each(spec: BatchSpec, batches: Sequence[Sequence[Row]], workers: int) -> Iterator[dict[str, str]]:
    if workers <= 1:
        yield from map(partial(_render_batch, spec), batches)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _exit_with_parent)
    try:
        yield from pool.map(partial(_render_batch, spec), batches)
    except BrokenProcessPool:
        raise UserError("A worker was killed, perhaps for lack of memory. Run again, with fewer --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _exit_with_parent() -> None:
    """A worker would otherwise outlive a killed command, waiting for work for ever."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
