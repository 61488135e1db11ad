import json
import os
import shutil
import signal
import subprocess

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from sudden_death import python_path_that_kills
from support import BIN, pbp, python, read_json, read_lines, refusal

import pbp_dataset
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from generation.rendering.embedded.renderer import episode_of
from pbp_core.support.errors import UndrawableError
from pbp_core.support.media import VIEWS
from pbp_dataset.reader import DatasetReader


@pytest.fixture
def own(small, tmp_path):
    return shutil.copytree(small, tmp_path / "pbp")


def files_of(data):
    return sorted(path.name for path in data.glob("videos/**/*.*"))


@pytest.mark.slow
def test_a_render_has_three_views_and_annotations_in_step(own, short):
    import decord

    row = short[0]
    assert str(own / row["video"]) in pbp("render", row["id"], "--data", own).stdout
    table = pbp_dataset.annotations(row["id"], data=own)
    assert table.column_names == ["frame", "step", "action", "x", "y", "yaw"]
    assert table["action"].to_pylist() == [row["actions"][step] for step in table["step"].to_pylist()]
    written = {path: path.stat().st_mtime_ns for path in own.glob("videos/**/*.*")}
    for view in VIEWS:
        path = pbp_dataset.video(row["id"], view, data=own)
        with av.open(path) as container:
            stream, described = container.streams.video[0], json.loads(container.metadata["comment"])
            assert (stream.codec.name, stream.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 8)
        assert described == {
            "id": row["id"],
            "view": view,
            "format": 1,
            "backend": "embedded",
            "renderer_version": 3,
            "fps": 8,
        }
        reader, drawn = decord.VideoReader(str(path)), pbp_dataset.frames(row["id"], 2, view, own)
        assert (len(reader), drawn.shape, drawn.dtype) == (len(table), (2, 512, 512, 3), np.uint8)
        decoded = reader.get_batch([0, len(reader) - 1]).asnumpy()
        assert np.abs(decoded.astype(int) - drawn).mean() < 4 < drawn.std()
        assert (drawn[0] != drawn[1]).any()
    assert written == {path: path.stat().st_mtime_ns for path in own.glob("videos/**/*.*")}
    assert len(written) == 4


def test_frames_and_annotations_store_no_video_and_30_fps_lasts_as_long(own, short):
    name = short[0]["id"]
    assert pbp_dataset.frames(name, data=own).shape == (8, 512, 512, 3)
    slow, fast = (pbp_dataset.annotations(name, data=own, fps=fps) for fps in (8, 30))
    assert len(fast) / 30 == pytest.approx(len(slow) / 8, abs=0.4)
    assert files_of(own) == []


@pytest.mark.slow
def test_no_triangle_comes_out_black(small, short):
    """Mesa draws clipped triangles black under some interpolation modes."""
    for row in short:
        assert pbp_dataset.frames(row["id"], 8, data=small).max(axis=3).min() > 0


@pytest.mark.slow
def test_frames_work_in_forked_dataloader_workers_and_threads(small, short):
    code = f"""
import pbp_dataset, torch
from concurrent.futures import ThreadPoolExecutor
ids = {[row["id"] for row in short]}
draw = lambda name: pbp_dataset.frames(name, 2, data={str(small)!r}, size=64)
expected = [draw(name) for name in ids]
loader = torch.utils.data.DataLoader(ids, batch_size=None, collate_fn=draw, num_workers=2, timeout=120)
for found in list(loader), list(ThreadPoolExecutor(3).map(draw, ids)):
    print(all((a == b).all() for a, b in zip(found, expected, strict=True)))
"""
    assert python(code, PBP_FRAME_CACHE_GB="0").split() == ["True", "True"]


