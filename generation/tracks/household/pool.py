"""The recordings that histories are made of. People who live in the same home share them."""

from generation.recipe import Recipe
from generation.setup.household import set_up_request
from generation.tracks.household.staging import Staging
from pbp_core.preferences.household.catalogue import household_catalogue
from pbp_core.preferences.household.habits import Way
from pbp_core.preferences.household.requests import word_request
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row

STAGINGS = 12  # of each topic in each home


class HouseholdPool:
    """Stagings and recordings, each made on first use. `recordings` holds all so far, by id."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._stagings: dict[tuple[str, Topic], list[Staging]] = {}
        self._offered: dict[tuple[str, Topic], list[Preference]] = {}
        self._made: dict[tuple[Staging, Way], Row] = {}
        self.recordings: dict[str, Row] = {}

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

    def recording(self, staging: Staging, way: Way) -> Row:
        if way.exception and not staging.world.of_kind(way.odd_one):
            way = Way(way.rule)
        if (staging, way) not in self._made:
            self._made[staging, way] = self.add(staging.record(way))
        return self._made[staging, way]

    def add(self, recording: Row) -> Row:
        return self.recordings.setdefault(recording["id"], recording)

    def _stage(self, home: str, topic: Topic, number: int) -> Staging | None:
        """Each kind that could be an exception has its turn, so that some stagings are sure to have it."""
        rng = self._recipe.rng("household", home, topic.name, number)
        turns = [*household_catalogue().habits[topic.name].exceptions, ""]
        world = set_up_request([topic], home, rng, including=[turns[number % len(turns)]])
        return Staging(home, [topic], word_request([topic], world, rng), world) if world else None
