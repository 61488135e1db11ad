"""End to end: the same heads and the same policy, joined by a vector and trained on plans alone, with no label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from baselines.training.apprentice import policy, watching
from baselines.training.apprentice.layers import HEADS, padded
from baselines.training.apprentice.planning import Planner
from baselines.training.apprentice.senses import Clip, Senses
from baselines.training.apprentice.symbols import Bags, Vocabulary, request_symbols, words_of
from baselines.training.apprentice.watching import Jury, features_of
from baselines.training.apprentice.workshop import Workshop
from pbp_core import Observation


class Showing(NamedTuple):
    """A request, with the demonstrations that came before it."""

    request: Bags
    clips: Sequence[Clip]
    captions: Bags  # for each clip: its request and occasion, as far as they are told, and its age


def showing_of(row: Observation, vocabulary: Vocabulary, senses: Senses) -> Showing:
    captions = [
        [*request_symbols(recording.instruction), *_occasion_symbols(recording.occasion), f"age {age.bit_length()}"]
        for age, recording in zip(reversed(range(len(row.demonstrations))), row.demonstrations, strict=True)
    ]
    return Showing(
        request=vocabulary.bags([request_symbols(row.instruction) + _occasion_symbols(row.occasion)]),
        clips=[senses.clip(recording, vocabulary) for recording in row.demonstrations],
        captions=vocabulary.bags(captions),
    )


def _occasion_symbols(occasion: str | None) -> list[str]:
    return [f"occasion {word}" for word in words_of(occasion or "")]


class Imitator(Planner):
    """A planner that is told no preference. The request attends to the demonstrations instead."""

    def __init__(self, symbols: list[str], features: int) -> None:
        super().__init__(symbols=symbols, features=features)
        self.jury = Jury(len(symbols), features)
        self.narrow = nn.Linear(watching.WIDTH, policy.WIDTH)
        # The bias is one more key and value, for when nothing relevant was shown.
        self.recall = nn.MultiheadAttention(policy.WIDTH, HEADS, add_bias_kv=True, batch_first=True)

    @staticmethod
    def told(row: Observation) -> None:
        return None

    def wish_vectors(self, wishes: Sequence[Showing]) -> Any:
        requests = self.policy.embed(Bags.joined([wish.request for wish in wishes]))[:, None]
        captions = self.policy.embed(Bags.joined([wish.captions for wish in wishes]))
        clips = [clip for wish in wishes for clip in wish.clips]
        seen = self.narrow(self.jury(clips)) if clips else torch.zeros_like(captions)
        counts = [len(wish.clips) for wish in wishes]
        keys, is_real = padded(captions + seen, counts)
        values, _ = padded(seen, counts)
        recalled, _ = self.recall(requests, keys, values, key_padding_mask=~is_real)
        return (requests + recalled)[:, 0]

    @classmethod
    def trained_on(
        cls, rows: Sequence[Observation], plans: Sequence[Sequence[str]], senses: Senses, workshop: Workshop
    ) -> "Imitator":
        vocabulary = Vocabulary()
        showings = [showing_of(row, vocabulary, senses) for row in rows]
        lessons = cls.lessons(rows, plans, showings, vocabulary)
        imitator = cls(vocabulary.symbols, features_of(showings[0].clips[0]))
        imitator.imitate(lessons, workshop)
        return imitator
