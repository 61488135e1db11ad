"""Draw the README's clip from ./pbp: python tools/readme_clip.py docs/images/clip.gif"""

import sys

import numpy as np
from PIL import Image

import pbp_dataset
from pbp_core.support.media import VIEWS
from pbp_dataset.reader import DatasetReader

if __name__ == "__main__":
    rows = [row for row in DatasetReader.open("pbp").rows("pool", "main") if row["preference"] == "fruit in fridge"]
    name = min(rows, key=lambda row: len(pbp_dataset.annotations(row["id"])))["id"]
    strips = np.concatenate([pbp_dataset.frames(name, 60, view) for view in VIEWS], axis=2)
    first, *rest = (
        Image.fromarray(strip).resize((660, 220), Image.Resampling.LANCZOS).quantize(128, Image.Quantize.FASTOCTREE)
        for strip in strips
    )
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=200, loop=0, optimize=True)
