"""Setting up a household request, which may have several topics, in one home.

Nothing here sees the person's ways. Nothing starts on the floor, and each topic keeps to its own rooms.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from random import Random

from generation.setup.arranging import SetUp
from generation.setup.props import DIRTY
from generation.setup.topic_scene import TopicScene
from pbp_core.preferences.chores import CHORE_PROPS
from pbp_core.preferences.goals import FixtureGoal, Need, Put
from pbp_core.preferences.topics import Topic
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.requests import chain_among
from pbp_core.world.scenes import Fixture, scenes
from pbp_core.world.steps import TABLE_SPOTS
from pbp_core.world.things import World

THINGS_TO_PUT_AWAY = (2, 3)
MOST_PUT_IN_ONE_PLACE = 4  # what a cabinet, or one level of a shelf or fridge, holds in a video
LEAST_SURFACES = 2  # over which a topic's props are spread, where the home has so many

# A kind of object, and the state in which it starts.
Prop = tuple[str, Mapping[str, str]]


class NoRoomError(Exception):
    """The home lacks the furniture or the space for a request."""


def set_up_request(
    topics: Sequence[Topic], home: str, rng: Random, including: Collection[str] = (), bystanders: int = 1
) -> World | None:
    """`None` if the home cannot host the topics. Things to put away are of the kinds in `including`, among others."""
    if not _can_share_furniture(topics):
        return None
    layout = _Layout(topics, home, rng)
    try:
        for topic in topics:
            layout.meet_needs(topic)
        if chain_among(topics):
            layout.lay_out(topics[0], _chain_props(topics, rng))
        else:
            for topic in topics:
                layout.lay_out(topic, _props(topic, _subject_counts(topic, topics), rng, including))
        # A bystander keeps the recordings of the shortest requests apart.
        layout.lay_out(topics[0], [(rng.choice(layout.view.odd_kinds), {}) for _ in range(bystanders)])
    except NoRoomError:
        return None
    return layout.setup.arrange(rng)


def _subject_counts(topic: Topic, topics: Sequence[Topic]) -> Sequence[int]:
    """How many things the topic may have to put somewhere. Two categories get the least, so that both fit one place."""
    if not topic.category:
        return [1]
    if any(other.category for other in topics if other is not topic):
        return [min(THINGS_TO_PUT_AWAY)]
    return THINGS_TO_PUT_AWAY


def _arrivals(topics: Sequence[Topic]) -> Counter[str]:
    """The most things that anyone might put on or in each kind of fixture."""
    arrivals: Counter[str] = Counter()
    for topic in topics:
        for kind in _destinations(topic):
            arrivals[kind] += max(_subject_counts(topic, topics))
    return arrivals


def _can_share_furniture(topics: Sequence[Topic]) -> bool:
    """Whatever the person's ways, no place is overfilled, and what must stay clear gets only its one thing."""
    arrivals = _arrivals(topics)
    is_overfilled = any(count > MOST_PUT_IN_ONE_PLACE for count in arrivals.values())
    return not is_overfilled and all(arrivals[kind] == 1 for kind in _kept_clear(topics))


def _kept_clear(topics: Sequence[Topic]) -> set[str]:
    """The kinds of fixture whose centre, edge or corner is asked for. Other things there would be in the way."""
    goals = [preference.goal for topic in topics for preference in topic.preferences]
    return {goal.receptacle for goal in goals if isinstance(goal, Put) and goal.spot in TABLE_SPOTS}


def _props(topic: Topic, counts: Sequence[int], rng: Random, including: Collection[str]) -> list[Prop]:
    props: list[Prop] = []
    if topic.category:
        kinds = [kind for kind in topic.subjects if kind in including]
        others = [kind for kind in topic.subjects if kind not in including]
        kinds += rng.sample(others, rng.choice(counts) - len(kinds))
        props += [(kind, {}) for kind in rng.sample(kinds, len(kinds))]
    elif topic.subjects:
        props.append((rng.choice(topic.subjects), topic.start))
    for name, chore in topic.chores.items():
        if name != "clean":
            props += [(rng.choice(chore.subjects), {})] * rng.choice(chore.counts)
        props += [(tool, {}) for tool in CHORE_PROPS[name]]
    if "cook" in topic.chores:
        props.append(("pan", {}))
    return props + [(kind, {}) for kind in _tools([topic])]


def _chain_props(topics: Sequence[Topic], rng: Random) -> list[Prop]:
    """The objects to choose from, or else the one object, and the tools of every link."""
    chain = chain_among(topics)
    assert chain
    candidates = household_catalogue().chain_subjects(chain)
    tools = _tools(topics)
    subjects = [kind for kind in tools if kind in candidates] or [rng.choice(candidates)]
    start = {state: value for topic in topics for state, value in topic.start.items()}
    return [*((kind, start) for kind in subjects), *((kind, {}) for kind in tools if kind not in candidates)]


