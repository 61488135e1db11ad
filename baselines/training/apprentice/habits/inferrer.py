"""Inferring a wish: from beliefs about a history, and today's occasion, to the way that is wanted.

The network never sees which way it is scoring, only when that way was followed. So what it learns about habits also
holds for ways that it has never met.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from baselines.training.apprentice.habits.beliefs import History, Sighting
from baselines.training.apprentice.habits.topics import Topic, Topics
from baselines.training.apprentice.layers import Network, padded
from baselines.training.apprentice.symbols import Vocabulary, words_of
from baselines.training.apprentice.trainer import Trainer

WIDTH = 32
SIGHTINGS = 12  # of a topic: the likeliest, and of those the latest
FOLLOWED = 4  # ways, the most often seen, are followed through time
OCCASION_FEATURES = 4
SIGHTING_FEATURES, WAY_FEATURES = 8, 5
FORGOTTEN = 0.25  # in training, the share of a topic's ways that pass for new ones
EPOCHS = 30
BATCH = 64
RATE = 1e-2
STEEPNESS = 4.0  # lets the tables below learn as fast as the layers do


class Case(NamedTuple):
    """One wish to be inferred. Its `ways` are those that might be wanted, the most often seen first."""

    topic: int
    ways: list[str]
    way_features: Any  # [ways, WAY_FEATURES]
    way_words: Any  # [ways]: the number of each one's last word
    sightings: Any  # [SIGHTINGS, FOLLOWED, SIGHTING_FEATURES]: zeros, and then the sightings, oldest first
    matches: Any  # [SIGHTINGS, OCCASION_FEATURES]: 1 where a feature of the occasion was as it is today, and else -1
    elsewhere: Any  # [any, 3]: another topic's number, that of a way's last word, and its share of that topic


class Evidence:
    """A history, sorted by topic."""

    def __init__(self, history: History, topics: Topics, vocabulary: Vocabulary) -> None:
        self._topics, self._vocabulary = topics, vocabulary
        self._sightings: dict[str, list[tuple[str, Sighting]]] = defaultdict(list)
        for occasion, belief in history:
            for name, sighting in belief.items():
                self._sightings[name].append((occasion, sighting))
        self._shares = {name: _shares(it for _, it in seen) for name, seen in self._sightings.items()}

    def case(self, topic: Topic, thing: str, occasion: str, kinds: set[str]) -> Case:
        """`thing` is the kind that is to be put away, if any. `kinds` are all those in the scene."""
        seen = self._sightings.get(topic.name, [])
        likeliest = sorted(range(len(seen)), key=lambda at: (round(seen[at][1].chance, 1), at))[-SIGHTINGS:]
        seen = [seen[at] for at in sorted(likeliest)]
        elsewhere = [
            (self._topics.number(other), _last_word(way), share)
            for other in self._topics.all
            for way, share in self._shares.get(other.name, {}).items()
            if other is not topic and share > 0.1
        ]
        shares, known = self._shares.get(topic.name, {}), set(topic.ways.values())
        stems, manners = set(map(_stem, known)), {word for _, word, _ in elsewhere}
        borrowed = [
            way for way in self._topics.values[topic.note] if _stem(way) in stems and _last_word(way) in manners
        ]
        ways = sorted({*known, *shares, *borrowed}, key=lambda way: (-shares.get(way, 0), way not in known, way))
        way_features = [
            (way in known, _stem(way) in stems, not kinds.isdisjoint(way.split()), shares.get(way, 0), bool(thing))
            for way in ways
        ]
        followed = [*ways, *[""] * FOLLOWED][:FOLLOWED]
        sightings = [[_features(sighting, way, thing) for way in followed] for _, sighting in seen]
        matches = [[1 if it in words_of(then) else -1 for it in _occasion_features(occasion)] for then, _ in seen]
        words = self._vocabulary.bags([[word for _, word, _ in elsewhere], list(map(_last_word, ways))]).numbers
        return Case(
            topic=self._topics.number(topic),
            ways=ways,
            way_features=np.array(way_features, np.float32),
            way_words=words[len(elsewhere) :].astype(np.int64),
            sightings=_after_zeros(sightings, FOLLOWED, SIGHTING_FEATURES),
            matches=_after_zeros(matches, OCCASION_FEATURES),
            elsewhere=np.array(
                [(other, word, share) for (other, _, share), word in zip(elsewhere, words, strict=False)], np.float32
            ).reshape(-1, 3),
        )


class HabitInferrer(Network):
    """A recurrent network reads a topic's sightings once for each way and each feature of the occasion.

    Two tables learn which topics are done alike, and which words name the same manner, as "rare" and "runny" do.
    """

    stored_name = "habit_inferrer"

    def __init__(self, symbols: list[str], topics: int) -> None:
        super().__init__(symbols=symbols, topics=topics)
        self.follow = nn.GRU(2 * SIGHTING_FEATURES, WIDTH, batch_first=True)
        self.weigh = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.siblings = nn.Parameter(torch.full((topics, topics), -0.5))
        self.synonyms = nn.Parameter(torch.full((len(symbols), len(symbols)), -1.0))
        self.describe = nn.Sequential(nn.Linear(2 * WIDTH + WAY_FEATURES, WIDTH), nn.ReLU())
        self.judge = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2))

    def forward(self, cases: Sequence[Case]) -> Any:
        """Returns `[cases, ways]`, padded with minus infinity."""
        features, is_way = self._padded([case.way_features for case in cases])
        if self.training:
            features[..., 0] *= torch.rand_like(features[..., 0]) > FORGOTTEN
        habits = nn.functional.pad(self._habits(cases), (0, 0, 0, is_way.shape[1] - FOLLOWED))
        ways = self.describe(torch.cat([habits, features], dim=2)) * is_way[..., None]
        score, doubt = self.judge(torch.cat([ways, ways.amax(1, keepdim=True).expand_as(ways)], dim=2)).unbind(2)
        by_analogy = STEEPNESS * nn.functional.softplus(doubt) * self._analogies(cases)
        return (score + by_analogy).masked_fill(~is_way, -torch.inf)

    def _habits(self, cases: Sequence[Case]) -> Any:
        """Returns `[cases, FOLLOWED, 2 * WIDTH]`."""
        sightings, _ = self._padded([case.sightings for case in cases])
        matches, _ = self._padded([case.matches for case in cases])
        on_such_days = sightings[:, :, :, None] * matches[:, :, None, :, None]
        steps = torch.cat([sightings[:, :, :, None].expand_as(on_such_days), on_such_days], dim=4)
        steps = steps.permute(0, 2, 3, 1, 4)
        _, last = self.follow(steps.flatten(0, 2))
        readings = self.weigh(last[0]).unflatten(0, steps.shape[:3])
        return torch.cat([readings.amax(2), readings.mean(2)], dim=2)

    def _analogies(self, cases: Sequence[Case]) -> Any:
        """Returns `[cases, ways]`: how far each way is in the manner of the topic's siblings."""
        others, words, shares = self._padded([case.elsewhere for case in cases])[0].unbind(2)
        own_words, _ = self._padded([case.way_words for case in cases])
        own = torch.tensor([case.topic for case in cases], device=self.device)
        siblings, synonyms = ((STEEPNESS * (it + it.T) / 2).sigmoid() for it in (self.siblings, self.synonyms))
        synonyms = synonyms.maximum(torch.eye(len(synonyms), device=self.device))
        weights = siblings[own[:, None], others.long()] * shares
        return (weights[:, :, None] * synonyms[words.long()[:, :, None], own_words[:, None]]).sum(1)

    def _padded(self, arrays: Sequence[Any]) -> tuple[Any, Any]:
        return padded(torch.from_numpy(np.concatenate(arrays)).to(self.device), list(map(len, arrays)))

    @classmethod
    def trained(
        cls, items: Sequence[tuple[Case, str]], topics: Topics, vocabulary: Vocabulary, trainer: Trainer
    ) -> "HabitInferrer":
        """Each item has the way that was wanted. One that was never seen teaches nothing."""
        inferrer = cls(vocabulary.symbols, len(topics.all))

        def loss_of(batch: list[tuple[Case, str]]) -> Any:
            answers = torch.tensor([case.ways.index(way) for case, way in batch], device=inferrer.device)
            return nn.functional.cross_entropy(inferrer([case for case, _ in batch]), answers)

        trainer.train(inferrer, [(case, way) for case, way in items if way in case.ways], loss_of, BATCH, RATE)
        return inferrer


