"""Derive paces.json from ./pbp: how many frames a step takes in each scene, by which shards are balanced.

They are stored, and whole numbers, so that all machines of a cluster make the same cuts.
"""

import json
from collections import defaultdict
from pathlib import Path

from generation.rendering.embedded.film import Film
from pbp_core.support.media import FPS
from pbp_dataset.reader import DatasetReader

TARGET = Path(__file__).parent.parent / "pbp_dataset" / "videos" / "paces.json"
RECORDINGS_A_SCENE = 50

if __name__ == "__main__":
    dataset, by_scene, paces = DatasetReader.open("pbp"), defaultdict(list), {}
    for row in sorted([*dataset.rows("pool", "main"), *dataset.rows("pool", "direct")], key=lambda row: row["id"]):
        by_scene[row["scene"]].append(row)
    for scene, rows in sorted(by_scene.items()):
        sample = rows[:RECORDINGS_A_SCENE]
        paces[scene] = round(sum(len(Film(row, FPS)) for row in sample) / sum(len(row["actions"]) for row in sample))
    TARGET.write_text(json.dumps(paces, indent=1) + "\n")
