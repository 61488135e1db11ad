"""Watching: from one recording to a belief about its preference."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from baselines.training.apprentice.features import Clip, StepEncoder
from baselines.training.apprentice.layers import Attention, Network, padded
from baselines.training.apprentice.symbols import BagEmbedding, Bags, Vocabulary, preference_symbols
from baselines.training.apprentice.trainer import Trainer
from pbp_core import Observation

WIDTH = 128
REACH = 2  # moments that are further apart than this are only earlier or later
FEATURE_DROPOUT = 0.3
BATCH = 128
RATE = 3e-3
DECAY = 0.1


class HeadOverTime(nn.Module):  # type: ignore[misc]
    """From clips to one vector each. A moment has `features` numbers or, if that is 0, is a bag of `symbols`."""

    def __init__(self, symbols: int, features: int) -> None:
        super().__init__()
        self.reads_steps = not features
        if self.reads_steps:
            self.embed = BagEmbedding(symbols, WIDTH, spread=0.3)
        else:
            standardise = nn.BatchNorm1d(features, affine=False)
            self.embed = nn.Sequential(standardise, nn.Dropout(FEATURE_DROPOUT), nn.Linear(features, WIDTH))
        self.time = nn.Linear(1, WIDTH)
        self.attention = Attention(WIDTH, depth=1, relations=2 * REACH + 1)
        self.summarise = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, clips: Sequence[Clip]) -> Any:
        device = self.time.weight.device
        if self.reads_steps:
            lengths = [len(clip.moments.sizes) for clip in clips]
            moments = Bags.joined([clip.moments for clip in clips])
        else:
            lengths = [len(clip.moments) for clip in clips]
            moments = torch.from_numpy(np.concatenate([clip.moments for clip in clips])).to(device).float()
        tokens, is_real = padded(self.embed(moments), lengths)
        places = torch.arange(tokens.shape[1], device=device)
        counts = is_real.sum(1, keepdim=True)
        distances = (places - places[:, None]).clamp(-REACH, REACH) + REACH
        tokens = self.attention(tokens + self.time((places / counts)[..., None]), is_real, distances[None])
        mean = (tokens * is_real[..., None]).sum(1) / counts
        peak = tokens.masked_fill(~is_real[..., None], -torch.inf).amax(1)
        return self.summarise(torch.cat([mean, peak], dim=1))


def features_of(clip: Clip) -> int:
    """How many numbers each of its moments has, or 0 for steps."""
    return 0 if isinstance(clip.moments, Bags) else int(clip.moments.shape[1])


class Watcher(Network):
    """From clips to a score for each of `labels`."""

    stored_name = "watcher"

    def __init__(self, symbols: list[str], labels: list[str], features: int) -> None:
        super().__init__(symbols=symbols, labels=labels, features=features)
        self.labels = labels
        self.head = HeadOverTime(len(symbols), features)
        self.meaning = BagEmbedding(len(symbols), WIDTH, spread=0.02)
        self._label_bags = self.vocabulary.bags(map(preference_symbols, labels))

    def forward(self, clips: Sequence[Clip]) -> Any:
        return self.head(clips) @ self.meaning(self._label_bags).T

    @classmethod
    def trained(cls, rows: Sequence[Observation], encoder: StepEncoder, trainer: Trainer) -> "Watcher":
        labels = list(rows[0].choices or ())
        vocabulary = Vocabulary()
        vocabulary.bags(map(preference_symbols, labels))
        items = [(encoder.clip(row.query, vocabulary), labels.index(row.preference or "")) for row in rows if row.query]
        watcher = cls(vocabulary.symbols, labels, features_of(items[0][0]))

        def loss_of(batch: list[tuple[Clip, int]]) -> Any:
            clips, answers = zip(*batch, strict=True)
            return nn.functional.cross_entropy(watcher(clips), torch.tensor(answers, device=watcher.device))

        trainer.train(watcher, items, loss_of, BATCH, RATE, DECAY)
        return watcher
