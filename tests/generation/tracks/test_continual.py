"""The stays, what their people say, their scores, and a planted violation of each rule."""

import json
import pickle
from collections import Counter
from random import Random

import pytest

from generation.recipe import Recipe
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.rules import Build
from generation.tracks.continual.rows import Stays, draw_habits, ways_in
from generation.tracks.continual.rules import RULES
from generation.tracks.household.instances import plan_in_ways
from pbp_core.fingerprint import Fingerprinter
from pbp_core.support.layout import REVISION
from pbp_core.tasks.task import Task
from pbp_core.tracks import CONTINUAL, track_of_row
from pbp_core.tracks.continual.feedback import feedback_on
from pbp_core.tracks.continual.prior import prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.requests import jobs_asked
from pbp_eval.protocol.sampling import sample
from pbp_metric.intervals import interval
from pbp_metric.scoring import score

RECIPE = Recipe(seed=3, options={"stays": 2})


@pytest.fixture(scope="module")
def made():
    stays = Stays(RECIPE)
    return {
        (config, split): stays.rows(config, split) for config in CONTINUAL.splits for split in CONTINUAL.splits[config]
    }


@pytest.fixture
def requests(made):
    return made["continual", "test"]


def violations(tables, number):
    fingerprints, former = {}, {}
    for config, splits in CONTINUAL.splits.items():
        fingerprinter = Fingerprinter(config)
        for split in splits:
            fingerprinter.add(split, tables[config, split] if number == 7 else [])  # no other rule reads them
        fingerprints[config], former[config] = fingerprinter.finish(lambda split: ())
    build = Build(None, RECIPE, fingerprints, lambda *key: tables[key], REVISION, False, former)
    return "\n".join(RULES[number - 1].check(build))


def plan(row, labels):
    preferences = household_catalogue().catalogue.preferences
    return plan_in_ways(Task.from_json(row["world"]).world, [Way(preferences[label]) for label in labels])


def said(row, steps):
    return feedback_on(row, Task.from_json(row["world"]).execute(steps))


def with_first_job_wrong(row):
    first, *others = Task.from_json(row["world"]).wishes
    return plan(row, [next(label for label in first.rivals if label != first.label), *(wish.label for wish in others)])


@pytest.mark.slow
def test_the_stays_keep_every_rule(made):
    assert [violations(made, number) for number in range(1, 8)] == [""] * 7


@pytest.mark.slow
def test_every_way_that_a_stay_shows_is_acted_out_without_a_note(made):
    shown = {recording for row in made["continual", "test"] for recording in row["shown"]}
    of_each_way = {row["preference"]: row for row in made["continual_pool", "main"] if row["id"] in shown}
    assert len(of_each_way) > 15
    assert not [(label, note) for label, row in of_each_way.items() for note in EpisodeRenderer(row, 8).notes]


def first_shown(tables):
    return next(row for row in tables["continual", "test"] if row["shown"])


def swap_first_wish(tables):
    wish = tables["continual", "test"][0]["wishes"][0]
    wish["preference"] = next(
        label for label in household_catalogue().ways_of(wish["topic"]) if label != wish["preference"]
    )


def met_by_anything(tables):
    for row in tables["continual", "test"]:
        world = json.loads(row["world"])
        world["wishes"][0]["met_by"] = world["wishes"][0]["rivals"]
        row["world"] = json.dumps(world)


def update_all(split, **columns):
    return lambda tables: [row.update(columns) for row in tables["continual", split]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "plant", "found"),
    [
        (1, lambda tables: tables["continual_pool", "main"][0]["actions"].clear(), "the plan is no success"),
        (1, lambda tables: tables["continual", "test"][0].update(actions=[]), "not as in the pool"),
        (2, lambda tables: first_shown(tables)["shown"].reverse(), "`shown` is not each job"),
        (2, met_by_anything, "the person says: Thank you"),
        (3, swap_first_wish, "no habit of the prior"),
        (3, update_all("train", feedback="vague"), "of the requests are vague"),
        (4, lambda tables: tables["continual", "train"].append(tables["continual", "test"][0]), "in another split too"),
        (4, update_all("train", scene="Rs_int"), "the home is in `test`"),
        (5, update_all("train", occasion="weekday morning in winter, alone"), "nobody asks for"),
        (6, lambda tables: tables["continual", "test"].pop(7), "not 60 requests"),
        (6, swap_first_wish, "does not ask for its wishes"),
        (7, update_all("validation", feedback="named"), "other rows"),
    ],
)
def test_a_planted_violation_is_caught(made, number, plant, found):
    tables = pickle.loads(pickle.dumps(made))
    plant(tables)
    assert found in violations(tables, number)


