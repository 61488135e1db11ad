"""The kinds of habit, and every habit that would explain what a person did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import groupby, pairwise
from typing import NamedTuple

from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tasks import task
from pbp_core.tracks.household.occasions import Occasion, cues_that_pick
from pbp_core.world.steps import spoken
from pbp_core.world.things import Thing, World

LEAST_SHOWINGS = 2  # of any way that counts as a habit
LEAST_NEW_SHOWINGS = 3  # of the new way, after a change
MOST_LAPSES = 1 / 4


class Kind(StrEnum):
    """How a history shows a wish."""

    PLAIN = "plain"
    OCCASION = "occasion"
    EXCEPTION = "exception"
    CHANGE = "change"
    SLIP = "slip"
    ANALOGY = "analogy"
    UNKNOWN = task.UNKNOWN


class Way(NamedTuple):
    """One way of doing a topic: a `rule`, and perhaps an `exception` for one kind of object, the `odd_one`."""

    rule: Preference
    odd_one: str = ""
    exception: Preference | None = None

    @property
    def topic(self) -> Topic:
        return self.rule.topic

    @property
    def preferences(self) -> tuple[Preference, ...]:
        return (self.rule, self.exception) if self.exception else (self.rule,)

    def shares(self, world: World) -> dict[Preference, list[Thing]]:
        """The subjects that the rule governs, and then those that the exception does."""
        subjects = self.rule.subjects(world)
        shares = {self.rule: [thing for thing in subjects if thing.kind != self.odd_one]}
        if self.exception:
            shares[self.exception] = [thing for thing in subjects if thing.kind == self.odd_one]
        return shares

    @property
    def label(self) -> str:
        """Such as `fruit in fridge, but banana on table`."""
        if not self.exception:
            return self.rule.label
        place = self.exception.label.removeprefix(self.topic.category)
        return f"{self.rule.label}, but {spoken(self.odd_one)}{place}"


class Sighting(NamedTuple):
    """What one recording shows: the preference followed for each kind of object, in the order of handling."""

    occasion: Occasion
    done: Mapping[str, Preference]

    @property
    def main_way(self) -> Preference:
        [(preference, _)] = Counter(self.done.values()).most_common(1)
        return preference


class Explanation(NamedTuple):
    """A kind of habit that fits the sightings, and the way that it calls for now."""

    kind: Kind
    way: Way


def explanations(sightings: Sequence[Sighting], now: Occasion) -> list[Explanation]:
    """All that fit one topic's sightings, which are in order of time."""
    found = [Explanation(Kind.EXCEPTION, way) for way in _exceptions(sightings)]
    if not sightings or any(len(set(sighting.done.values())) > 1 for sighting in sightings):
        return found
    ways = [sighting.main_way for sighting in sightings]
    occasions = [sighting.occasion for sighting in sightings]
    fitting = {
        Kind.PLAIN: _constant_way(ways),
        Kind.OCCASION: _ways_by_occasion(ways, occasions, now),
        Kind.CHANGE: _new_way(ways),
        Kind.SLIP: _way_despite_lapses(ways),
    }
    return found + [Explanation(kind, Way(way)) for kind, of_kind in fitting.items() for way in of_kind]


def _constant_way(ways: Sequence[Preference]) -> Iterator[Preference]:
    if len(ways) >= LEAST_SHOWINGS and len(set(ways)) == 1:
        yield ways[0]


def _ways_by_occasion(ways: Sequence[Preference], occasions: Sequence[Occasion], now: Occasion) -> Iterator[Preference]:
    """One for each feature that fits."""
    counts = Counter(ways)
    if len(counts) == 2 and min(counts.values()) >= LEAST_SHOWINGS:
        first, second = counts
        for cue in cues_that_pick([way is first for way in ways], occasions):
            yield first if cue in now else second


def _new_way(ways: Sequence[Preference]) -> Iterator[Preference]:
    runs = [len(list(run)) for _, run in groupby(ways)]
    if len(runs) == 2 and runs[0] > runs[1] >= LEAST_NEW_SHOWINGS:
        yield ways[-1]


def _way_despite_lapses(ways: Sequence[Preference]) -> Iterator[Preference]:
    [(usual, count)] = Counter(ways).most_common(1)
    lapses = len(ways) - count
    if 0 < lapses <= MOST_LAPSES * len(ways) and all(usual in neighbours for neighbours in pairwise(ways)):
        yield usual


def _exceptions(sightings: Sequence[Sighting]) -> Iterator[Way]:
    handled = [pair for sighting in sightings for pair in sighting.done.items()]
    for odd_one in dict.fromkeys(kind for kind, _ in handled):
        own = [preference for kind, preference in handled if kind == odd_one]
        rest = [preference for kind, preference in handled if kind != odd_one]
        for exception in _constant_way(own):
            yield from (Way(rule, odd_one, exception) for rule in _constant_way(rest) if rule is not exception)
