"""What the apprentice's networks have in common."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from torch import nn

from baselines.training.apprentice import format_1
from baselines.training.apprentice.symbols import Vocabulary
from pbp_core import write_bytes

HEADS = 4


class Network(nn.Module):  # type: ignore[misc]
    """One that is saved as a single safetensors file, with the arguments that make it again."""

    stored_name: str  # that of its file in a saved apprentice, which never changes

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments
        self.vocabulary = Vocabulary(arguments["symbols"])

    @property
    def device(self) -> Any:
        return next(self.parameters()).device

    def save(self, path: Path) -> None:
        write_bytes(path, safetensors.torch.save(self.state_dict(), {"arguments": json.dumps(self.arguments)}))

    @classmethod
    def load(cls, path: Path) -> Self:
        with safetensors.safe_open(path, "pt") as file:
            network = cls(**json.loads(file.metadata()["arguments"]))
        network.load_state_dict(format_1.adapt(network, safetensors.torch.load_file(path)))
        network.eval()
        return network


def padded(rows: Any, lengths: Sequence[int], filler: float = 0.0) -> tuple[Any, Any]:
    """`rows`, cut into pieces of these lengths and padded to the longest, and a mask of what is not padding."""
    is_real = torch.arange(max(lengths), device=rows.device) < torch.tensor(lengths, device=rows.device)[:, None]
    pieces = rows.new_full((*is_real.shape, *rows.shape[1:]), filler)
    pieces[is_real] = rows
    return pieces, is_real


class Attention(nn.Module):  # type: ignore[misc]
    """Transformer layers that know how each token is related to each other: one of `relations` numbered ways."""

    def __init__(self, width: int, depth: int, relations: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_Layer(width, relations) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Any, is_real: Any, relations: Any) -> Any:
        """`tokens` is `[batch, tokens, width]`, and `relations` is `[batch or 1, tokens, tokens]`."""
        for layer in self.layers:
            tokens = layer(tokens, is_real, relations)
        return self.norm(tokens)


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.randn(HEADS, relations))
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Any, is_real: Any, relations: Any) -> Any:
        queries, keys, values = self.project(tokens).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Looking the bias up by a product is several times faster to train than by an index.
        bias = nn.functional.one_hot(relations, self.bias.shape[1]).to(tokens.dtype) @ self.bias.T
        scores = queries @ keys.mT / keys.shape[-1] ** 0.5 + bias.permute(0, 3, 1, 2)
        weights = scores.masked_fill(~is_real[:, None, None], -torch.inf).softmax(-1)
        tokens = tokens + self.merge((weights @ values).transpose(1, 2).flatten(2))
        return tokens + self.think(tokens)
