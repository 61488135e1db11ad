"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video."""

import base64
import io
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any, Unpack

from PIL import Image
from pydantic import NonNegativeInt, PositiveInt

from baselines.backends.api import DEFAULT_CONCURRENCY, DEFAULT_MODEL, DEFAULT_RETRIES, Api
from baselines.backends.command import main
from baselines.backends.frame_search import FrameRetriever
from pbp_core import Observation
from pbp_core.support.media import EVEN, Sampling
from pbp_eval.protocol.answering import ReplyOptions
from pbp_eval.protocol.prompting import interleaved, tile_names, with_present_picture

IMAGES = 8
TILE_PIXELS = 224


class Gpt4V(Api):
    """A model behind an API, shown the videos side by side."""

    modality = "video"

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        concurrency: PositiveInt = DEFAULT_CONCURRENCY,
        retries: NonNegativeInt = DEFAULT_RETRIES,
        sampling: Sampling = EVEN,
        retrieve: PositiveInt | None = None,
        retriever: str | None = None,
        **options: Unpack[ReplyOptions],
    ) -> None:
        super().__init__(model, concurrency, retries, **options)
        self.sampling = sampling
        self.retriever = FrameRetriever(retrieve, retriever, sampling)
        self.pbp_settings = {**self.pbp_settings, "sampling": sampling, **self.retriever.settings}

    def content(self, observation: Observation) -> list[dict[str, Any]]:
        texts, videos = interleaved(self.retriever.narrow(observation))
        columns = ceil(sqrt(len(videos)))
        text = texts[0]
        for tile_name, following in zip(tile_names(len(videos), columns), texts[1:], strict=True):
            text += tile_name + following
        moments = zip(*(video.frames(IMAGES, sampling=self.sampling) for video in videos), strict=True)
        parts = [_image_part(_side_by_side(frames, columns)) for frames in moments]
        for piece in with_present_picture(observation, text):
            is_text = isinstance(piece, str)
            parts.append({"type": "text", "text": piece} if is_text else _image_part(Image.fromarray(piece)))
        return parts


def _side_by_side(frames: Sequence[Any], columns: int) -> Image.Image:
    rows = ceil(len(frames) / columns)
    image = Image.new("RGB", (columns * TILE_PIXELS, rows * TILE_PIXELS))
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        tile = Image.fromarray(frame).resize((TILE_PIXELS, TILE_PIXELS))
        image.paste(tile, (column * TILE_PIXELS, row * TILE_PIXELS))
    return image


def _image_part(image: Image.Image) -> dict[str, Any]:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


if __name__ == "__main__":
    main("gpt4v")
