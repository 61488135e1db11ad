"""A row that is given several times counts once in the intervals."""

from random import Random

import pytest

from pbp_dataset.reader import DatasetReader
from pbp_metric.intervals import wilson
from pbp_metric.scoring import score


@pytest.fixture(scope="module")
def twins(small):
    """Five pairs, each twin next to the other."""
    rows = DatasetReader.open(small).rows("household", "test")
    return sorted(rows, key=lambda row: min(row["id"], row["twin"]))[:10]


def scored(samples):
    """Each sample is a row, and whether its plan is right."""
    plans = [{"actions": row["actions"] if is_right else row["actions"][:2]} for row, is_right in samples]
    return score(plans, [row for row, _ in samples])


@pytest.mark.parametrize("rights", ["1101000011", "1010101010", "1111111111", "1100110000"])
@pytest.mark.parametrize("kind", ["rows", "rows without ids", "twins"])
def test_copies_change_no_score_and_no_interval(rows, twins, kind, rights):
    references = twins if kind == "twins" else rows["action"][:10]
    if kind == "rows without ids":
        references = [{key: row[key] for key in ("preference", "actions", "world")} for row in references]
    samples = [(row, right == "1") for row, right in zip(references, rights, strict=True)]
    once, copies = scored(samples), samples * 3
    Random(0).shuffle(copies)
    always = {"all_repeats_succeed": once["success"], "all_repeats_succeed_ci95": once["success_ci95"], "repeats": 3}
    assert scored(copies) == {key: pytest.approx(value) for key, value in (once | always).items()} | {"count": 30}


def test_samples_that_differ_count_once_too(rows):
    samples = [(row, number == 0) for row in rows["action"][:10] for number in range(2)]
    scores = scored(samples)
    assert (scores["success"], scores["success_ci95"]) == (0.5, wilson([0, 1] * 5))


def test_a_row_with_more_samples_than_the_others_makes_the_mean_no_surer(rows):
    samples = [(row, True) for row in rows["action"][:10]]
    assert scored(samples + samples[:1] * 9)["success_ci95"][0] < scored(samples)["success_ci95"][0]


def test_a_pair_succeeds_as_often_as_one_sample_of_each_twin_would(twins):
    """Every first twin is right in one sample of two, and every second in one of three."""
    samples = [(row, number == 0) for place, row in enumerate(twins) for number in range(2 + place % 2)]
    scores = scored(samples)
    assert scores["pair_success"] == pytest.approx(1 / 6)
    assert scores["pair_success_ci95"] == pytest.approx(wilson([1, 0, 0, 0, 0, 0], 5))
    assert "pair_success" not in scored([(twins[0], True)] * 2)
