import json
from collections import Counter, defaultdict
from statistics import fmean

import pytest
from support import pbp, read_json

from pbp_core.preferences.topics import LEVELS
from pbp_core.support.layout import REVISION
from pbp_dataset.reader import DatasetReader

pytestmark = pytest.mark.slow

# If these change on purpose, raise REVISION with them.
PINNED = (
    1,
    {
        "action": "77da6a55b7278072",
        "option": "0b8e17832963bda0",
        "sequence": "be70f7ec21f01448",
        "household": "54fc0ea1df57619e",
        "household_pool": "63eb0a50944c4b21",
        "pool": "20e53b9028c66570",
        "preferences": "a818ae4589d2da21",
    },
)


def test_the_fingerprints_are_pinned(default):
    assert (REVISION, DatasetReader.open(default).manifest.fingerprints) == PINNED


def test_all_rules_hold(default):
    result = pbp("verify", "--data", default)
    assert (result.exit_code, result.stdout.count(": holds")) == (0, 16), result.stdout
    assert "not applied" not in result.stdout


def test_even_the_best_use_of_the_furniture_gains_under_15_points(default, catalogue):
    """Labels are balanced, so of a scene's feasible rivals the likeliest is the one with the fewest other scenes."""
    rows = [row for row in DatasetReader.open(default).rows("pool", "main") if row["level"] == "option"]
    homes = defaultdict(Counter)
    for row in rows:
        homes[row["preference"]][row["scene"]] += 1
    gains = [
        (min(json.loads(row["world"])["rivals"], key=lambda label: len(homes[label])) == row["preference"])
        - 1 / len(catalogue.all_topics[row["topic"]].preferences)
        for row in rows
    ]
    assert fmean(gains) < 0.15


@pytest.mark.parametrize("level", LEVELS)
def test_induction_solves_it(default, level, tmp_path):
    pbp("run", "induction", "--config", level, "--setting", "two-stage-blind", "--data", default, "--out", tmp_path)
    scores = read_json(tmp_path / "scores.json")
    assert (scores["accuracy"], scores["levenshtein"], scores["preference_satisfied"]) == (1, 0, 1)
    assert scores["count"] in (1666, 1667)
