"""The chances that `bayes` works with, against a plain sum over the prior's habits."""

from itertools import product

import pytest

from pbp_core.tracks.continual.prior import prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.occasions import OCCASIONS
from pbp_eval.tracks.continual.beliefs import Beliefs, Clue, Moment

WAYS = household_catalogue().catalogue.preferences
ALONE, GUESTS = OCCASIONS["weekday evening in winter, alone"], OCCASIONS["weekend evening in winter, with guests"]


def clue(position, occasion, wanted, *labels):
    return Clue(Moment(position, occasion), tuple(WAYS[label] for label in labels), wanted)


def summed_chance(people, clues, way, now):
    """Each of `people` is a habit for every topic, with its chance."""

    def wants(habits, ways, moment):
        return all(habits[way.topic].way(way.topic, *moment) is way for way in ways)

    fitting = [
        (habits, chance)
        for habits, chance in people
        if all(wants(habits, ways, moment) == wanted for moment, ways, wanted in clues)
    ]
    return sum(chance for habits, chance in fitting if wants(habits, [way], now)) / sum(chance for _, chance in fitting)


def test_a_vague_complaint_blames_the_job_that_is_least_known():
    bowl, plate = (WAYS[f"serve {label}"] for label in ("fruit in bowl", "vegetables on plate"))
    clues = [
        clue(2, ALONE, True, bowl.label),
        clue(9, GUESTS, False, bowl.label, plate.label),
        clue(30, ALONE, False, plate.label),
    ]
    people = [
        ({bowl.topic: first, plate.topic: second}, chance * other)
        for (first, chance), (second, other) in product(
            *(prior().own_habits(way.topic.preferences) for way in (bowl, plate))
        )
    ]
    beliefs = Beliefs(clues, {})
    for way, now in product((bowl, plate), (Moment(10, GUESTS), Moment(50, ALONE))):
        assert beliefs.chance(way, now) == pytest.approx(summed_chance(people, clues, way, now))
    assert beliefs.chance(plate, Moment(10, GUESTS)) < 0.5 < beliefs.chance(bowl, Moment(10, GUESTS))


def test_a_siblings_manner_carries_over_as_often_as_habits_are_shared():
    beliefs = Beliefs([clue(0, ALONE, True, "book on top shelf")], {})
    assert beliefs.chance(WAYS["towel on top shelf"], Moment(1, ALONE)) == pytest.approx(1 / 2 + 1 / 2 * 1 / 3)

    unlike = Beliefs([clue(0, ALONE, True, "book on top shelf"), clue(1, ALONE, True, "towel on bottom shelf")], {})
    assert unlike.chance(WAYS["eggs at top of fridge"], Moment(2, ALONE)) == pytest.approx(1 / 3)


def test_only_the_ways_that_the_home_allows_count():
    ways = [WAYS[label] for label in ("toys on bed", "toys on sofa")]
    beliefs = Beliefs([clue(0, ALONE, False, "toys on bed")], {ways[0].topic: ways})
    assert [beliefs.chance(way, Moment(1, ALONE)) for way in ways] == pytest.approx([0, 1])
