"""A damaged file of a dataset is named in one line, and never changes a score."""

import json
import re
import shutil
import tarfile
from contextlib import contextmanager
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, TINY_BUILD, pbp, refusal

import pbp_dataset
from pbp_core.support.errors import UserError
from pbp_dataset import integrity
from pbp_dataset.build.export import add_config
from pbp_dataset.build.folder import publish
from pbp_dataset.manifest import Manifest
from pbp_dataset.reader import DatasetReader


@pytest.fixture
def new(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "pbp", ignore=shutil.ignore_patterns("videos"))
    publish(folder, DatasetReader.open(folder).manifest)
    return folder


@pytest.fixture
def released(tmp_path, monkeypatch):
    """As the first release wrote it, with no checksums, and never used before."""
    with tarfile.open(ROOT / "tests/compatibility/releases/9368e6d/stored.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    monkeypatch.setattr(integrity, "_records", lambda: tmp_path)
    monkeypatch.setattr(integrity, "_checked", set())
    return tmp_path / "released" / "pbp"


@contextmanager
def flipped(path, rng, within=None):
    sound = path.read_bytes()
    content = bytearray(sound)
    content[rng.randrange(within or len(sound))] ^= 1 << rng.randrange(8)
    path.write_bytes(content)
    yield
    path.write_bytes(sound)


def table(folder, config, split):
    return folder / DatasetReader.open(folder).manifest.files[config][split]


def rewrite(path, change):
    """Damage that leaves a readable file."""
    stored = pq.read_table(path)
    rows = stored.to_pylist()
    change(rows[3])
    pq.write_table(pa.Table.from_pylist(rows, stored.schema), path)


def test_every_flipped_bit_of_a_table_or_the_catalogue_is_named(new):
    dataset, rng = DatasetReader.open(new), Random(0)
    readers = {
        table(new, "option", "test"): lambda: list(dataset.rows("option", "test", ["id"])),
        new / dataset.manifest.catalogue: lambda: DatasetReader.open(new).catalogue,
    }
    for path, read in readers.items():
        for _ in range(60):
            with flipped(path, rng), pytest.raises(UserError, match=f"{path.name} is damaged"):
                read()


@pytest.mark.slow
def test_without_checksums_a_flipped_bit_is_named_or_changes_no_row(released):
    path, rng, messages = table(released, "action", "test"), Random(0), []
    sound = list(integrity.stored_rows(path))
    for _ in range(30):
        with flipped(path, rng):
            try:
                assert pbp_dataset.load("action", "test", released).to_list() == sound
            except UserError as error:
                messages.append(str(error))
    assert len(messages) > 20
    assert all(message.startswith(f"{path} is damaged") for message in messages)


@pytest.mark.slow
@pytest.mark.parametrize("column", ["preference", "related"])
def test_without_checksums_the_damaged_split_is_told_from_the_others(released, column):
    path = table(released, "action", "shot_2")
    rewrite(path, lambda row: row.update({column: row[column][::-1]}))
    with pytest.raises(UserError, match=f"^{re.escape(str(path))} is damaged"):
        next(DatasetReader.open(released).rows("action", "test"))


def test_a_fingerprint_is_checked_once_and_again_when_a_file_changes(released, monkeypatch):
    path = DatasetReader.open(released).table_file("action", "test")
    with monkeypatch.context() as patch:
        patch.setattr(integrity, "_checked", set())  # as in another process
        patch.setattr(integrity, "fingerprint_of", None)
        DatasetReader.open(released).table_file("action", "train")
    shutil.copy(table(released, "action", "shot_1"), path)
    with pytest.raises(UserError, match=f"^{re.escape(str(path))} is damaged"):
        DatasetReader.open(released).table_file("action", "test")


@pytest.mark.parametrize("build", ["new", "released"])
def test_a_flipped_bit_of_the_readme_is_named_or_changes_no_file_that_is_read(request, build):
    readme = request.getfixturevalue(build) / "README.md"
    sound, rng, messages = Manifest.read(readme), Random(0), []
    for _ in range(100):
        with flipped(readme, rng, within=readme.read_bytes().index(b"\n---") + 4):
            try:
                dataset = DatasetReader.open(readme.parent)
                dataset.catalogue_file()
                found = dataset.manifest
                assert (found.files, found.former_fingerprints) == (sound.files, sound.former_fingerprints)
                assert found == sound or build == "released"
            except UserError as error:
                messages.append(str(error))
    assert len(messages) > 60
    assert all("README.md" in message for message in messages)


def test_the_cards_prose_and_tags_may_be_edited(new):
    readme = new / "README.md"
    readme.write_text(readme.read_text().replace("- synthetic\n", "- mine\n") + "\nThanks.\n")
    DatasetReader.open(new).require_sound()


@pytest.mark.slow
@pytest.mark.parametrize("build", ["new", "released"])
def test_every_route_names_the_file_even_after_it_was_used(request, build, tmp_path):
    folder = request.getfixturevalue(build)
    run = ["run", "guess", "--config", "action", "--setting", "end-to-end", "--limit", 3, "--out"]
    assert pbp(*run, tmp_path / "run", "--data", folder).exit_code == 0
    rows = pbp_dataset.load("action", "test", folder)
    answers = tmp_path / "answers.jsonl"
    answers.write_text("\n".join(json.dumps({"id": row["id"], "preference": "iced tea"}) for row in rows))

    path = table(folder, "action", "test")
    rewrite(path, lambda row: row.update(preference="iced tea!"))
    for command in (
        [*run, tmp_path / "again"],
        ["score", answers, "--config", "action"],
        ["report", tmp_path / "run", "--out", tmp_path / "report"],
        ["view", tmp_path / "run"],
        ["verify"],
        ["verify", "--no-rules"],
        ["push", "user/pbp", "--dry-run"],
    ):
        assert f"{path} is damaged" in refusal(*command, "--data", folder), command
    with pytest.raises(UserError, match=path.name):
        pbp_dataset.load("action", data=folder)

    pool = table(folder, "pool", "main")
    pbp_dataset.annotations(rows[0]["id"], data=folder)
    rewrite(pool, lambda row: row["actions"].pop())
    assert f"{pool} is damaged" in refusal("render", "--limit", 1, "--data", folder)


def test_an_import_gives_no_checksum_to_a_damaged_table(released, rows):
    path = table(released, "action", "validation")
    rewrite(path, lambda row: row["actions"].pop())
    with pytest.raises(UserError, match=path.name):
        add_config(released, "tidybot", rows["option"][:5])
    assert not DatasetReader.open(released).manifest.checksums


@pytest.mark.slow
def test_a_rebuild_mends_the_tables_and_leaves_a_damaged_import_out(new, rows):
    add_config(new, "tidybot", rows["option"][:5])
    imported = table(new, "tidybot", "test")
    for path in imported, table(new, "action", "test"):
        rewrite(path, lambda row: row["actions"].pop())
    assert f"{imported.name} is damaged" in pbp("build", *TINY_BUILD, "--data", new).stderr
    dataset = DatasetReader.open(new)
    dataset.require_sound()
    assert "tidybot" not in dataset.manifest.files
