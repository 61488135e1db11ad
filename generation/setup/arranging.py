"""The fixtures and props of one recording, and arranging them into a world."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from generation.setup.topic_scene import TopicScene
from pbp_core.world.scenes import Fixture
from pbp_core.world.things import World


@dataclass(frozen=True)
class Prop:
    """An object of a set-up. It starts in `state`, `relation` (on, over) one of `places`."""

    id: str
    places: tuple[str, ...]
    state: Mapping[str, str]
    relation: str


class SetUp:
    """The fixtures and props that take part in a recording, before each prop is given its starting place.

    It is arranged once for the recording, and again for each of the recording's twins in `direct`.
    """

    def __init__(self, topic_scene: TopicScene) -> None:
        self.topic_scene = topic_scene
        self.fixtures: dict[str, Fixture] = {}
        self.fixture_states: dict[str, Mapping[str, str]] = {}
        self.props: list[Prop] = []
        self.place = ""  # the destination that the request states
        self._props_of_kind: Counter[str] = Counter()

    def use(self, fixtures: Iterable[Fixture]) -> None:
        for fixture in fixtures:
            self.fixtures[fixture.id] = fixture

    def use_some(self, among: Iterable[Fixture], count: int, rng: Random) -> list[Fixture]:
        """Choose up to `count` fixtures near those in use, and use them too."""
        chosen = self.topic_scene.choose(among, count, self.fixtures.values(), rng)
        self.use(chosen)
        return chosen

    def used_with(self, trait: str) -> list[Fixture]:
        return self.topic_scene.having(trait, self.fixtures.values())

    def hobs(self) -> list[Fixture]:
        """The cookers in use on which a pan can stand."""
        return self.topic_scene.having("on", self.used_with("heat"))

    def unused_neutral(self) -> list[Fixture]:
        return [fixture for fixture in self.topic_scene.neutral if fixture.id not in self.fixtures]

    def add(self, kind: str, places: Sequence[Fixture], state: Mapping[str, str] | None = None) -> str:
        """Add a prop that starts on one of `places`. Returns its id."""
        return self._add(kind, tuple(place.id for place in places), state or {}, "on")

    def add_cover(self, kind: str, vessel_id: str) -> None:
        self._add(kind, (vessel_id,), {}, "over")

    def _add(self, kind: str, places: tuple[str, ...], state: Mapping[str, str], relation: str) -> str:
        self._props_of_kind[kind] += 1
        prop_id = f"{kind}_{self._props_of_kind[kind]}"
        self.props.append(Prop(prop_id, places, state, relation))
        return prop_id

    def arrange(self, rng: Random, unlike: World | None = None) -> World:
        """A world with the props at random starting places; where there is a choice, others than in `unlike`."""
        world = self._unarranged_world()
        space_left = Counter[str]()
        for fixture in self.fixtures.values():
            space_left[fixture.id] = self.topic_scene.capacity(fixture)
            if "dirt" in world[fixture.id].state:  # the stain takes one object's space
                space_left[fixture.id] -= 1
        # The props with the least choice go first.
        for prop in sorted(self.props, key=lambda prop: len(prop.places)):
            places = [place for place in prop.places if space_left[place] > 0] or list(prop.places)
            if unlike:
                places = [place for place in places if place != unlike[prop.id].holder] or places
            thing = world[prop.id]
            thing.relation = prop.relation
            thing.holder = rng.choice(places)
            thing.state.update(prop.state)
            space_left[thing.holder] -= 1
            if prop.relation == "over":
                world[thing.holder].state["cover"] = thing.kind
        return world

    def _unarranged_world(self) -> World:
        new_thing = self.topic_scene.catalogue.thing
        # In the scene's order, which says nothing of what each was chosen for.
        fixtures = [fixture for fixture in self.topic_scene.fixtures if fixture.id in self.fixtures]
        rooms = dict.fromkeys(fixture.room for fixture in fixtures)
        world = World(
            [new_thing(room) for room in rooms]
            + [new_thing(fixture.id, "in", fixture.room) for fixture in fixtures]
            + [new_thing(prop.id) for prop in self.props]
        )
        for fixture_id, state in self.fixture_states.items():
            world[fixture_id].state.update(state)
        return world
