"""Plan a built dataset's motion, and report notes, lengths, driving, key frames and the shards' balance."""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.rendering.embedded.visibility import driving_frames, missed_by_key_frames
from pbp_core.support.media import FPS
from pbp_core.support.progress import progress
from pbp_core.tracks import PAPER
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.shards import shards

SHARDS = 64


class Measured(NamedTuple):
    """What was found in one recording. `missed` is `None` if its key frames were not segmented."""

    frames: int
    driving: int
    missed: list[str] | None


def survey(rows: Sequence[Any], segment_every: int) -> dict[str, Any]:
    measured = {}
    notes = {}
    detours = 0
    with progress("Planning", len(rows)) as advance:
        for number, row in enumerate(sorted(rows, key=lambda row: (row["scene"], row["id"]))):
            episode = EpisodeRenderer(row, FPS)
            missed = None if number % segment_every else missed_by_key_frames(row, episode)
            measured[row["id"]] = Measured(len(episode), driving_frames(episode), missed)
            detours += episode.planner.mover.detours
            if episode.notes:
                notes[row["id"]] = [row["scene"], *episode.notes]
            advance(1)
    by_level = defaultdict(list)
    for row in rows:
        by_level[row["level"]].append(measured[row["id"]])
    frames_by_shard = [sum(measured[row["id"]].frames for row in shard) for shard in shards(rows, SHARDS)]
    to_mean = [frames / fmean(frames_by_shard) for frames in frames_by_shard]
    return {
        "recordings": len(rows),
        "frames": sum(frames_by_shard),
        "notes": notes,
        "missed_by_key_frames": {name: found.missed for name, found in measured.items() if found.missed},
        "ompl_detours": detours,
        "levels": {level: summary(found) for level, found in sorted(by_level.items())},
        f"least_and_most_frames_of_{SHARDS}_shards_to_mean": [round(min(to_mean), 2), round(max(to_mean), 2)],
    }


def summary(measured: Sequence[Measured]) -> dict[str, Any]:
    seconds = [found.frames / FPS for found in measured]
    segmented = [found for found in measured if found.missed is not None]
    return {
        "recordings": len(measured),
        "min_mean_max_seconds": [round(min(seconds)), round(fmean(seconds)), round(max(seconds))],
        "driving_share": round(sum(found.driving for found in measured) / sum(found.frames for found in measured), 3),
        "segmented": len(segmented),
        "of_which_key_frames_show_all": sum(not found.missed for found in segmented),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="pbp")
    parser.add_argument("--limit", type=int, help="take a random sample of so many recordings")
    parser.add_argument("--segment-every", type=int, default=1, help="check the key frames of every n-th recording")
    arguments = parser.parse_args()
    dataset = DatasetReader.open(arguments.data)
    rows = [row | {"split": split} for split in PAPER.splits["pool"] for row in dataset.rows("pool", split)]
    rows.sort(key=lambda row: row["id"])  # ids are hashes, so the first are a random sample
    started = time.process_time()
    report = survey(rows[: arguments.limit], arguments.segment_every)
    report["cpu_minutes"] = round((time.process_time() - started) / 60, 1)
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
