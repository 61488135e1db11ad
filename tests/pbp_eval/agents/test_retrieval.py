from dataclasses import replace
from statistics import mean

import pytest

from pbp_core import Demonstration, Observation, Turn
from pbp_core.observation import Stage
from pbp_dataset.reader import DatasetReader
from pbp_eval.agents.retrieval import WordRetriever
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.prompts import messages

TOYS = Demonstration("Put the toys away.", ("pick up doll_1", "place doll_1 on shelf_1"), None)
TEA = Demonstration("Make my tea.", ("pick up honey_1", "pour honey_1 into teacup_1", "place honey_1 on tray_1"), None)
BREW = replace(TEA, instruction="Brew something.")
EGG = Demonstration("Fry the egg.", ("cook egg_1",), None)


def asking(request, *history):
    return Observation(request, "A kitchen.", history, None, None, None, "", occasion="weekday")


def test_each_job_keeps_its_latest_recordings_in_order_of_time():
    observation = asking("Put the toys away and make my tea, please.", TEA, TEA, *[TOYS] * 20, EGG)
    assert WordRetriever(6).choose(observation)[:2] == [0, 1]
    assert WordRetriever(6).choose(observation)[2:] == [18, 19, 20, 21]


def test_a_job_is_found_in_another_wording_by_its_steps():
    assert WordRetriever(2).choose(asking("Make my tea.", BREW, TEA, EGG, EGG)) == [0, 1]


@pytest.mark.parametrize("request_", ["", "?", "Zzz and zzz."])
def test_where_nothing_matches_the_latest_are_kept(request_):
    assert WordRetriever(2).choose(asking(request_, TEA, TOYS, EGG)) == [1, 2]


def test_a_watched_recording_stands_in_for_the_request():
    observation = replace(asking(None, TOYS, TEA, EGG), query=replace(TEA, instruction=None), stage=Stage.WATCHED)
    assert WordRetriever(1).narrow(observation).demonstrations == (TEA,)


def test_a_turn_keeps_its_state():
    turn = Turn("The kettle sings.", ("done",), (("wait 5", None),))
    prompt = messages(WordRetriever(1).narrow(replace(asking("Make my tea.", TEA, EGG), turn=turn)))[0]["content"]
    assert "The kettle sings." in prompt
    assert "egg_1" not in prompt


def test_without_a_count_nothing_is_dropped_or_recorded():
    observation = asking("Make my tea.", TEA, EGG)
    assert WordRetriever(None).narrow(observation) == WordRetriever(5).narrow(observation) == observation
    assert WordRetriever(None).settings == {}


def test_most_of_the_evidence_is_found(small):
    recalls = []
    for row in list(DatasetReader.open(small).rows("household", "validation"))[:16]:
        kept = WordRetriever(20).choose(Observer(None).observe(row, Stage.PLAN))
        recalls.append(sum(row["related"][position] for position in kept) / sum(row["related"]))
    assert mean(recalls) > 0.65  # chance is a third
