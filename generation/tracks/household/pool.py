"""The recordings that histories are made of. People of one split who live in the same home share them."""

from collections import defaultdict

from generation.recipe import Recipe
from generation.tracks.household.instances import Instance
from generation.tracks.household.setup import set_up_request
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.requests import word_request

INSTANCES = 12  # of each topic in each home


class HouseholdPool:
    """Instances and recordings, each made on first use. `recordings` holds all so far, by split and id."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._instances: dict[tuple[str, Topic], list[Instance]] = {}
        self._offered: dict[tuple[str, Topic], list[Preference]] = {}
        self._made: dict[tuple[Instance, Way, str], Row] = {}
        self._equivalents: dict[tuple[Instance, str], Instance] = {}
        self.recordings: dict[str, dict[str, Row]] = defaultdict(dict)

    def instances(self, home: str, topic: Topic) -> list[Instance]:
        """None, if the home cannot host the topic."""
        if (home, topic) not in self._instances:
            instances = [self._set_up(home, topic, number) for number in range(INSTANCES)]
            self._instances[home, topic] = list(filter(None, instances)) if all(instances) else []
        return self._instances[home, topic]

    def offered(self, home: str, topic: Topic) -> list[Preference]:
        """The preferences that can be shown there."""
        if (home, topic) not in self._offered:
            instances = self.instances(home, topic)
            self._offered[home, topic] = instances[0].feasible(topic) if instances else []
        return self._offered[home, topic]

    def recording(self, instance: Instance, way: Way, split: str) -> Row:
        """Returns what a history shows for one of `instances`, from that split of the pool."""
        key = instance, way, split
        if recording := self._made.get(key):
            return recording
        if way.exception and not instance.world.of_kind(way.odd_one):
            self._made[key] = self.recording(instance, Way(way.rule), split)
        else:
            self._made[key] = self.add(split, self._equivalent(instance, split).record(way))
        return self._made[key]

    def add(self, split: str, recording: Row) -> Row:
        return self.recordings[split].setdefault(recording["id"], recording)

    def _equivalent(self, instance: Instance, split: str) -> Instance:
        """Returns what stands for `instance` in that split. No two splits share a start."""
        if split == instance.split:
            return instance
        if (instance, split) not in self._equivalents:
            self._set_up_equivalents(instance.home, instance.topics[0])
        return self._equivalents[instance, split]

    def _set_up_equivalents(self, home: str, topic: Topic) -> None:
        """All are made at once, so that none depends on which was asked for first."""
        rng = self._recipe.rng("household", home, topic.name, "equivalents")
        split_of_start = {instance.start: instance.split for instance in self.instances(home, topic)}
        for instance in self.instances(home, topic):
            for split in TRAINING_SPLITS:
                for other in instance.equivalents(split, rng):
                    if split_of_start.setdefault(other.start, split) == split:
                        self._equivalents[instance, split] = other
                        break

    def _set_up(self, home: str, topic: Topic, number: int) -> Instance | None:
        """Each kind that could be an exception has its turn, so that some instances are sure to have it."""
        rng = self._recipe.rng("household", home, topic.name, number)
        turns = [*household_catalogue().habits[topic.name].exceptions, ""]
        world = set_up_request([topic], home, rng, including=[turns[number % len(turns)]])
        return Instance(home, [topic], word_request([topic], world, rng), world) if world else None
