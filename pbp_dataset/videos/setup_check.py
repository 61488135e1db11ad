"""`pbp render --check`: trying a back end's set-up, with all that a bug report needs."""

import platform
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version

from generation.rendering.renderer import Capability
from pbp_core.rows import Row
from pbp_core.support.layout import SCRATCH
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.render_spec import RenderSpec

SMALL_SCENE = "Rs_int"


def check_setup(dataset: DatasetReader, spec: RenderSpec, ids: Sequence[str]) -> Iterator[str]:
    """Render one recording, apart from the dataset's videos, and yield the lines of a report."""
    spec.renderer.require(Capability.OWN_PYTHON, "--check tests a back end that does. Add --backend.")
    row = dataset.recording(ids[0]) if ids else _short_recording(dataset)
    spec = replace(spec, root=spec.root / SCRATCH / "check")
    shutil.rmtree(spec.root, ignore_errors=True)
    yield f"{'pbp':<12}{version('pbp')} on Python {platform.python_version()}"
    began = time.monotonic()
    yield from spec.renderer.check_setup(row, lambda: spec.render(row))
    yield f"Rendered in {time.monotonic() - began:.0f} s, scene loading included. Look at:"
    yield from (f"  {spec.path(row, view)}" for view in spec.views)


def _short_recording(dataset: DatasetReader) -> Row:
    """One that moves, picks and places, in a small scene if there is one."""
    rows = dataset.rows("pool", "main", ["id", "scene", "actions"])
    placing = (row for row in rows if any(step.startswith("place") for step in row["actions"]))
    shortest = min(placing, key=lambda row: (row["scene"] != SMALL_SCENE, len(row["actions"])), default=None)
    return dataset.recording(shortest["id"] if shortest else dataset.recording_ids()[0])
