"""The fixtures and props of one recording, and where the props start."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from generation.setup.fixtures import TopicScene
from pbp_core.world.scenes import Fixture
from pbp_core.world.things import World


@dataclass(frozen=True)
class Prop:
    """An object that starts `relation` one of `places`."""

    id: str
    places: tuple[str, ...]
    state: Mapping[str, str]
    relation: str


class SetUp:
    """Filled in by a set-up, then arranged: once for the recording, and again for each twin in `direct`."""

    def __init__(self, topic_scene: TopicScene) -> None:
        self.topic_scene = topic_scene
        self.fixtures: list[Fixture] = []
        self.states: dict[str, Mapping[str, str]] = {}
        self.props: list[Prop] = []
        self.place = ""  # the destination that the request states
        self._counts: Counter[str] = Counter()

    def use(self, fixtures: Iterable[Fixture]) -> list[Fixture]:
        added = list(fixtures)
        self.fixtures += [fixture for fixture in added if fixture not in self.fixtures]
        return added

    def unused(self, fixtures: Iterable[Fixture]) -> list[Fixture]:
        used = {fixture.id for fixture in self.fixtures}
        return [fixture for fixture in fixtures if fixture.id not in used]

    def add(self, kind: str, places: Sequence[Fixture], state: Mapping[str, str] | None = None) -> str:
        return self._add(kind, tuple(place.id for place in places), state or {}, "on")

    def cover(self, vessel: str, kind: str) -> None:
        self._add(kind, (vessel,), {}, "over")

    def _add(self, kind: str, places: tuple[str, ...], state: Mapping[str, str], relation: str) -> str:
        self._counts[kind] += 1
        self.props.append(Prop(f"{kind}_{self._counts[kind]}", places, state, relation))
        return self.props[-1].id

    def arrange(self, rng: Random, unlike: World | None = None) -> World:
        """A world with the props at random starting places; where there is a choice, others than in `unlike`."""
        new = self.topic_scene.catalogue.thing
        used = {fixture.id for fixture in self.fixtures}
        fixtures = [fixture for fixture in self.topic_scene.fixtures if fixture.id in used]
        world = World(
            [new(room) for room in dict.fromkeys(fixture.room for fixture in fixtures)]
            + [new(fixture.id, "in", fixture.room) for fixture in fixtures]
            + [new(prop.id) for prop in self.props]
        )
        for fixture_id, state in self.states.items():
            world[fixture_id].state.update(state)
        free = {f.id: self.topic_scene.capacity(f) - ("dirt" in world[f.id].state) for f in fixtures}
        for prop in sorted(self.props, key=lambda prop: len(prop.places)):
            places = [place for place in prop.places if free.get(place, 0) > 0] or list(prop.places)
            if unlike:
                places = [place for place in places if place != unlike[prop.id].holder] or places
            thing = world[prop.id]
            thing.relation, thing.holder = prop.relation, rng.choice(places)
            thing.state.update(prop.state)
            free[thing.holder] = free.get(thing.holder, 0) - 1
            if prop.relation == "over":
                world[thing.holder].state["cover"] = thing.kind
        return world
