"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video."""

import base64
import io
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any

from PIL import Image

from baselines.backends.api import Api
from baselines.backends.command import main
from pbp_core import Demonstration, Observation
from pbp_eval.protocol.prompting import interleaved, tile_names

IMAGES = 8
TILE = 224


class Gpt4V(Api):
    modality = "video"

    def content(self, observation: Observation) -> list[dict[str, Any]]:
        texts, videos = interleaved(observation)
        columns = ceil(sqrt(len(videos)))
        text = "".join(part + name for part, name in zip(texts, [*tile_names(len(videos), columns), ""], strict=True))
        images = [{"type": "image_url", "image_url": {"url": url}} for url in _tiled(videos, columns)]
        return [*images, {"type": "text", "text": text}]


def _tiled(videos: Sequence[Demonstration], columns: int) -> list[str]:
    urls = []
    for frames in zip(*(video.frames(IMAGES) for video in videos), strict=True):
        image, file = Image.new("RGB", (columns * TILE, ceil(len(videos) / columns) * TILE)), io.BytesIO()
        for index, frame in enumerate(frames):
            image.paste(Image.fromarray(frame).resize((TILE, TILE)), (index % columns * TILE, index // columns * TILE))
        image.save(file, "JPEG", quality=90)
        urls.append(f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}")
    return urls


if __name__ == "__main__":
    main("gpt4v")
