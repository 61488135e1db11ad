"""End to end: the same head and the same policy, joined by a vector and trained on plans alone, with no label."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from baselines.training.apprentice import policy, watcher
from baselines.training.apprentice.features import Clip, StepEncoder, demonstrations_of
from baselines.training.apprentice.layers import HEADS, padded
from baselines.training.apprentice.planner import Planner
from baselines.training.apprentice.pretraining import learn_to_recognise
from baselines.training.apprentice.symbols import Bags, Vocabulary, request_symbols, words_of
from baselines.training.apprentice.trainer import Trainer
from baselines.training.apprentice.watcher import HeadOverTime, features_of
from pbp_core import Observation


class Context(NamedTuple):
    """A request, with the demonstrations that came before it. Theirs are left out, since most videos have none."""

    request: Bags
    shown: Sequence[str]  # the ids of the demonstrations
    captions: Bags  # for each: its occasion, if it has one, and its age


def context_of(row: Observation, vocabulary: Vocabulary) -> Context:
    captions = [
        [*_occasion_symbols(recording.occasion), f"age {age.bit_length()}"]
        for age, recording in zip(reversed(range(len(row.demonstrations))), row.demonstrations, strict=True)
    ]
    return Context(
        request=vocabulary.bags([request_symbols(row.instruction) + _occasion_symbols(row.occasion)]),
        shown=[recording.id for recording in row.demonstrations],
        captions=vocabulary.bags(captions),
    )


def _occasion_symbols(occasion: str | None) -> list[str]:
    return [f"occasion {word}" for word in words_of(occasion or "")]


class Imitator(Planner):
    """A planner that is told no preference. The request attends to the demonstrations instead."""

    stored_name = "imitator"

    def __init__(self, symbols: list[str], features: int) -> None:
        super().__init__(symbols=symbols, features=features)
        self.head = HeadOverTime(len(symbols), features)
        self.narrow = nn.Linear(watcher.WIDTH, policy.WIDTH)
        # The bias is one more key and value, for when nothing relevant was shown.
        self.recall = nn.MultiheadAttention(policy.WIDTH, HEADS, add_bias_kv=True, batch_first=True)
        self._watched: dict[str, Any] = {}  # the head's vector for each recording, by id

    @staticmethod
    def told(row: Observation) -> None:
        return None

    def watch(self, clips: Mapping[str, Clip]) -> None:
        """Take in the recordings of the contexts to come."""
        names = list(clips)
        self._watched = {}
        with torch.no_grad():
            for first in range(0, len(names), watcher.BATCH):
                batch = names[first : first + watcher.BATCH]
                self._watched.update(zip(batch, self.head([clips[name] for name in batch]), strict=True))

    def wish_vectors(self, wishes: Sequence[Context]) -> Any:
        requests = self.policy.embed(Bags.joined([wish.request for wish in wishes]))[:, None]
        captions = self.policy.embed(Bags.joined([wish.captions for wish in wishes]))
        watched = [self._watched[name] for wish in wishes for name in wish.shown]
        seen = self.narrow(torch.stack(watched)) if watched else torch.zeros_like(captions)
        counts = [len(wish.shown) for wish in wishes]
        keys, is_real = padded(captions + seen, counts)
        values, _ = padded(seen, counts)
        recalled, _ = self.recall(requests, keys, values, key_padding_mask=~is_real)
        return (requests + recalled)[:, 0]

    @classmethod
    def trained_on(
        cls,
        rows: Sequence[Observation],
        plans: Sequence[Sequence[str]],
        encoder: StepEncoder,
        watching_epochs: int,
        trainer: Trainer,
    ) -> "Imitator":
        """Trained all at once, it would learn to shut the demonstrations out before they came to mean anything.

        So the head learns first, and then stays as it is. What joins it to the policy starts open, and changes slowly.
        """
        vocabulary = Vocabulary()
        clips = encoder.clips_shown(rows, vocabulary)
        trajectories = cls.trajectories(rows, plans, [context_of(row, vocabulary) for row in rows], vocabulary)
        imitator = cls(vocabulary.symbols, features_of(next(iter(clips.values()))))
        shown_plans = [shown.actions or () for shown in demonstrations_of(rows).values()]
        pretrainer = trainer.for_pretraining("Training the imitator to watch", watching_epochs)
        learn_to_recognise(imitator.head, list(clips.values()), shown_plans, pretrainer)
        imitator.watch(clips)
        imitator._open_the_joint()
        imitator.imitate(trajectories, trainer, slow=[imitator.narrow, imitator.recall])
        return imitator

    def _open_the_joint(self) -> None:
        """Let what was watched reach the policy, with a mean of 0 and a spread of 1."""
        watched = torch.stack(list(self._watched.values())).cpu()
        spread = watched.std(0, correction=0).mean().clamp(min=1.0)
        with torch.no_grad():
            nn.init.normal_(self.narrow.weight, std=watcher.WIDTH**-0.5 / spread.item())
            self.narrow.bias.copy_(-self.narrow.weight @ watched.mean(0))
            for projection in (*self.recall.in_proj_weight.chunk(3), self.recall.out_proj.weight):
                nn.init.eye_(projection)
