"""Derive paces.json from ./pbp: how many frames a step takes in each scene, by which shards are balanced.

They are stored, and whole numbers, so that all machines of a cluster make the same cuts.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.rows import Row
from pbp_core.support.media import FPS
from pbp_dataset.reader import DatasetReader

TARGET = Path(__file__).parent.parent / "pbp_dataset" / "videos" / "paces.json"
RECORDINGS_A_SCENE = 50


def pace_of(rows: Sequence[Row]) -> int:
    frames = sum(len(EpisodeRenderer(row, FPS)) for row in rows)
    steps = sum(len(row["actions"]) for row in rows)
    return round(frames / steps)


def main() -> None:
    dataset = DatasetReader.open("pbp")
    pool = [*dataset.rows("pool", "main"), *dataset.rows("pool", "direct")]
    by_scene = defaultdict(list)
    for row in sorted(pool, key=lambda row: row["id"]):  # ids are hashes, so the first are a random sample
        by_scene[row["scene"]].append(row)
    paces = {scene: pace_of(by_scene[scene][:RECORDINGS_A_SCENE]) for scene in sorted(by_scene)}
    TARGET.write_text(json.dumps(paces, indent=1) + "\n")


if __name__ == "__main__":
    main()
