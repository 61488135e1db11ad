"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video.

More videos than one image can show clearly get an image each instead.
"""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

from PIL import Image

import pbp_eval
from baselines.gpt4 import Gpt4
from pbp_cli import run_script
from pbp_core import Demonstration, Observation

TILE_PIXELS = 224
# Servers scale a large image down, OpenAI's to as little as 768 pixels, and its tiles with it.
MOST_TILES = 9
OWN_IMAGE = "this image of its video's frames, row by row:"
TILE = "the video in row {}, column {} of the images, which are in order of time"


class Gpt4V(Gpt4):
    """A model behind an API, shown the videos side by side."""

    modality = "video"

    def messages(self, observation: Observation) -> list[dict[str, Any]]:
        observation = self.narrow(observation)
        count = len(observation.demonstrations) + bool(observation.query)
        if count > MOST_TILES:
            return pbp_eval.messages(
                observation, self.prompt, show=lambda video: [OWN_IMAGE, _tiled(self.show(video, count))]
            )
        videos: list[Any] = []

        def name_tile(video: Demonstration) -> str:
            row, column = divmod(len(videos), _columns(count))
            videos.append(self.show(video, count))
            return TILE.format(row + 1, column + 1)

        [message] = pbp_eval.messages(observation, self.prompt, show=name_tile)
        content = message["content"]
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        moments = [{"type": "image", "image": _tiled(frames)} for frames in zip(*videos, strict=True)]
        return [message | {"content": moments + parts}]


def _columns(tiles: int) -> int:
    return ceil(sqrt(tiles))


def _tiled(frames: Sequence[Any]) -> Image.Image:
    columns = _columns(len(frames))
    image = Image.new("RGB", (columns * TILE_PIXELS, ceil(len(frames) / columns) * TILE_PIXELS))
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        tile = Image.fromarray(frame).resize((TILE_PIXELS, TILE_PIXELS))
        image.paste(tile, (column * TILE_PIXELS, row * TILE_PIXELS))
    return image


if __name__ == "__main__":
    run_script("gpt4v")
