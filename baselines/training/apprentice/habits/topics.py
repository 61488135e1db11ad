"""What counting the training recordings tells: which topics there are, and in which note each one's ways differ."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from baselines.training.apprentice.habits.notes import (
    FIRST_PLACE,
    FIRST_THING,
    LAST_THING,
    MOVES,
    NOTES,
    notes_on,
    steps_in,
)
from baselines.training.apprentice.symbols import words_of
from pbp_core import Demonstration, Step, kind_of

NEVER_SEEN = 1e-3  # the share that stands in for 0


@dataclass(frozen=True)
class Topic:
    """The labels that answer the same requests.

    Attributes:
        note: The note whose value tells its labels apart.
        ways: That value, for each of its labels.
        things: The kinds of thing that its recordings put away, if each puts away several. Each may have its own way.
        shares: For each of `_symbols`, the share of its recordings that have it.
    """

    name: str
    note: str
    ways: dict[str, str]
    things: list[str]
    shares: dict[str, float]

    @classmethod
    def shown_by(cls, recordings: Sequence[Demonstration]) -> "Topic":
        plans = [recording.actions or () for recording in recordings]
        labelled = [(rule_of(it.preference or ""), notes_on(plan)) for it, plan in zip(recordings, plans, strict=True)]
        note = max(NOTES, key=lambda note: _agreement([(label, notes[note]) for label, notes in labelled]))
        ways = _commonest((label, notes[note]) for label, notes in labelled)
        has_several = note == FIRST_PLACE and all(notes[FIRST_THING] != notes[LAST_THING] for _, notes in labelled)
        placed = {kind_of(step.target) for plan in plans for step in steps_in(plan) if step.verb == "place"}
        counts = Counter(symbol for plan in plans for symbol in _symbols(steps_in(plan)))
        shares = {symbol: round(count / len(plans), 3) for symbol, count in sorted(counts.items())}
        return cls(min(ways), note, dict(sorted(ways.items())), sorted(placed) if has_several else [], shares)

    def share_with(self, kind: str) -> float:
        """Returns the share of its recordings whose steps name this kind of thing."""
        return self.shares.get(f"names {kind}", 0.0)

    def likeness(self, symbols: Iterable[str]) -> float:
        return sum(math.log(self.shares.get(symbol) or NEVER_SEEN) for symbol in symbols)


@dataclass(frozen=True)
class Topics:
    """`values` has, for each note, every value that a training recording gave it."""

    all: list[Topic]
    values: dict[str, list[str]]

    @classmethod
    def shown_by(cls, recordings: Sequence[Demonstration]) -> "Topics":
        """Two labels are of one topic if the same request was fulfilled in both ways."""
        groups: dict[str, set[str]] = {}  # by label and by request
        for recording in recordings:
            pair = rule_of(recording.preference or ""), recording.instruction or ""
            group = set(pair).union(*(groups.get(text, ()) for text in pair))
            groups.update(dict.fromkeys(group, group))
        members = defaultdict(list)
        for recording in recordings:
            members[min(groups[recording.instruction or ""])].append(recording)
        values = {note: sorted({notes_on(it.actions or ())[note] for it in recordings}) for note in NOTES}
        return cls(sorted(map(Topic.shown_by, members.values()), key=lambda topic: topic.name), values)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Topics":
        return cls([Topic(**topic) for topic in content["all"]], content["values"])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label: number for number, topic in enumerate(self.all) for label in topic.ways}

    def number(self, topic: Topic) -> int:
        return self._numbers[topic.name]

    def read(self, label: str, among: Sequence[Topic] = ()) -> tuple[Topic, str]:
        """Returns a label's topic and way. For a new label they are those that share most words with it."""
        label = rule_of(label)
        if label in self._numbers:
            topic = self.all[self._numbers[label]]
            return topic, topic.ways[label]

        def likeness(text: str) -> float:
            words, others = set(words_of(label)), set(words_of(text))
            return len(words & others) / len(words | others)

        topic = max(among or self.all, key=lambda topic: max(map(likeness, topic.ways)))
        return topic, max(self.values[topic.note], key=likeness)


def rule_of(label: str) -> str:
    """Returns a label without its exception."""
    return label.partition(", but ")[0]


def split_plan(actions: Sequence[str], topics: Sequence[Topic]) -> list[tuple[str, ...]]:
    """Returns the steps of each topic's job, in turn: the cuts that make each part most like its topic's recordings."""
    steps = steps_in(actions)
    best: dict[int, tuple[float, list[tuple[str, ...]]]] = {0: (0.0, [])}  # by the number of steps that were dealt
    for topic in topics:
        each = [topic.likeness(_step_symbols(step)) for step in steps]
        best = {
            end: max(
                (
                    score + sum(each[start:end]) + topic.likeness(_end_symbols(steps[start:end])),
                    [*parts, tuple(map(str, steps[start:end]))],
                )
                for start, (score, parts) in best.items()
                if start <= end
            )
            for end in range(len(steps) + 1)
        }
    return best[len(steps)][1] if topics else []


def _step_symbols(step: Step) -> list[str]:
    return [f"{step.verb} {kind_of(step.target)}", f"{step.verb} to {kind_of(step.other)}"]


def _end_symbols(steps: Sequence[Step]) -> list[str]:
    first = next((step.verb for step in steps if step.verb not in MOVES), "")
    return [f"begins with {first}", f"ends with {steps[-1].verb}"] if steps else []


def _symbols(steps: Sequence[Step]) -> set[str]:
    named = {f"names {kind_of(name)}" for step in steps for name in (step.target, step.other)}
    return named.union(_end_symbols(steps), *map(_step_symbols, steps))


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Returns, for each first item of the pairs, the second item that it most often has."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _agreement(pairs: Sequence[tuple[str, str]]) -> int:
    """Returns how often each item of a pair gives away the other."""
    forwards, backwards = _commonest(pairs), _commonest((second, first) for first, second in pairs)
    return sum((forwards[first] == second) + (backwards[second] == first) for first, second in pairs)
