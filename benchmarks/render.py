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
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

os.environ.update(MUJOCO_GL="egl", LP_NUM_THREADS="0")

import numpy as np
from mujoco_baseline import MujocoRenderer
from PIL import Image

import pbp_dataset
from generation.rendering import job as rendering
from generation.rendering.embedded.drawing.canvas import shared_canvas
from generation.rendering.embedded.film import Film
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.media import EMBEDDED, FPS
from pbp_dataset.reader import DatasetReader

Rows = Sequence[Mapping[str, Any]]
POOL_SIZE = 15_000


def cpu_seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def evenly_spaced(film: Film, count: int) -> list[int]:
    return np.linspace(0, len(film) - 1, count).astype(int).tolist()


def our_frame(film: Film, index: int) -> np.ndarray:
    rgba = next(film.frames([index], "ego"))
    return rgba[..., :3]


def against_mujoco(rows: Rows, picture: Path | None) -> dict[str, float]:
    """The three renderers take turns, three times over each recording's 16 frames."""
    seconds = defaultdict(list)
    strips = []
    for row in rows:
        film = Film(row, FPS)
        indices = evenly_spaced(film, 16)
        mujoco = MujocoRenderer(film, indices)
        renderers = {
            "ours": partial(our_frame, film),
            "mujoco_flat": partial(mujoco.frame, shadows=False),
            "mujoco_shadows": partial(mujoco.frame, shadows=True),
        }
        list(film.frames(indices, "ego"))  # loads the rooms, as compiling did for MuJoCo
        just_past_the_middle = indices[9]
        strips.append(np.hstack([draw(just_past_the_middle) for draw in renderers.values()]))
        for _ in range(3):
            for name, draw in renderers.items():
                seconds[name] += [cpu_seconds(draw, index) for index in indices]
        mujoco.renderer.close()
    if picture:
        Image.fromarray(np.vstack(strips[:3])).save(picture)
    figures = {f"{name}_ms": fmean(times) * 1000 for name, times in seconds.items()}
    for name in ("mujoco_shadows", "mujoco_flat"):
        figures[f"speedup_vs_{name}"] = figures[f"{name}_ms"] / figures["ours_ms"]
    return figures


def pool_cost(rows: Rows, timed: int) -> dict[str, float]:
    """The first `timed` videos are rendered whole, scene loading included, and scaled by the mean length of all."""
    with tempfile.TemporaryDirectory() as folder:
        job = rendering.RenderJob(Path(folder), ["ego"], EMBEDDED, FPS)
        seconds = sum(cpu_seconds(job.render, row) for row in rows[:timed])
        size = sum(path.stat().st_size for path in Path(folder).rglob("*.mp4"))
    lengths = [len(Film(row, FPS)) for row in rows]
    scale = POOL_SIZE * fmean(lengths) / sum(lengths[:timed])
    return {"pool_cpu_hours": seconds * scale / 3600, "pool_gigabytes": size * scale / 1e9}


def frames_cost(rows: Rows, data: str) -> dict[str, float]:
    """Of one call of `frames`, once its scene is loaded."""
    frames = partial(pbp_dataset.frames, count=8, data=data)
    for row in rows:
        frames(row["id"])
    rendering.film_of.cache_clear()  # so that the motion is planned again
    return {"frames_seconds": fmean(cpu_seconds(frames, row["id"]) for row in rows)}


def worker_memory(rows: Rows) -> dict[str, float]:
    """A worker's peak over recordings of all scenes. Each video is cut to 40 frames; whole ones need more."""
    from generation.rendering.encoding import encode

    for row in sorted(rows, key=lambda row: row["scene"]):
        film = Film(row, FPS)
        encode(film.frames(evenly_spaced(film, 40), "ego"), FPS, {})
    return {"worker_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def sample_of(dataset: DatasetReader) -> Rows:
    """Ids are hashes, so each level's first rows are a random sample. The levels take turns."""
    ids_by_level = []
    for level in LEVELS:
        ids = [row["id"] for row in dataset.rows(level, "test", ["id"])]
        ids_by_level.append(ids[:100])
    return [dataset.recording(recording_id) for turn in zip(*ids_by_level, strict=True) for recording_id in turn]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--picture", type=Path, help="save frames side by side: ours, MuJoCo flat, MuJoCo with shadows")
    options = parser.parse_args()
    sample = sample_of(DatasetReader.open(options.data))
    with multiprocessing.get_context("spawn").Pool(1) as worker:
        figures = worker.apply(worker_memory, (sample[:200],))
    figures |= pool_cost(sample, timed=12)
    figures |= frames_cost(sample[:30], options.data)
    figures |= against_mujoco(sample[:30], options.picture)
    report = {name: round(value, 2) for name, value in figures.items()}
    with shared_canvas() as canvas:
        report["device"] = canvas.device
    if options.json:
        print(json.dumps(report, indent=1))
    else:
        for name, value in report.items():
            print(f"{name:<28}{value}")


if __name__ == "__main__":
    main()
