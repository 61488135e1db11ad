import shutil

import pytest

from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos.pixels import Pixels


@pytest.mark.slow
def test_a_watched_render_reports_each_frame_and_is_the_same_file(rendered, short, tmp_path):
    data = shutil.copytree(rendered, tmp_path / "pbp", ignore=shutil.ignore_patterns("videos"))
    pixels, shares = Pixels(DatasetReader.open(data)), []
    path = pixels.video(short[0]["id"], "ego", shares.append)
    frames = pixels.length(short[0]["id"])
    assert shares == [0] * len(short[0]["actions"]) + [index / frames for index in range(frames)]
    assert path.read_bytes() == (rendered / short[0]["video"]).read_bytes()
