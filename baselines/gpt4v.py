"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video.

More videos than one image can show clearly get an image each instead, or share one where the server takes too few.
"""

from collections.abc import Mapping, Sequence
from math import ceil, sqrt
from typing import Any

from PIL import Image
from pydantic import PositiveInt

import pbp_eval
from baselines.gpt4 import Gpt4
from pbp_cli import run_script
from pbp_core import Demonstration, Observation

TILE_PIXELS = 224
# Servers scale a large image down, OpenAI's to as little as 768 pixels, and its tiles with it.
MOST_TILES = 9
AZURE_IMAGES = 50  # the most that it takes in one request
OWN_IMAGE = "this image of its video's frames, row by row:"
FIRST_GRID = "the top one of this image's {} grids, each of which has one video's frames, row by row:"
LATER_GRID = "grid {} from the top of the last image"
TILE = "the video in row {}, column {} of the images, which are in order of time"


class Gpt4V(Gpt4):
    """A model behind an API, shown the videos side by side.

    It sends eight images before the text, each with one 224-pixel tile for every video. More than nine videos get an
    image each instead, since servers scale a large image down. Where that would pass `max_images`, which is 50 on
    Azure, several share an image. In an interactive run it adds the turn's frame, at 512 pixels.
    """

    modality = "video"

    def __init__(self, model: str = "gpt-5.6-sol", max_images: PositiveInt | None = None, **options: Any) -> None:
        super().__init__(model, **options)
        self.max_images = max_images or (AZURE_IMAGES if self.on_azure else None)

    @property
    def pbp_settings(self) -> Mapping[str, Any]:
        return {**super().pbp_settings, **({"max_images": self.max_images} if self.max_images else {})}

    def messages(self, observation: Observation) -> list[dict[str, Any]]:
        observation = self.narrow(observation)
        count = len(observation.recordings)
        allowed = max(1, self.max_images - bool(observation.turn)) if self.max_images else count + self.frames
        if count > MOST_TILES or self.frames > allowed:
            return self._as_grids(observation, count, ceil(count / allowed))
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

    def _as_grids(self, observation: Observation, count: int, grids_each: int) -> list[dict[str, Any]]:
        """Returns the chat in which each video is a grid of its frames, and an image has `grids_each` of those."""
        images: list[Image.Image] = []  # that of each video so far

        def add_grid(video: Demonstration) -> Any:
            grid, place = _tiled(self.show(video, count)), len(images) % grids_each
            grids = min(grids_each, count - len(images))
            images.append(images[-1] if place else Image.new("RGB", (grid.width, grid.height * grids)))
            images[-1].paste(grid, (0, grid.height * place))
            if place:
                return LATER_GRID.format(place + 1)
            return [FIRST_GRID.format(grids) if grids > 1 else OWN_IMAGE, images[-1]]

        return pbp_eval.messages(observation, self.prompt, show=add_grid)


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
