"""Draw a frame in all channels from ./pbp: python tools/channels_figure.py docs/images/channels.png"""

import sys

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw

from generation.rendering.backends import renderer_for
from pbp_core.support.media import FPS
from pbp_dataset.reader import DatasetReader

PREFERENCE = "pour then cook then wash"
SIDE = 384  # pixels


def main(target: str) -> None:
    row = next(row for row in DatasetReader.open("pbp").rows("pool", "main") if row["preference"] == PREFERENCE)
    episode = renderer_for().episode(row, FPS)
    busiest = max(episode.key_frames(24), key=lambda index: len(episode.objects([index], "ego", SIDE)))
    [colour] = episode.array([busiest], "ego", SIDE)
    depth, segmentation = episode.geometry(busiest, "ego", SIDE)
    distances = colormaps["viridis_r"]((depth - depth.min()) / np.ptp(depth), bytes=True)[..., :3]
    segments = colormaps["tab20"](segmentation % 20, bytes=True)[..., :3] * (segmentation > 0)[..., None]
    figure = Image.fromarray(np.hstack([colour, distances, segments]))
    pen = ImageDraw.Draw(figure)
    for seen in episode.objects([busiest], "ego", SIDE).to_pylist():
        x0, y0, x1, y1 = seen["box"]
        pen.rectangle((2 * SIDE + x0, y0, 2 * SIDE + x1 - 1, y1 - 1), outline="white")
        pen.text((2 * SIDE + x0 + 3, y0 + 1), seen["thing"], "white", stroke_width=1, stroke_fill="black")
    figure.save(target, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
