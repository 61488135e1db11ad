import dataclasses
import json
from collections import Counter, defaultdict
from itertools import islice
from statistics import fmean

import pytest
from support import pbp, read_json

from generation.tracks.household.rules import no_shortcut
from generation.tracks.paper import rules
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.layout import REVISION
from pbp_dataset.build.verify import as_build
from pbp_dataset.reader import DatasetReader

pytestmark = pytest.mark.slow

# Published scores are for these rows, so they never change.
FOR_TESTING = {
    ("action", "test"): "ed9d84062d1f0485",
    ("action", "shot_0"): "f4e51f77198c4863",
    ("action", "shot_1"): "49d003fe5a061207",
    ("action", "shot_2"): "34fb803e3ae42d8c",
    ("action", "shot_3"): "ed9d84062d1f0485",
    ("action", "shot_5"): "6105465dce721ede",
    ("action", "direct"): "39212cc02dca1a9a",
    ("option", "test"): "fd79d332c709b787",
    ("option", "shot_0"): "fa4092c2c86cc070",
    ("option", "shot_1"): "eec4cb70cc031195",
    ("option", "shot_2"): "8d95dbe1e56194ee",
    ("option", "shot_3"): "fd79d332c709b787",
    ("option", "shot_5"): "ff9effaa80338f2f",
    ("option", "direct"): "83232efda2cf2f89",
    ("sequence", "test"): "4969fa34e4a0611e",
    ("sequence", "shot_0"): "63bac6913c59f653",
    ("sequence", "shot_1"): "29361ea0ee9ee6ec",
    ("sequence", "shot_2"): "3329eafa30ecee40",
    ("sequence", "shot_3"): "4969fa34e4a0611e",
    ("sequence", "shot_5"): "ddfeb174579aa0c9",
    ("sequence", "direct"): "31b022fcc4f3efbf",
    ("pool", "main"): "57bf1c28559c9f19",
    ("pool", "direct"): "4938a76d0e62ab36",
    ("preferences", "main"): "c5be65f17296c522",
    ("household", "test"): "2c83a07a6db36f9e",
    ("household", "short"): "7888be4965c9e825",
    ("household", "long"): "d472baec17884bf3",
    ("household", "ask"): "96e534ce5c124a1b",
    ("household_pool", "main"): "00a8d2720d379b2f",
    ("continual", "test"): "343c1ba7494c8fbf",
    ("continual_pool", "main"): "849a0d1646629d92",
}
# If these change on purpose, raise REVISION with them. Pin only the rows of a build that passes `pbp verify`.
FOR_TRAINING = {
    ("action", "train"): "7f171702453455e6",
    ("action", "validation"): "978b8093b840e9f6",
    ("option", "train"): "21bbd7ccf4b552e1",
    ("option", "validation"): "c19c4bb4d91779e4",
    ("sequence", "train"): "3a66b90aa364616e",
    ("sequence", "validation"): "6c93a974db66e1fe",
    ("pool", "train"): "e07f402c2eaec2cb",
    ("pool", "validation"): "71d0f72cb038ac7f",
    ("household", "train"): "2ece2bba524298cf",
    ("household", "validation"): "4bcd2f21b8e3828d",
    ("household_pool", "train"): "b4c8c21725fdc79d",
    ("household_pool", "validation"): "a447852b9b316f17",
    ("continual", "train"): "9cfa22ec983a9dab",
    ("continual", "validation"): "86795f475120c652",
    ("continual_pool", "train"): "85e698d10552c8d5",
    ("continual_pool", "validation"): "318c878f65a56701",
}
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
