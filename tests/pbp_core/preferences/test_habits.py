from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generation.tracks.household.setup import set_up_request
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Sighting, explanations
from pbp_core.tracks.household.occasions import OCCASIONS
from pbp_core.tracks.household.requests import topics_asked, word_request

HOUSEHOLD = household_catalogue()
PREFERENCES = HOUSEHOLD.catalogue.preferences
WAYS = {"h": PREFERENCES["tea with honey"], "l": PREFERENCES["tea with lemon"]}
MORNING = OCCASIONS["weekday morning in summer, alone"]
EVENING = MORNING._replace(time="evening")


def explained(ways, times="", now=MORNING):
    occasions = [EVENING if time == "e" else MORNING for time in times.ljust(len(ways), "m")]
    sightings = [Sighting(occasion, {"": WAYS[way]}) for way, occasion in zip(ways, occasions, strict=True)]
    return [(kind, way.label) for kind, way in explanations(sightings, now)]


@pytest.mark.parametrize(
    ("ways", "expected"),
    [
        ("", []),
        ("h", []),
        ("hh", [("plain", "tea with honey")]),
        ("hhhhlll", [("change", "tea with lemon")]),
        ("hhhlll", []),
        ("hhhhhhll", []),
        ("hhhl", [("slip", "tea with honey")]),
        ("hhl", []),
        ("hlhhhhhl", [("slip", "tea with honey")]),
    ],
)
def test_kinds_that_go_by_order(ways, expected):
    assert explained(ways) == expected


def test_the_occasion_decides_only_where_each_way_was_seen_twice():
    assert explained("hlhl", "meme") == [("occasion", "tea with honey")]
    assert explained("hlhl", "meme", now=EVENING) == [("occasion", "tea with lemon")]
    assert explained("hlh", "mem") == []


def test_two_features_that_fit_are_two_explanations():
    with_guests = EVENING._replace(company="with guests")
    sightings = [Sighting(MORNING, {"": WAYS["h"]}), Sighting(with_guests, {"": WAYS["l"]})] * 2
    assert {way.label for _, way in explanations(sightings, EVENING)} == {"tea with honey", "tea with lemon"}


def test_an_exception_is_told_from_its_rule():
    fridge, table = PREFERENCES["fruit in fridge"], PREFERENCES["fruit on table"]
    done = [{"apple": fridge, "banana": table}, {"pear": fridge, "banana": table}]
    [(kind, way)] = explanations([Sighting(MORNING, one) for one in done], MORNING)
    assert (kind, way.label) == ("exception", "fruit in fridge, but banana on table")


def test_the_mixes_balance_the_kinds():
    assert set(Counter(kind for mix in HOUSEHOLD.mixes for kind in mix.kinds).values()) == {15}


def test_siblings_are_three_topics_with_two_manners():
    for manners in HOUSEHOLD.siblings.values():
        topics = {frozenset(PREFERENCES[label].topic for label in labels) for labels in manners.values()}
        assert len(manners) >= 2
        assert [len(group) for group in topics] == [3]


@given(st.sampled_from(list(HOUSEHOLD.topics)), st.integers(0, 99))
def test_every_wording_reads_back_as_its_topic(name, seed):
    topics, rng = [HOUSEHOLD.topics[name]], Random(seed)
    world = set_up_request(topics, "Beechwood_0_int", rng)
    assert list(topics_asked(word_request(topics, world, rng, for_test=True))) == topics
