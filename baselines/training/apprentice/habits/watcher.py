"""Watching a video for its topic and its notes. A note's value is scored by its words, so new pairings can be seen."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from baselines.training.apprentice.features import Clip, StepEncoder
from baselines.training.apprentice.habits.beliefs import Belief, Chances, sighting_of
from baselines.training.apprentice.habits.notes import FIRST_THING, LAST_PLACE, LAST_THING, NOTES, notes_on
from baselines.training.apprentice.habits.topics import Topics
from baselines.training.apprentice.layers import Network
from baselines.training.apprentice.symbols import BagEmbedding, Bags, Vocabulary
from baselines.training.apprentice.trainer import Trainer
from baselines.training.apprentice.watcher import DECAY, RATE, WIDTH, HeadOverTime, features_of
from pbp_core import Demonstration

# Each head is kept from one fold of the training videos. What it believes of those is as often wrong as it will be of
# new ones, and the inferrer learns from that.
FOLDS = 3
BATCH = 192
SIDE_NOTES = 0.3  # the weight of the notes in which a topic's ways do not differ. They teach it to see other ways
# A value that a topic never had in training loses this much of its score. It does so in training too, so that the
# head need not learn to rule it out, and can see it when it comes.
NEW_VALUE = 2.0
# What all frames of a clip share is mostly the look of the home, and `train` has few homes. So this share of a clip's
# mean is taken away, and in training it gets a random multiple of how another clip differs from those of its label.
CENTRING, SHIFTING = 0.7, 1.5
UNLIKELY = 0.02


class _Head(nn.Module):  # type: ignore[misc]
    def __init__(self, symbols: int, features: int, topics: int) -> None:
        super().__init__()
        self.watch = HeadOverTime(symbols, features)
        self.topic = nn.Linear(WIDTH, topics)
        self.notes = nn.Linear(WIDTH, len(NOTES) * WIDTH)
        self.meaning = BagEmbedding(symbols, WIDTH, spread=0.02)

    def forward(self, clips: Sequence[Clip], values: Sequence[Bags]) -> list[Any]:
        """Returns the scores of the topics, and then those of each note's `values`."""
        seen = self.watch(clips)
        notes = self.notes(seen).chunk(len(NOTES), dim=1)
        return [self.topic(seen), *(note @ self.meaning(bags).T for note, bags in zip(notes, values, strict=True))]


