import shutil

import pytest

from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.video_store import VideoStore


@pytest.mark.slow
def test_a_watched_render_reports_each_frame_and_is_the_same_file(rendered, short, tmp_path):
    data = shutil.copytree(rendered, tmp_path / "pbp", ignore=shutil.ignore_patterns("videos"))
    store, shares = VideoStore(DatasetReader.open(data)), []
    path = store.video(short[0]["id"], "ego", shares.append)
    frames = store.length(short[0]["id"])
    assert shares == [0] * len(short[0]["actions"]) + [index / frames for index in range(frames)]
    assert path.read_bytes() == (rendered / short[0]["video"]).read_bytes()
