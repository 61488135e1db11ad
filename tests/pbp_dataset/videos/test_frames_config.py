"""`pbp render --frames`, and reading its pictures where nothing can be drawn."""

import shutil

import datasets
import numpy as np
import pytest
from fakes import Parrot
from support import pbp, read_json, refusal

import pbp_dataset
import pbp_eval
from generation.rendering.embedded.renderer import EmbeddedRenderer
from pbp_core.support.errors import UserError
from pbp_core.support.media import BACKENDS
from pbp_dataset import frame_tables
from pbp_dataset.build.folder import publish
from pbp_dataset.reader import DatasetReader
from pbp_eval.protocol.sampling import sample

AGENT = """
class Eyes:
    modality = "video"
    def predict_preference(self, observation):
        return str(observation.query.frames(2, size=64).sum())
"""


def render(data, *options):
    return pbp("render", "--frames", 2, "--size", 64, "--workers", 1, "--data", data, *options)


def config_of(data):
    return DatasetReader.open(data).manifest.frames


def cannot_draw(monkeypatch):
    def refuse(self):
        raise UserError("OpenGL is not available.")

    monkeypatch.setattr(EmbeddedRenderer, "pixel_key", refuse)


def is_like(pictures, drawn):
    return np.abs(np.array(pictures, int) - drawn).mean() < 3


@pytest.fixture(scope="module")
def ids(rows):
    return [row["id"] for row in rows["action"][:3]]


@pytest.fixture(scope="module")
def framed(small, ids, tmp_path_factory):
    data = shutil.copytree(small, tmp_path_factory.mktemp("framed") / "pbp")
    assert "2 of 2 recordings have" in render(data, *ids[:2]).stdout
    return data


@pytest.fixture
def own(framed, tmp_path):
    return shutil.copytree(framed, tmp_path / "my [pbp]")


def test_shards_add_to_the_pools_splits_and_stock_datasets_sees_each_change(framed, ids, tmp_path):
    own = shutil.copytree(framed, tmp_path / "pbp")
    assert set(datasets.load_dataset(str(own), "frames")["main"]["id"]) == set(ids[:2])
    [first] = config_of(own).files["main"]
    written = (own / first).stat().st_mtime_ns
    trained = next(DatasetReader.open(own).rows("household_pool", "train"))["id"]
    for shard in "1/2", "2/2":
        assert render(own, *ids, trained, "--shard", shard).exit_code == 0
    loaded = datasets.load_dataset(str(own), "frames")
    assert {split: sorted(rows["id"]) for split, rows in loaded.items()} == {"main": sorted(ids), "train": [trained]}
    assert loaded["main"].features == {"id": datasets.Value("string"), "frames": datasets.List(datasets.Image())}
    for row in loaded["main"]:
        assert is_like(row["frames"], pbp_dataset.frames(row["id"], 2, data=own, size=64))
    assert (own / first).stat().st_mtime_ns == written
    assert "`frames` has 4 recordings, each as 2 even frames" in (own / "README.md").read_text()


def test_a_damaged_file_is_named_by_every_reader_and_drawn_again(own, ids, monkeypatch):
    assert len(pbp_dataset.load("frames", "main[:1]", own)[0]["frames"]) == 2
    path = own / config_of(own).files["main"][0]
    sound = path.read_bytes()
    path.write_bytes(sound[:2000] + bytes([sound[2000] ^ 1]) + sound[2001:])
    assert "is damaged" in refusal("push", "user/pbp", "--dry-run", "--data", own)
    assert f"{path.name} is damaged" in refusal("verify", "--no-rules", "--data", own)
    with monkeypatch.context() as patch:
        cannot_draw(patch)
        for read in (
            lambda: pbp_dataset.load("frames", data=own),
            lambda: pbp_dataset.frames(ids[0], 2, "ego", own, size=64),
        ):
            with pytest.raises(UserError, match=f"{path.name} is damaged"):
                read()
    assert "is damaged, so it is rendered again" in render(own, *ids[:2]).stderr
    assert path.read_bytes() == sound


def test_a_recording_that_was_drawn_twice_is_listed_once(own, ids):
    frame_tables.write_part(own, config_of(own).of, "main", {ids[0]: [b"x"], ids[2]: [b"x"]})
    assert render(own, *ids).exit_code == 0
    assert sorted(row["id"] for row in pbp_dataset.load("frames", "main", own)) == sorted(ids)


