"""Which of a scene's fixtures a topic can use, and choosing among them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from random import Random

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Need, Put, PutInRoom
from pbp_core.preferences.topics import Topic
from pbp_core.world.scenes import Fixture, Scene

OUTDOORS = "garden"
# Storage with little surface, which a room's recordings use only for want of better.
SMALL_STORAGE = ("shelf", "nightstand", "ottoman", "armchair", "chair")


class TopicScene:
    """A scene as one topic sees it.

    `fixtures` are those that the topic can use. The `neutral` ones are those where things may start, since no rival
    wants them to end there. A scene is set up many times, so what does not depend on chance is worked out once.
    """

    def __init__(self, catalogue: Catalogue, topic: Topic, scene: Scene) -> None:
        self.catalogue = catalogue
        self.topic = topic
        self.scene = scene
        self.goals = [preference.goal for preference in topic.preferences if preference.goal]
        self._rival_kinds = {goal.receptacle for goal in self.goals if isinstance(goal, Put)}
        self._rival_rooms = {goal.room for goal in self.goals if isinstance(goal, PutInRoom)}
        self.fixtures = [fixture for fixture in scene.fixtures if self._is_usable(fixture)]
        self.neutral = [fixture for fixture in self.fixtures if self._is_neutral(fixture)]
        self._drawbacks = {fixture.id: self._drawbacks_of(fixture) for fixture in self.fixtures}
        self._misplaced = {fixture.id for fixture in self.fixtures if not self._is_in_usual_room(fixture)}
        needs = [goal.need for goal in self.goals if goal.need]
        # Rooms come first, since a room's fixtures may meet other needs too.
        self._room_candidates = {need: self._candidates(need) for need in needs if not need.kind}
        self._fixture_candidates = {need: self._candidates(need) for need in needs if need.kind}

    def traits(self, fixture: Fixture) -> tuple[str, ...]:
        return self.catalogue.furniture[fixture.kind].traits

    def capacity(self, fixture: Fixture) -> int:
        return self.catalogue.furniture[fixture.kind].capacity

    def having(self, trait: str, among: Iterable[Fixture]) -> list[Fixture]:
        furniture = self.catalogue.furniture
        return [fixture for fixture in among if trait in furniture[fixture.kind].traits]

    @cached_property
    def worktops(self) -> list[Fixture]:
        """Neutral ones. Those of bathrooms count only if there is no other."""
        worktops = self.having("worktop", self.neutral)
        return [worktop for worktop in worktops if worktop.room_kind != "bathroom"] or worktops

    @cached_property
    def odd_kinds(self) -> list[str]:
        """The kinds of object that belong to no category, and so can stand by in any recording."""
        return [kind for kind, entry in self.catalogue.objects.items() if "odd" in entry.traits]

    def meet_needs(self, rng: Random) -> list[Fixture]:
        """One fixture, or one furnished room, for every need of a rival that the scene can meet."""
        chosen: dict[str, Fixture] = {}
        for candidates in self._room_candidates.values():
            for fixture in _two_kinds_in_one_room(candidates, rng):
                chosen[fixture.id] = fixture
        for candidates in self._fixture_candidates.values():
            if not any(fixture.id in chosen for fixture in candidates):
                for fixture in self.choose(candidates, 1, chosen.values(), rng):
                    chosen[fixture.id] = fixture
        return list(chosen.values())

    def choose(self, among: Iterable[Fixture], count: int, beside: Collection[Fixture], rng: Random) -> list[Fixture]:
        """Up to `count` fixtures: at random, but where one would look first, and in the rooms of those `beside`."""
        remaining = list(among)
        rng.shuffle(remaining)
        rooms = {fixture.room for fixture in beside}

        def remoteness(fixture: Fixture) -> tuple[tuple[bool, bool], bool]:
            out_of_the_way = fixture.room not in rooms if rooms else fixture.id in self._misplaced
            return self._drawbacks[fixture.id], out_of_the_way

        chosen: list[Fixture] = []
        while remaining and len(chosen) < count:
            nearest = min(remaining, key=remoteness)
            remaining = [fixture for fixture in remaining if fixture is not nearest]
            chosen.append(nearest)
            rooms.add(nearest.room)
        return chosen

    def _is_in_usual_room(self, fixture: Fixture) -> bool:
        return self.catalogue.furniture[fixture.kind].room == fixture.room_kind

    def _is_usable(self, fixture: Fixture) -> bool:
        if not self.traits(fixture) or fixture.room_kind in (OUTDOORS, *self.topic.avoid):
            return False
        # A shelf in the bedroom would satisfy `on shelf` and `in bedroom` at once, and neither implies the other.
        serves_two_rivals = fixture.kind in self._rival_kinds and fixture.room_kind in self._rival_rooms
        return not serves_two_rivals or self._is_in_usual_room(fixture)

    def _is_neutral(self, fixture: Fixture) -> bool:
        wanted = fixture.kind in self._rival_kinds or fixture.room_kind in self._rival_rooms
        return not wanted and self.capacity(fixture) > 0 and "tap" not in self.traits(fixture)

    def _drawbacks_of(self, fixture: Fixture) -> tuple[bool, bool]:
        """Reasons to prefer another fixture, the weightier first."""
        in_bathroom = fixture.room_kind == "bathroom"
        if fixture.kind in self._rival_kinds:
            return in_bathroom, not self._is_in_usual_room(fixture)
        return fixture.kind == "floor", in_bathroom

    def _candidates(self, need: Need) -> list[Fixture]:
        if need.kind:
            fitting = [fixture for fixture in self.fixtures if fixture.kind == need.kind]
        else:
            fitting = self.having("storage", self.fixtures)
        return [fixture for fixture in fitting if not need.room or fixture.room_kind == need.room]


def _two_kinds_in_one_room(candidates: Sequence[Fixture], rng: Random) -> list[Fixture]:
    """Two fixtures of different kinds, or none."""
    storage = list(candidates)
    rng.shuffle(storage)
    for room in dict.fromkeys(fixture.room for fixture in storage):
        by_kind = {fixture.kind: fixture for fixture in storage if fixture.room == room}
        if len(by_kind) >= 2:
            return sorted(by_kind.values(), key=lambda fixture: fixture.kind in SMALL_STORAGE)[:2]
    return []
