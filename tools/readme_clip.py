"""Draw the README's clip from ./pbp: python tools/readme_clip.py docs/images/clip.gif"""

import sys

import numpy as np
from PIL import Image

import pbp_dataset
from pbp_core.support.media import VIEWS
from pbp_dataset.reader import DatasetReader

PREFERENCE = "fruit in fridge"
FRAMES = 60
SIDE = 220  # pixels, of each view
COLOURS = 128
FRAME_MILLISECONDS = 200


def shortest_recording() -> str:
    pool = DatasetReader.open("pbp").rows("pool", "main")
    ids = [row["id"] for row in pool if row["preference"] == PREFERENCE]
    return min(ids, key=lambda recording_id: len(pbp_dataset.annotations(recording_id)))


def main(target: str) -> None:
    recording_id = shortest_recording()
    side_by_side = np.concatenate([pbp_dataset.frames(recording_id, FRAMES, view) for view in VIEWS], axis=2)
    size = SIDE * len(VIEWS), SIDE
    images = [Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS) for pixels in side_by_side]
    # With one palette for all frames, what stands still is stored once.
    palette = Image.fromarray(np.vstack(images)).quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(target, save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, loop=0, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
