"""The parts of the apprentice that read households. tests/integration/test_apprentice.py trains it whole."""

import random

import numpy as np
import pytest
import torch

import pbp_dataset
from baselines.training.apprentice.features import Clip, StepEncoder
from baselines.training.apprentice.habits import notes
from baselines.training.apprentice.habits.feedback import ways_told
from baselines.training.apprentice.habits.requests import Job
from baselines.training.apprentice.habits.topics import Topics, split_plan
from baselines.training.apprentice.habits.watcher import WayWatcher
from baselines.training.apprentice.trainer import Trainer
from baselines.training.states import TrainingStates
from pbp_core import Demonstration
from pbp_eval import accelerator


@pytest.fixture(scope="module")
def shown(small):
    histories = pbp_dataset.load("household", "train", data=small)["demonstrations"]
    return list({it["id"]: it for history in histories for it in history}.values())


def demonstration(recording):
    return Demonstration(recording["instruction"], tuple(recording["actions"]), recording["preference"])


@pytest.fixture(scope="module")
def topics(shown):
    return Topics.shown_by(list(map(demonstration, shown)))


def test_it_finds_the_true_topics_and_tells_all_their_ways_apart(shown, topics):
    pairs = {(it["topic"], topics.read(it["preference"])[0].name) for it in shown}
    assert len(pairs) == len({true for true, _ in pairs}) == len(topics.all)
    assert all(len(set(topic.ways.values())) == len(topic.ways) for topic in topics.all)


@pytest.mark.parametrize(
    ("label", "note", "way", "puts_several_away"),
    [
        ("cut fruit into halves", notes.MANNER, "halves", False),
        ("take a pear", notes.FIRST_THING, "pear", False),
        ("coffee with full sugar", notes.FIRST_THING, "sugar_cube sugar_cube", False),
        ("pour then clean", notes.ORDER, "pour clean", False),
        ("book on top shelf", notes.FIRST_PLACE, "on shelf top", False),
        ("drinks in cabinet, but wine bottle on countertop", notes.FIRST_PLACE, "in cabinet", True),
    ],
)
def test_a_way_is_the_value_of_one_note(topics, label, note, way, puts_several_away):
    topic, found = topics.read(label)
    assert (topic.note, found, bool(topic.things)) == (note, way, puts_several_away)


def test_an_answer_with_a_new_label_is_read_by_its_words(topics):
    cheese, _ = topics.read("cut cheese into halves")
    answers = [("ask about key_1", "I have no wishes about key_1."), ("", "I like it so: cut cheese into quarters.")]
    assert ways_told(answers, [Job(cheese, "cut the cheese")], topics) == {cheese.name: "quarters"}


def test_recordings_that_are_joined_are_split_again(shown, topics):
    rng, right = random.Random(0), 0
    for _ in range(100):
        own = rng.sample(shown, rng.randint(1, 4))
        plan = [step for it in own for step in it["actions"]]
        parts = split_plan(plan, [topics.read(it["preference"])[0] for it in own])
        assert [step for part in parts for step in part] == plan
        right += parts == [tuple(it["actions"]) for it in own]
    assert right >= 95


def test_the_watcher_sees_a_way_that_its_topic_never_had(shown, topics, tmp_path):
    """The features stand in for a video's: they show the thing that is cut and its pieces, with noise."""
    rng = np.random.default_rng(0)
    words = ["cheese", "halves", "quarters", "slices"]

    class Encoder(StepEncoder):
        def clip(self, recording, vocabulary):
            seen = np.outer([-1, 1], [word in recording.preference for word in words])
            return Clip(seen + rng.normal(0, 0.05, seen.shape), str(rng.random()))

    cutting = [demonstration(it) for it in shown if it["topic"] in ("cutting cheese", "cutting fruit")]
    assert "cut cheese into quarters" not in {it.preference for it in cutting}
    assert "cut fruit into quarters" in {it.preference for it in cutting}
    torch.manual_seed(0)
    watcher = WayWatcher.trained(
        cutting, topics, Encoder(), Trainer("", TrainingStates(accelerator(), tmp_path), 0, 40)
    )
    [belief] = watcher.beliefs([Encoder().clip(Demonstration(None, None, "cut cheese into quarters"), None)])
    ways = belief[topics.read("cut cheese into halves")[0].name].ways
    assert max(ways, key=ways.get) == "quarters"