def _after_zeros(rows: Sequence[Any], *shape: int) -> Any:
    array = np.zeros((SIGHTINGS, *shape), np.float32)
    array[SIGHTINGS - len(rows) :] = np.reshape(rows, (len(rows), *shape))
    return array


def _shares(sightings: Iterable[Sighting]) -> dict[str, float]:
    """Returns how much of a topic's evidence each way has. A lone, doubtful sighting gives little."""
    seen: Counter[str] = Counter()
    total = 0.5
    for sighting in sightings:
        total += sighting.chance
        for ways in filter(None, (sighting.ways, sighting.last_ways)):
            share = sighting.chance / (2 if sighting.last_ways else 1)
            seen.update({way: share * chance for way, chance in ways.items()})
    return {way: count / total for way, count in seen.items() if count > 0.1}


def _features(sighting: Sighting, way: str, thing: str) -> list[float]:
    first, last = sighting.ways.get(way, 0), sighting.last_ways.get(way, 0)
    is_first, is_last = sighting.things.get(thing, 0), sighting.last_things.get(thing, 0)
    certainty = max(sighting.ways.values(), default=0)
    return [
        sighting.chance * it for it in (1, certainty, first, last, is_first, is_last, first * is_first, last * is_last)
    ]


def _occasion_features(occasion: str) -> list[str]:
    """Returns "weekday", "morning", "winter" and "guests" for "weekday morning in winter, with guests"."""
    return [word for word in words_of(occasion) if word not in ("in", "with")]


def _stem(way: str) -> str:
    return way.rpartition(" ")[0]


def _last_word(way: str) -> str:
    return way.rpartition(" ")[2]
