"""Topics and their rival preferences."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from pbp_core.preferences.chores import Chore, chore_done
from pbp_core.preferences.goals import BaseGoal, Choose, FixtureGoal, PutNextTo
from pbp_core.support.splits import LEVELS as LEVELS
from pbp_core.tasks.conditions import Check, Condition, Fact
from pbp_core.world.steps import spoken
from pbp_core.world.things import Thing, World


@dataclass(frozen=True, eq=False)
class Topic:
    """A request, with the rival preferences that answer it.

    `subjects` are the kinds of object that it is about, and `start` their state. `avoid` lists kinds of room.
    """

    name: str
    level: str
    family: str
    subjects: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    start: Mapping[str, str] = field(default_factory=dict)
    category: str = ""
    avoid: tuple[str, ...] = ()
    chores: Mapping[str, Chore] = field(default_factory=dict)
    preferences: list["Preference"] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False)
class Preference:
    """A label with its rule: a `goal` or, at the sequence level, an `order` of chores."""

    label: str
    topic: Topic = field(repr=False)
    goal: BaseGoal | None = None
    order: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        if self.goal is None:
            return f"Finish the chores in this order: {', '.join(self.order)}."
        return self.goal.describe(self.topic.category or " or ".join(map(spoken, self.topic.subjects)))

    def subjects(self, world: World) -> list[Thing]:
        if isinstance(self.goal, FixtureGoal):
            fixture = self.goal.fixture(world)
            return [fixture] if fixture else []
        if isinstance(self.goal, Choose):
            return world.of_kind(self.goal.object)
        return world.of_kind(*self.topic.subjects)

    def checks(self, world: World, subjects: Iterable[Thing]) -> list[Check]:
        assert self.goal
        return [self.goal.facts(world, subject) for subject in subjects]

    def conditions(self, world: World, place: str) -> list[Condition]:
        """What must hold at the end. `place` is the destination that the request states, if any."""
        if self.order:
            done = [chore_done(name, self.topic.chores[name], world, place) for name in self.order]
            return [Condition(facts) for facts in done] + [Condition(later, first) for first, later in pairwise(done)]
        checks = self.checks(world, self.subjects(world))
        if self.topic.level == "action":
            return [Condition(check + self._without_rivals(world, check)) for check in checks]
        errands = [(Fact(odd.id, "fixture", place),) for odd in world.with_trait("odd")] if place else []
        return [Condition(check) for check in checks + errands]

    def _without_rivals(self, world: World, own: Check) -> Check:
        """Tea with honey is not also iced: otherwise doing everything would please everyone."""
        forbidden = []
        for rival in self.topic.preferences:
            for check in rival.checks(world, rival.subjects(world)):
                # A check's first fact is the telling one. Another value of the same attribute is ruled out anyway.
                if check and not check[0].same_attribute(own[0]):
                    forbidden.append(check[0].negated())
        return tuple(forbidden)


def contradict(preferences: Iterable[Preference]) -> bool:
    """Whether no one person could hold all of these preferences."""
    chosen = list(dict.fromkeys(preferences))
    if len({preference.topic for preference in chosen}) < len(chosen):
        return True
    # With `fruit next to drinks`, any word on where drinks go would also be a word on where fruit goes.
    anchors = {preference.goal.category for preference in chosen if isinstance(preference.goal, PutNextTo)}
    if any(preference.topic.category in anchors for preference in chosen):
        return True
    return _form_a_cycle(frozenset(preference.order for preference in chosen if preference.order))


@lru_cache(maxsize=65536)
def _form_a_cycle(orders: frozenset[tuple[str, ...]]) -> bool:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for order in orders:
        for first, later in pairwise(order):
            graph.add(later, first)
    try:
        graph.prepare()
    except CycleError:
        return True
    return False
