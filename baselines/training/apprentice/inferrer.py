"""Inferring: from beliefs about the demonstrations, and the request, to the preference that applies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from baselines.training.apprentice.features import Clip, StepEncoder
from baselines.training.apprentice.layers import Network, padded
from baselines.training.apprentice.symbols import (
    BagEmbedding,
    Bags,
    Vocabulary,
    preference_symbols,
    request_symbols,
    words_of,
)
from baselines.training.apprentice.trainer import Trainer
from baselines.training.apprentice.watcher import Watcher
from pbp_core import Observation, Stage

WIDTH = 32
BATCH = 32
RATE = 1e-2


class Evidence(NamedTuple):
    """What is known of one row. The scores are the watcher's. What a setting withholds is empty."""

    request: Bags
    scene: Bags
    shown_requests: Bags
    shown_scores: Any  # [demonstrations, labels]
    is_shown: Any  # [labels]: 1 for those that the demonstrations are said to have
    query_scores: Any  # [labels]


def evidence_of(row: Observation, vocabulary: Vocabulary, watcher: Watcher, encoder: StepEncoder) -> Evidence:
    """A training row has all of it."""

    def scores_of(clips: Sequence[Clip]) -> Any:
        return watcher(clips) if clips else torch.zeros(0, len(watcher.labels), device=watcher.device)

    told = {recording.preference for recording in row.demonstrations}
    watched = () if row.stage is Stage.WATCHED else row.demonstrations
    query = [encoder.clip(row.query, watcher.vocabulary)._replace(id=None)] if row.query else []
    with torch.no_grad():
        return Evidence(
            request=vocabulary.bags([request_symbols(row.instruction)]),
            scene=vocabulary.bags([sorted(set(words_of(row.scene_description or "")))]),
            shown_requests=vocabulary.bags(request_symbols(recording.instruction) for recording in watched),
            shown_scores=scores_of([encoder.clip(recording, watcher.vocabulary) for recording in watched]),
            is_shown=torch.tensor([float(label in told) for label in watcher.labels], device=watcher.device),
            query_scores=scores_of(query).sum(0),
        )


class Inferrer(Network):
    """It learns which labels answer a request in a scene, and how far to trust the watcher."""

    stored_name = "inferrer"

    def __init__(self, symbols: list[str], labels: list[str]) -> None:
        super().__init__(symbols=symbols, labels=labels)
        self.embed = BagEmbedding(len(symbols), WIDTH, spread=0.05)
        self._label_bags = self.vocabulary.bags(map(preference_symbols, labels))
        self.trust = nn.Parameter(torch.tensor(1.0))  # in the watcher's scores
        self.unshown = nn.Parameter(torch.tensor(-4.0))  # the log weight of a label that nothing shows
        self.bonus = nn.Parameter(torch.tensor(4.0))  # for a label that a demonstration is said to have

    def expected(self, texts: Sequence[Bags]) -> Any:
        """Each label's score, from these words alone."""
        return self.embed(Bags.joined(texts)) @ self.embed(self._label_bags).T

    def watched(self, rows: Sequence[Evidence]) -> Any:
        """Scores for the query's own label."""
        return torch.stack([self.trust * row.query_scores + self.bonus * row.is_shown for row in rows])

    def blind(self, rows: Sequence[Evidence]) -> Any:
        """Scores for the label that the request calls for: one that fits it, and that some demonstration shows."""
        expected = self.expected([row.request for row in rows]) + self.expected([row.scene for row in rows])
        seen = self.trust * torch.cat([row.shown_scores for row in rows])
        beliefs = (seen + self.expected([row.shown_requests for row in rows])).softmax(1)
        shown, _ = padded(beliefs, [len(row.shown_scores) for row in rows])
        return expected + torch.log(shown.sum(1) + self.unshown.exp())

    @classmethod
    def trained(
        cls, rows: Sequence[Observation], watcher: Watcher, encoder: StepEncoder, trainer: Trainer
    ) -> "Inferrer":
        vocabulary = Vocabulary()
        vocabulary.bags(map(preference_symbols, watcher.labels))
        items = [
            (evidence_of(row, vocabulary, watcher, encoder), watcher.labels.index(row.preference or "")) for row in rows
        ]
        inferrer = cls(vocabulary.symbols, watcher.labels)

        def loss_of(batch: list[tuple[Evidence, int]]) -> Any:
            evidence, numbers = zip(*batch, strict=True)
            answers = torch.tensor(numbers, device=inferrer.device)
            from_request = inferrer.expected([row.request for row in evidence])
            guesses = (inferrer.blind(evidence), inferrer.watched(evidence), from_request)
            return sum(cross_entropy(scores, answers) for scores in guesses)

        trainer.train(inferrer, items, loss_of, BATCH, RATE)
        return inferrer
