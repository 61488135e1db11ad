"""The frame cache changes no pixel, and keeps to its limit."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

import pbp_dataset
from generation.rendering.embedded.renderer import EmbeddedRenderer
from pbp_core.support.errors import UserError
from pbp_dataset.videos import frame_cache, video_store


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setattr(frame_cache, "_folder", lambda: tmp_path)
    return lambda: sorted(tmp_path.glob("*/*"))


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, 1000, np.uint8)


def test_each_call_has_its_own_entry_with_the_pixels_that_are_drawn(small, short, entries, monkeypatch):
    first = {"id": short[0]["id"], "count": 2, "size": 32, "data": small}
    changes = [{}, {"id": short[1]["id"]}, {"count": 3}, {"size": 33}, {"view": "third"}, {"sampling": "key"}]
    changes += [{"indices": [1, 2]}, {"indices": [2, 1]}, {"channel": "depth"}, {"channel": "segmentation"}]
    drawn = [pbp_dataset.frames(**first | change) for change in changes]
    assert len(entries()) == len(changes)
    monkeypatch.setattr(video_store, "draw_frames", lambda *_: 1 / 0)
    for change, expected in zip(changes, drawn, strict=True):
        np.testing.assert_array_equal(pbp_dataset.frames(**first | change), expected, strict=True)
    pbp_dataset.frames(**first)[:] = 0
    assert pbp_dataset.frames(**first).any()
    monkeypatch.setattr(EmbeddedRenderer, "pixel_key", lambda self: "another driver")
    with pytest.raises(ZeroDivisionError):
        pbp_dataset.frames(**first)


def test_a_damaged_or_misplaced_entry_is_drawn_again(entries):
    frame_cache.cached(2, lambda: noise(2))
    [other] = entries()
    frame_cache.cached(1, lambda: noise(1))
    [path] = set(entries()) - {other}
    sound = path.read_bytes()
    flipped = [sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :] for at in Random(0).sample(range(len(sound)), 30)]
    for content in *flipped, b"", sound[:-1], other.read_bytes():
        path.write_bytes(content)
        assert (frame_cache.cached(1, lambda: noise(1)) == noise(1)).all()
        assert path.read_bytes() == sound


def test_writers_together_keep_to_the_limit(entries, monkeypatch):
    monkeypatch.setenv("PBP_FRAME_CACHE_GB", "0.00001")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: frame_cache.cached(key, lambda: noise(key)), range(40)))
    assert 7000 < sum(path.stat().st_size for path in entries()) <= 10_000


def test_no_cache_a_wrong_limit_and_a_cache_out_of_reach(entries, monkeypatch, tmp_path):
    monkeypatch.setenv("PBP_FRAME_CACHE_GB", "0")
    frame_cache.cached(1, lambda: noise(1))
    assert not entries()
    monkeypatch.setenv("PBP_FRAME_CACHE_GB", "lots")
    with pytest.raises(UserError, match="number of gigabytes"):
        frame_cache.cached(1, lambda: noise(1))
    monkeypatch.delenv("PBP_FRAME_CACHE_GB")
    (tmp_path / "file").touch()
    monkeypatch.setattr(frame_cache, "_folder", lambda: tmp_path / "file")
    assert (frame_cache.cached(1, lambda: noise(1)) == noise(1)).all()
