import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMALL, TINY_BUILD, pbp, refusal

from generation.recipe import Recipe
from generation.tracks.paper.pool import check_sizes, quotas
from generation.tracks.paper.rows import generate
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.errors import UserError
from pbp_dataset.reader import DatasetReader


@pytest.mark.slow
def test_the_case_studys_build_keeps_the_rules(tmp_path):
    data = tmp_path / "pbp"
    assert pbp("build", *TINY_BUILD, "--related", "all", "--data", data).exit_code == 0
    assert pbp("verify", "--data", data).exit_code == 0
    for split in ("shot_5", "direct", "train"):
        assert all(all(row["related"]) for row in DatasetReader.open(data).rows("option", split))


@pytest.mark.parametrize(("related", "level"), [(1, "option"), (5, "action")])
@pytest.mark.slow
def test_the_size_that_a_refusal_names_does(related, level, catalogue):
    with pytest.raises(UserError, match="--recordings") as error:
        check_sizes(Recipe(0, 100, 420, related), catalogue)
    recordings = int(re.search(r"--recordings (\d+)", str(error.value))[1])
    benchmark = generate(catalogue, Recipe(5, recordings, 420, related), levels=[level])
    assert {sum(row["related"]) for row in benchmark.rows(level, "shot_5")} == {related}


@given(st.integers(405, 40_000), st.integers(405, 9_000))
def test_an_accepted_size_is_shared_out_exactly(recordings, test_points):
    recipe, catalogue = Recipe(0, recordings, test_points), default_catalogue()
    try:
        check_sizes(recipe, catalogue)
    except UserError:
        return
    shares = [quota for level in LEVELS for quota in quotas(recipe, catalogue, level).values()]
    assert (sum(map(sum, shares)), sum(quota.test for quota in shares)) == (recordings, test_points)
    assert all(quota.test >= 1 and quota.validation >= 1 and quota.train >= 3 for quota in shares)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--test-points", 10], "--test-points 405"),
        (["--recordings", 3000], "use --recordings"),
        (["--recordings", 10**9], "at most"),
        (["--test-points", 10**9], "or fewer"),
        ([*SMALL, "--related", 0], "between 1 and 5"),
        ([*SMALL, "--related", "some"], "a number or all"),
    ],
)
def test_impossible_recipes(options, remedy, tmp_path):
    assert remedy in refusal("build", *options, "--data", tmp_path / "pbp")
    assert not any(tmp_path.iterdir())
