"""What rendering costs, in CPU time on one thread, on real recordings of a built dataset."""

import argparse
import json
import multiprocessing
import os
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

os.environ.update(MUJOCO_GL="egl", LP_NUM_THREADS="0")

import numpy as np
from mujoco_baseline import Baseline
from PIL import Image

import pbp_dataset
from generation.rendering import job as rendering
from generation.rendering.embedded.drawing.canvas import shared_canvas
from generation.rendering.embedded.film import Film
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.media import EMBEDDED, FPS
from pbp_dataset.reader import DatasetReader

Rows = Sequence[Mapping[str, Any]]


def cpu_seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def against_mujoco(rows: Rows, picture: Path | None) -> dict[str, float]:
    """The three renderers take turns, three times over each recording's 16 frames."""
    times, strips = defaultdict(list), []
    for row in rows:
        film = Film(row, FPS)
        indices = np.linspace(0, len(film) - 1, 16).astype(int).tolist()
        baseline = Baseline(film, indices)
        draw = {
            "ours": lambda index, film=film: next(film.frames([index], "ego"))[..., :3],
            "mujoco_flat": lambda index, baseline=baseline: baseline.frame(index, shadows=False),
            "mujoco_shadows": lambda index, baseline=baseline: baseline.frame(index, shadows=True),
        }
        list(film.frames(indices, "ego"))  # loads the rooms, as compiling did for MuJoCo
        strips.append(np.hstack([renderer(indices[9]) for renderer in draw.values()]))
        for name, renderer in [*draw.items()] * 3:
            times[name] += [cpu_seconds(renderer, index) for index in indices]
        baseline.renderer.close()
    if picture:
        Image.fromarray(np.vstack(strips[:3])).save(picture)
    means = {name: fmean(found) for name, found in times.items()}
    speedups = {f"speedup_vs_{name}": means[name] / means["ours"] for name in ("mujoco_shadows", "mujoco_flat")}
    return {f"{name}_ms": mean * 1000 for name, mean in means.items()} | speedups


def pool_cost(rows: Rows, timed: int) -> dict[str, float]:
    """Whole videos are timed, scene loading included, and scaled by the mean length of a larger sample."""
    with tempfile.TemporaryDirectory() as folder:
        order = rendering.RenderJob(Path(folder), ["ego"], EMBEDDED, FPS)
        spent = sum(cpu_seconds(order.render, row) for row in rows[:timed])
        size = sum(path.stat().st_size for path in Path(folder).rglob("*.mp4"))
    lengths = [len(Film(row, FPS)) for row in rows]
    scale = 15_000 * fmean(lengths) / sum(lengths[:timed])
    return {"pool_cpu_hours": spent * scale / 3600, "pool_gigabytes": size * scale / 1e9}


def frames_cost(rows: Rows, data: str) -> dict[str, float]:
    for row in rows:
        pbp_dataset.frames(row["id"], 8, data=data)
    rendering._film.cache_clear()  # so that the motion is planned again
    return {"frames_seconds": fmean(cpu_seconds(pbp_dataset.frames, row["id"], 8, "ego", data) for row in rows)}


def worker_memory(rows: Rows) -> dict[str, float]:
    """A worker's peak over recordings of all scenes. Each video is cut to 40 frames; whole ones need more."""
    from generation.rendering.encoding import encode

    for row in sorted(rows, key=lambda row: row["scene"]):
        film = Film(row, FPS)
        encode(film.frames(np.linspace(0, len(film) - 1, 40).astype(int).tolist(), "ego"), FPS, {})
    return {"worker_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--picture", type=Path, help="save frames side by side: ours, MuJoCo flat, MuJoCo with shadows")
    options = parser.parse_args()
    dataset = DatasetReader.open(options.data)
    # Ids are hashes, so the first rows are a random sample. The levels take turns.
    levels = [[row["id"] for row in dataset.rows(level, "test", ["id"])][:100] for level in LEVELS]
    sample = [dataset.recording(name) for turn in zip(*levels, strict=True) for name in turn]
    with multiprocessing.get_context("spawn").Pool(1) as worker:
        found = worker.apply(worker_memory, (sample[:200],))
    found |= (
        pool_cost(sample, 12) | frames_cost(sample[:30], options.data) | against_mujoco(sample[:30], options.picture)
    )
    with shared_canvas() as canvas:
        report = {name: round(value, 2) for name, value in found.items()} | {"device": canvas.device}
    print(json.dumps(report, indent=1) if options.json else "\n".join(f"{k:<28}{v}" for k, v in report.items()))
