"""Reading a request: which jobs it asks for, and in which words."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from baselines.training.apprentice.features import demonstrations_of
from baselines.training.apprentice.habits.topics import Topic, Topics
from baselines.training.apprentice.layers import Network, padded
from baselines.training.apprentice.scene import read_state
from baselines.training.apprentice.symbols import BagEmbedding, Bags, Vocabulary, words_of
from baselines.training.apprentice.trainer import Trainer
from pbp_core import Observation, kind_of

WIDTH = 96
STEM = 4  # letters, so that "washed" is read as "wash" is
WORD_DROPOUT = 0.35  # since a person may use words that it has never met
SCENE_DROPOUT = 0.25  # of whole scenes, since a request is also read without one
EPOCHS = 24
BATCH = 64
RATE = 1e-2
_BETWEEN_CLAUSES = re.compile(r"(?:, | and )(?![^()]*\))")


class Job(NamedTuple):
    """A part of a request: its topic, and the clause that asks for it."""

    topic: Topic
    words: str


class _Request(NamedTuple):
    clauses: Bags
    scene: Bags


class RequestReader(Network):
    """From a request's clauses, and the things in its scene, to a score for each of `topics`."""

    stored_name = "request_reader"

    def __init__(self, symbols: list[str], topics: dict[str, Any]) -> None:
        super().__init__(symbols=symbols, topics=topics)
        self.topics = Topics.from_json(topics)
        self.embed = BagEmbedding(len(symbols), WIDTH, spread=0.05)
        self.from_clause, self.from_scene = (
            nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, len(self.topics.all))) for _ in range(2)
        )

    def jobs(self, request: str, scene: str | None = None) -> list[Job]:
        """Returns the jobs in the order in which they are asked for. There is at least one."""
        encoded = _encode(request, scene, self.vocabulary)
        scores, places = (it.tolist() for it in self._scores([encoded])[0].max(0))
        asked = [number for number, score in enumerate(scores) if score > 0 or score == max(scores)]
        clauses = _BETWEEN_CLAUSES.split(request)
        return [Job(self.topics.all[it], clauses[places[it]]) for it in sorted(asked, key=places.__getitem__)]

    def job_on(self, topic: Topic, request: str) -> Job:
        places = self._scores([_encode(request, None, self.vocabulary)])[0].argmax(0)
        return Job(topic, _BETWEEN_CLAUSES.split(request)[places[self.topics.number(topic)]])

    def topics_of(self, requests: Sequence[str]) -> list[Topic]:
        """Returns the topic of each request, which has one job."""
        if not requests:
            return []
        scores = self._scores([_encode(request, None, self.vocabulary) for request in requests]).amax(1)
        return [self.topics.all[number] for number in scores.argmax(1).tolist()]

    def _scores(self, requests: Sequence[_Request]) -> Any:
        """Returns `[requests, clauses, topics]`, padded with minus infinity."""
        clauses, scenes = (Bags.joined(bags) for bags in zip(*requests, strict=True))
        each = self.from_clause(self.embed(clauses, WORD_DROPOUT))
        scores, _ = padded(each, [len(request.clauses.sizes) for request in requests], -torch.inf)
        has_scene = torch.as_tensor(scenes.sizes > 0, device=self.device)
        if self.training:
            has_scene &= torch.rand(len(requests), device=self.device) > SCENE_DROPOUT
        return scores + (self.from_scene(self.embed(scenes, WORD_DROPOUT / 2)) * has_scene[:, None])[:, None]

    @classmethod
    def trained(cls, rows: Sequence[Observation], trainer: Trainer) -> "RequestReader":
        recordings = list(demonstrations_of(rows).values())
        topics, vocabulary = Topics.shown_by(recordings), Vocabulary()
        worded = {it.instruction: (it.instruction, None, it.preference) for it in recordings}
        items = []
        for request, scene, labels in [
            *worded.values(),
            *((row.instruction, row.scene_description, row.preference) for row in rows),
        ]:
            encoded = _encode(request or "", scene, vocabulary)
            asked = [topics.number(topics.read(label)[0]) for label in (labels or "").split("; ")]
            items.append((encoded, _possible_clauses(len(encoded.clauses.sizes), asked, len(topics.all))))
        reader = cls(vocabulary.symbols, asdict(topics))

        def loss_of(batch: list[tuple[_Request, Any]]) -> Any:
            requests, truths = zip(*batch, strict=True)
            scores = reader._scores(requests)
            may_ask = padded(torch.cat(truths), list(map(len, truths)))[0].to(reader.device)
            is_asked = may_ask.any(1)
            which = binary_cross_entropy_with_logits(scores.amax(1), is_asked.float(), reduction="sum")
            where = (scores.softmax(1) * may_ask).sum(1)[is_asked].clamp(min=1e-6).log().sum()
            return (which - where) / len(batch)

        trainer.train(reader, items, loss_of, BATCH, RATE)
        return reader


def _possible_clauses(clauses: int, asked: Sequence[int], topics: int) -> Any:
    """Returns `[clauses, topics]`: which clauses may ask for each topic, if they are asked in this order."""
    may_ask = torch.zeros(clauses, topics, dtype=torch.bool)
    for place, topic in enumerate(asked):
        may_ask[min(place, clauses - 1) : place + max(clauses - len(asked), 0) + 1, topic] = True
    return may_ask


def _encode(request: str, scene: str | None, vocabulary: Vocabulary) -> _Request:
    """A clause with "it" also gets the words before it."""
    clauses: list[list[str]] = []
    earlier: list[str] = []
    for clause in _BETWEEN_CLAUSES.split(request):
        words = words_of(clause)
        symbols = [*words, *(f"{word[:STEM]}-" for word in words), *map(" ".join, pairwise(words))]
        clauses.append(symbols + [f"after {word}" for word in earlier if "it" in words])
        earlier += words
    things = read_state(scene)[0] if scene else {}
    seen = {f"scene {kind_of(name)} {state}" for name, thing in things.items() for state in ("", *thing.states)}
    return _Request(vocabulary.bags(clauses), vocabulary.bags([sorted(seen)]))