def _tools(topics: Sequence[Topic]) -> list[str]:
    """Enough for any one rival."""
    tools: Counter[str] = Counter()
    for topic in topics:
        for preference in topic.preferences:
            tools |= Counter(preference.goal.props if preference.goal else {})
    return list(tools.elements())


@cache
def _needs(topic: Topic) -> tuple[Need, ...]:
    needs = [preference.goal.need for preference in topic.preferences if preference.goal]
    return tuple(dict.fromkeys(need for need in needs if need))


@cache
def _destinations(topic: Topic) -> frozenset[str]:
    goals = [preference.goal for preference in topic.preferences]
    return frozenset(goal.receptacle for goal in goals if isinstance(goal, Put))


@cache
def _view_of(home: str) -> TopicScene:
    """The home as a topic with no rivals sees it: all of its fixtures."""
    return TopicScene(household_catalogue().catalogue, Topic("any", "", ""), scenes()[home])


class _Layout:
    """A set-up in the making, with the space that is taken on each surface."""

    def __init__(self, topics: Sequence[Topic], home: str, rng: Random) -> None:
        self.view = _view_of(home)
        self.setup = SetUp(self.view)
        self._rng = rng
        self._taken: Counter[str] = Counter()
        self._kept_free = _arrivals(topics)
        self._kept_clear = _kept_clear(topics)
        usable = [fixture for fixture in self.view.fixtures if fixture.kind != "floor"]
        for topic in topics:
            # Any fixture of a kind satisfies a preference, so all of that kind must be in the topic's rooms.
            kinds, rooms = {need.kind for need in _needs(topic)}, household_catalogue().rooms_of(topic)
            usable = [fixture for fixture in usable if fixture.kind not in kinds or fixture.room_kind in rooms]
        usable = rng.sample(usable, len(usable))
        # The fixtures in each topic's rooms, those in its likeliest room first.
        self._nearby = {
            topic: [each for room in household_catalogue().rooms_of(topic) for each in usable if each.room_kind == room]
            for topic in topics
        }

    def meet_needs(self, topic: Topic) -> None:
        nearby = self._nearby[topic]
        for kind, room in _needs(topic):
            self._use_one([fixture for fixture in nearby if fixture.kind == kind and room in ("", fixture.room_kind)])
        if "cook" in topic.chores and not self._use_one(self.view.having("heat", nearby)):
            raise NoRoomError
        if "clean" in topic.chores:
            worktops = self.view.having("worktop", self._open_to(topic))
            self._soil(worktops, self._rng.choice(topic.chores["clean"].counts))
        for preference in topic.preferences:
            if isinstance(preference.goal, FixtureGoal):
                for fixture in self.setup.fixtures.values():
                    if fixture.kind == preference.goal.need.kind:
                        self.setup.fixture_states[fixture.id] = preference.goal.start

    def lay_out(self, topic: Topic, props: Sequence[Prop]) -> None:
        surfaces = self._surfaces_for(topic, len(props))
        for kind, state in props:
            if kind == "pan" and not topic.category:
                if hobs := self.setup.hobs():
                    self.setup.add(kind, hobs)
                continue
            surface = self._rng.choice([surface for surface in surfaces if self._space_on(surface) > 0])
            self._taken[surface.id] += 1
            self.setup.use([surface])
            self.setup.add(kind, [surface], state)

    def _surfaces_for(self, topic: Topic, count: int) -> list[Fixture]:
        """The nearest that have space for `count` things."""
        nearby = self._open_to(topic)
        candidates = self.view.having("worktop", nearby)
        if topic.category:
            candidates += [fixture for fixture in self.view.having("storage", nearby) if fixture not in candidates]
        surfaces: list[Fixture] = []
        for candidate in candidates:
            if self._space_on(candidate) > 0:
                surfaces.append(candidate)
                count -= self._space_on(candidate)
            if count <= 0 and len(surfaces) >= LEAST_SURFACES:
                break
        if count > 0:
            raise NoRoomError
        return surfaces

    def _space_on(self, surface: Fixture) -> int:
        """One place always stays free, for a tool that is put down."""
        return self.view.capacity(surface) - max(1, self._kept_free[surface.kind]) - self._taken[surface.id]

    def _open_to(self, topic: Topic) -> list[Fixture]:
        """Where the topic's things and stains may start: nearby, but not where a rival wants them to end."""
        barred = _destinations(topic) | self._kept_clear
        return [fixture for fixture in self._nearby[topic] if fixture.kind not in barred]

    def _use_one(self, candidates: Sequence[Fixture]) -> bool:
        """Returns whether there is one. One that is in use already will do."""
        if not any(fixture.id in self.setup.fixtures for fixture in candidates):
            self.setup.use(candidates[:1])
        return bool(candidates)

    def _soil(self, worktops: Sequence[Fixture], count: int) -> None:
        if len(worktops) < count:
            raise NoRoomError
        for worktop in worktops[:count]:
            self.setup.use([worktop])
            self.setup.fixture_states[worktop.id] = DIRTY
            self._taken[worktop.id] += 1
