"""For each rule of the household track, a planted violation is caught."""

import json
import pickle
import re
from functools import partial

import pytest

from generation.recipe import Recipe
from generation.rules import Build
from generation.tracks.household.rows import Households
from generation.tracks.household.rules import RULES
from pbp_core.fingerprint import Fingerprinter
from pbp_core.support.layout import REVISION
from pbp_core.tracks import HOUSEHOLD

pytestmark = pytest.mark.slow

RECIPE = Recipe(seed=5, options={"households": 3, "history": 70})


@pytest.fixture(scope="module")
def households():
    return Households(RECIPE)


@pytest.fixture(scope="module")
def made(households):
    splits = [(config, split) for config, splits in HOUSEHOLD.splits.items() for split in splits]
    return {key: list(households.rows(*key)) for key in splits}


@pytest.fixture
def tables(made):
    return pickle.loads(pickle.dumps(made))


@pytest.fixture
def broken(households, tables, catalogue):
    def violations(number):
        def rows(*key):
            return tables[key]

        fingerprints, former = {}, {}
        for config, splits in HOUSEHOLD.splits.items():
            fingerprinter = Fingerprinter(config)
            for split in splits:
                fingerprinter.add(split, rows(config, split) if number == 8 else [])  # no other rule reads them
            former_rows = partial(households.former_rows, config) if number == 8 else lambda split: ()
            fingerprints[config], former[config] = fingerprinter.finish(former_rows)
        build = Build(catalogue, RECIPE, fingerprints, rows, REVISION, full_size=False, former_fingerprints=former)
        return "\n".join(RULES[number - 1].check(build))

    return violations


def twins(tables, split="test"):
    first = tables["household", split][0]
    return first, next(row for row in tables["household", split] if row["id"] == first["twin"])


def test_a_tiny_build_with_another_seed_keeps_every_rule(broken):
    assert [broken(number) for number in range(1, 9)] == [""] * 8


def test_solvable(tables, broken):
    first, second = twins(tables)
    first["demonstrations"] = second["demonstrations"]
    assert "has the explanations" in broken(1)
    assert "the plan does not follow" in broken(1)


def test_no_shortcut(tables, broken):
    plain = [row for row in tables["household", "test"] if {wish["kind"] for wish in row["wishes"]} == {"plain"}]
    tables["household", "test"] = [
        row | {"id": f"{number}{row['id']}", "twin": f"{number}{row['twin']}"} for number in range(30) for row in plain
    ]
    assert "`latest` gets 100.0% of the pairs" in broken(2)


def test_held_out(tables, broken):
    tables["household", "train"].append(tables["household", "test"][0])
    wish = tables["household", "ask"][0]["wishes"][0]
    wish["held_out"] = not wish["held_out"]
    found = broken(3)
    assert all(fault in found for fault in ("the person is in train", "the home is in train", "wrongly marked"))


@pytest.mark.parametrize(("taker", "giver"), [("train", "long"), ("validation", "ask"), ("train", "validation")])
def test_one_shared_recording_is_found(tables, broken, taker, giver):
    tables["household", taker][0]["demonstrations"][7] = tables["household", giver][0]["demonstrations"][3]
    assert re.search(f"household: .*`{taker}`.* share 1 recordings", broken(3))


def test_believable(tables, broken):
    recording = next(row for row in tables["household_pool", "main"] if row["topic"] == "cutting fruit")
    recording["world"] = recording["world"].replace('"kind":"kitchen"', '"kind":"bathroom"')
    recording["instruction"] = "Cut apple_1."
    tables["household", "test"][0]["demonstrations"][0] |= {
        "topic": "winter draught",
        "occasion": "weekday morning in summer, alone",
    }
    tables["household", "train"][0]["instruction"] = "Be so kind as to cook my egg."
    found = broken(4)
    assert all(fault in found for fault in ("is at kitchen_", "has an id", "nobody asks for", "kept for test"))


def test_watchable(tables, broken):
    pool = tables["household_pool", "main"]
    pool[0]["actions"] = pool[0]["actions"][:1]
    assert "the plan is no success" in broken(5)
    assert "is not as in the pool" in broken(5)


def test_twins(tables, broken):
    first, second = twins(tables)
    first["demonstrations"].reverse()
    world = json.loads(first["world"])
    world["wishes"][0] = json.loads(second["world"])["wishes"][0]
    first["world"] = json.dumps(world)
    del tables["household", "ask"][0]
    found = broken(6)
    assert all(fault in found for fault in ("differs in more than", "meets a wish of the other", "has no twin"))


def test_well_formed(tables, broken):
    del tables["household", "short"][0]["demonstrations"][0]
    del tables["household", "long"][0]["demonstrations"][:60]
    found = broken(7)
    assert all(fault in found for fault in ("is not that of test", "has 10 recordings", "too few topics"))


def test_reproducible(tables, broken):
    tables["household", "test"][0]["person"] = "someone else"
    assert broken(8) == "household: the same seed gives other rows"
