"""Release 8127973 stored videos of renderer 2, which is no longer here to draw with. These tests stay for good."""

import json
from pathlib import Path

import av
import numpy as np
import pytest
from support import pbp

import pbp_dataset
from pbp_core.support.media import BACKENDS

RENDERED = "91a2295e6eb3d1d4"


@pytest.fixture
def release():
    return "8127973"


def files_under(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob(f"{RENDERED}.*")}


def version():
    return json.loads(pbp_dataset.annotations(RENDERED).schema.metadata[b"pbp"])["renderer_version"]


def test_its_files_open_unchanged_and_frames_are_those_of_its_video(stored):
    before = files_under("pbp/videos")
    with av.open(pbp_dataset.video(RENDERED)) as container:
        video = np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])
    assert (version(), len(pbp_dataset.annotations(RENDERED))) == (2, len(video))
    assert np.abs(pbp_dataset.frames(RENDERED, 2) - video[[0, -1]].astype(int)).mean() < 2
    assert files_under("pbp/videos") == before


@pytest.mark.slow
def test_an_update_draws_them_again_and_keeps_the_old_ones(stored):
    before = files_under("pbp/videos")
    assert pbp("render", RENDERED, "--update").exit_code == 0
    assert version() == BACKENDS["embedded"]
    assert files_under("pbp/videos/superseded/renderer-2") == before
