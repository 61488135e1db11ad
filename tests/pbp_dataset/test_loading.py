import re
import shutil

import datasets
import pytest
from support import SMALL, TINY_BUILD, pbp, python, refusal

import pbp_dataset
from pbp_core.support.layout import REVISION
from pbp_core.tracks import PAPER
from pbp_dataset.reader import DatasetReader

COLUMNS = "id level topic scene instruction scene_description demonstrations related preference actions video world"


@pytest.fixture
def own(tiny, tmp_path):
    shutil.copytree(tiny.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "pbp"


def test_every_config_and_split_loads(small):
    loaded = {config: pbp_dataset.load(config, data=small) for config in PAPER.splits}
    assert {config: tuple(splits) for config, splits in loaded.items()} == PAPER.splits
    assert loaded["option"]["test"].column_names == COLUMNS.split()
    assert loaded["option"]["shot_0"][0]["demonstrations"] == []
    assert list(loaded["action"]["test"][0]["demonstrations"][0]) == [
        "id",
        "scene",
        "instruction",
        "actions",
        "preference",
        "video",
    ]
    assert (len(loaded["pool"]["main"]), len(loaded["preferences"]["main"])) == (2100, 290)
    assert len(pbp_dataset.load("option", "test[:5]", small)) == 5


@pytest.mark.slow
def test_the_literal_calls_work_offline_beside_a_users_own_packages(own):
    (own.parent / "generation.py").write_text("raise RuntimeError('not ours')")
    (own.parent / "baselines").mkdir()
    (own.parent / "baselines" / "__init__.py").write_text("raise RuntimeError('not ours')")
    code = """
import evaluate, pbp_dataset, pbp_metric
from datasets import load_dataset
rows = load_dataset("pbp", "sequence")["test"]
assert next(iter(load_dataset("pbp", "sequence", split="test", streaming=True))) == rows[0]
assert pbp_dataset.load("sequence", "test")[0] == rows[0]
answers = [{"preference": row["preference"], "actions": row["actions"]} for row in rows]
for metric in evaluate.load("pbp_metric"), pbp_metric.load():
    print(metric.compute(predictions=answers, references=rows)["preference_satisfied"])
"""
    assert python(code, cwd=own.parent, HF_HUB_OFFLINE="1").split() == ["1.0", "1.0"]


@pytest.mark.slow
def test_a_rebuild_is_never_answered_from_the_old_cache(own, monkeypatch):
    def first_id():
        return datasets.load_dataset("pbp", "option", split="test")[0]["id"]

    monkeypatch.chdir(own.parent)
    before = first_id()
    (own / "notes.txt").write_text("mine")
    pbp("build", *TINY_BUILD, "--seed", 1, "--data", own)
    stored = DatasetReader.open(own)
    assert before != first_id() == next(stored.rows("option", "test"))["id"]
    assert {str(path.relative_to(own)) for path in own.glob("data/**/*.*")} == stored.manifest.paths
    assert (own / "notes.txt").read_text() == "mine"


@pytest.mark.slow
def test_without_a_folder_the_cached_build_is_used(tiny, tmp_path):
    shutil.copytree(tiny, tmp_path / "assets" / "pbp" / "default" / "default" / f"revision-{REVISION}")
    code = "import pbp_dataset; print(len(pbp_dataset.load('pool', 'main')))"
    assert python(code, cwd=tmp_path, HF_ASSETS_CACHE=str(tmp_path / "assets")) == "405\n"


@pytest.mark.parametrize("name", ["exp[1]", "a*b?", "{x,y} 50%", "lr=0.1", "a::b", ".hidden/__cache__"])
def test_a_folder_may_have_any_name(tiny, tmp_path, name):
    folder = shutil.copytree(tiny, tmp_path / name / "pbp")
    assert pbp_dataset.load("action", data=folder)["test"].to_list() == list(
        DatasetReader.open(tiny).rows("action", "test")
    )


@pytest.mark.slow
def test_loading_gives_what_load_dataset_gives(small):
    for split in "test", "test[-7:]", "shot_0[:10%]+validation[2:5]", "test[5:5]+train[:1]":
        ours, theirs = (
            pbp_dataset.load("action", split, small),
            datasets.load_dataset(str(small), "action", split=split),
        )
        assert (ours.to_list(), ours.features, ours.config_name) == (theirs.to_list(), theirs.features, "action")
    with pytest.raises(ValueError, match=r"as test\[:5\]"):
        pbp_dataset.load("action", "test[five]", small)


def test_a_config_shows_one_progress_bar_unless_the_user_turned_them_off(small, capsys):
    pbp_dataset.load("option", data=small)
    assert set(re.findall(r"([A-Z][\w ]+): +\d+%", capsys.readouterr().err)) == {"Loading option"}
    assert not datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    try:
        pbp_dataset.load("option", data=small)
        assert (capsys.readouterr().err, datasets.are_progress_bars_disabled()) == ("", True)
    finally:
        datasets.enable_progress_bars()


def test_mistakes_name_the_remedy(small, tmp_path):
    with pytest.raises(ValueError, match="action, option, sequence, pool, preferences"):
        pbp_dataset.load("options", data=small)
    with pytest.raises(ValueError, match="shot_0, shot_1"):
        pbp_dataset.load("option", "shot_4", small)
    with pytest.raises(ValueError, match="pbp build"):
        pbp_dataset.load("option", data=tmp_path / "none")


def test_a_folder_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "README.md").write_text("---\ntitle: thesis\n---\n")
    assert "not a PbP dataset" in refusal("build", *SMALL, "--data", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


def test_a_damaged_or_newer_dataset_says_so(own):
    (own / DatasetReader.open(own).manifest.files["pool"]["main"]).write_bytes(b"PAR1")
    assert "damaged" in refusal("verify", "--data", own)
    readme = own / "README.md"
    readme.write_text(readme.read_text().replace("format: 2", "format: 99"))
    assert "newer PbP" in refusal("verify", "--data", own)
