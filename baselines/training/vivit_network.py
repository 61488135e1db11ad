"""ViViT's factorised encoder (Arnab et al., 2021), with a head for labels and one for plans."""

from typing import Any

import torch
from torch import nn

PATCH = 16
HEAD_WIDTH = 64
MAX_PLAN_TOKENS = 512


def _layer(kind: Any, width: int) -> Any:
    heads = max(1, width // HEAD_WIDTH)
    return kind(width, heads, 4 * width, dropout=0.0, activation="gelu", batch_first=True, norm_first=True)


def _encoder(width: int, depth: int) -> Any:
    layer = _layer(nn.TransformerEncoderLayer, width)
    return nn.TransformerEncoder(layer, depth, nn.LayerNorm(width), enable_nested_tensor=False)


def _learnt_embedding(*shape: int) -> Any:
    return nn.Parameter(torch.randn(*shape) * 0.3)


class Network(nn.Module):  # type: ignore[misc]
    """A video transformer. With `words`, it writes a plan word by word; otherwise it picks one of `labels`."""

    def __init__(self, size: int, frames: int, width: int, depth: int, labels: int, words: int) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, PATCH, PATCH)
        # Saved weights are stored under these attributes' names.
        self.in_frame = _learnt_embedding((size // PATCH) ** 2, width)  # a patch's place in its frame
        self.in_video = _learnt_embedding(frames, width)  # a frame's place in its video
        self.is_last = _learnt_embedding(width)  # marks the last video, which is the query where there is one
        self.space = _encoder(width, depth)
        self.time = _encoder(width, depth)
        if words:
            self.words = nn.Embedding(words, width)
            self.in_text = _learnt_embedding(2 * MAX_PLAN_TOKENS, width)  # a word's place in the request and plan
            self.decoder = nn.TransformerDecoder(_layer(nn.TransformerDecoderLayer, width), depth, nn.LayerNorm(width))
        self.head = nn.Linear(width, words or labels)

    def watch(self, videos: Any) -> Any:
        """uint8 `[batch, videos, frames, height, width, 3]`, joined in time, to one vector a frame."""
        pixels = videos.flatten(0, 2).permute(0, 3, 1, 2).float() / 64 - 2
        tokens = self.patches(pixels).flatten(2).transpose(1, 2) + self.in_frame
        frames = self.space(tokens).mean(1).unflatten(0, videos.shape[:3]) + self.in_video
        frames[:, -1] += self.is_last
        return self.time(frames.flatten(1, 2))

    def forward(self, videos: Any, text: Any = None) -> Any:
        """Logits of the label or, after each word of `text`, of the next."""
        seen = self.watch(videos)
        if text is not None:
            return self.next_words(seen, text)
        frames_a_video = videos.shape[2]
        last_video = seen[:, -frames_a_video:]
        return self.head(last_video.mean(1))

    def next_words(self, seen: Any, text: Any) -> Any:
        mask = nn.Transformer.generate_square_subsequent_mask(text.shape[1], text.device)
        embedded = self.words(text) + self.in_text[: text.shape[1]]
        return self.head(self.decoder(embedded, seen, mask, tgt_is_causal=True))
