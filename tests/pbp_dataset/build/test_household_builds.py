"""Builds with the household and continual tracks of any size, or without them."""

import json

import datasets
import pyarrow.parquet as pq
import pytest
from support import pbp, read_json, refusal

import pbp_dataset
from generation.recipe import Recipe
from generation.tracks.household.rows import Households
from pbp_core.tracks import CONTINUAL, HOUSEHOLD
from pbp_dataset.build import tables
from pbp_dataset.hub.tables import with_playable_columns
from pbp_dataset.reader import DatasetReader

# It shares no topic with the household track, and builds in a moment.
ONLY_CHORES = "replace: true\nchores_per_request: 2\nchores: {wash: {counts: 1}, pour: , rearrange: {subjects: [doll]}}"


def build(folder, *options):
    (folder / "my.yaml").write_text(ONLY_CHORES)
    sizes = ["--recordings", 90, "--test-points", 12]
    result = pbp("build", "--catalogue", folder / "my.yaml", *sizes, *options, "--data", folder / "pbp")
    assert result.exit_code == 0, result.output
    return DatasetReader.open(folder / "pbp")


@pytest.fixture(scope="module")
def one_pair(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "DEMONSTRATIONS_PER_GROUP", 1000)
        return build(tmp_path_factory.mktemp("one_pair"), "--households", 1, "--history", 2000, "--stays", 1)


@pytest.mark.slow
def test_one_pair_beside_a_custom_catalogue_is_verified_and_solved(one_pair, tmp_path):
    verified = pbp("verify", "--data", one_pair.name)
    assert (verified.exit_code, verified.stdout.count(": holds")) == (0, 23), verified.stdout
    job = ["--config", "household", "--split", "long", "--setting", "end-to-end"]
    assert pbp("run", "induction", *job, "--data", one_pair.name, "--out", tmp_path).exit_code == 0
    assert read_json(tmp_path / "scores.json")["pair_success"] == 1
    assert "A history in `long` has 2000." in one_pair.file("README.md").read_text()


@pytest.mark.slow
def test_a_stay_is_scored_and_drawn(one_pair, tmp_path):
    rows = list(one_pair.rows("continual", "test"))
    plans = [{"id": row["id"], "actions": row["actions"] if row["position"] >= 50 else []} for row in rows]
    (tmp_path / "plans.json").write_text(json.dumps(plans))
    scored = pbp("score", tmp_path / "plans.json", "--config", "continual", "--json", "--data", one_pair.name)
    assert json.loads(scored.stdout)["success_late"] == 0.5
    assert "what its model was told" in scored.stderr
    shown = next(row["shown"][0] for row in rows if row["shown"])
    assert pbp_dataset.frames(shown, 1, size=32, data=one_pair.name).std() > 10


@pytest.mark.slow
def test_long_histories_are_stored_in_small_groups_on_the_hub_too(one_pair, tmp_path):
    long = one_pair.table_file("household", "long")
    (tmp_path / "playable").write_bytes(with_playable_columns(long, {"embedded": {}}))
    assert [pq.read_metadata(path).num_row_groups for path in (long, tmp_path / "playable")] == [2, 2]
    assert pq.read_metadata(one_pair.table_file("household", "train")).num_row_groups == 1
    assert [len(row["demonstrations"]) for row in one_pair.rows("household", "long")] == [2000, 2000]


@pytest.mark.slow
def test_load_dataset_gives_the_stored_rows(one_pair):
    assert list(one_pair.manifest.files) == ["sequence", "pool", "preferences", *HOUSEHOLD.splits, *CONTINUAL.splits]
    for config, splits in (HOUSEHOLD.splits | CONTINUAL.splits).items():
        theirs = datasets.load_dataset(one_pair.name, config)
        ours = pbp_dataset.load(config, data=one_pair.name)
        assert tuple(theirs) == tuple(ours) == splits
        for split in splits:
            assert theirs[split].to_list() == ours[split].to_list() == list(one_pair.rows(config, split))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "split"), [("household", "ask"), ("household_pool", "main"), ("household_pool", "train")]
)
def test_the_builder_gives_the_stored_rows(one_pair, tmp_path, config, split):
    from pbp_dataset.build.builder import Pbp

    builder = Pbp(Households(Recipe.from_dict(one_pair.manifest.recipe)), config_name=config, cache_dir=str(tmp_path))
    builder.download_and_prepare()
    assert builder.as_dataset(split).to_list() == list(one_pair.rows(config, split))


@pytest.mark.slow
def test_a_build_without_the_track_says_so(tmp_path):
    dataset = build(tmp_path, "--households", 0)
    assert "leaves out the configs `household`" in dataset.file("README.md").read_text()
    remedy = f"pbp build --data {dataset.name} --seed 0 --recordings 90 --test-points 12 --households 0"
    assert f"{remedy} --stays 1 --catalogue FILE" in refusal("render", "--track", "continual", "--data", dataset.name)
    remedy = remedy.replace("--households 0", "--catalogue FILE")
    assert remedy in refusal("render", "--track", "household", "--data", dataset.name)
    assert remedy in refusal("verify", "--views", "ego", "--track", "household", "--data", dataset.name)


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--households", -1, "between 0 and 10000"),
        ("--households", 10_001, "between 0 and 10000"),
        ("--stays", 401, "between 0 and 400"),
        ("--history", 59, "between 60 and 2000"),
        ("--history", 2001, "between 60 and 2000"),
    ],
)
def test_a_size_out_of_range_is_refused_before_anything_is_written(tmp_path, option, value, said):
    assert f"{option} must be {said}" in refusal("build", option, value, "--data", tmp_path / "pbp")
    assert not list(tmp_path.iterdir())
