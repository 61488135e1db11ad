"""Drawing two twins: one request, two sets of wishes, and how each topic runs through their histories."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise
from random import Random
from typing import NamedTuple

from generation.tracks.household.instances import HouseholdPool, Instance
from generation.tracks.household.setup import set_up_request
from pbp_core.preferences.goals import FixtureGoal, Put
from pbp_core.preferences.topics import LEVELS, Preference, Topic
from pbp_core.tracks.household import HISTORY
from pbp_core.tracks.household.catalogue import Mix, household_catalogue
from pbp_core.tracks.household.habits import LEAST_NEW_SHOWINGS, LEAST_SHOWINGS, MOST_LAPSES, Kind, Way
from pbp_core.tracks.household.occasions import Occasion, cues_that_pick, likeness, occasions_with
from pbp_core.tracks.household.requests import chain_among, word_request

LEAST_RUNS = 3  # of two ways that are interleaved
RECENT_VOTES = (3, 5)  # among so many of the last showings

# For each showing, whether it was done in the person's way.
Pattern = list[bool]
TOPICS_OF_A_PERSON = (12, 14)  # the least and the most
MOST_SIBLING_SHOWINGS = 4
NEVER_SHOWN = (Kind.ANALOGY, Kind.UNKNOWN)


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


@dataclass(frozen=True)
class Population:
    """Where the people of one split live and are served, and the preferences that none of them has."""

    own_homes: Sequence[str]
    query_homes: Sequence[str]
    barred: Collection[Preference]
    for_test: bool


@dataclass(frozen=True)
class Twins:
    """Two people and one request. `evidence` bears on the request, and the `background` does not."""

    request: Instance
    occasion: Occasion
    wishes: Sequence[Mapping[Way, Kind]]  # of each twin, in the request's order
    evidence: Sequence[TopicHistory]
    background: Sequence[TopicHistory]


class MisfitError(Exception):
    """What was drawn does not go together, so all is drawn anew."""


def draw_twins(mix: Mix, population: Population, pool: HouseholdPool, rng: Random) -> Twins:
    while True:
        try:
            return _Draw(_draw_topics(mix, rng), population, pool, rng).twins()
        except MisfitError:
            continue


def _draw_topics(mix: Mix, rng: Random) -> dict[Topic, Kind]:
    household = household_catalogue()
    kinds = rng.sample(mix.kinds, len(mix.kinds))
    if mix.chain:
        links = rng.choice(household.chains).topics
        topics = [household.topics[name] for name in rng.choice(list(combinations(links, len(kinds))))]
    else:
        topics = [rng.choice([topic for topic in household.topics.values() if _suits(topic, kind)]) for kind in kinds]
        objects = [household.objects_of[topic] for topic in topics]
        if chain_among(topics) or any(first & second for first, second in combinations(objects, 2)):
            raise MisfitError
    if len(set(topics)) < len(kinds) or not all(map(_suits, topics, kinds)):
        raise MisfitError
    families = [topic.family for topic in topics]
    if any(kind in NEVER_SHOWN and families.count(family) > 1 for kind, family in zip(kinds, families, strict=True)):
        raise MisfitError
    return dict(zip(topics, kinds, strict=True))


def _suits(topic: Topic, kind: Kind) -> bool:
    household = household_catalogue()
    if kind is Kind.EXCEPTION:
        return bool(household.habits[topic.name].exceptions)
    if kind is Kind.ANALOGY:
        return bool(household.manners_of(topic))
    if kind is Kind.UNKNOWN:  # there must be an object to ask about
        return not topic.chores and not isinstance(topic.preferences[0].goal, FixtureGoal)
    return True


def _has_a_spot(preference: Preference) -> bool:
    return isinstance(preference.goal, Put) and bool(preference.goal.spot)


class _Draw:
    """One try at a pair of twins, for a request with these topics and kinds."""

    def __init__(self, kinds: Mapping[Topic, Kind], population: Population, pool: HouseholdPool, rng: Random) -> None:
        self._household = household_catalogue()
        self._kinds = kinds
        self._population = population
        self._pool = pool
        self._rng = rng
        self._query_home = rng.choice(population.query_homes)
        self._own_home = rng.choice([home for home in population.own_homes if home != self._query_home])
        self._never_shown = [topic for topic, kind in kinds.items() if kind in NEVER_SHOWN]

    def twins(self) -> Twins:
        rng, topics = self._rng, list(self._kinds)
        occasions = occasions_with([value for topic in topics for value in self._household.habits[topic.name].when])
        odd_ones = {topic: self._odd_one(topic, kind) for topic, kind in self._kinds.items()}
        world = set_up_request(topics, self._query_home, rng, including=list(odd_ones.values()))
        if not occasions or not world:
            raise MisfitError
        instruction = word_request(topics, world, rng, self._population.for_test)
        request = Instance(self._query_home, topics, instruction, world)
        now = rng.choice(occasions)

        wishes: list[dict[Way, Kind]] = [{}, {}]
        evidence = []
        for topic, kind in self._kinds.items():
            ways, histories = self._wish(topic, request.feasible(topic), odd_ones[topic], now)
            evidence += histories
            for of_twin, way in zip(wishes, ways, strict=True):
                of_twin[way] = kind
        return Twins(request, now, wishes, evidence, self._background(evidence))

    def _wish(
        self, topic: Topic, feasible: Sequence[Preference], odd_one: str, now: Occasion
    ) -> tuple[list[Way], list[TopicHistory]]:
        """Each twin's way, and the histories that show them. All ways that are shown are feasible for the request."""
        kind = self._kinds[topic]
        allowed = [preference for preference in feasible if preference not in self._population.barred]
        if kind is Kind.UNKNOWN:
            return list(map(Way, self._two_of(allowed))), []
        if kind is Kind.ANALOGY:
            return self._analogy(topic, allowed)
        options = [preference for preference in self._options(topic) if preference in allowed]
        habits = self._habits(options, odd_one)
        count = self._rng.randint(*self._household.showings[kind])
        return [habit.way for habit in habits], [self._history(kind, count, habits, now)]

    def _analogy(self, topic: Topic, allowed: Sequence[Preference]) -> tuple[list[Way], list[TopicHistory]]:
        siblings = self._household.siblings_of(topic)
        showable = [preference for sibling in siblings for preference in self._offered(sibling)]
        manners = {
            manner[topic]: manner
            for manner in self._household.manners_of(topic)
            if manner[topic] in allowed and all(manner[sibling] in showable for sibling in siblings)
        }
        wished = self._two_of(list(manners))
        histories = []
        for sibling in siblings:
            ways = [Way(manners[preference][sibling]) for preference in wished]
            count = self._rng.randint(LEAST_SHOWINGS, MOST_SIBLING_SHOWINGS)
            histories.append(self._history(Kind.PLAIN, count, [Habit(way, way) for way in ways]))
        return list(map(Way, wished)), histories

    def _background(self, evidence: Sequence[TopicHistory]) -> list[TopicHistory]:
        """Habits on other topics, which fill the history."""
        rng, showings = self._rng, self._household.showings
        counts = dict.fromkeys(self._other_topics([history.topic for history in evidence]), LEAST_SHOWINGS)
        _, most = showings[Kind.PLAIN]
        left = HISTORY - sum(len(history.events) for history in evidence) - sum(counts.values())
        for topic in rng.sample(list(counts), left, counts=[most - LEAST_SHOWINGS] * len(counts)):
            counts[topic] += 1
        histories = []
        for topic, count in counts.items():
            kinds = [kind for kind, (least, most) in showings.items() if least <= count <= most and _suits(topic, kind)]
            kind = rng.choice(kinds)
            histories.append(self._history(kind, count, self._habits(self._options(topic), self._odd_one(topic, kind))))
        return histories

    def _other_topics(self, shown: Sequence[Topic]) -> list[Topic]:
        """Enough for a person, with every level among them. One order of chores is all, since two could clash."""
        taken = {*shown, *self._kinds}
        free = [topic for topic in self._household.topics.values() if topic not in taken]
        free = [topic for topic in self._rng.sample(free, len(free)) if len(self._options(topic)) >= 2]
        chosen = []
        for level in LEVELS:
            if not any(topic.level == level for topic in shown):
                chosen += [topic for topic in free if topic.level == level][:1]
        missing = self._rng.randint(*TOPICS_OF_A_PERSON) - len(shown) - len(chosen)
        chosen += [topic for topic in free if topic not in chosen and not topic.chores][:missing]
        topics = [*shown, *chosen]
        if len(topics) < min(TOPICS_OF_A_PERSON) or len({topic.level for topic in topics}) < len(LEVELS):
            raise MisfitError
        return chosen

    def _options(self, topic: Topic) -> list[Preference]:
        """What a history may show of a topic. Nothing may muddy a wish that has no recordings of its own."""
        options = self._offered(topic)
        for unshown in self._never_shown:
            if topic.family == unshown.family:
                return []
            if _has_a_spot(unshown.preferences[0]):
                options = [preference for preference in options if not _has_a_spot(preference)]
        return options

    def _offered(self, topic: Topic) -> list[Preference]:
        offered = self._pool.offered(self._own_home, topic)
        return [preference for preference in offered if preference not in self._population.barred]

    def _odd_one(self, topic: Topic, kind: Kind) -> str:
        return self._rng.choice(self._household.habits[topic.name].exceptions) if kind is Kind.EXCEPTION else ""

    def _habits(self, options: Sequence[Preference], odd_one: str) -> list[Habit]:
        """One for each twin. Their ways differ, and so do their exceptions."""
        firsts = self._two_of(options)
        while True:
            seconds = self._two_of(options)
            if all(first is not second for first, second in zip(firsts, seconds, strict=True)):
                break
        if odd_one:
            ways = [Way(rule, odd_one, exception) for rule, exception in zip(firsts, seconds, strict=True)]
            return [Habit(way, way) for way in ways]
        return [Habit(Way(way), Way(other)) for way, other in zip(firsts, seconds, strict=True)]

    def _two_of(self, options: Sequence[Preference]) -> list[Preference]:
        if len(options) < 2:
            raise MisfitError
        return self._rng.sample(options, 2)

    def _history(self, kind: Kind, count: int, habits: Sequence[Habit], now: Occasion | None = None) -> TopicHistory:
        instances = self._pool.instances(self._own_home, habits[0].way.topic)
        return draw_history(kind, count, habits, instances, self._rng, now)
