from collections import Counter
from itertools import combinations
from random import Random

import pytest

from generation.planning.planner import plan_for
from generation.setup.hosts import hosts_of
from generation.setup.props import set_up
from pbp_core.preferences.catalogue import Catalogue, default_catalogue
from pbp_core.preferences.chores import CHORE_PROPS
from pbp_core.preferences.recognition import narrowest
from pbp_core.preferences.topics import contradict
from pbp_core.tasks.task import Task
from pbp_core.world.scenes import scenes


def test_it_has_the_papers_290(catalogue):
    levels = Counter(preference.topic.level for preference in catalogue.preferences.values())
    assert levels == {"action": 75, "option": 135, "sequence": 80}
    assert len({preference.description for preference in catalogue.preferences.values()}) == 290


def test_categories_have_six_kinds_and_chores_share_no_props(catalogue):
    assert all(len(topic.subjects) >= 6 for topic in catalogue.topics_of("option"))
    props = [{*chore.subjects, *CHORE_PROPS[name]} for name, chore in catalogue.chores.items()]
    assert not any(first & second for first, second in combinations(props, 2))


@pytest.mark.parametrize("topic", default_catalogue().all_topics.values(), ids=lambda topic: topic.name)
def test_from_one_start_each_rival_gets_a_plan_that_only_it_accepts(catalogue, topic):
    rng, planned = Random(1), set()
    for host in hosts_of(catalogue, topic):
        setup = set_up(host.topic_scene, rng)
        world = setup.arrange(rng)
        task = Task(world, {rival.label: rival.conditions(world, setup.place) for rival in host.rivals})
        for rival in host.rivals:
            plan = plan_for(world, rival, setup.place)
            implied = [wide.label for wide in host.rivals if wide is rival or catalogue.implies(rival, wide)]
            assert {rival.label} <= set(task.execute(plan).satisfied) <= set(implied)
            assert narrowest(catalogue, [str(step) for step in plan], topic.level) == [rival]
            planned.add(rival)
    assert planned == set(topic.preferences)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["cook then wash", "wash then pour then cook"], True),
        (["cook then wash", "wash then pour", "pour then cook"], True),
        (["cook then wash", "pour then cook then wash", "cook then wash"], False),
        (["fruit on bed", "fruit in fridge"], True),
        (["fruit next to drinks", "drinks on table"], True),
        (["fruit on bed", "toys on bed"], False),
    ],
)
def test_contradictions(catalogue, labels, expected):
    assert contradict(catalogue.preferences[label] for label in labels) is expected


def test_it_survives_being_stored_with_a_build(catalogue):
    stored = Catalogue.model_validate_json(catalogue.model_dump_json(exclude_defaults=True))
    assert stored.model_dump() == catalogue.model_dump()


def test_the_scenes_keep_behaviors_models_and_sizes():
    assert len(scenes()) == 50
    fridge = next(fixture for fixture in scenes()["Rs_int"].fixtures if fixture.id == "fridge_1")
    assert (fridge.room, fridge.model, fridge.size) == ("kitchen_1", "xyejdx", (0.74, 0.63, 1.68))
