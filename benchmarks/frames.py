"""What `pbp render --frames` and the frame cache cost, in CPU time: python benchmarks/frames.py [--data DIR]

The sample is of `main`: a few scenes, chosen in proportion to their recordings, and as many recordings of each.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path
from random import Random

SCRATCH = tempfile.TemporaryDirectory()
os.environ["HF_ASSETS_CACHE"] = SCRATCH.name  # so that both caches begin empty; it is read at import

import pbp_dataset  # noqa: E402
from generation.rendering.embedded.drawing.baked_room import baked_room  # noqa: E402
from generation.rendering.embedded.drawing.canvas import shared_canvas  # noqa: E402
from generation.rendering.embedded.episode_renderer import load_scene  # noqa: E402
from pbp_dataset.reader import DatasetReader  # noqa: E402
from pbp_dataset.videos.frame_choice import FrameChoice  # noqa: E402
from pbp_dataset.videos.frames_spec import FramesSpec  # noqa: E402
from pbp_dataset.videos.video_store import frame_set_of  # noqa: E402

COUNT, SIZE, CORES = 8, 224, 2


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def bake(scenes):
    for home in (load_scene(scene).home for scene in scenes):
        with shared_canvas() as canvas:
            for room in home.rooms.values():
                baked_room(canvas, home, room)


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--scenes", type=int, default=6)
    parser.add_argument("--each", type=int, default=50, help="recordings of each scene")
    options = parser.parse_args()
    data = Path(SCRATCH.name, "copy")
    shutil.copytree(options.data, data, ignore=shutil.ignore_patterns("videos", "frames"))
    pool = list(DatasetReader.open(data).rows("pool", "main"))
    position_of = {row["id"]: position for position, row in enumerate(pool)}
    Random(0).shuffle(pool)
    scenes = list(dict.fromkeys(row["scene"] for row in pool))
    chosen = scenes[: options.scenes]
    sample = [row for scene in chosen for row in [row for row in pool if row["scene"] == scene][: options.each]]
    steps = [sum(len(row["actions"]) for row in rows) / len(rows) for rows in (sample, pool)]
    print(f"{len(sample)} recordings of {len(chosen)} scenes, with {steps[0]:.1f} steps each; all have {steps[1]:.1f}")

    rows = pbp_dataset.load("pool", "main", data, frames=COUNT, size=SIZE)
    loading, _ = timed(lambda: bake(chosen))
    spec = FramesSpec(data, frame_set_of("embedded", "ego", FrameChoice.of(COUNT, "even"), SIZE))
    before, todo = timed(lambda: spec.unfinished(sample))
    drawing, _ = timed(lambda: [spec.keep([(row, spec.render(row)) for row in part]) for part in spec.batches(todo)])
    after, _ = timed(spec.finish)
    scale = len(pool) / len(sample)
    # At worst every worker loads every scene for the first time.
    seconds = before + after + (drawing * scale + loading / len(chosen) * len(scenes) * CORES) / CORES
    stored = bytes_in(data / spec.frame_set.folder)
    print(f"pbp render --frames: {drawing / len(sample):.3f} s and {stored / len(sample) / 1e3:.0f} kB a recording")
    print(f"  projected for {len(pool)} on {CORES} cores: {seconds / 60:.1f} minutes, {stored * scale / 1e9:.2f} GB")

    epoch = rows.select([position_of[row["id"]] for row in sample]).shuffle(0)
    first, second = (timed(lambda: sum(len(row["frames"]) for row in epoch))[0] / len(sample) for _ in range(2))
    cached = bytes_in(Path(SCRATCH.name, "pbp", "frame-cache")) / len(sample)
    print(f"A shuffled pass over rows with frames, scenes loaded: {first:.3f} s a recording")
    print(f"  the second: {second:.4f} s, or {second / first:.0%}, from {cached / 1e3:.0f} kB a recording in the cache")


if __name__ == "__main__":
    main()
