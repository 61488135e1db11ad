"""`load(..., frames=N)`, and the channels, objects and cameras that go with the frames."""

import pickle

import datasets
import numpy as np
import pytest
from PIL import Image
from support import python

import pbp_dataset
from pbp_core.support.errors import UserError
from pbp_core.tracks import TRACKS

CONFIGS = [config for track in TRACKS if track.has_video for config in (track.point_configs[0], *track.pools)]


def shows(pictures, recording_id, data, **options):
    return np.array_equal(pictures, pbp_dataset.frames(recording_id, 2, data=data, size=32, **options))


@pytest.fixture(scope="module")
def pictured(small):
    return pbp_dataset.load("action", "shot_1[1:3]", small, frames=2, size=32, sampling="key")


def test_a_row_and_its_demonstrations_have_their_own_pictures(pictured, small):
    row = pictured[1]
    for recording in row, *row["demonstrations"]:
        assert isinstance(recording["frames"][0], Image.Image)
        assert shows(recording.pop("frames"), recording["id"], small, sampling="key")
    assert row == pbp_dataset.load("action", "shot_1", small)[2]


@pytest.mark.parametrize("config", CONFIGS)
def test_every_split_of_every_track_names_the_right_recordings_and_draws_none_unasked(small, config, monkeypatch):
    monkeypatch.setattr("pbp_dataset.videos.video_store.VideoStore.frames", lambda self, name, *_: 1 / 0)
    for rows in pbp_dataset.load(config, data=small, frames=2).values():
        stored = rows.data.table.slice(len(rows) - 1).to_pylist()[0]
        for shown in stored, *stored.get("demonstrations", []):
            assert shown["frames"] == [{"bytes": None, "path": f"pbp:{shown['id']}"}]
        assert rows["id"][-1] == stored["id"]


def test_the_pictures_survive_what_users_do_to_a_dataset(pictured):
    name, expected = pictured["id"][1], np.array(pictured[1]["frames"])
    for rows in (
        pictured.select([1]).flatten_indices(),
        pictured.filter(lambda row: row["id"] == name).select_columns("frames"),
        pictured.map(lambda row: {"words": len(row["instruction"])}).skip(1),
        pictured.map(lambda row: {"frames": [frame.copy() for frame in row["frames"]]}).skip(1),
        pictured.map(lambda row: row | {"width": row["frames"][0].width}).skip(1),
        pictured.map(lambda rows: {"frames": rows["frames"]}, batched=True).skip(1),
        pictured.with_format("numpy").skip(1),
        pictured.to_iterable_dataset().skip(1),
        pickle.loads(pickle.dumps(pictured.skip(1))),
    ):
        assert np.array_equal(next(iter(rows))["frames"], expected)
    assert pictured.map(lambda row: {"frames": np.array(row["frames"])})[1]["frames"] == expected.tolist()
    stock = pictured.map(lambda row: {"pictures": row["frames"]}, remove_columns=["frames", "demonstrations"])
    assert stock.features["pictures"] == datasets.List(datasets.Image())


@pytest.mark.parametrize(
    ("config", "options", "said"),
    [
        ("preferences", {"frames": 2}, "no recordings to draw"),
        ("action", {"frames": 0}, "from 1 to 1024"),
        ("action", {"frames": True}, "whole number"),
        ("action", {"frames": 2, "size": 5}, "from 16"),
        ("action", {"frames": 2, "sampling": "random"}, "even, key"),
        ("action", {"size": 224}, "Add `frames=8`"),
        ("frames", {}, "pbp render --frames"),
    ],
)
def test_a_mistake_is_refused_before_any_row_is_read(small, config, options, said):
    with pytest.raises(UserError, match=said):
        pbp_dataset.load(config, data=small, **options)


@pytest.mark.slow
def test_workers_draw_though_another_library_opened_mesa_and_their_parent_never_drew(small):
    code = f"""
import moderngl, numpy, torch
other = moderngl.create_context(330, standalone=True, backend="egl")
import pbp_dataset
rows = pbp_dataset.load("action", "shot_0[:2]", {str(small)!r}, frames=2, size=32)
loaded = list(torch.utils.data.DataLoader(rows, collate_fn=list, num_workers=1, timeout=170))
print([numpy.array_equal(row["frames"], own["frames"]) for [row], own in zip(loaded, rows, strict=True)])
"""
    assert python(code, LP_NUM_THREADS="2", PBP_FRAME_CACHE_GB="0").strip() == "[True, True]"


def test_channels_objects_and_cameras_are_of_the_same_frames(small, short):
    call = {"id": short[0]["id"], "count": 3, "data": small, "sampling": "key"}
    depth, segmentation = (pbp_dataset.frames(**call, size=64, channel=name) for name in ("depth", "segmentation"))
    assert (depth.shape, depth.dtype, segmentation.shape) == ((3, 64, 64), np.float32, (3, 64, 64))
    numbers = pbp_dataset.frame_indices(**call)
    seen = pbp_dataset.objects(**call, size=64).to_pylist()
    assert seen
    for thing in seen:
        assert (segmentation[numbers.index(thing["frame"])] == thing["segment"]).sum() == thing["pixels"]
    cameras = pbp_dataset.cameras(**call, size=64)
    assert cameras["frame"].to_pylist() == numbers
    assert cameras["intrinsics"][0].as_py()[0][2] == pytest.approx(31.5)


@pytest.mark.parametrize(
    ("options", "said"), [({"backend": "omnigibson"}, "cannot give depth"), ({"view": "map"}, "diagram")]
)
def test_what_has_no_geometry_says_so(small, short, options, said):
    for ask in pbp_dataset.objects, pbp_dataset.cameras, lambda *a, **k: pbp_dataset.frames(*a, channel="depth", **k):
        with pytest.raises(UserError, match=said):
            ask(short[0]["id"], data=small, **options)