@pytest.mark.slow
def test_a_video_agent_gets_frames_but_no_actions_and_the_run_says_how_they_were_drawn(small, tmp_path):
    (tmp_path / "eyes.py").write_text("""
class Eyes:
    modality = "video"
    def predict_preference(self, observation):
        recordings = (observation.query, *observation.demonstrations)
        return repr([(shown.actions, shown.frames(1).shape) for shown in recordings])
""")
    options = ["--config", "action", "--split", "shot_1", "--setting", "preference", "--limit", 1, "--data", small]
    pbp("run", f"{tmp_path}/eyes.py:Eyes", *options, "--out", tmp_path / "run")
    assert read_lines(tmp_path / "run/predictions.jsonl")[0]["reply"]["preference"] == repr(
        [(None, (1, 512, 512, 3))] * 2
    )
    assert read_json(tmp_path / "run/run.json")["render"] == {
        "format": 1,
        "backend": "embedded",
        "renderer_version": 3,
        "fps": 8,
    }


@pytest.mark.slow
def test_a_killed_render_leaves_whole_videos_and_two_that_carry_on_at_once_both_succeed(own, short, tmp_path):
    command = [BIN / "pbp", "render", *(row["id"] for row in short), "--views", "ego", "--workers", "2", "--data", own]
    # Two workers take the four in this order, so two are finished before the last is begun.
    last = sorted(short, key=lambda row: row["scene"])[-1]
    deadly = python_path_that_kills(tmp_path / "deadly", f"{last['id']}.ego.mp4", whole_group=True)
    killed = subprocess.run(command, env=os.environ | {"PYTHONPATH": deadly}, start_new_session=True)
    assert killed.returncode == -signal.SIGKILL
    early = {path: path.stat().st_mtime_ns for path in own.glob("videos/**/*.mp4")}
    assert 0 < len(early) < len(short)
    assert [other.wait() for other in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    assert all(path.stat().st_mtime_ns == time for path, time in early.items())
    for row in short:
        with av.open(own / row["video"]) as container:
            frames = sum(1 for _ in container.decode(video=0))
        assert frames == len(pq.read_table(own / row["video"].replace(".ego.mp4", ".parquet")))


@pytest.mark.parametrize(
    ("error", "said"), [(RuntimeError("stuck"), "RuntimeError: stuck"), (UndrawableError("Needs ompl."), "Needs ompl.")]
)
def test_one_failure_is_listed_and_the_batch_goes_on(own, short, monkeypatch, error, said):
    begin = EpisodeRenderer.__init__

    def failing(self, row, fps):
        if list(row["actions"]) == short[0]["actions"]:
            raise error
        begin(self, row, fps)

    monkeypatch.setattr(EpisodeRenderer, "__init__", failing)
    episode_of.cache_clear()
    result = pbp("render", short[0]["id"], short[1]["id"], "--views", "map", "--workers", 1, "--data", own)
    assert (result.exit_code, files_of(own)) == (1, [f"{short[1]['id']}.map.mp4", f"{short[1]['id']}.parquet"])
    assert f"FAILED {short[0]['id']}: {said}" in result.stderr


def test_a_full_disk_says_so(own, short, monkeypatch):
    monkeypatch.setattr("pathlib.Path.write_bytes", lambda *_: open("/dev/full", "wb", 0).write(b"x"))  # noqa: SIM115, PTH123
    assert "No space left on device. Free some space" in refusal("render", short[0]["id"], "--data", own)
    assert files_of(own) == []


@pytest.mark.slow
def test_missing_gl_names_the_packages(own, short):
    no_drivers = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nowhere.json"}
    done = subprocess.run(
        [BIN / "pbp", "render", short[0]["id"], "--data", own], env=no_drivers, capture_output=True, text=True
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "apt-get install libegl1" in done.stderr


def test_other_mistakes(small):
    name = DatasetReader.open(small).recording_ids()[0]
    assert "has no recording 'nobody'" in refusal("render", "nobody", "--data", small)
    assert "ego, third, map" in refusal("render", name, "--views", "top", "--data", small)
    assert "Choose from: embedded, omnigibson" in refusal("render", name, "--backend", "blender", "--data", small)
    assert "8, 30" in refusal("render", name, "--fps", 25, "--data", small)
    with pytest.raises(ValueError, match="from 1 to 1024"):
        pbp_dataset.frames(name, 0, data=small)
