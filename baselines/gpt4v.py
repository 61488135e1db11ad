"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video."""

import base64
import io
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

from PIL import Image

from baselines.backends.api import Api
from baselines.backends.command import main
from pbp_core import Observation
from pbp_eval.protocol.prompting import interleaved, tile_names

IMAGES = 8
TILE_PIXELS = 224


class Gpt4V(Api):
    """A model behind an API, shown the videos side by side."""

    modality = "video"

    def content(self, observation: Observation) -> list[dict[str, Any]]:
        texts, videos = interleaved(observation)
        columns = ceil(sqrt(len(videos)))
        text = texts[0]
        for tile_name, following in zip(tile_names(len(videos), columns), texts[1:], strict=True):
            text += tile_name + following
        moments = zip(*(video.frames(IMAGES) for video in videos), strict=True)
        urls = [_data_url(_side_by_side(frames, columns)) for frames in moments]
        images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        return [*images, {"type": "text", "text": text}]


def _side_by_side(frames: Sequence[Any], columns: int) -> Image.Image:
    rows = ceil(len(frames) / columns)
    image = Image.new("RGB", (columns * TILE_PIXELS, rows * TILE_PIXELS))
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        tile = Image.fromarray(frame).resize((TILE_PIXELS, TILE_PIXELS))
        image.paste(tile, (column * TILE_PIXELS, row * TILE_PIXELS))
    return image


def _data_url(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


if __name__ == "__main__":
    main("gpt4v")
