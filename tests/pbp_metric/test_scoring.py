import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pbp_metric
from generation.planning.planner import plan_for
from pbp_core.preferences.requests import read_request
from pbp_core.tasks.task import Task
from pbp_metric.intervals import bonett_price, student, wilson
from pbp_metric.scoring import score

PERFECT = ["success", "efficiency", "accuracy", "exact_match", "executable", "goal_reached"]
PERFECT += ["preference_satisfied", "preference_progress"]


def row_of(all_rows, label):
    return next(row for row in all_rows if row["preference"] == label)


def plan_of(catalogue, row, label):
    place = read_request(catalogue, row["instruction"]).place
    return [str(step) for step in plan_for(Task.from_json(row["world"]).world, catalogue.preferences[label], place)]


def answers_of(row):
    return {key: row[key] for key in ("id", "preference", "actions")}


def scored(row, actions):
    return score([{"actions": actions}], [row])


def test_every_reference_scores_perfectly_against_itself(all_rows):
    scores = score(list(map(answers_of, all_rows)), all_rows)
    assert [scores[key] for key in PERFECT] == [1] * 8
    assert (scores["levenshtein"], scores["unparsed"], scores["count"]) == (0, 0, 405)
    assert {key for key in scores if f"{key}_ci95" in scores} == {
        *PERFECT,
        "harmful",
        "levenshtein",
        "normalized_levenshtein",
    }


@pytest.mark.parametrize(
    "nothing",
    [
        None,
        {},
        np.nan,
        {"preference": None, "actions": None},
        {"preference": "", "actions": []},
        {"preference": np.nan, "actions": pd.NA},
    ],
)
def test_an_empty_answer_earns_nothing_and_is_counted(all_rows, nothing):
    scores = score([nothing] * len(all_rows), all_rows)
    assert [scores[key] for key in PERFECT] == [0] * 8
    assert (scores["unparsed"], scores["normalized_levenshtein"]) == (405, 1)


def test_a_row_without_the_key_that_others_have_is_not_dropped(rows):
    first, second = rows["option"][:2]
    scores = score([answers_of(first), {"preference": second["preference"]}], [first, second])
    assert (scores["accuracy"], scores["exact_match"], scores["unparsed"]) == (1, 0.5, 1)


def test_another_valid_order_costs_distance_but_satisfies(all_rows):
    row = row_of(all_rows, "fruit on bed")
    scores = scored(row, row["actions"][4:] + row["actions"][:4])
    assert scores["levenshtein"] > 0
    assert scores["preference_satisfied"] == 1


@pytest.mark.parametrize(
    ("own", "rival"),
    [("iced tea", "tea with honey"), ("fruit in fridge", "fruit next to food"), ("cook then wash", "wash then cook")],
)
def test_a_rivals_plan_reaches_the_goal_only(all_rows, catalogue, own, rival):
    row = row_of(all_rows, own)
    scores = scored(row, plan_of(catalogue, row, rival))
    assert (scores["executable"], scores["goal_reached"], scores["preference_satisfied"]) == (1, 1, 0)


def test_doing_everything_pleases_nobody(all_rows, catalogue):
    row = row_of(all_rows, "iced tea")
    scores = scored(row, row["actions"] + plan_of(catalogue, row, "tea with honey"))
    assert (scores["executable"], scores["goal_reached"], scores["preference_satisfied"]) == (1, 0, 0)


def test_progress_is_taken_where_execution_failed(all_rows):
    row = row_of(all_rows, "fruit on bed")
    scores = scored(row, [*row["actions"][:4], "pick up moon_1", *row["actions"][4:]])
    assert (scores["executable"], scores["preference_satisfied"]) == (0, 0)
    assert scores["preference_progress"] == 1 / sum(step.startswith("place") for step in row["actions"])
    assert scored(row, [*row["actions"], "juggle"])["preference_satisfied"] == 0


def test_a_bare_name_means_the_only_thing_of_its_kind(all_rows):
    def bare(row):
        return [re.sub(r"_\d+", "", step) for step in row["actions"]]

    one, two = row_of(all_rows, "iced coffee"), row_of(all_rows, "coffee with half sugar")
    assert scored(one, bare(one))["exact_match"] == 1
    assert scored(two, bare(two))["executable"] == 0  # which sugar cube?


@pytest.mark.parametrize(
    ("predictions", "references", "cause"),
    [
        (["iced tea"], ["iced tea", "iced tea"], "lengths differ"),
        ([], [], "no rows"),
        (["iced tea"], [{"preference": "iced tea", "actions": [], "world": ""}], "must be a dict"),
        ([{"plan": []}], [{"preference": "iced tea", "actions": [], "world": ""}], "must be a dict"),
        ([{"actions": []}], [{"actions": []}], "lack preference, world"),
        ([["iced tea"]], ["iced tea"], "must be text"),
        ([[1, 2]], [["wait 1"]], "list of text"),
        ("iced tea", "iced tea", "must be a list"),
        (["a", "b"], ["iced tea", ["wait 1"]], "all labels"),
        (["wait 1"], ["wait 1, wait 2"], "is no label"),
    ],
)
@pytest.mark.slow
def test_misuse_raises_with_the_cause(predictions, references, cause):
    for compute in (score, lambda p, r: pbp_metric.load().compute(predictions=p, references=r)):
        with pytest.raises(ValueError, match=cause):
            compute(predictions, references)


