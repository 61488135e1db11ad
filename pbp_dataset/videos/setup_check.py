"""`pbp render --check`: trying OmniGibson's set-up, with all that a bug report needs."""

import platform
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version

from generation.rendering.omnigibson.worker.wire import RecordingError
from generation.rendering.render_spec import RenderSpec
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.layout import WORKSHOP
from pbp_core.support.media import OMNIGIBSON
from pbp_dataset.reader import DatasetReader

SMALL_SCENE = "Rs_int"
LOG_LINES = 25


def check_setup(dataset: DatasetReader, spec: RenderSpec, ids: Sequence[str]) -> Iterator[str]:
    """Render one recording, apart from the dataset's videos, and yield the lines of a report."""
    if spec.backend != OMNIGIBSON:
        raise UserError(f"--check tests --backend {OMNIGIBSON}. Add that.")
    row = dataset.recording(ids[0]) if ids else _short_recording(dataset)
    spec = replace(spec, root=spec.root / WORKSHOP / "check")
    shutil.rmtree(spec.root, ignore_errors=True)
    yield f"{'pbp':<12}{version('pbp')} on Python {platform.python_version()}"
    worker = spec.worker(row["scene"])
    yield from (f"{name:<12}{fact}" for name, fact in worker.facts.items())
    yield f"{'log':<12}{worker.log}"
    if worker.problem:
        raise UserError(worker.problem)
    yield f"{'recording':<12}{row['id']} in {row['scene']}: {', '.join(row['actions'])}"
    began = time.monotonic()
    try:
        spec.render(row)
    except RecordingError as error:
        yield from worker.log.read_text(errors="replace").splitlines()[-LOG_LINES:]
        raise UserError(f"The recording failed: {error}. Put all of the above in a bug report.") from None
    finally:
        worker.close()
    yield f"Rendered in {time.monotonic() - began:.0f} s, scene loading included. Look at:"
    yield from (f"  {spec.video(row, view)}" for view in spec.views)


def _short_recording(dataset: DatasetReader) -> Row:
    """One that moves, picks and places, in a small scene if there is one."""
    rows = dataset.rows("pool", "main", ["id", "scene", "actions"])
    placing = (row for row in rows if any(step.startswith("place") for step in row["actions"]))
    shortest = min(placing, key=lambda row: (row["scene"] != SMALL_SCENE, len(row["actions"])), default=None)
    return dataset.recording(shortest["id"] if shortest else dataset.recording_ids()[0])
