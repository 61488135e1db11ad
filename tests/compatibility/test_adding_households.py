"""A dataset from before the household track is given it, and loses nothing. These tests stay for good."""

import re
import shlex
import shutil

import pytest
from support import pbp, refusal

import pbp_dataset
from generation.recipe import Recipe
from pbp_core.tracks import CONTINUAL, HOUSEHOLD
from pbp_dataset.loading import locate
from pbp_dataset.reader import DatasetReader

RUN = ["run", "agent.py:Copier", "--config", "action", "--setting", "two-stage-blind", "--limit", 30]


@pytest.fixture(autouse=True)
def _one_of_each(monkeypatch):
    """A track that a build's arguments ask for gets one pair, or one stay, which is quick."""
    value_of = Recipe.value_of
    monkeypatch.setattr(Recipe, "value_of", lambda recipe, option: min(value_of(recipe, option), option.lowest or 1))


def videos_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("videos/**/*.*")}


@pytest.mark.slow
def test_the_command_that_the_refusal_gives_adds_the_track(stored, monkeypatch):
    folder = (stored / "pbp").rename(stored / "my data")
    fingerprints, videos = DatasetReader.open(folder).manifest.former_fingerprints, videos_in(folder)
    job = ["run", "induction", "--config", "household", "--setting", "end-to-end", "--limit", 2, "--out", "new"]
    [command] = re.findall("`pbp (.*)`", refusal(*job, "--data", folder))

    assert pbp(*shlex.split(command)).exit_code == 0
    now = DatasetReader.open(folder).manifest.former_fingerprints
    assert now.keys() - fingerprints.keys() == {*HOUSEHOLD.splits, *CONTINUAL.splits}
    assert fingerprints.items() <= now.items()
    assert videos_in(folder) == videos
    assert pbp("verify", "--no-rules", "--data", folder).stdout.count("1 sound") == 3
    assert pbp(*job, "--data", folder).exit_code == 0
    monkeypatch.setenv("CRASH_AFTER", "18")  # 12 of the 30 plans are in its journal
    assert pbp(*RUN, "--out", "interrupted", "--data", folder).exit_code == 0
    assert pbp("report", "runs", "new", "--data", folder).exit_code == 0


@pytest.mark.slow
def test_a_cached_build_is_made_afresh_and_keeps_its_videos_and_imports(stored, monkeypatch):
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda *names: stored.joinpath("assets", *names))
    videos = videos_in(stored / "pbp")
    shutil.move(stored / "pbp", stored / "assets" / "pbp" / "default" / "revision-1")
    assert len(pbp_dataset.load("action", "test")) == 135
    cached = locate(None)
    assert cached.training_overlap("action") is None
    assert len(pbp_dataset.load("household", "test")) == 2
    assert (len(pbp_dataset.load("tidybot", "test")), videos_in(cached.media_root)) == (2, videos)
