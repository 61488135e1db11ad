"""Rendering many recordings, with one worker a core."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from pbp_core.rows import Row
from pbp_core.support.errors import UndrawableError, UserError
from pbp_core.support.progress import progress
from pbp_core.tracks import DEFAULT_TRACK, Track
from pbp_dataset.build.workers import usable_cores
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.render_spec import RenderSpec


def _render_one(spec: RenderSpec, row: Row) -> str | None:
    """Why this recording failed, if it did. What would fail them all, such as a full disk, is raised."""
    try:
        spec.render(row)
    except UndrawableError as error:
        return str(error)
    except UserError:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    for file, fault in spec.survey(row).faults.items():
        return f"{spec.root / file.path} {fault}. Delete it to render it again."
    return None


def select_recordings(
    dataset: DatasetReader, ids: Sequence[str], limit: int | None, track: Track = DEFAULT_TRACK
) -> Sequence[Row]:
    """Without `ids`, the track's whole pool, split after split."""
    rows = map(dataset.recording, ids or dataset.recording_ids(track)[:limit])
    distinct = {row["id"]: row for row in rows}
    return list(distinct.values())[:limit]


def render_all(spec: RenderSpec, rows: Sequence[Row], workers: int | None) -> Iterator[tuple[str, str]]:
    """The id and cause of each failure. What is already rendered is skipped."""
    spec.require_valid()
    workers = workers or spec.renderer.workers_for(usable_cores())
    todo = sorted(spec.unfinished(rows), key=lambda row: row["scene"])
    with progress("Rendering", len(todo)) as advance:
        for row, failure in zip(todo, _render_each(spec, todo, min(len(todo), workers)), strict=True):
            advance(1)
            if failure:
                yield row["id"], failure


def _render_each(spec: RenderSpec, rows: Sequence[Row], workers: int) -> Iterator[str | None]:
    if workers <= 1:
        yield from map(partial(_render_one, spec), rows)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _exit_with_parent)
    try:
        yield from pool.map(partial(_render_one, spec), rows)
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
