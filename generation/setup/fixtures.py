"""Which of a scene's fixtures a topic can use."""

from collections.abc import Iterable, Sequence
from random import Random

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Need, Put, PutInRoom
from pbp_core.preferences.topics import Topic
from pbp_core.world.scenes import Fixture, Scene

OUTDOORS = "garden"


class TopicScene:
    """A scene as one topic sees it."""

    def __init__(self, catalogue: Catalogue, topic: Topic, scene: Scene) -> None:
        self.catalogue, self.topic, self.scene = catalogue, topic, scene
        goals = [preference.goal for preference in topic.preferences if preference.goal]
        self.needs = list(dict.fromkeys(goal.need for goal in goals if goal.need))
        self._rival_kinds = {goal.receptacle for goal in goals if isinstance(goal, Put)}
        self._rival_rooms = {goal.room for goal in goals if isinstance(goal, PutInRoom)}
        self.fixtures = [fixture for fixture in scene.fixtures if self._usable(fixture)]
        self.neutral = [fixture for fixture in self.fixtures if self._neutral(fixture)]

    def traits(self, fixture: Fixture) -> tuple[str, ...]:
        return self.catalogue.furniture[fixture.kind].traits

    def capacity(self, fixture: Fixture) -> int:
        return self.catalogue.furniture[fixture.kind].capacity

    def having(self, trait: str, among: Iterable[Fixture]) -> list[Fixture]:
        return [fixture for fixture in among if trait in self.traits(fixture)]

    def _at_home(self, fixture: Fixture) -> bool:
        return self.catalogue.furniture[fixture.kind].room == fixture.room_kind

    def _usable(self, fixture: Fixture) -> bool:
        if not self.traits(fixture) or fixture.room_kind in (OUTDOORS, *self.topic.avoid):
            return False
        # A shelf in the bedroom would satisfy `on shelf` and `in bedroom` at once, and neither implies the other.
        return self._at_home(fixture) or not (
            fixture.kind in self._rival_kinds and fixture.room_kind in self._rival_rooms
        )

    def _neutral(self, fixture: Fixture) -> bool:
        """Whether things may start here: no rival wants them to end here."""
        wanted = fixture.kind in self._rival_kinds or fixture.room_kind in self._rival_rooms
        return not wanted and self.capacity(fixture) > 0 and "tap" not in self.traits(fixture)

    def meet_needs(self, rng: Random) -> list[Fixture]:
        """One fixture, or one furnished room, for every need that the scene can meet."""
        chosen: list[Fixture] = []
        for need in sorted(self.needs, key=lambda need: bool(need.kind)):
            found = self._fixture_for(need, chosen, rng) if need.kind else self._room_for(need, rng)
            chosen += [fixture for fixture in found if fixture not in chosen]
        return chosen

    def _fixture_for(self, need: Need, chosen: Sequence[Fixture], rng: Random) -> list[Fixture]:
        fitting = [f for f in self.fixtures if f.kind == need.kind and need.room in ("", f.room_kind)]
        return [] if any(fixture in chosen for fixture in fitting) else self.best(fitting, 1, chosen, rng)

    def _room_for(self, need: Need, rng: Random) -> list[Fixture]:
        storage = [fixture for fixture in self.having("storage", self.fixtures) if fixture.room_kind == need.room]
        rng.shuffle(storage)
        for room in dict.fromkeys(fixture.room for fixture in storage):
            kinds = list({fixture.kind: fixture for fixture in storage if fixture.room == room}.values())
            if len(kinds) >= 2:
                return sorted(kinds, key=lambda fixture: self.capacity(fixture) == 2)[:2]  # seats last
        return []

    def best(self, among: Iterable[Fixture], count: int, beside: Sequence[Fixture], rng: Random) -> list[Fixture]:
        """Up to `count` fixtures, at random but where one would look first, and in few rooms."""
        left = list(among)
        rng.shuffle(left)
        rooms = {fixture.room for fixture in beside}
        chosen: list[Fixture] = []
        while left and len(chosen) < count:
            fixture = min(left, key=lambda f: self._remoteness(f, rooms))
            left.remove(fixture)
            chosen.append(fixture)
            rooms.add(fixture.room)
        return chosen

    def _remoteness(self, fixture: Fixture, rooms: set[str]) -> tuple[bool, ...]:
        away = bool(rooms) and fixture.room not in rooms
        if fixture.kind in self._rival_kinds:
            return fixture.room_kind == "bathroom", not self._at_home(fixture), away
        return fixture.kind == "floor", fixture.room_kind == "bathroom", away, not rooms and not self._at_home(fixture)
