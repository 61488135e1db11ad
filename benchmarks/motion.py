"""Plan the motion of every recording of a built dataset, and report failures, lengths and the shards' balance."""

import argparse
import json
import time
from collections import defaultdict
from statistics import fmean

from generation.rendering.embedded.film import Film
from generation.rendering.embedded.motion.placing import MotionError
from pbp_core.support.media import FPS
from pbp_core.support.progress import progress
from pbp_core.tracks import PAPER
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.shards import shards

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    dataset, started = DatasetReader.open(parser.parse_args().data), time.process_time()
    rows = [row | {"split": split} for split in PAPER.splits["pool"] for row in dataset.rows("pool", split)]
    lengths, frames, failures, detours = defaultdict(list), {}, {}, 0
    with progress("Planning", len(rows)) as advance:
        for row in rows:
            try:
                film = Film(row, FPS)
                lengths[f"{row['split']} {row['level']}"].append(len(film) / FPS)
                frames[row["id"]] = len(film)
                detours += film.detours
            except MotionError as error:
                failures[row["id"]] = f"{row['scene']}, {error}"
            advance(1)
    seconds = {name: [round(f(found)) for f in (min, fmean, max)] for name, found in sorted(lengths.items())}
    report = {"recordings": len(rows), "failures": failures, "ompl_detours": detours, "min_mean_max_seconds": seconds}
    shares = [sum(frames.get(row["id"], 0) for row in part) for part in shards(rows, 64)]
    report["least_and_most_frames_of_64_shards_to_mean"] = [round(f(shares) / fmean(shares), 2) for f in (min, max)]
    print(json.dumps(report | {"cpu_minutes": round((time.process_time() - started) / 60, 1)}, indent=1))
