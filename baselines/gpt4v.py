"""GPT-4V, with the paper's tiling: eight images, each showing one moment of every video.

More videos than one image can show clearly get an image each instead.
"""

import base64
import io
from collections.abc import Sequence
from math import ceil, sqrt
from typing import Any, Unpack

import numpy as np
from PIL import Image
from pydantic import NonNegativeInt, PositiveInt

from pbp_cli.run import main
from pbp_core import Demonstration, Observation
from pbp_core.support.media import EVEN, Sampling
from pbp_eval.agents.frame_search import FrameRetriever
from pbp_eval.models.server import DEFAULT_CONCURRENCY, DEFAULT_MODEL, DEFAULT_RETRIES, Api
from pbp_eval.protocol.answering import ReplyOptions
from pbp_eval.protocol.prompts import interleaved, tile_names, with_present_picture

IMAGES = 8
TILE_PIXELS = 224
# Servers scale a large image down, OpenAI's to as little as 768 pixels, and its tiles with it.
MOST_TILES = 9
OWN_IMAGE = "this image of its video's frames, row by row:"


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
        lay_out = self._image_a_moment if len(videos) <= MOST_TILES else self._image_a_video
        *pieces, last_text = lay_out(texts, videos)
        return [_part(piece) for piece in [*pieces, *with_present_picture(observation, last_text)]]

    def _image_a_moment(self, texts: Sequence[str], videos: Sequence[Demonstration]) -> list[Any]:
        text = texts[0]
        for tile_name, following in zip(tile_names(len(videos), _columns(len(videos))), texts[1:], strict=True):
            text += tile_name + following
        moments = zip(*(video.frames(IMAGES, sampling=self.sampling) for video in videos), strict=True)
        return [*map(_side_by_side, moments), text]

    def _image_a_video(self, texts: Sequence[str], videos: Sequence[Demonstration]) -> list[Any]:
        pieces: list[Any] = []
        for text, video in zip(texts[:-1], videos, strict=True):
            pieces += [text + OWN_IMAGE, _side_by_side(video.frames(IMAGES, sampling=self.sampling))]
        return [*pieces, texts[-1]]


def _columns(tiles: int) -> int:
    return ceil(sqrt(tiles))


def _side_by_side(frames: Sequence[Any]) -> Any:
    columns = _columns(len(frames))
    rows = ceil(len(frames) / columns)
    image = Image.new("RGB", (columns * TILE_PIXELS, rows * TILE_PIXELS))
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        tile = Image.fromarray(frame).resize((TILE_PIXELS, TILE_PIXELS))
        image.paste(tile, (column * TILE_PIXELS, row * TILE_PIXELS))
    return np.asarray(image)


def _part(piece: Any) -> dict[str, Any]:
    """A text or an array of pixels, as a part of a message."""
    if isinstance(piece, str):
        return {"type": "text", "text": piece}
    file = io.BytesIO()
    Image.fromarray(piece).save(file, "JPEG", quality=90)
    url = f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


if __name__ == "__main__":
    main("gpt4v")