@pytest.mark.slow
def test_custom_labels():
    reply, labels = ["hats on hook or hats in box"], ["hats on hook", "hats in box"]
    assert pbp_metric.load().compute(predictions=reply, references=labels[:1], labels=labels)["unparsed"] == 1
    with pytest.warns(UserWarning, match="Pass labels="):
        assert score(["Hats on hook."], labels[:1])["accuracy"] == 1
    with pytest.raises(ValueError, match="not among `labels`"):
        score(reply, ["iced tea"], labels)


def test_shuffled_predictions_are_refused_and_not_scored_as_wrong(rows):
    references = rows["option"][:3]
    predictions = [{"id": row["id"], "actions": row["actions"]} for row in references]
    assert score(predictions, references)["success"] == 1
    with pytest.raises(ValueError, match="Row 0: The prediction has the id"):
        score(predictions[::-1], references)


@pytest.mark.slow
def test_compute_takes_a_pandas_frame_checks_ids_and_keeps_its_rows_when_it_fails(rows):
    references, metric = rows["option"][:3], pbp_metric.load()
    frame = pd.DataFrame([{"id": row["id"], "actions": np.array(row["actions"])} for row in references[:2]])
    predictions = pd.DataFrame({"id": [row["id"] for row in references]}).merge(frame, how="left").to_dict("records")
    metric.add_batch(predictions=predictions, references=references)
    for wrong in {"predictions": predictions[::-1], "references": references}, {"labels": "one string"}:
        with pytest.raises(ValueError, match=r"same order|not one string"):
            metric.compute(**wrong)
    with pytest.raises(ValueError, match="lengths differ"):
        metric.compute(predictions=predictions, references=references[:1])
    scores = metric.compute()
    assert (scores["count"], scores["success"], scores["unparsed"]) == (3, 2 / 3, 1)


def test_a_row_is_scored_with_its_reasons_in_words(all_rows):
    row = row_of(all_rows, "fruit in fridge")
    fridge, last = row["actions"][0].split()[-1], row["actions"][-2].split()[1]
    scores = pbp_metric.score_row({"preference": "?", "actions": [*row["actions"][:-2], "juggle"]}, row)
    assert scores["failure"] == f"step {len(row['actions']) - 1} (juggle): this is not one of the primitives"
    assert f"{last} should be in the fridge" in scores["missed"]
    assert scores["harms"] == [f"{fridge} was left open"]
    assert [scores[key] for key in ("accuracy", "success", "harmful", "unparsed")] == [0, 0, 1, 1]
    perfect = pbp_metric.score_row(answers_of(row), row)
    assert (perfect["failure"], perfect["missed"], perfect["harms"], perfect["success"]) == (None, [], [], 1)


def test_efficiency_is_success_over_the_share_of_steps_that_were_needed(all_rows):
    row = row_of(all_rows, "fruit on bed")
    assert scored(row, row["actions"] + ["wait 1"] * len(row["actions"]))["efficiency"] == 0.5
    assert scored(row, row["actions"][:-1])["efficiency"] == 0


@pytest.mark.slow
def test_add_add_batch_and_combine_agree_with_compute(rows):
    import evaluate

    references = [row["actions"] for row in rows["option"][:4]]
    predictions = ["\n".join(references[0]), np.array(references[1]), None, references[3][:2]]
    metric = pbp_metric.load()
    expected = metric.compute(predictions=predictions, references=references)
    assert (expected["exact_match"], expected["count"]) == (0.5, 4)
    for module in (metric, evaluate.combine([pbp_metric.load()])):
        module.add(prediction=predictions[0], reference=references[0])
        module.add_batch(predictions=predictions[1:], references=references[1:])
        assert module.compute() == expected
    with pytest.raises(ValueError, match="no rows"):
        metric.compute()


@given(st.lists(st.sampled_from([0.0, 1.0]), min_size=1, max_size=80))
def test_rates_get_wilsons_interval(hits):
    expected = stats.binomtest(int(sum(hits)), len(hits)).proportion_ci(method="wilson")
    assert wilson(hits) == pytest.approx([expected.low, expected.high], abs=1e-9)


@pytest.mark.parametrize("rows", [8, 40])
@pytest.mark.parametrize(("up", "down"), [(0.1, 0.0), (0.02, 0.01), (0.3, 0.3), (0.5, 0.1), (0.05, 0.9)])
def test_a_difference_of_rates_is_covered_even_by_few_rows(rows, up, down):
    """Student's interval covers the first case, with 8 rows, 57% of the time."""
    covering = []
    for ups in range(rows + 1):
        for downs in range(rows + 1 - ups):
            same = rows - ups - downs
            low, high = bonett_price([1.0] * ups + [-1.0] * downs + [0.0] * same)
            assert low <= (ups - downs) / rows <= high
            covering += [(ups, downs, same)] * (low <= up - down <= high)
    assert stats.multinomial(rows, [up, down, 1 - up - down]).pmf(covering).sum() > 0.93


def test_means_get_students_interval():
    values = [3.0, 5.0, 4.0, 9.0, 6.0]
    assert student(values, 0, 20) == pytest.approx(list(stats.ttest_1samp(values, 0).confidence_interval()))
    assert student([3.0], 0, 8) == [0, 8]
