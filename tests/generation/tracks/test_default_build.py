import dataclasses
import json
from collections import Counter, defaultdict
from itertools import islice
from statistics import fmean

import pytest
from fingerprints import FOR_TESTING, FOR_TRAINING
from support import pbp, read_json

from generation.tracks.household.rules import no_shortcut
from generation.tracks.paper import rules
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.layout import REVISION
from pbp_dataset.build.verify import as_build
from pbp_dataset.reader import DatasetReader

pytestmark = pytest.mark.slow

# The fingerprints that PbP 0.1.0 printed, and wrote into its runs.
RELEASED = {
    "action": "77da6a55b7278072",
    "option": "0b8e17832963bda0",
    "sequence": "be70f7ec21f01448",
    "pool": "20e53b9028c66570",
    "preferences": "a818ae4589d2da21",
    "household": "54fc0ea1df57619e",
    "household_pool": "63eb0a50944c4b21",
}


def test_the_fingerprints_are_pinned(default):
    manifest = DatasetReader.open(default).manifest
    found = {(config, split): own for config, splits in manifest.fingerprints.items() for split, own in splits.items()}
    assert (REVISION, found) == (2, FOR_TESTING | FOR_TRAINING)
    assert manifest.former_fingerprints.items() >= RELEASED.items()


def test_the_limits_that_bind_only_this_build_hold(default):
    """The other rules are checked on smaller builds, and the fingerprints show that these rows have not changed."""
    dataset = DatasetReader.open(default)

    def rows(config, split):
        return islice(dataset.rows(config, split), None if split in ("main", "test") else 1)

    build = dataclasses.replace(as_build(dataset, rules.PaperBuild), rows=rows)
    assert build.full_size
    assert [*rules.covered(build), *rules.unguessable(build), *no_shortcut(build)] == []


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
    job = ["--config", level, "--setting", "two-stage-blind", "--limit", 300]
    pbp("run", "induction", *job, "--data", default, "--out", tmp_path)
    scores = read_json(tmp_path / "scores.json")
    assert (scores["accuracy"], scores["levenshtein"], scores["preference_satisfied"]) == (1, 0, 1)
    assert scores["count"] == 300
