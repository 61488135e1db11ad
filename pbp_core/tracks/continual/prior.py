"""The prior from which the people of the continual track are drawn, read from prior.yaml."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import permutations
from typing import NamedTuple

import yaml

from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Kind
from pbp_core.tracks.household.occasions import FEATURES, Occasion
from pbp_core.world.kinds import Entry

# One way of doing one topic, or of doing each of a group of siblings alike.
Manner = Mapping[Topic, Preference]


class Detail(StrEnum):
    """How much the person says about the jobs that were not done their way."""

    SHOWN = "shown"  # which they were, with a recording of each
    NAMED = "named"  # which they were
    VAGUE = "vague"  # only whether there was one


class Habit(NamedTuple):
    """A person's `first` manner. The `second` holds on occasions that have the `cue`, or from `change_at` on."""

    kind: Kind
    first: Manner
    second: Manner
    cue: str = ""
    change_at: int | None = None

    def way(self, topic: Topic, position: int, occasion: Occasion) -> Preference:
        """Returns how the person wants the topic done in the request at that position, counted from 0."""
        has_changed = self.change_at is not None and position >= self.change_at
        return (self.second if has_changed or self.cue in occasion else self.first)[topic]


class Prior(Entry):
    """The terms of a stay. The comments in prior.yaml explain the fields."""

    requests: int
    late_requests: int
    questions: int
    jobs: tuple[int, ...]
    topics: int
    groups: int
    shared: float
    habits: dict[Kind, float]
    change: tuple[int, int]
    feedback: dict[Detail, float]

    def own_habits(self, ways: Sequence[Preference]) -> list[tuple[Habit, float]]:
        """Returns every habit on one topic, with its chance. `ways` are those that are possible in the home."""
        return self._habits([{way.topic: way} for way in ways])

    def shared_habits(self, sibling: Topic) -> list[tuple[Habit, float]]:
        """Returns every habit that a topic may share with its siblings, with its chance given that they share one."""
        return self._habits(household_catalogue().manners_of(sibling))

    def _habits(self, manners: Sequence[Manner]) -> list[tuple[Habit, float]]:
        # A steak is asked for only in the evening, so the time of day cannot decide how it is cooked.
        fixed = set.intersection(*(set(household_catalogue().habits[topic.name].when) for topic in manners[0]))
        cues = [values[0] for values in FEATURES if fixed.isdisjoint(values)]
        pairs, (earliest, latest) = list(permutations(manners, 2)), self.change
        of_kinds = (
            [Habit(Kind.PLAIN, manner, manner) for manner in manners],
            [Habit(Kind.OCCASION, *pair, cue=cue) for pair in pairs for cue in cues],
            [Habit(Kind.CHANGE, *pair, change_at=at) for pair in pairs for at in range(earliest - 1, latest)],
        )
        return [(habit, self.habits[habit.kind] / len(of_kind)) for of_kind in of_kinds for habit in of_kind]


@cache
def prior() -> Prior:
    return Prior.model_validate(yaml.load((files(__package__) / "prior.yaml").read_bytes(), yaml.CBaseLoader))