def test_other_frames_or_another_build_delete_no_pictures(own, ids):
    first, manifest = config_of(own), DatasetReader.open(own).manifest
    assert "What it had before stays" in render(own, ids[0], "--sampling", "key").stderr
    assert (config_of(own).of.sampling, config_of(own).recordings) == ("key", 1)
    render(own, ids[0])
    publish(own, manifest.model_copy(update={"frames": None}))
    assert config_of(own) == first
    publish(own, manifest.model_copy(update={"former_fingerprints": manifest.former_fingerprints | {"pool": "0"}}))
    assert config_of(own) is None
    assert (own / first.files["main"][0]).exists()


def test_stored_frames_stand_in_only_where_nothing_draws_and_only_for_themselves(own, ids, monkeypatch, capsys):
    call = {"id": ids[0], "count": 2, "size": 64, "data": own}
    drawn = pbp_dataset.frames(**call)
    cannot_draw(monkeypatch)
    stored = pbp_dataset.frames(**call)
    assert is_like(stored, drawn)
    assert (stored != drawn).any()
    assert "frames are the JPEG pictures" in capsys.readouterr().err
    for change in {"count": 1}, {"size": 32}, {"sampling": "key"}, {"view": "third"}, {"indices": [0, 1]}:
        with pytest.raises(UserError, match=r"OpenGL is not available.*has 2 even frames of ego at size 64 .*, not"):
            pbp_dataset.frames(**call | change)
    with pytest.raises(UserError, match="lacks the recording"):
        pbp_dataset.frames(**call | {"id": ids[2]})
    with pytest.raises(UserError, match="OpenGL is not available"):
        pbp_dataset.frames(**call, channel="depth")
    monkeypatch.setitem(BACKENDS, "embedded", 99)
    with pytest.raises(UserError, match=r"not 2 even .* renderer 99"):
        pbp_dataset.frames(**call)


def test_a_run_records_stored_frames_and_never_mixes_them_with_drawn_ones(own, tmp_path, monkeypatch):
    (tmp_path / "eyes.py").write_text(AGENT)
    run = ["run", f"{tmp_path}/eyes.py:Eyes", "--config", "action", "--setting", "preference", "--limit", 1]
    run += ["--data", own, "--out"]
    pbp(*run, tmp_path / "drawn")
    assert "frames" not in read_json(tmp_path / "drawn/run.json")["render"]
    name = read_json(tmp_path / "drawn/predictions.jsonl")["id"]
    with monkeypatch.context() as patch:
        cannot_draw(patch)
        render(own, name)
        assert pbp(*run, tmp_path / "stored").exit_code == pbp(*run, tmp_path / "drawn").exit_code == 0
    assert read_json(tmp_path / "stored/run.json")["render"]["frames"] == "jpeg"
    assert "frames" not in read_json(tmp_path / "drawn/run.json")["render"]
    (tmp_path / "stored/scores.json").unlink()
    assert "holds a run with stored JPEG frames" in refusal(*run, tmp_path / "stored")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--size", 64], "Add --frames"),
        (["--frames", 0], "from 1 to 1024"),
        (["--frames", 2, "--size", 0], "from 16"),
        (["--frames", 2, "--views", "ego,map"], "one view"),
        (["--frames", 2, "--update"], "are for videos"),
        (["--frames", 2, "--backend", "omnigibson"], "cannot draw on demand"),
    ],
)
def test_mistakes(small, options, said):
    assert said in refusal("render", "--limit", 1, *options, "--data", small)


def test_a_prompted_model_is_shown_the_stored_frames_at_their_size(own, tmp_path, monkeypatch):
    [row] = sample(list(DatasetReader.open(own).rows("action", "shot_0")), 1)
    render(own, row["id"])
    cannot_draw(monkeypatch)
    model = Parrot()
    agent = pbp_eval.PromptAgent(model, modality="video", frames=2, size=64)
    pbp_eval.run(agent, config="action", split="shot_0", setting="preference", limit=1, data=own, out=tmp_path / "run")
    [stored] = pbp_dataset.load("frames", "main", own).filter(lambda other: other["id"] == row["id"])
    assert np.array_equal(model.requests[0].images, stored["frames"])
    assert read_json(tmp_path / "run/run.json")["agent_settings"]["size"] == 64
