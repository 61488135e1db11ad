"""The stays of the continual track, as a pure function of a recipe."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from math import ceil
from random import Random
from typing import Any, TypeVar

from generation.recipe import Recipe
from generation.tracks.household.instances import Instance
from generation.tracks.household.setup import set_up_request
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import CONTINUAL
from pbp_core.tracks.continual import STAYS
from pbp_core.tracks.continual.prior import Detail, Habit, prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.occasions import OCCASIONS, Occasion
from pbp_core.tracks.household.requests import chain_among, word_request

INSTANCES = 3  # of each topic, home and split, from which the recordings that are shown are made
# The household track's recordings have one or two, so none of them is also one of this track, in another split.
BYSTANDERS = 3
MAX_SET_UPS = 10_000  # that are drawn in search of one new start
T = TypeVar("T")


def stays_by_split(recipe: Recipe) -> dict[str, int]:
    stays = recipe.value_of(STAYS)
    return {"test": stays, "train": ceil(stays * 3 / 2), "validation": ceil(stays / 4)}


def pool_split(split: str) -> str:
    """Returns the split of the pool that has the recordings of a split of stays."""
    return split if split in TRAINING_SPLITS else "main"


@cache
def ways_in(home: str) -> dict[Topic, list[Preference]]:
    """Returns the ways that a home's furniture allows, for each topic on which it allows two or more.

    An order of chores is no single job, so those topics are left out.
    """
    ways = {}
    for topic in household_catalogue().topics.values():
        world = None if topic.chores else set_up_request([topic], home, Random(0), bystanders=BYSTANDERS)
        if world and len(feasible := Instance(home, [topic], "", world).feasible(topic)) >= 2:
            ways[topic] = feasible
    return ways


def draw_habits(home: str, rng: Random) -> dict[Topic, Habit]:
    """Draws one person from the prior. A group of siblings counts only where the home allows all of its manners."""
    household, ways = household_catalogue(), ways_in(home)
    groups = dict.fromkeys(
        tuple(manners[0])
        for manners in map(household.manners_of, ways)
        if manners and all(way in ways.get(topic, ()) for manner in manners for topic, way in manner.items())
    )
    habits: dict[Topic, Habit] = {}
    for group in rng.sample(list(groups), prior().groups):
        shared = _draw(prior().shared_habits(group[0]), rng) if rng.random() < prior().shared else None
        habits |= {topic: shared or _draw(prior().own_habits(ways[topic]), rng) for topic in group}
    alone = rng.sample([topic for topic in ways if not household.manners_of(topic)], prior().topics - len(habits))
    return habits | {topic: _draw(prior().own_habits(ways[topic]), rng) for topic in alone}


class Stays:
    """A generated continual track, in memory. A split's rows are stay after stay, each in the order of its requests."""

    def __init__(self, recipe: Recipe, progress: Callable[[int], None] = lambda done: None) -> None:
        self._recipe = recipe
        self._starts_taken: set[frozenset[str]] = set()
        self._instances: dict[tuple[str, str, Topic], list[Instance]] = {}
        self._shown: dict[tuple[Instance, Preference], str] = {}
        self._rows: dict[str, list[dict[str, Any]]] = {}
        self._pool: dict[str, dict[str, Row]] = {}
        household = household_catalogue()
        for split, count in stays_by_split(recipe).items():
            homes = household.test_homes if split == "test" else household.train_homes
            self._rows[split], self._pool[pool_split(split)] = [], {}
            for number in range(count):
                self._rows[split] += self._stay(split, number, homes[number % len(homes)])
                progress(prior().requests)

    def rows(self, config: str, split: str) -> Sequence[Mapping[str, object]]:
        if config in CONTINUAL.pools:
            return sorted(self._pool[split].values(), key=lambda row: row["id"])
        return self._rows[split]

    def former_rows(self, config: str, split: str) -> Sequence[Mapping[str, object]]:
        return ()

    def _stay(self, split: str, number: int, home: str) -> Iterator[dict[str, Any]]:
        """Requests are drawn apart from the habits, so that nothing in them tells a way."""
        rng, of_person = (self._recipe.rng("continual", split, number, purpose) for purpose in ("requests", "person"))
        person, habits = f"{of_person.getrandbits(64):016x}", draw_habits(home, of_person)
        for position in range(prior().requests):
            occasion = rng.choice(list(OCCASIONS.values()))
            timely = [topic for topic in habits if _is_timely(topic, occasion)]
            request = self._new_instance(split, home, timely, rng.choice(prior().jobs), rng)
            wishes = {Way(habits[topic].way(topic, position, occasion)): habits[topic].kind for topic in request.topics}
            detail = _draw(list(prior().feedback.items()), of_person)
            shown = [self._show(split, home, way.rule, of_person) for way in wishes if detail is Detail.SHOWN]
            yield {
                **self._add(split, request.record_wishes(wishes, [False] * len(wishes), may_ask=True)),
                "demonstrations": [],
                "related": [],
                "person": person,
                "occasion": str(occasion),
                "wishes": [
                    {"topic": way.topic.name, "preference": way.label, "kind": kind.value, "held_out": False}
                    for way, kind in wishes.items()
                ],
                "position": position,
                "feedback": detail.value,
                "shown": shown,
            }

    def _show(self, split: str, home: str, way: Preference, rng: Random) -> str:
        """Returns the id of a recording of one job. People of one split who live in the same home share them."""
        key = split, home, way.topic
        if key not in self._instances:
            own = self._recipe.rng("continual", split, home, way.topic.name)
            self._instances[key] = [self._new_instance(split, home, [way.topic], 1, own) for _ in range(INSTANCES)]
        instance = rng.choice(self._instances[key])
        if (instance, way) not in self._shown:
            self._shown[instance, way] = self._add(split, instance.record(Way(way)))["id"]
        return self._shown[instance, way]

    def _new_instance(self, split: str, home: str, topics: Sequence[Topic], jobs: int, rng: Random) -> Instance:
        """Sets up separate jobs on some of the topics, from a new start, with just the ways that the home allows."""
        for _ in range(MAX_SET_UPS):
            asked = rng.sample(topics, jobs)
            bystanders = BYSTANDERS if jobs == 1 else 1
            if _are_separate(asked) and (world := set_up_request(asked, home, rng, bystanders=bystanders)):
                instance = Instance(home, asked, word_request(asked, world, rng, split == "test" and jobs > 1), world)
                has_usual_ways = all(instance.feasible(topic) == ways_in(home)[topic] for topic in asked)
                if has_usual_ways and instance.start not in self._starts_taken:
                    self._starts_taken.add(instance.start)
                    return instance
        raise UserError(f"{home} has no more distinct starts for a stay. Use fewer --stays, or another --seed.")

    def _add(self, split: str, recording: Row) -> Row:
        return self._pool[pool_split(split)].setdefault(recording["id"], recording | {"level": CONTINUAL.name})


def _draw(chances: Sequence[tuple[T, float]], rng: Random) -> T:
    [(drawn, _)] = rng.choices(chances, [chance for _, chance in chances])
    return drawn


def _is_timely(topic: Topic, occasion: Occasion) -> bool:
    return all(value in occasion for value in household_catalogue().habits[topic.name].when)


def _are_separate(topics: Sequence[Topic]) -> bool:
    objects = [household_catalogue().objects_of[topic] for topic in topics]
    return not chain_among(topics) and not any(first & second for first, second in combinations(objects, 2))
