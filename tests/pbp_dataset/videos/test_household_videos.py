"""The household's recordings have pixels like any other, and a command that names no track means the paper's."""

import shutil

import pytest
from support import pbp, refusal

import pbp_dataset
from pbp_core.tracks import HOUSEHOLD, PAPER
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos import batch


@pytest.fixture
def own(small, tmp_path):
    return shutil.copytree(small, tmp_path / "pbp", ignore=shutil.ignore_patterns("videos"))


@pytest.fixture(scope="module")
def point(small):
    return min(DatasetReader.open(small).rows("household", "short"), key=lambda row: len(row["actions"]))


@pytest.fixture
def asked(monkeypatch):
    """The ids that `pbp render` was about to draw."""
    ids = []

    def render_all(job, rows, workers):
        ids.extend(row["id"] for row in rows)
        return []

    monkeypatch.setattr(batch, "render_all", render_all)
    return ids


def ids_in(folder, config, *splits):
    return [row["id"] for split in splits for row in DatasetReader.open(folder).rows(config, split, ["id"])]


@pytest.mark.slow
def test_a_request_and_its_history_have_frames_videos_and_annotations(own, point):
    shown = min(point["demonstrations"], key=lambda recording: len(recording["actions"]))
    for recording in point, shown:
        steps = pbp_dataset.annotations(recording["id"], data=own)["action"].to_pylist()
        assert set(steps) == set(recording["actions"])
        key_frames = pbp_dataset.frame_indices(recording["id"], 2, "key", data=own)
        assert not any(steps[frame].startswith("move to") for frame in key_frames)
        assert pbp_dataset.frames(recording["id"], 2, data=own, size=32).std() > 10
    assert pbp_dataset.video(shown["id"], "map", data=own) == own / shown["video"].replace(".ego.", ".map.")

    recordings = len(ids_in(own, "household_pool", "main", "train", "validation"))
    line = f"Videos of the household track, map (embedded, 8 fps): 1 sound, {recordings - 1} missing\n"
    result = pbp("verify", "--no-rules", "--data", own)
    assert (result.exit_code, result.stdout) == (0, line)


@pytest.mark.slow
def test_the_shards_are_the_papers_unless_the_track_is_named(own, asked):
    for which in "1/2", "2/2":
        assert pbp("render", "--shard", which, "--data", own).exit_code == 0
    assert sorted(asked) == sorted(ids_in(own, "pool", "main", "direct", "train", "validation"))
    asked.clear()
    assert pbp("render", "--track", "household", "--limit", 5, "--data", own).exit_code == 0
    assert asked == ids_in(own, "household_pool", "main")[:5]


@pytest.mark.parametrize(("track", "options"), [(PAPER, []), (HOUSEHOLD, ["--track", "household"])])
def test_verify_requires_the_videos_of_one_track(small, track, options):
    [config] = track.pools
    result = pbp("verify", "--no-rules", "--views", "third", "--fps", 30, *options, "--data", small)
    [line] = [line for line in result.stdout.splitlines() if "30 fps" in line]
    assert result.exit_code == 1
    assert line.endswith(f": 0 sound, {len(ids_in(small, config, *track.splits[config]))} missing")


@pytest.mark.slow
def test_a_runs_plans_are_filmed(small, tmp_path):
    job = ["--config", "household", "--split", "short", "--setting", "end-to-end", "--limit", 2]
    assert pbp("run", "empty", *job, "--data", small, "--out", tmp_path).exit_code == 0
    assert (
        "2 of 2 plans are rendered"
        in pbp("render", "--run", tmp_path, "--views", "ego", "--workers", 1, "--data", small).stdout
    )
    assert len(list(tmp_path.glob("videos/**/*.mp4"))) == 2


def test_the_papers_recordings_are_found_without_reading_the_households(own, rows, point):
    pool = own / DatasetReader.open(own).manifest.files["household_pool"]["main"]
    pool.write_bytes(b"PAR1")
    assert DatasetReader.open(own).recording(rows["action"][0]["id"])["level"] == "action"
    assert f"{pool} is damaged" in refusal("render", point["id"], "--data", own)
    assert f"{pool} is damaged" in refusal("verify", "--no-rules", "--data", own)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["render", "--track", "tidybot"], "paper, household"),
        (["render", "0" * 16, "--track", "household"], "Leave out --track"),
        (["verify", "--track", "household"], "must have --views"),
    ],
)
def test_a_misplaced_track_is_refused(small, command, said):
    assert said in refusal(*command, "--data", small)
