"""For each rule, a planted violation is caught."""

import dataclasses
import json
import pickle
import re

import pytest

from generation.tracks.paper.rules import RULES, PaperBuild
from pbp_core.tracks import PAPER
from pbp_dataset.build.verify import as_build
from pbp_dataset.reader import DatasetReader


@pytest.fixture(scope="module")
def pickled(small):
    stored = DatasetReader.open(small)
    return pickle.dumps({(c, split): list(stored.rows(c, split)) for c in PAPER.splits for split in PAPER.splits[c]})


@pytest.fixture
def tables(pickled):
    return pickle.loads(pickled)


@pytest.fixture
def planted():
    """The recordings that a test has changed. If there are any, no others are replayed."""
    return []


@pytest.fixture
def broken(small, tables, planted):
    stored = DatasetReader.open(small)

    def rows(*key):
        return tables[key] if key in tables else stored.rows(*key)

    def violations(number, **changes):
        build = dataclasses.replace(as_build(stored, PaperBuild), rows=rows, **changes)
        if planted:
            build.recordings = planted
        return "\n".join(RULES[number - 1].check(build))

    return violations


@pytest.fixture
def recording(tables, planted):
    def to_change(label):
        planted.append(next(row for row in tables["pool", "main"] if row["preference"] == label))
        return planted[-1]

    return to_change


def edit_world(row, change):
    world = json.loads(row["world"])
    change(world)
    row["world"] = json.dumps(world)


@pytest.mark.slow
def test_a_small_build_keeps_the_rules(small):
    """`test_export.py` builds it again, which is the eighth."""
    build = as_build(DatasetReader.open(small), PaperBuild)
    assert [violation for rule in RULES[:7] for violation in rule.check(build)] == []


def test_rule_1(recording, broken):
    del recording("fruit on bed")["actions"][0]
    recording("cook then wash")["preference"] = "wash then cook"

    def light_off(world):
        next(thing for thing in world["things"] if thing["kind"] == "light_switch")["state"]["power"] = "off"

    edit_world(recording("tv on to relax"), light_off)
    found = broken(1)
    assert "step 1 (pick up" in found
    assert "does not satisfy `wash then cook`" in found
    assert "`light off to relax` holds at the start" in found


def test_rule_2(recording, broken):
    row = recording("clothes in bedroom")
    row["actions"] = [step for step in row["actions"] if not step.startswith("move to bedroom")]
    edit_world(recording("rare steak"), lambda w: w["rivals"].update({"medium steak": w["rivals"]["rare steak"]}))
    found = broken(2)
    assert "the actions of `clothes in bedroom` read as []" in found
    assert "also satisfies `medium steak`" in found


@pytest.mark.slow
def test_rule_3(tables, recording, broken):
    recording("iced tea")["instruction"] = "Make me iced tea."
    row = recording("tea with lemon")
    edit_world(row, lambda world: world.update(things=[t for t in world["things"] if t["kind"] != "ice_cube"]))
    edit_world(recording("runny egg"), lambda world: world["rivals"].pop("firm egg"))
    tables["option", "train"].sort(key=lambda row: row["preference"])
    for row in tables["pool", "main"]:
        if row["level"] == "sequence":
            row["scene_description"] += " " + row["preference"].replace(" ", "")
    found = broken(3, full_size=True)
    for part in ("names a label", "props of `iced tea`", "the rivals are ['runny egg']", "option/train: the rows"):
        assert part in found
    assert "sequence: instruction and scene description give away" in found
    assert "action: instruction" not in found


@pytest.mark.slow
def test_rule_4(tables, recording, broken):
    def unrelated(row):
        return row["demonstrations"][row["related"].index(False)]

    pair = next(row for row in tables["sequence", "test"] if row["preference"] == "cook then wash")
    unrelated(pair)["preference"] = "wash then pour then cook"
    unrelated(tables["option", "test"][0])["preference"] = "iced tea"
    row = tables["action", "shot_1"][0]
    row["demonstrations"][0]["preference"] = "fruit on bed"
    recording("fruit on bed")["actions"].append("wait 5")
    recording("toys on bed")["instruction"] = "Put the fruit away."
    found = broken(4)
    for part in (
        "contradict",
        "another level",
        "no demonstration shows",
        "does not mark",
        "tie-breaks",
        "ask for `toys`",
    ):
        assert part in found


def test_rule_5(tables, broken):
    first, second = tables["option", "test"][:2]
    tables["option", "train"][0]["demonstrations"][0]["id"] = first["id"]
    tables["option", "validation"].append(second)
    first["demonstrations"][0]["scene"] = first["scene"]
    row = tables["action", "direct"][0]
    row["demonstrations"][row["related"].index(True)]["id"] = tables["option", "train"][0]["id"]
    found = broken(5)
    for part in ("is a query", "the test splits and `validation` share", "own home", "same objects"):
        assert part in found


@pytest.mark.parametrize(("taker", "giver"), [("train", "shot_5"), ("validation", "direct"), ("train", "validation")])
def test_rule_5_finds_one_shared_demonstration(tables, broken, taker, giver):
    tables["action", taker][0]["demonstrations"][0] = tables["action", giver][0]["demonstrations"][0]
    found = broken(5)
    assert re.search(f"action: .*`{taker}`.* share 1 recordings", found)
    assert f"1 recordings of `{taker}` are not in that part of `pool`" in found


def test_rule_5_finds_a_recording_under_another_id(tables, broken):
    assert broken(5) == ""
    tables["pool", "train"].append(tables["pool", "direct"][0] | {"id": "f" * 16, "instruction": "In other words."})
    assert broken(5) == "pool: the test splits and `train` share 1 recordings with the same scene, start and steps"


def test_rule_6(tables, broken):
    for row in tables["action", "train"]:
        row["related"].sort()
    row = tables["option", "shot_5"][0]
    for number, demonstration in enumerate(row["demonstrations"]):
        if not row["related"][number]:
            demonstration["preference"] = f"label {number}"
    tables["sequence", "shot_2"][0]["demonstrations"][0]["id"] = "another"
    tables["sequence", "direct"].reverse()
    found = broken(6)
    for part in ("action/train: position 2", "expected 2 related", "not nested", "not those of `test`"):
        assert part in found


def test_rule_7(tables, broken):
    main = tables["pool", "main"]
    main[:] = [row for row in main if row["scene"] != "Rs_int" and row["topic"] != "pot of tea"] + main[:1] * 2
    tables["option", "test"][:] = [row for row in tables["option", "test"] if row["preference"] != "fruit on bed"]
    for row in main:
        row["actions"] = row["actions"] * 2
    found = broken(7, full_size=True)
    parts = (
        "Rs_int never",
        "`wait` never",
        "same scene, start",
        "in 0 scenes",
        "not in `test`",
        "far from the paper's",
    )
    for part in parts:
        assert part in found
    assert re.search(r"action: \d+ recordings, from 0 to", found)


@pytest.mark.slow
def test_rule_8(tiny):
    stored = DatasetReader.open(tiny)
    main = list(stored.rows("pool", "main"))
    row = main[0]
    row["instruction"] += " Thanks."

    def rows(*key):
        return main if key == ("pool", "main") else stored.rows(*key)

    build = as_build(stored, PaperBuild)
    build = dataclasses.replace(build, rows=rows, recipe=dataclasses.replace(build.recipe, seed=1))
    found = "\n".join(RULES[7].check(build))
    for part in (
        f"{row['id']} is not the hash",
        "pool/main: the rows do not match",
        "option: the same seed gives other rows",
    ):
        assert part in found
