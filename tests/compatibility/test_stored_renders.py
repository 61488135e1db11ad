"""The release's videos are of renderer 1, which is no longer here to draw with. These tests stay for good."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
import pytest
from starlette.requests import Request
from support import pbp, read_json, refusal

import pbp_dataset
from pbp_core.support.errors import UserError
from pbp_core.support.media import BACKENDS, VIEWS
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.frame_choice import FrameChoice
from pbp_dataset.videos.video_store import VideoStore
from pbp_eval.viewer.pages import Pages

RENDERED = "91a2295e6eb3d1d4"
FOLDER = Path("pbp/videos/embedded/8fps/91")
ASIDE = Path("pbp/videos/superseded/renderer-1/embedded/8fps/91")
TODAY = BACKENDS["embedded"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def decoded(view):
    with av.open(FOLDER / f"{RENDERED}.{view}.mp4") as container:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]).astype(np.int16)


def remove(*endings):
    for ending in endings:
        (FOLDER / f"{RENDERED}.{ending}").unlink()


def assert_all_of_todays_version(views):
    table = pbp_dataset.annotations(RENDERED)
    assert json.loads(table.schema.metadata[b"pbp"])["renderer_version"] == TODAY
    assert set(contents(FOLDER)) == {f"{RENDERED}.parquet", *(f"{RENDERED}.{view}.mp4" for view in views)}
    for view in views:
        with av.open(FOLDER / f"{RENDERED}.{view}.mp4") as container:
            version = json.loads(container.metadata["comment"])["renderer_version"]
            assert (version, container.streams.video[0].frames) == (TODAY, len(table))
    assert all(b"pbp-sha256:" in content for content in contents(FOLDER).values())


def test_frames_are_those_of_the_stored_video(stored):
    before, video = contents(FOLDER), decoded("ego")
    table = pbp_dataset.annotations(RENDERED)
    assert pbp_dataset.frame_indices(RENDERED, 2) == [0, len(video) - 1]
    for sampling in "even", "key":
        indices = pbp_dataset.frame_indices(RENDERED, 3, sampling)
        assert np.abs(pbp_dataset.frames(RENDERED, 3, sampling=sampling) - video[indices]).mean() < 2
    [key] = pbp_dataset.frame_indices(RENDERED, 1, "key")
    assert not table["action"][key].as_py().startswith(("move", "pick"))
    assert np.abs(pbp_dataset.frames(RENDERED, indices=[9, 2, 9]) - video[[9, 2, 9]]).mean() < 2
    assert pbp_dataset.frames(RENDERED, 2, "map", size=99).shape == (2, 99, 99, 3)
    assert contents(FOLDER) == before


def test_a_released_folder_takes_the_config_frames(stored):
    assert pbp("render", RENDERED, "--frames", 1, "--size", 16).exit_code == 0
    assert [rows["id"] for rows in pbp_dataset.load("frames").values()] == [[RENDERED]]
    assert pbp("verify", "--no-rules").exit_code == 0


def test_an_earlier_renderers_video_has_no_geometry_to_match(stored):
    for ask in pbp_dataset.objects, pbp_dataset.cameras, lambda name: pbp_dataset.frames(name, channel="depth"):
        with pytest.raises(UserError, match=r"renderer version 1, which left no depth.*--update"):
            ask(RENDERED)


def test_a_video_without_its_annotations_is_watched_but_gets_no_new_ones(stored):
    remove("parquet")
    assert np.abs(pbp_dataset.frames(RENDERED, 2) - decoded("ego")[[0, -1]]).mean() < 2
    with pytest.raises(UserError, match=r"renderer version 1\..*--update"):
        pbp_dataset.annotations(RENDERED)


@pytest.mark.slow
@pytest.mark.parametrize("route", ["video", "frames", "command", "threads"])
def test_another_view_brings_all_up_to_date_says_so_and_keeps_the_old_files(stored, route, capsys):
    remove("third.mp4", "map.mp4")
    before = contents(FOLDER)
    said = ""
    if route == "command":
        said = pbp("render", RENDERED, "--views", "map").stderr
    elif route == "threads":
        list(ThreadPoolExecutor(2).map(pbp_dataset.video, [RENDERED] * 2, ["map"] * 2))
    else:
        getattr(pbp_dataset, route)(RENDERED, view="map")
    assert "The old files are kept" in said + capsys.readouterr().err
    assert contents(ASIDE) == before
    assert_all_of_todays_version(["ego", "map"])


@pytest.mark.slow
def test_a_folder_is_brought_up_to_date_only_on_request(stored):
    remove("ego.mp4", "third.mp4")
    before = contents(FOLDER)
    assert "--update draws them again" in pbp("render", RENDERED, "--views", "map").stdout
    assert "earlier renderer: 1" in pbp("verify", "--no-rules").stdout
    assert contents(FOLDER) == before
    assert "1 of 1 recordings are brought up to date" in pbp("render", "--update").stdout
    assert_all_of_todays_version(["map"])
    assert "0 of 0" in pbp("render", "--update").stdout
    assert contents(ASIDE) == before
    verified = pbp("verify", "--no-rules")
    assert (verified.exit_code, "earlier renderer" in verified.stdout) == (0, False)


@pytest.mark.slow
def test_the_viewer_never_plays_a_view_that_its_next_request_would_replace(stored):
    remove("map.mp4")
    pages = Pages(None, VideoStore(DatasetReader.open("pbp")))
    pages.render(Request({"type": "http", "path_params": {"id": RENDERED, "view": "ego"}}))
    assert_all_of_todays_version(VIEWS)


def test_a_run_draws_with_todays_renderer_whatever_is_stored(stored):
    before = contents(FOLDER)
    store = VideoStore(DatasetReader.open("pbp"), one_renderer=True)
    seen = store.frames(RENDERED, FrameChoice.of(2, "even"), "ego", 64), store.length(RENDERED)
    assert contents(FOLDER) == before
    remove("parquet", *(f"{view}.mp4" for view in VIEWS))
    assert (seen[0] == pbp_dataset.frames(RENDERED, 2, size=64)).all()
    assert seen[1] == len(pbp_dataset.annotations(RENDERED))


def test_a_video_run_of_the_release_is_scored_again_but_not_continued(stored):
    """The release's runs here are a text agent's, so they get the entry that a look at frames would have left."""
    for run in Path("runs/finished/run.json"), Path("interrupted/run.json"):
        render = {"format": 1, "backend": "embedded", "renderer_version": 1, "fps": 8}
        run.write_text(json.dumps(read_json(run) | {"render": render}))
    command = ["run", "agent.py:Copier", "--config", "action", "--setting", "two-stage-blind", "--limit", 30, "--out"]
    assert f"renderer version 1, not today's {TODAY}" in refusal(*command, "interrupted")
    assert pbp(*command, "runs/finished").exit_code == 0
    assert read_json("runs/finished/run.json")["render"] == render
