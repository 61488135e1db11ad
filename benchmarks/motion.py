"""Plan the motion of every recording of a built dataset, and report failures, lengths and the shards' balance."""

import argparse
import json
import time
from collections import defaultdict
from statistics import fmean
from typing import Any

from generation.rendering.embedded.film import Film
from generation.rendering.embedded.motion.placing import MotionError
from pbp_core.support.media import FPS
from pbp_core.support.progress import progress
from pbp_core.tracks import PAPER
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.shards import shards

SHARDS = 64


def survey(dataset: DatasetReader) -> dict[str, Any]:
    rows = [row | {"split": split} for split in PAPER.splits["pool"] for row in dataset.rows("pool", split)]
    seconds_by_group = defaultdict(list)
    frames_by_id = {}
    failures = {}
    detours = 0
    with progress("Planning", len(rows)) as advance:
        for row in rows:
            try:
                film = Film(row, FPS)
            except MotionError as error:
                failures[row["id"]] = f"{row['scene']}, {error}"
            else:
                seconds_by_group[f"{row['split']} {row['level']}"].append(len(film) / FPS)
                frames_by_id[row["id"]] = len(film)
                detours += film.detours
            advance(1)
    lengths = {}
    for group, seconds in sorted(seconds_by_group.items()):
        lengths[group] = [round(min(seconds)), round(fmean(seconds)), round(max(seconds))]
    frames_by_shard = [sum(frames_by_id.get(row["id"], 0) for row in shard) for shard in shards(rows, SHARDS)]
    to_mean = [frames / fmean(frames_by_shard) for frames in frames_by_shard]
    return {
        "recordings": len(rows),
        "failures": failures,
        "ompl_detours": detours,
        "min_mean_max_seconds": lengths,
        f"least_and_most_frames_of_{SHARDS}_shards_to_mean": [round(min(to_mean), 2), round(max(to_mean), 2)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    dataset = DatasetReader.open(parser.parse_args().data)
    started = time.process_time()
    report = survey(dataset)
    report["cpu_minutes"] = round((time.process_time() - started) / 60, 1)
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