class WayWatcher(Network):
    """From clips to beliefs."""

    stored_name = "way_watcher"

    def __init__(self, symbols: list[str], topics: dict[str, Any], features: int) -> None:
        super().__init__(symbols=symbols, topics=topics, features=features)
        self.topics = Topics.from_json(topics)
        self._values = _value_bags(self.topics, self.vocabulary)
        self.heads = nn.ModuleList(_Head(len(symbols), features, len(self.topics.all)) for _ in range(FOLDS))
        # For each note, topic and value: 1 if no training recording had them together.
        self.is_new = nn.ParameterList(
            nn.Parameter(torch.ones(len(self.topics.all), len(self.topics.values[note])), requires_grad=False)
            for note in NOTES
        )

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def beliefs(self, clips: Sequence[Clip], *, trained_on: bool = False) -> list[Belief]:
        """The heads vote, but a clip that they were `trained_on` is watched only by the one that was kept from it."""
        votes = torch.ones(FOLDS, len(clips), 1, device=self.device) / FOLDS
        if trained_on:
            votes = nn.functional.one_hot(torch.tensor(list(map(_fold, clips))), FOLDS).T[..., None].to(votes)
        clips = list(map(_centred, clips))
        each = zip(*(head(clips, self._values) for head in self.heads), strict=True)
        topics, *notes = ((torch.stack(scores) * votes).sum(0) for scores in each)
        return [self._belief(chances, scores) for chances, *scores in zip(topics.softmax(1), *notes, strict=True)]

    def _belief(self, topic_chances: Any, scores: Sequence[Any]) -> Belief:
        def chances(number: int, note: str) -> Chances:
            place = NOTES.index(note)
            found = (scores[place] - NEW_VALUE * self.is_new[place][number]).softmax(0).tolist()
            return {it: chance for it, chance in zip(self.topics.values[note], found, strict=True) if chance > UNLIKELY}

        return {
            topic.name: sighting_of(topic, chance, lambda note, number=number: chances(number, note))  # type: ignore[misc]
            for number, (topic, chance) in enumerate(zip(self.topics.all, topic_chances.tolist(), strict=True))
            if chance > UNLIKELY
        }

    @classmethod
    def trained(
        cls, recordings: Sequence[Demonstration], topics: Topics, encoder: StepEncoder, trainer: Trainer
    ) -> "WayWatcher":
        vocabulary = Vocabulary()
        _value_bags(topics, vocabulary)
        clips = [_centred(encoder.clip(recording, vocabulary)) for recording in recordings]
        shifts = _differences_from_their_labels(clips, [recording.preference for recording in recordings])
        answers, weights = map(torch.tensor, zip(*(_answers(it, topics) for it in recordings), strict=True))
        watcher = cls(vocabulary.symbols, asdict(topics), features_of(clips[0]))
        for place, is_new in enumerate(watcher.is_new, start=1):
            is_new[answers[:, 0], answers[:, place]] = 0

        def loss_of_head(head: _Head, numbers: list[int]) -> Any:
            truths, weight = answers[numbers].to(watcher.device), weights[numbers].to(watcher.device)
            moves = SHIFTING * torch.randn(len(numbers), 1) * shifts[torch.randint(len(clips), (len(numbers),))]
            shifted = [Clip(clips[it].moments + move, None) for it, move in zip(numbers, moves.numpy(), strict=True)]
            topic, *notes = head(shifted, watcher._values)
            offsets = (NEW_VALUE * is_new[truths[:, 0]] for is_new in watcher.is_new)
            scores = [topic, *(note - offset for note, offset in zip(notes, offsets, strict=True))]
            losses = [cross_entropy(it, truth, reduction="none") for it, truth in zip(scores, truths.T, strict=True)]
            return (torch.stack(losses, dim=1) * weight).sum(1).mean()

        def loss_of(batch: list[int]) -> Any:
            shares = ([number for number in batch if _fold(clips[number]) != fold] for fold in range(FOLDS))
            return sum(loss_of_head(head, share) for head, share in zip(watcher.heads, shares, strict=True)) / FOLDS

        trainer.train(watcher, range(len(clips)), loss_of, BATCH, RATE, DECAY)
        return watcher


def _value_bags(topics: Topics, vocabulary: Vocabulary) -> list[Bags]:
    return [vocabulary.bags([f"all of {value}", *value.split()] for value in topics.values[note]) for note in NOTES]


def _centred(clip: Clip) -> Clip:
    moments = clip.moments.astype(np.float32)
    return clip._replace(moments=moments - CENTRING * moments.mean(0))


def _differences_from_their_labels(clips: Sequence[Clip], labels: Sequence[str | None]) -> Any:
    """Returns, for each clip, its mean less that of all clips with its label."""
    means = np.stack([clip.moments.mean(0) for clip in clips])
    for label in set(labels):
        has_it = np.array(labels) == label
        means[has_it] -= means[has_it].mean(0)
    return torch.from_numpy(means)


def _fold(clip: Clip) -> int:
    return zlib.crc32((clip.id or "").encode()) % FOLDS


def _answers(recording: Demonstration, topics: Topics) -> tuple[list[int], list[float]]:
    """Returns the numbers of its topic and of each note's value, and how much each counts."""
    topic, _ = topics.read(recording.preference or "")
    notes = notes_on(recording.actions or ())
    main = (topic.note, FIRST_THING, LAST_PLACE, LAST_THING) if topic.things else (topic.note,)
    numbers = [topics.number(topic), *(topics.values[note].index(notes[note]) for note in NOTES)]
    return numbers, [1.0, *(1.0 if note in main else SIDE_NOTES for note in NOTES)]
