"""The rows of the household track, as a pure function of a recipe."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from random import Random

from generation.recipe import Recipe
from generation.tracks.household.instances import HouseholdPool
from generation.tracks.household.twins import Event, Population, TopicHistory, Twins, draw_twins
from pbp_core.preferences.topics import Preference
from pbp_core.rows import Row
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import HOUSEHOLD, splits_of
from pbp_core.tracks.household import HISTORY, LONG_HISTORY, PAIRS, SAME_ROWS_AS_TEST
from pbp_core.tracks.household.catalogue import Mix, household_catalogue
from pbp_core.tracks.household.habits import Kind
from pbp_core.tracks.household.occasions import OCCASIONS

HELD_OUT_SHARE = 1 / 5
_WORDS = {occasion: words for words, occasion in OCCASIONS.items()}


def pairs_by_split(recipe: Recipe) -> dict[str, int]:
    """`train` comes first, since what it lacks is what counts as held out. Half of the pairs in `ask` must ask."""
    pairs = recipe.value_of(PAIRS)
    fifth = ceil(pairs / 5)
    return {"train": 2 * pairs, "validation": fifth, "test": pairs, "ask": 2 * fifth}


@dataclass(frozen=True)
class TwinPoint:
    """One twin's test point. `pair` names the pair, and `position` is this twin's place in it."""

    pair: str
    position: int
    twins: Twins
    query: Row
    twin_id: str
    person: str
    held_out: Sequence[bool]


class Households:
    """A generated household track, in memory.

    All people are first drawn with the recordings of the pool's split `main`. Those of `train` and `validation` are
    then recorded anew, with the same habits, so that the labels which count as held out stay the same.
    """

    def __init__(self, recipe: Recipe, progress: Callable[[int], None] = lambda done: None) -> None:
        self._recipe = recipe
        self._pool = HouseholdPool(recipe)
        self._requests_made: set[tuple[str, str, str]] = set()
        self._drawn: dict[str, list[TwinPoint]] = {}
        self._recorded: set[tuple[str, bool]] = set()
        household = household_catalogue()
        train_homes, test_homes = household.train_homes, household.test_homes
        for_training = Population(train_homes, train_homes, _draw_held_out(recipe.rng("held out")), for_test=False)
        for_test = Population(train_homes + test_homes, test_homes, barred=(), for_test=True)

        in_train: set[Preference] = set()
        for split, count in pairs_by_split(recipe).items():
            points = self._drawn[split] = []
            for number in range(count):
                pair = f"{split}/{number}"
                rng = recipe.rng("household", pair)
                population = for_training if split in ("train", "validation") else for_test
                twins = self._draw_new(_mix(number, split, rng), population, rng)
                if split == "train":
                    in_train.update(_preferences_of(twins))
                points += self._points_of(pair, twins, _held_out(twins, in_train), rng, may_ask=split == "ask")
                progress(2)
        self._starts_taken = {point.twins.request.start for points in self._drawn.values() for point in points}
        self._points = self._drawn | {split: self._record_apart(split) for split in TRAINING_SPLITS}

    def rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        if config not in HOUSEHOLD.pools:
            return self._rows(split, former=False)
        self._record_histories()
        recordings = self._pool.recordings[split]
        return (recordings[recording_id] for recording_id in sorted(recordings))

    def former_rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        return self._rows(split, former=True)

    def _rows(self, split: str, former: bool) -> Iterator[Mapping[str, object]]:
        points = (self._drawn if former else self._points)["test" if split in SAME_ROWS_AS_TEST else split]
        for point in sorted(points, key=lambda point: point.query["id"]):
            yield self._row(point, split)
        self._recorded.add((split, former))

    def _record_histories(self) -> None:
        """A recording is made when a history first shows it. `main` keeps those of the former histories too."""
        wanted = [(split, False) for split in splits_of(HOUSEHOLD.name)] + [(split, True) for split in TRAINING_SPLITS]
        for split, former in wanted:
            if (split, former) not in self._recorded:
                for _ in self._rows(split, former):
                    pass

    def _record_apart(self, split: str) -> list[TwinPoint]:
        points = []
        drawn = self._drawn[split]
        for first, second in zip(drawn[::2], drawn[1::2], strict=True):
            rng = self._recipe.rng("household", first.pair, "apart")
            requests = first.twins.request.equivalents(split, rng)
            request = next(other for other in requests if other.start not in self._starts_taken)
            self._starts_taken.add(request.start)
            twins = replace(first.twins, request=request)
            points += self._points_of(first.pair, twins, [first.held_out, second.held_out], rng, may_ask=False)
        return points

    def _draw_new(self, mix: Mix, population: Population, rng: Random) -> Twins:
        while True:
            twins = draw_twins(mix, population, self._pool, rng)
            made = (twins.request.home, twins.request.instruction, twins.request.description)
            if made not in self._requests_made:
                self._requests_made.add(made)
                return twins

    def _points_of(
        self, pair: str, twins: Twins, held_out: Sequence[Sequence[bool]], rng: Random, may_ask: bool
    ) -> list[TwinPoint]:
        queries = [
            self._pool.add(twins.request.split, twins.request.record_wishes(wishes, marks, may_ask))
            for wishes, marks in zip(twins.wishes, held_out, strict=True)
        ]
        return [
            TwinPoint(
                pair, own, twins, queries[own], queries[other]["id"], f"{rng.getrandbits(64):016x}", held_out[own]
            )
            for own, other in ((0, 1), (1, 0))
        ]

    def _row(self, point: TwinPoint, split: str) -> dict[str, object]:
        twins = point.twins
        evidence = {history.topic for history in twins.evidence}
        events = sorted(self._events(point, split), key=lambda event: event.time)
        wishes = zip(twins.wishes[point.position].items(), point.held_out, strict=True)
        return {
            **point.query,
            "demonstrations": [self._demonstration(event, point) for event in events],
            "related": [event.ways[0].topic in evidence for event in events],
            "person": point.person,
            "twin": point.twin_id,
            "occasion": str(twins.occasion),
            "wishes": [
                {"topic": way.topic.name, "preference": way.label, "kind": kind.value, "held_out": is_held_out}
                for (way, kind), is_held_out in wishes
            ],
        }

    def _events(self, point: TwinPoint, split: str) -> list[Event]:
        """`short`, `test` and `long` have the same evidence, so they differ only in how much else there is."""
        twins = point.twins
        histories = twins.evidence if split == "short" else [*twins.evidence, *twins.background]
        events = [event for history in histories for event in history.events]
        if split == "long":
            rng = self._recipe.rng("household", point.pair, "long")
            lengthened: list[TopicHistory] = rng.choices(
                twins.background, k=self._recipe.value_of(LONG_HISTORY) - HISTORY
            )
            events += [history.further_event(rng) for history in lengthened]
        return events

    def _demonstration(self, event: Event, point: TwinPoint) -> dict[str, object]:
        recording = self._pool.recording(event.instance, event.ways[point.position], point.twins.request.split)
        return {
            "id": recording["id"],
            "scene": recording["scene"],
            "instruction": recording["instruction"],
            "actions": recording["actions"],
            "preference": recording["preference"],
            "video": recording["video"],
            "occasion": _WORDS[event.occasion],
            "topic": recording["topic"],
        }


def _mix(number: int, split: str, rng: Random) -> Mix:
    mixes = household_catalogue().mixes
    if split != "ask":
        return mixes[number % len(mixes)]
    # Each mix comes twice: as it is, and with one wish that the history cannot tell.
    turn, has_unknown = divmod(number, 2)
    mix = mixes[turn % len(mixes)]
    if has_unknown:
        return Mix(kinds=(*rng.sample(mix.kinds, len(mix.kinds) - 1), Kind.UNKNOWN), chain=mix.chain)
    return mix


def _held_out(twins: Twins, in_train: Collection[Preference]) -> list[list[bool]]:
    return [
        [any(preference not in in_train for preference in way.preferences) for way in wishes] for wishes in twins.wishes
    ]


def _preferences_of(twins: Twins) -> Iterator[Preference]:
    ways = [way for wishes in twins.wishes for way in wishes]
    ways += [way for history in (*twins.evidence, *twins.background) for event in history.events for way in event.ways]
    return (preference for way in ways for preference in way.preferences)


def _draw_held_out(rng: Random) -> frozenset[Preference]:
    """A fifth of the preferences. Every topic keeps two, and every group of siblings two manners, for twins to have."""
    household = household_catalogue()
    preferences = list(household.catalogue.preferences.values())
    held_out: set[Preference] = set()
    for candidate in rng.sample(preferences, len(preferences)):
        barred = held_out | {candidate}
        manners = household.manners_of(candidate.topic)
        manners_left = [manner for manner in manners if barred.isdisjoint(manner.values())]
        rivals_left = [rival for rival in candidate.topic.preferences if rival not in barred]
        can_go = len(rivals_left) >= 2 and (not manners or len(manners_left) >= 2)
        if can_go and len(held_out) < HELD_OUT_SHARE * len(preferences):
            held_out.add(candidate)
    return frozenset(held_out)
