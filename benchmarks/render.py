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
from typing import Any, NamedTuple
from unittest.mock import patch

os.environ.update(MUJOCO_GL="egl", LP_NUM_THREADS="0")

import numpy as np
from mujoco_baseline import MujocoRenderer
from PIL import Image

import pbp_dataset
from generation.rendering.embedded.drawing.baked_room import baked_room
from generation.rendering.embedded.drawing.canvas import shared_canvas
from generation.rendering.embedded.episode_renderer import EpisodeRenderer, load_scene
from generation.rendering.embedded.renderer import EmbeddedRenderer, episode_of
from generation.rendering.encoding import encode
from pbp_core.support.media import EMBEDDED, FPS, VIEWS
from pbp_core.world.scenes import scenes
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.render_spec import RenderSpec

Rows = Sequence[Mapping[str, Any]]
POOL_SIZE = 15_000


class Counts(NamedTuple):
    """How many recordings each measurement takes."""

    in_worker: int
    planned: int
    encoded: int
    sampled: int
    compared: int


FULL = Counts(in_worker=200, planned=600, encoded=24, sampled=60, compared=30)
QUICK = Counts(in_worker=4, planned=30, encoded=3, sampled=9, compared=6)


def cpu_seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def evenly_spaced(episode: EpisodeRenderer, count: int) -> list[int]:
    return np.linspace(0, len(episode) - 1, count).astype(int).tolist()


def our_frame(episode: EpisodeRenderer, index: int) -> np.ndarray:
    rgba = next(episode.frames([index], "ego"))
    return rgba[..., :3]


def against_mujoco(rows: Rows, picture: Path | None) -> dict[str, float]:
    """The renderers take turns, three times over each recording's 16 frames."""
    seconds = defaultdict(list)
    strips = []
    for row in rows:
        episode = EpisodeRenderer(row, FPS)
        indices = evenly_spaced(episode, 16)
        mujoco = MujocoRenderer(episode, indices)
        renderers = {
            "ours": partial(our_frame, episode),
            "mujoco_flat": partial(mujoco.frame, shadows=False),
            "mujoco_shadows": partial(mujoco.frame, shadows=True),
            "mujoco_flat_posed_before": partial(mujoco.frame, shadows=False, posed_before=True),
        }
        list(episode.frames(indices, "ego"))  # loads the rooms, as compiling did for MuJoCo
        just_past_the_middle = indices[9]
        strips.append(np.hstack([draw(just_past_the_middle) for draw in list(renderers.values())[:3]]))
        for _ in range(3):
            for name, draw in renderers.items():
                seconds[name] += [cpu_seconds(draw, index) for index in indices]
        mujoco.renderer.close()
    if picture:
        Image.fromarray(np.vstack(strips[:3])).save(picture)
    figures = {f"{name}_ms": fmean(times) * 1000 for name, times in seconds.items()}
    for name in ("mujoco_shadows", "mujoco_flat", "mujoco_flat_posed_before"):
        figures[f"speedup_vs_{name}"] = figures[f"{name}_ms"] / figures["ours_ms"]
    return figures


def bake_scene(scene: str) -> None:
    """Loads its layout and all its rooms."""
    home = load_scene(scene).home
    with shared_canvas() as canvas:
        for room in home.rooms.values():
            baked_room(canvas, home, room)


def _loading_seconds(names: Sequence[str]) -> float:
    with shared_canvas():  # OpenGL starts once in a process, not once for each scene
        return fmean(cpu_seconds(bake_scene, name) for name in names)


def loading_cost(names: Sequence[str]) -> dict[str, float]:
    """The mean for a whole scene, in a new process with an empty scene cache, and then in one that finds it full."""
    figures = {}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, HF_ASSETS_CACHE=folder):
        for name in ("scene_first_loading_seconds", "scene_loading_seconds"):
            with multiprocessing.get_context("spawn").Pool(1) as worker:
                figures[name] = worker.apply(_loading_seconds, (names,))
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
    return figures | {"scene_megabytes_on_disk": size / len(names) / 1e6}


