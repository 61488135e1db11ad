"""How one topic runs through the histories of two twins: when it comes up, and what each has done then."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from generation.tracks.household.instances import Instance
from pbp_core.preferences.topics import Topic
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import LEAST_NEW_SHOWINGS, LEAST_SHOWINGS, MOST_LAPSES, Kind, Way
from pbp_core.tracks.household.occasions import Occasion, cues_that_pick, likeness, occasions_with

LEAST_RUNS = 3  # of two ways that are interleaved
RECENT_VOTES = (3, 5)  # among so many of the last showings

# For each showing, whether it was done in the person's way.
Pattern = list[bool]


class Habit(NamedTuple):
    """One person's `way`, and the `other` that they used to have, lapse into, or keep for other occasions."""

    way: Way
    other: Way


class Event(NamedTuple):
    """One request of the past, with what each twin had done. `time` lies between 0 and 1."""

    time: float
    occasion: Occasion
    instance: Instance
    ways: tuple[Way, ...]


@dataclass(frozen=True)
class TopicHistory:
    """One topic's events. For a habit that depends on the occasion, `cues` say when each twin's `way` holds."""

    kind: Kind
    habits: Sequence[Habit]
    instances: Sequence[Instance]
    possible_occasions: Sequence[Occasion]
    events: Sequence[Event]
    cues: Sequence[str]

    @property
    def topic(self) -> Topic:
        return self.habits[0].way.topic

    def further_event(self, rng: Random) -> Event:
        """One more, for a longer history. The habit stays of its kind."""
        time, occasion = rng.random(), rng.choice(self.possible_occasions)
        ways = [habit.way for habit in self.habits]
        if self.kind is Kind.CHANGE:
            ways = [habit.other for habit in self.habits]
            time *= max(event.time for event in self.events if event.ways[0] == ways[0])
        elif self.kind is Kind.OCCASION:
            ways = [way if cue in occasion else other for (way, other), cue in zip(self.habits, self.cues, strict=True)]
        return Event(time, occasion, rng.choice(self.instances), tuple(ways))


def draw_history(
    kind: Kind, count: int, habits: Sequence[Habit], instances: Sequence[Instance], rng: Random, now: Occasion | None
) -> TopicHistory:
    """`count` events that only a habit of `kind` explains. `now` is the request's occasion, if it is on this topic."""
    possible = occasions_with(household_catalogue().habits[habits[0].way.topic.name].when)
    while True:
        occasions = rng.choices(possible, k=count)
        cues = rng.sample(now or rng.choice(possible), len(habits)) if kind is Kind.OCCASION else []
        patterns = [[cue in occasion for occasion in occasions] for cue in cues] or _patterns(kind, count, rng)
        is_clear = all(_is_clear(kind, pattern, occasions) for pattern in patterns)
        if is_clear and not (cues and now and _shortcut_serves_both(patterns, occasions, now)):
            break
    times = sorted(rng.random() for _ in range(count))
    shown = _instances_shown(instances, count, habits[0].way.odd_one, rng)
    ways = zip(*map(_ways_done, habits, patterns), strict=True)
    return TopicHistory(kind, habits, instances, possible, list(map(Event, times, occasions, shown, ways)), cues)


def _ways_done(habit: Habit, pattern: Pattern) -> list[Way]:
    return [habit.way if is_own_way else habit.other for is_own_way in pattern]


def _patterns(kind: Kind, count: int, rng: Random) -> list[Pattern]:
    """One for each twin. Of two who slip, the latest showing is a lapse for just one."""
    if kind is Kind.CHANGE:
        new = rng.randint(LEAST_NEW_SHOWINGS, (count - 1) // 2)
        return [[False] * (count - new) + [True] * new] * 2
    if kind is Kind.SLIP:
        return [_with_lapses(count, ends_in_one, rng) for ends_in_one in rng.sample([True, False], 2)]
    return [[True] * count] * 2


def _with_lapses(count: int, ends_in_one: bool, rng: Random) -> Pattern:
    lapses = rng.randint(1, int(count * MOST_LAPSES))
    positions = [count - 1] if ends_in_one else []
    positions += rng.sample(range(count - 1), lapses - len(positions))
    return [position not in positions for position in range(count)]


def _is_clear(kind: Kind, pattern: Pattern, occasions: Sequence[Occasion]) -> bool:
    """Whether the showings meet the kind's terms, and no feature of the occasion fits them by accident."""
    if kind is Kind.OCCASION:
        is_shown = min(pattern.count(True), pattern.count(False)) >= LEAST_SHOWINGS
        is_interleaved = len(list(groupby(pattern))) >= LEAST_RUNS
        return is_shown and is_interleaved and len(cues_that_pick(pattern, occasions)) == 1
    if kind is Kind.SLIP and not all(map(any, pairwise(pattern))):
        return False
    return all(pattern) or not cues_that_pick(pattern, occasions)


def _shortcut_serves_both(patterns: Sequence[Pattern], occasions: Sequence[Occasion], now: Occasion) -> bool:
    """The latest showing, the one on the most similar occasion, and a vote must each mislead a twin."""
    first, second = patterns
    nearest = max(reversed(range(len(occasions))), key=lambda position: likeness(occasions[position], now))
    if any(first[position] == second[position] for position in (-1, nearest)):
        return True
    if any(_majority(first[-voters:]) and _majority(second[-voters:]) for voters in RECENT_VOTES):
        return True
    return _majority(first) == _majority(second)


def _majority(pattern: Pattern) -> bool:
    """Of equals, the later."""
    return max(reversed(pattern), key=pattern.count)


def _instances_shown(instances: Sequence[Instance], count: int, odd_one: str, rng: Random) -> list[Instance]:
    """An exception is shown at least twice, and the rule at least once without it."""
    if not odd_one:
        return rng.sample(instances, count)
    with_it = [instance for instance in instances if instance.world.of_kind(odd_one)]
    without_it = [instance for instance in instances if instance not in with_it]
    showings = max(rng.randint(LEAST_SHOWINGS, count - 1), count - len(without_it))
    shown = rng.sample(with_it, showings) + rng.sample(without_it, count - showings)
    return rng.sample(shown, count)
