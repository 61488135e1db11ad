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
    return nn.TransformerEncoder(_layer(nn.TransformerEncoderLayer, width), depth, nn.LayerNorm(width), False)


def _table(*shape: int) -> Any:
    return nn.Parameter(torch.randn(*shape) * 0.3)


class Network(nn.Module):  # type: ignore[misc]
    """With `words`, it writes a plan word by word; otherwise it picks one of `labels`."""

    def __init__(self, size: int, frames: int, width: int, depth: int, labels: int, words: int) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, PATCH, PATCH)
        self.in_frame, self.in_video, self.is_last = (
            _table((size // PATCH) ** 2, width),
            _table(frames, width),
            _table(width),
        )
        self.space, self.time = _encoder(width, depth), _encoder(width, depth)
        if words:
            self.words, self.in_text = nn.Embedding(words, width), _table(2 * MAX_PLAN_TOKENS, width)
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
        return self.head(seen[:, -videos.shape[2] :].mean(1)) if text is None else self.next_words(seen, text)

    def next_words(self, seen: Any, text: Any) -> Any:
        mask = nn.Transformer.generate_square_subsequent_mask(text.shape[1], text.device)
        return self.head(self.decoder(self.words(text) + self.in_text[: text.shape[1]], seen, mask, tgt_is_causal=True))
