"""The rows of the household track, as a pure function of a recipe."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random

from generation.recipe import Recipe
from generation.tracks.household.courses import Course, Event
from generation.tracks.household.pool import HouseholdPool
from generation.tracks.household.twins import Population, Twins, draw_twins
from pbp_core.preferences.household.catalogue import Mix, household_catalogue
from pbp_core.preferences.household.habits import Kind
from pbp_core.preferences.topics import Preference
from pbp_core.rows import Row
from pbp_core.support.splits import HISTORY, SAME_ROWS_AS_TEST
from pbp_core.tracks import HOUSEHOLD

HELD_OUT_SHARE = 1 / 5


def pairs_by_split(recipe: Recipe) -> dict[str, int]:
    """`train` comes first, since what it lacks is what counts as held out. Half of the pairs in `ask` must ask."""
    fifth = ceil(recipe.pairs / 5)
    return {"train": 2 * recipe.pairs, "validation": fifth, "test": recipe.pairs, "ask": 2 * fifth}


@dataclass(frozen=True)
class Point:
    """One twin's test point. `pair` names the pair, and `position` is this twin's place in it."""

    pair: str
    position: int
    twins: Twins
    query: Row
    twin_id: str
    person: str
    held_out: Sequence[bool]


class Households:
    """A generated household track, in memory. Its pool is complete once the rows of every split were read."""

    def __init__(self, recipe: Recipe, progress: Callable[[int], None] = lambda done: None) -> None:
        self._recipe = recipe
        self._pool = HouseholdPool(recipe)
        self._requests_made: set[tuple[str, str, str]] = set()
        self._points: dict[str, list[Point]] = {}
        household = household_catalogue()
        train_homes, test_homes = household.train_homes, household.test_homes
        for_training = Population(train_homes, train_homes, _draw_held_out(recipe.rng("held out")), for_test=False)
        for_test = Population(train_homes + test_homes, test_homes, barred=(), for_test=True)

        in_train: set[Preference] = set()
        for split, count in pairs_by_split(recipe).items():
            points = []
            for number in range(count):
                pair = f"{split}/{number}"
                rng = recipe.rng("household", pair)
                population = for_training if split in ("train", "validation") else for_test
                twins = self._draw_new(_mix(number, split, rng), population, rng)
                if split == "train":
                    in_train.update(_preferences_of(twins))
                points += self._points_of(pair, twins, in_train, rng, may_ask=split == "ask")
                progress(2)
            self._points[split] = sorted(points, key=lambda point: point.query["id"])

    def rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        if config in HOUSEHOLD.pools:
            return (self._pool.recordings[recording_id] for recording_id in sorted(self._pool.recordings))
        points = self._points["test" if split in SAME_ROWS_AS_TEST else split]
        return (self._row(point, split) for point in points)

    def _draw_new(self, mix: Mix, population: Population, rng: Random) -> Twins:
        while True:
            twins = draw_twins(mix, population, self._pool, rng)
            made = (twins.request.home, twins.request.instruction, twins.request.description)
            if made not in self._requests_made:
                self._requests_made.add(made)
                return twins

    def _points_of(
        self, pair: str, twins: Twins, in_train: Collection[Preference], rng: Random, may_ask: bool
    ) -> list[Point]:
        held_out = [
            [any(preference not in in_train for preference in way.preferences) for way in wishes]
            for wishes in twins.wishes
        ]
        queries = [
            self._pool.add(twins.request.record_wishes(wishes, marks, may_ask))
            for wishes, marks in zip(twins.wishes, held_out, strict=True)
        ]
        return [
            Point(pair, own, twins, queries[own], queries[other]["id"], f"{rng.getrandbits(64):016x}", held_out[own])
            for own, other in ((0, 1), (1, 0))
        ]

    def _row(self, point: Point, split: str) -> dict[str, object]:
        twins = point.twins
        evidence = {course.topic for course in twins.evidence}
        events = sorted(self._events(point, split), key=lambda event: event.time)
        wishes = zip(twins.wishes[point.position].items(), point.held_out, strict=True)
        return {
            **point.query,
            "demonstrations": [self._demonstration(event, point.position) for event in events],
            "related": [event.ways[0].topic in evidence for event in events],
            "person": point.person,
            "twin": point.twin_id,
            "occasion": str(twins.occasion),
            "wishes": [
                {"topic": way.topic.name, "preference": way.label, "kind": kind.value, "held_out": is_held_out}
                for (way, kind), is_held_out in wishes
            ],
        }

    def _events(self, point: Point, split: str) -> list[Event]:
        """`short`, `test` and `long` have the same evidence, so they differ only in how much else there is."""
        twins = point.twins
        courses = twins.evidence if split == "short" else [*twins.evidence, *twins.background]
        events = [event for course in courses for event in course.events]
        if split == "long":
            rng = self._recipe.rng("household", point.pair, "long")
            lengthened: list[Course] = rng.choices(twins.background, k=self._recipe.history - HISTORY)
            events += [course.further_event(rng) for course in lengthened]
        return events

    def _demonstration(self, event: Event, position: int) -> dict[str, object]:
        recording = self._pool.recording(event.staging, event.ways[position])
        return {
            "id": recording["id"],
            "scene": recording["scene"],
            "instruction": recording["instruction"],
            "actions": recording["actions"],
            "preference": recording["preference"],
            "video": recording["video"],
            "occasion": str(event.occasion),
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


def _preferences_of(twins: Twins) -> Iterator[Preference]:
    ways = [way for wishes in twins.wishes for way in wishes]
    ways += [way for course in (*twins.evidence, *twins.background) for event in course.events for way in event.ways]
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
