"""Loading weights of format 1, which were trained on a `train` that held the demonstrations of `test`.

They have four heads in place of one. Each was kept from one fold of the recordings, and only that head may watch a
demonstration of the fold: the others could know it by heart.
"""

import zlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import nn

FOLDS = 4


class FoldedHeads(nn.Module):  # type: ignore[misc]
    """It stands in for one `HeadOverTime`, and cannot be trained. A clip with no id gets the mean of all heads."""

    def __init__(self, head: nn.Module) -> None:
        super().__init__()
        self.heads = nn.ModuleList(deepcopy(head) for _ in range(FOLDS))

    def forward(self, clips: Sequence[Any]) -> Any:
        return torch.stack([self._watch(clip) for clip in clips])

    def _watch(self, clip: Any) -> Any:
        heads = self.heads if clip.id is None else [self.heads[zlib.crc32(clip.id.encode()) % FOLDS]]
        return torch.cat([head([clip]) for head in heads]).mean(0)


def adapt(network: nn.Module, weights: Mapping[str, Any]) -> dict[str, Any]:
    """Gives `network` four heads if `weights` has them, and returns the weights under today's names."""
    renamed = {name.replace("jury.", "head.", 1): values for name, values in weights.items()}
    if any(name.startswith("head.heads.") for name in renamed):
        network.head = FoldedHeads(network.head)
    return renamed
