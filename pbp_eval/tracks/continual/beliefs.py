"""What follows from a stay's clues under the declared prior."""

from collections.abc import Mapping, Sequence
from functools import cache
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.continual.prior import Habit, prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.occasions import Occasion

ROUNDS = 3  # of belief propagation
# No complaint rules a way out entirely by itself, so that its effect can be divided out again.
LEAST_WEIGHT = 1e-9


class Moment(NamedTuple):
    """When a request was made: all that a habit can depend on."""

    position: int
    occasion: Occasion


class Clue(NamedTuple):
    """At some moment, the person wanted all of these ways, or else they did not want at least one of them."""

    moment: Moment
    ways: tuple[Preference, ...]
    wanted: bool

    @property
    def is_vague(self) -> bool:
        """Whether it leaves open which of several ways was not wanted."""
        return not self.wanted and len(self.ways) > 1


class _Habits:
    """A list of habits on one topic, with the prior's chance of each."""

    def __init__(self, topic: Topic, habits: Sequence[tuple[Habit, float]]) -> None:
        self.chances = np.array([chance for _, chance in habits])
        number_of = {way: number for number, way in enumerate(topic.preferences)}
        self._ways_at = cache(
            lambda moment: np.array([number_of[habit.way(topic, *moment)] for habit, _ in habits], np.int8)
        )

    def call_for(self, way: Preference, moment: Moment) -> NDArray[np.bool_]:
        """Returns for each habit whether it calls for that way at that moment."""
        return np.asarray(self._ways_at(moment) == way.topic.preferences.index(way))


@cache
def _habits_on(topic: Topic, ways: tuple[Preference, ...]) -> list[_Habits]:
    """Returns the topic's own habits and then, if it has siblings, those that it may share with them."""
    shared = [prior().shared_habits(topic)] if household_catalogue().manners_of(topic) else []
    return [_Habits(topic, habits) for habits in (prior().own_habits(ways), *shared)]


class Beliefs:
    """The chance of each habit, given the clues.

    It is exact for clues about one job. A vague complaint ties several topics together, and its blame is shared out
    among them by belief propagation.

    Args:
        clues: All that is known of the person.
        possible: The ways that the home allows on some topics. On others it is taken to allow all.
    """

    def __init__(self, clues: Sequence[Clue], possible: Mapping[Topic, Sequence[Preference]]) -> None:
        self._possible = possible
        self._likelihoods: dict[Topic, list[tuple[_Habits, NDArray[np.float64]]]] = {}
        for clue in clues:
            if not clue.is_vague:
                for way in clue.ways:
                    self._weigh(way, clue.moment, if_wanted=float(clue.wanted), otherwise=float(not clue.wanted))
        self._share_out_blame([clue for clue in clues if clue.is_vague])

    def chance(self, way: Preference, moment: Moment) -> float:
        """Returns the chance that the person wants that way at that moment."""
        weights = self._posterior(way.topic)
        wanting = sum(weight[habits.call_for(way, moment)].sum() for habits, weight in weights)
        return float(wanting / sum(weight.sum() for _, weight in weights))

    def _share_out_blame(self, complaints: Sequence[Clue]) -> None:
        """If a way was wanted, the complaint needs another job to be wrong. The chance of that is the way's weight."""
        weights = [[1.0] * len(complaint.ways) for complaint in complaints]
        for _ in range(ROUNDS):
            for (moment, ways, _wanted), own in zip(complaints, weights, strict=True):
                for way, weight in zip(ways, own, strict=True):
                    self._weigh(way, moment, if_wanted=1 / weight)
                chances = {way: self.chance(way, moment) for way in ways}
                own[:] = [max(LEAST_WEIGHT, 1 - prod(chances[job] for job in ways if job is not way)) for way in ways]
                for way, weight in zip(ways, own, strict=True):
                    self._weigh(way, moment, if_wanted=weight)

    def _weigh(self, way: Preference, moment: Moment, if_wanted: float, otherwise: float = 1.0) -> None:
        for habits, likelihood in self._of(way.topic):
            likelihood *= np.where(habits.call_for(way, moment), if_wanted, otherwise)

    def _posterior(self, topic: Topic) -> list[tuple[_Habits, NDArray[np.float64]]]:
        """Returns weights that are proportional to the chances of the topic's own habits and its shared ones."""
        (own, own_likelihood), *of_group = self._of(topic)
        if not of_group:
            return [(own, own.chances * own_likelihood)]
        [(shared, together)], apart = of_group, 1.0
        for sibling in household_catalogue().siblings_of(topic):
            (siblings_own, alone), (_, as_shared) = self._of(sibling)
            apart *= float(siblings_own.chances @ alone)
            together = together * as_shared
        return [
            (own, (1 - prior().shared) * apart * own.chances * own_likelihood),
            (shared, prior().shared * shared.chances * together),
        ]

    def _of(self, topic: Topic) -> list[tuple[_Habits, NDArray[np.float64]]]:
        if topic not in self._likelihoods:
            lists = _habits_on(topic, tuple(self._possible.get(topic, topic.preferences)))
            self._likelihoods[topic] = [(habits, np.ones(len(habits.chances))) for habits in lists]
        return self._likelihoods[topic]
