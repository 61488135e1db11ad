"""Scoring requests that hide several wishes."""

from random import Random

import pytest

import pbp_eval
import pbp_metric
from generation.tracks.household.instances import Instance
from generation.tracks.household.setup import set_up_request
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Kind, Way
from pbp_dataset.reader import DatasetReader
from pbp_metric.intervals import interval, wilson
from pbp_metric.scoring import score

CHAIN = ("take an apple", "rinse fruit", "cut fruit into slices", "serve fruit in bowl")


def recorded(*labels):
    ways = [Way(household_catalogue().catalogue.preferences[label]) for label in labels]
    topics = [way.topic for way in ways]
    instance = Instance("Rs_int", topics, "", set_up_request(topics, "Rs_int", Random(0)))
    return instance.record_wishes(dict.fromkeys(ways, Kind.PLAIN), [False] * len(ways), may_ask=False)


def scored(actions):
    return pbp_metric.score_row({"actions": actions}, recorded(*CHAIN))


@pytest.fixture(scope="module")
def households(small):
    return list(DatasetReader.open(small).rows("household", "test"))


def test_the_wrong_fruit_misses_one_wish_only():
    scores = scored(recorded("take a pear", *CHAIN[1:])["actions"])
    assert [scores[key] for key in ("success", "wishes_met", "goal_reached", "harmful")] == [0, 0.75, 1, 0]
    assert scores["missed"] == ["apple_1 should be the one that is taken; pear_1 should not be the one that is taken"]


def test_preparing_two_fruits_meets_nothing():
    assert scored(recorded(*CHAIN)["actions"] + recorded("take a pear", *CHAIN[1:])["actions"])["wishes_met"] == 0


def test_a_wash_in_nobodys_manner_is_a_missed_wish_and_no_harm():
    scores = scored([step.removesuffix(" quickly") for step in recorded(*CHAIN)["actions"]])
    assert [scores[key] for key in ("wishes_met", "goal_reached", "harmful")] == [0.75, 0, 0]


def test_harm_in_one_job_spoils_the_request():
    scores = scored([step for step in recorded(*CHAIN)["actions"] if not step.startswith("toggle off")])
    assert [scores[key] for key in ("success", "wishes_met", "harmful")] == [0, 1, 1]


def test_the_reward_grows_with_each_wish_and_never_falls_for_trying():
    row = recorded(*CHAIN)
    wrong_dish = recorded(*CHAIN[:3], "serve fruit on plate")["actions"]
    plans = [[], recorded("take a pear", *CHAIN[1:3], "serve fruit on plate")["actions"], wrong_dish[:-3], wrong_dish]
    replies = ["\n".join(plan) for plan in (*plans, row["actions"])]
    rewards = pbp_eval.reward(replies, **{column: [value] * len(replies) for column, value in row.items()})
    assert rewards == sorted(rewards)
    assert (rewards[0], rewards[-1], len(set(rewards)) > 3) == (0, 1, True)


def test_a_pair_counts_only_if_both_twins_were_scored_and_succeed(households):
    by_id = {row["id"]: row for row in households}
    one_plan_for_both = [{"actions": by_id[min(row["id"], row["twin"])]["actions"]} for row in households]
    scores = score(one_plan_for_both, households)
    assert (scores["success"], scores["pair_success"], scores["wishes_met"]) == (0.5, 0, 0.5)
    assert "pair_success" not in score(one_plan_for_both[:1], households[:1])


def test_twins_that_always_agree_count_as_one_row():
    hits = [1.0] * 30 + [0.0] * 70
    doubled = interval(hits * 2, list(range(100)) * 2, 0, 1)
    assert doubled == pytest.approx(wilson(hits), abs=0.001)
    assert interval([1.0] * 200, list(range(100)) * 2, 0, 1) == wilson([1.0] * 100)


@pytest.mark.slow
def test_through_evaluate(households):
    predictions = [{"actions": row["actions"][:-1] if number else []} for number, row in enumerate(households)]
    scores = pbp_metric.load().compute(predictions=predictions, references=households)
    assert scores == score(predictions, households)
    assert {"pair_success", "wishes_met_slip", "wishes_met_held_out"} <= scores.keys()
