"""The recordings that histories are made of. People of one split who live in the same home share them."""

from collections import defaultdict

from generation.recipe import Recipe
from generation.setup.household import set_up_request
from generation.tracks.household.staging import Staging
from pbp_core.preferences.household.catalogue import household_catalogue
from pbp_core.preferences.household.habits import Way
from pbp_core.preferences.household.requests import word_request
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row
from pbp_core.support.splits import TRAINING_SPLITS

STAGINGS = 12  # of each topic in each home


class HouseholdPool:
    """Stagings and recordings, each made on first use. `recordings` holds all so far, by split and id."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._stagings: dict[tuple[str, Topic], list[Staging]] = {}
        self._offered: dict[tuple[str, Topic], list[Preference]] = {}
        self._made: dict[tuple[Staging, Way, str], Row] = {}
        self._equivalents: dict[tuple[Staging, str], Staging] = {}
        self.recordings: dict[str, dict[str, Row]] = defaultdict(dict)

    def stagings(self, home: str, topic: Topic) -> list[Staging]:
        """None, if the home cannot host the topic."""
        if (home, topic) not in self._stagings:
            stagings = [self._stage(home, topic, number) for number in range(STAGINGS)]
            self._stagings[home, topic] = list(filter(None, stagings)) if all(stagings) else []
        return self._stagings[home, topic]

    def offered(self, home: str, topic: Topic) -> list[Preference]:
        """The preferences that can be shown there."""
        if (home, topic) not in self._offered:
            stagings = self.stagings(home, topic)
            self._offered[home, topic] = stagings[0].feasible(topic) if stagings else []
        return self._offered[home, topic]

    def recording(self, staging: Staging, way: Way, split: str) -> Row:
        """Returns what a history shows for one of `stagings`, from that split of the pool."""
        key = staging, way, split
        if recording := self._made.get(key):
            return recording
        if way.exception and not staging.world.of_kind(way.odd_one):
            self._made[key] = self.recording(staging, Way(way.rule), split)
        else:
            self._made[key] = self.add(split, self._equivalent(staging, split).record(way))
        return self._made[key]

    def add(self, split: str, recording: Row) -> Row:
        return self.recordings[split].setdefault(recording["id"], recording)

    def _equivalent(self, staging: Staging, split: str) -> Staging:
        """Returns what stands for `staging` in that split. No two splits share a start."""
        if split == staging.split:
            return staging
        if (staging, split) not in self._equivalents:
            self._stage_equivalents(staging.home, staging.topics[0])
        return self._equivalents[staging, split]

    def _stage_equivalents(self, home: str, topic: Topic) -> None:
        """All are made at once, so that none depends on which was asked for first."""
        rng = self._recipe.rng("household", home, topic.name, "equivalents")
        split_of_start = {staging.start: staging.split for staging in self.stagings(home, topic)}
        for staging in self.stagings(home, topic):
            for split in TRAINING_SPLITS:
                for other in staging.equivalents(split, rng):
                    if split_of_start.setdefault(other.start, split) == split:
                        self._equivalents[staging, split] = other
                        break

    def _stage(self, home: str, topic: Topic, number: int) -> Staging | None:
        """Each kind that could be an exception has its turn, so that some stagings are sure to have it."""
        rng = self._recipe.rng("household", home, topic.name, number)
        turns = [*household_catalogue().habits[topic.name].exceptions, ""]
        world = set_up_request([topic], home, rng, including=[turns[number % len(turns)]])
        return Staging(home, [topic], word_request([topic], world, rng), world) if world else None
