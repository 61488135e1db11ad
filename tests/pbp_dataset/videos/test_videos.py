import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, pbp, refusal

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.support.media import ANNOTATIONS, VIEWS, RenderFile
from pbp_core.world.scenes import scenes
from pbp_dataset.build import card
from pbp_dataset.reader import DatasetReader
from pbp_dataset.videos import batch
from pbp_dataset.videos.shards import PACES, shard, shards

RECORDINGS = st.lists(st.tuples(st.sampled_from(sorted(scenes())[::9]), st.integers(1, 60)), max_size=60).map(
    lambda drawn: [{"id": n, "scene": scene, "actions": [""] * steps} for n, (scene, steps) in enumerate(drawn)]
)


@given(RECORDINGS, st.integers(1, 12))
def test_shards_are_disjoint_whole_balanced_and_keep_scenes_together(rows, count):
    parts = shards(rows, count)
    assert sorted(row["id"] for part in parts for row in part) == list(range(len(rows)))
    assert shards(rows[::-1], count) == parts
    work = [sum(len(row["actions"]) * PACES[row["scene"]] for row in part) for part in parts]
    assert all(abs(share - sum(work) / count) <= 60 * max(PACES.values()) for share in work)
    assert sum(len({row["scene"] for row in part}) for part in parts) < len({row["scene"] for row in rows}) + count
    for first in 0, 1:
        counted = [row["id"] for index in range(first, count + first) for row in shard(rows, f"{index}/{count}")]
        assert sorted(counted) == list(range(len(rows)))


@pytest.mark.slow
def test_shards_of_a_small_and_a_large_scene_have_about_as_many_frames(default):
    pool = sorted(DatasetReader.open(default).rows("pool", "main"), key=lambda row: row["id"])
    assert PACES.keys() == scenes().keys()
    small, large = ([row for row in pool if row["scene"] == end(PACES, key=PACES.get)][-20:] for end in (min, max))
    frames = [sum(len(EpisodeRenderer(row, 8)) for row in part) for part in shards(small + large, 3)]
    assert max(frames) < 1.4 * min(frames)


@pytest.mark.slow
def test_the_shards_of_a_command_render_each_recording_once(small, short, tmp_path):
    own = shutil.copytree(small, tmp_path / "pbp")
    counts = []
    for which in "1/2", "2/2":
        pbp("render", *(row["id"] for row in short), "--views", "map", "--workers", 1, "--shard", which, "--data", own)
        counts.append(len(list(own.glob("videos/**/*.mp4"))))
    assert 0 < counts[0] < counts[1] == len(short)
    for wrong in "3/2", "0/0", "two":
        assert "--shard takes I/N" in refusal("render", "--limit", 1, "--shard", wrong, "--data", own)
    assert "need --slurm" in refusal("render", "--limit", 1, "--partition", "gpu", "--data", own)


@given(st.text("0123456789abcdef", min_size=16, max_size=16), st.sampled_from([*VIEWS, ANNOTATIONS]))
def test_a_renders_path_gives_its_name_back(recording_id, kind):
    name = RenderFile(recording_id, kind, "embedded", 30)
    assert (RenderFile.parse(name.path), RenderFile.parse(f"../{name.path}")) == (name, None)


@pytest.fixture
def own(rendered, tmp_path):
    return shutil.copytree(rendered, tmp_path / "pbp")


def test_unrendered_videos_are_counted_and_are_a_fault_only_when_asked_for(own):
    lacking = len(batch.select_recordings(DatasetReader.open(own), [], None)) - 2
    result = pbp("verify", "--no-rules", "--data", own)
    assert (result.exit_code, result.stdout.count(f"2 sound, {lacking} missing")) == (0, 3)
    result = pbp("verify", "--no-rules", "--views", "map", "--data", own)
    assert (result.exit_code, result.stdout.count(".map.mp4")) == (1, 5)


def unsealed(content):
    """The checks of a file's structure are for those that have no seal."""
    return re.sub(rb"(?s).{4}freepbp-sha256:.{64}", b"", content)


def hole(content):
    return content[:3000] + bytes(512) + content[3512:]


@pytest.mark.parametrize(
    ("kind", "spoil", "said"),
    [
        ("ego", lambda content, other: content[: len(content) // 2], "ego.mp4 is truncated"),
        ("ego", lambda content, other: content[:-900], "ego.mp4 "),
        ("ego", lambda content, other: b"", "ego.mp4 is truncated"),
        ("ego", lambda content, other: hole(content), "ego.mp4 is truncated or damaged"),
        ("ego", lambda content, other: other, "ego.mp4 was made as"),
        ("map", lambda content, other: content.replace(b'version": 3', b'version": 7'), "from renderer version 7"),
        (ANNOTATIONS, lambda content, other: content[:99], "parquet is truncated"),
        (ANNOTATIONS, lambda content, other: other, "map.mp4 has no sound annotations"),
    ],
)
def test_a_spoilt_file_is_named(own, short, kind, spoil, said):
    path, other = (own / RenderFile(row["id"], kind, "embedded", 8).path for row in short[:2])
    path.write_bytes(spoil(unsealed(path.read_bytes()), other.read_bytes()))
    result = pbp("verify", "--no-rules", "--data", own)
    assert (result.exit_code, said in result.stdout) == (1, True), result.stdout


@pytest.mark.slow
def test_the_card_has_each_builds_own_statistics(default, small):
    source = (ROOT / "dataset_card.md").read_text()
    assert card.STATISTICS.search(source)[0] == card.STATISTICS.search((default / "README.md").read_text())[0]
    assert "are 2100 in `main`" in (small / "README.md").read_text()
    assert "](clip.gif)" in (small / "README.md").read_text()
    assert (small / "clip.gif").read_bytes() == (ROOT / "docs/images/clip.gif").read_bytes()
