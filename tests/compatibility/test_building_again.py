"""A released dataset's `train` overlaps its tests. Building again mends that, and loses nothing that is still valid."""

import json
import re
import shlex
import shutil
import tarfile
from pathlib import Path

import gymnasium
import pytest
from report_tables import cell, table
from support import pbp, read_json, refusal

import pbp_dataset
import pbp_eval
from pbp_core.support.errors import UserError
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_dataset.reader import DatasetReader

pytestmark = pytest.mark.slow

RELEASE = Path(__file__).with_name("releases") / "8127973"
HOUSEHOLD_RUN = ["run", "latest", "--config", "household", "--setting", "two-stage-blind", "--limit", 6, "--out"]
LEARNER = [
    "run",
    "dag_opt",
    "--config",
    "action",
    "--setting",
    "preference",
    "--limit",
    4,
    "--set",
    "iterations=1",
    "--set",
    "traits=5",
]
GUESS = ["run", "guess", "--config", "action", "--setting", "preference", "--limit", 4]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """What the release left, with `old` as a copy of its dataset, and `pbp` built again by the refusal's command."""
    root = tmp_path_factory.mktemp("again")
    with tarfile.open(RELEASE / "stored.tar.xz") as archive:
        archive.extractall(root, filter="data")
    shutil.copytree(root / "pbp", root / "old")
    [command] = re.findall("`pbp (.*)`", refusal(*LEARNER, "--data", root / "pbp", "--out", root / "never"))
    assert not list(root.glob("never/*.jsonl"))
    assert pbp(*shlex.split(command)).exit_code == 0
    return root


@pytest.fixture(autouse=True)
def _inside(folders, monkeypatch):
    monkeypatch.chdir(folders)


def as_released(run):
    """Makes a run name its rows as the release did."""
    path = Path(run, "run.json")
    description = {key: value for key, value in read_json(path).items() if key != "trained_on"}
    del description["agent_state"]
    description["pbp_run_format"] = 1
    description["fingerprint"] = DatasetReader.open("old").manifest.former_fingerprints[description["config"]]
    path.write_text(json.dumps(description))


def test_only_train_and_validation_change():
    old, new = DatasetReader.open("old"), DatasetReader.open("pbp")
    assert new.manifest.former_fingerprints.items() >= old.manifest.former_fingerprints.items()
    for config, splits in old.manifest.files.items():
        for split in splits:
            is_kept = split not in TRAINING_SPLITS
            assert (list(old.rows(config, split)) == list(new.rows(config, split))) == is_kept, (config, split)
            assert (old.fingerprint(config, split) == new.fingerprint(config, split)) == is_kept, (config, split)


def test_the_renders_are_kept():
    assert pbp("verify", "--no-rules").stdout.count("1 sound") == 2


@pytest.mark.parametrize("config", ["action", "option", "sequence", "household"])
def test_no_recording_serves_two_purposes(config):
    def ids(data, *splits):
        rows = [row for split in splits for row in DatasetReader.open(data).rows(config, split)]
        return {recording["id"] for row in rows for recording in (row, *row["demonstrations"])}

    tests = [split for split in DatasetReader.open("pbp").manifest.files[config] if split not in TRAINING_SPLITS]
    assert ids("old", "train") & ids("old", *tests)
    train, validation = ids("pbp", "train"), ids("pbp", "validation")
    assert not train & validation
    assert not (train | validation) & ids("pbp", *tests)
    assert train | validation <= set(DatasetReader.open("pbp").recording_ids())


def test_a_new_recording_is_drawn():
    [row] = pbp_dataset.load("household", "train[:1]")
    assert pbp_dataset.frames(row["demonstrations"][0]["id"], 1, size=32).std() > 10


@pytest.mark.parametrize("config", ["option", "household"])
def test_no_route_trains_on_the_overlap(config):
    with pytest.raises(UserError, match=r"^[^\n]*Run `pbp build[^\n]*to build it again[^\n]*$"):
        pbp_eval.conversations(config, "train", "end-to-end", "old")
    with pytest.raises(UserError, match="to build it again"):
        gymnasium.make("pbp_eval:PbP-v0", config=config, data="old")
    assert gymnasium.make("pbp_eval:PbP-v0", config=config, split="test", data="old").reset(seed=0)


def test_loading_the_overlap_says_so(capsys):
    assert len(pbp_dataset.load("action", "train", "old")) == 465
    assert "to build it again" in capsys.readouterr().err


def test_a_released_run_on_test_is_resumed_and_reported_beside_a_new_one():
    assert pbp(*HOUSEHOLD_RUN, "unfinished/household").exit_code == 0
    assert pbp("run", "majority", *HOUSEHOLD_RUN[2:], "new").exit_code == 0
    for data in "pbp", "old":
        assert pbp("report", "unfinished/household", "new", "--data", data).exit_code == 0
        assert all(cell(Path("report"), "Success", agent, "household", "test set") for agent in ("latest", "majority"))


@pytest.mark.parametrize("split", TRAINING_SPLITS)
def test_a_run_on_the_former_training_rows_is_never_mixed_with_new_ones(split):
    command = [*GUESS, "--split", split, "--out", f"former-{split}"]
    assert pbp(*command, "--data", "old").exit_code == 0
    as_released(f"former-{split}")
    assert pbp(*command, "--data", "old").exit_code == 0
    assert "holds a run with fingerprint" in refusal(*command)
    assert "another dataset" in refusal("report", f"former-{split}")


def test_a_run_that_was_trained_on_the_overlap_is_not_resumed_and_is_marked():
    assert pbp(*LEARNER, "--out", "learners/now").exit_code == 0
    as_released(shutil.copytree("learners/now", "learners/then"))
    assert "overlapping `train`" in refusal(*LEARNER, "--out", "learners/then")
    assert pbp(*LEARNER, "--out", "learners/then", "--data", "old").exit_code == 0
    assert pbp("report", "learners", "runs/apprentice-end-to-end").exit_code == 0
    names = {line["agent"] for title in ("Success", "Table 2") for line in table(Path("report"), title)}
    learner = "dag_opt iterations=1 traits=5"
    assert names == {
        learner,
        f"{learner} trained on overlapping data",
        "apprentice apprentice trained on overlapping data (legal)",
    }