def test_the_chances_of_all_habits_add_up_to_the_declared_shares():
    ways = ways_in("Beechwood_0_int")
    steak = household_catalogue().topics["steak"]
    for habits in prior().own_habits(ways[steak]), prior().shared_habits(steak):
        shares = Counter()
        for habit, chance in habits:
            shares[habit.kind] += chance
        assert shares == pytest.approx({"plain": 0.4, "occasion": 0.4, "change": 0.2})
        assert {habit.change_at for habit, _ in habits} == {None, *range(15, 45)}
    assert "morning" not in {habit.cue for habit, _ in prior().own_habits(ways[steak])}


@pytest.mark.parametrize("home", household_catalogue().test_homes + household_catalogue().train_homes)
def test_a_person_of_any_home_has_14_topics_of_which_nine_are_siblings(home):
    habits = draw_habits(home, Random(home))
    assert (len(habits), sum(bool(household_catalogue().manners_of(topic)) for topic in habits)) == (14, 9)


@pytest.mark.parametrize("detail", ["shown", "named", "vague"])
def test_the_person_says_as_much_as_the_row_allows(requests, detail):
    row = next(row for row in requests if row["feedback"] == detail)
    job = jobs_asked(row["instruction"])[0]
    feedback = said(row, with_first_job_wrong(row))
    assert (feedback.success, feedback.anything_wrong, feedback.undone, feedback.harms) == (False, True, (), ())
    assert (feedback.wrong, job in feedback.text) == (((), False) if detail == "vague" else ((job,), True))
    assert (feedback.shown, "show you" in feedback.text) == (tuple(row["shown"][:1]), detail == "shown")
    pleased = said(row, plan(row, row["preference"].split("; ")))
    assert (pleased.success, pleased.text, pleased.shown) == (True, "Thank you, that is just how I like it.", ())
    assert list(pleased.actions) == row["actions"]


def test_a_bad_plan_is_not_taken_for_a_wrong_guess(requests):
    row = next(row for row in requests if row["feedback"] == "shown" and "toggle on" in " ".join(row["actions"]))
    jobs = tuple(jobs_asked(row["instruction"]))
    stuck = said(row, [*plan(row, row["preference"].split("; ")[:1]), "fly away"])
    assert (stuck.anything_wrong, stuck.shown, stuck.undone) == (False, (), jobs[1:])
    assert stuck.failure in stuck.text
    right = plan(row, row["preference"].split("; "))
    left_on = said(row, [step for step in right if step.verb != "toggle off"])
    assert (left_on.success, left_on.anything_wrong) == (False, False)
    assert "was left on" in left_on.text


def test_late_success_is_that_of_the_last_20_requests(requests):
    predictions = [{"actions": row["actions"] if row["position"] >= 45 else []} for row in requests]
    scores = score(predictions, requests)
    assert (scores["success"], scores["success_late"], scores["wishes_met"]) == (0.25, 0.75, 0.25)
    assert "pair_success" not in scores
    # Two stays that agree are still only two draws.
    low, high = scores["success_ci95"]
    assert high - low > 0.7
    assert track_of_row({key: value for key, value in requests[0].items() if key != "level"}) is CONTINUAL


@pytest.mark.parametrize("stays", [2, 3, 10])
def test_the_interval_of_a_few_stays_covers_the_true_rate(stays):
    rng, groups = Random(stays), [stay for stay in range(stays) for _ in range(60)]
    covered = 0
    for _ in range(200):
        rates = [rng.betavariate(6, 6) for _ in range(stays)]
        low, high = interval([float(rng.random() < rates[stay]) for stay in groups], groups, 0, 1, few_groups=True)
        covered += low <= 0.5 <= high
    assert covered >= 184


def test_a_limit_takes_whole_stays_in_order(requests):
    assert [row["position"] for row in sample(requests, 1)] == list(range(60))
    assert sample(requests, 61) == requests
