"""The household's recordings are drawn as they happened: nothing is drawn in another thing's place."""

from itertools import product
from random import Random

import pytest

from generation.rendering.assets.props import Look, parts_of
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.tracks.household.instances import plan_in_ways
from generation.tracks.household.setup import set_up_request
from pbp_core.tasks.task import Task
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_dataset.reader import DatasetReader

HOMES = ["house_single_floor", "Pomaria_1_int"]


@pytest.mark.slow
def test_every_way_and_a_sample_of_requests_are_drawn_without_a_note(small):
    pool = list(DatasetReader.open(small).rows("household_pool", "main"))
    labels = household_catalogue().catalogue.preferences
    of_each_way = {row["preference"]: row for row in pool if row["preference"] in labels}
    with_four_wishes = [row for row in pool if row["preference"].count(";") == 3][:20]
    assert len(of_each_way) > 0.9 * len(labels)
    assert {"serve" in row["preference"] for row in with_four_wishes} == {True, False}
    assert not [
        (row["id"], note)
        for row in [*of_each_way.values(), *with_four_wishes]
        for note in EpisodeRenderer(row, 8).notes
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "labels",
    [
        ["tools in cabinet", "clothes in cabinet"],
        ["stationery on top shelf", "toys on top shelf", "towel on top shelf"],
        ["food in fridge", "drinks at middle of fridge"],
        ["fruit in cabinet", "food in cabinet", "drinks in cabinet"],
        ["vase at edge of table", "cover leftovers with lid", "cut cheese into slices"],
        ["vase at edge of table", "food on table"],
    ],
    ids=", ".join,
)
def test_jobs_that_share_furniture_fit_it_or_are_never_asked_together(labels):
    ways = [Way(household_catalogue().catalogue.preferences[label]) for label in labels]
    for home, seed in product(HOMES, range(3)):
        if world := set_up_request([way.topic for way in ways], home, Random(seed)):
            actions = list(map(str, plan_in_ways(world, ways)))
            assert not EpisodeRenderer({"scene": home, "world": Task(world, {}).to_json(), "actions": actions}, 8).notes


@pytest.mark.parametrize("cut", ["halves", "quarters", "slices", "cubes"])
def test_cut_cheese_is_yellow_all_through(cut):
    colours = [part.colour for part in parts_of("cheese", Look(cut=cut))]
    assert all(red >= green > blue for red, green, blue, _ in colours)