def pool_cost(rows: Rows, timed: int, scene_seconds: float) -> dict[str, float]:
    """The first `timed` videos are planned, drawn, encoded and written, and scaled by the mean length of all `rows`.

    `pbp render` keeps a scene's recordings together, so each scene's loading is counted once.
    """
    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        spec = RenderSpec(Path(folder), ["ego"], EMBEDDED, FPS)
        for row in rows[:timed]:
            bake_scene(row["scene"])
            seconds += cpu_seconds(spec.render, row)
        size = sum(path.stat().st_size for path in Path(folder).rglob("*.mp4"))
    lengths = [len(EpisodeRenderer(row, FPS)) for row in rows]
    timed_frames = sum(lengths[:timed])
    scale = POOL_SIZE * fmean(lengths) / timed_frames
    return {
        "video_ms_a_frame": seconds / timed_frames * 1000,
        "video_mean_frames": fmean(lengths),
        "pool_cpu_hours": (seconds * scale + scene_seconds * len(scenes())) / 3600,
        "pool_gigabytes": size * scale / 1e9,
    }


def frames_cost(rows: Rows, data: str) -> dict[str, float]:
    """Of one call of `frames`, with the planning of its motion, once its scene and its objects' meshes are loaded."""
    calls = {
        "key_frames_224": partial(pbp_dataset.frames, count=8, data=data, sampling="key", size=224),
        "even_frames_512": partial(pbp_dataset.frames, count=8, data=data),
    }
    seconds = defaultdict(list)
    for row in rows:
        bake_scene(row["scene"])
        seconds["key_frames_224_first_call"].append(cpu_seconds(calls["key_frames_224"], row["id"]))
        for name, frames in calls.items():
            frames(row["id"])
            episode_of.cache_clear()  # so that the motion is planned again
            seconds[name].append(cpu_seconds(frames, row["id"]))
        seconds[f"key_frames_224_{row['level']}"].append(seconds["key_frames_224"][-1])
        seconds["planning"].append(cpu_seconds(EpisodeRenderer, row, FPS))
    return {f"{name}_seconds": fmean(seconds[name]) for name in sorted(seconds)}


def worker_memory(rows: Rows) -> dict[str, float]:
    """A worker's peak. It makes 40 frames of each video in all views, and then the whole of the longest one."""
    lengths = {}
    for row in sorted(rows, key=lambda row: row["scene"]):
        episode = EmbeddedRenderer().episode(row, FPS)
        lengths[row["id"]] = len(episode)
        for view in VIEWS:
            encode(episode.frames(evenly_spaced(episode, 40), view), FPS, {})
    with tempfile.TemporaryDirectory() as folder:
        longest = max(rows, key=lambda row: lengths[row["id"]])
        RenderSpec(Path(folder), VIEWS, EMBEDDED, FPS).render(longest)
    return {"worker_megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def sample_of(data: str, count: int) -> Rows:
    """Ids are hashes, so the pool's lowest ids are a random sample of it."""
    dataset = DatasetReader.open(data)
    ids = sorted(row["id"] for row in dataset.rows("pool", "main", ["id"]))
    return [dataset.recording(recording_id) for recording_id in ids[:count]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--quick", action="store_true", help="rough figures, from a few recordings")
    parser.add_argument("--picture", type=Path, help="save frames side by side: ours, MuJoCo flat, MuJoCo with shadows")
    parser.add_argument("--loading", action="store_true", help="measure only the loading of scenes")
    options = parser.parse_args()
    os.environ["PBP_FRAME_CACHE_GB"] = "0"  # benchmarks/frames.py measures that
    counts = QUICK if options.quick else FULL
    figures = loading_cost(list(scenes())[:: 10 if options.quick else 1])
    if not options.loading:
        sample = sample_of(options.data, max(counts))
        with multiprocessing.get_context("spawn").Pool(1) as worker:
            figures |= worker.apply(worker_memory, (sample[: counts.in_worker],))
        figures |= pool_cost(sample[: counts.planned], counts.encoded, figures["scene_first_loading_seconds"])
        figures |= frames_cost(sample[: counts.sampled], options.data)
        figures |= against_mujoco(sample[: counts.compared], options.picture)
    report = {name: round(value, 3) for name, value in figures.items()}
    with shared_canvas() as canvas:
        report["device"] = canvas.device
    if options.json:
        print(json.dumps(report, indent=1))
    else:
        for name, value in report.items():
            print(f"{name:<36}{value}")


if __name__ == "__main__":
    main()
