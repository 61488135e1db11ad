"""What is kept on disk of a scene gives the same pictures, and is never trusted when damaged or outdated."""

import os
from collections import OrderedDict

import pytest

from generation.rendering.embedded import scene_cache
from generation.rendering.embedded.drawing import baked_room
from generation.rendering.embedded.drawing.canvas import shared_canvas
from generation.rendering.embedded.episode_renderer import EpisodeRenderer, load_scene
from generation.rendering.embedded.layout import home


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "assets")
    scene_cache._folder.cache_clear()
    yield tmp_path / "assets"
    scene_cache._folder.cache_clear()


@pytest.mark.slow
def test_a_scene_from_disk_gives_the_same_pixels_without_being_laid_out_or_baked(assets, short, monkeypatch):
    def as_a_new_process():
        home.home_for.cache_clear()
        load_scene.cache_clear()
        with shared_canvas() as canvas:
            monkeypatch.setattr(canvas, "_drawables", OrderedDict())
            monkeypatch.setattr(canvas, "_cached_bytes", 0)
        episode = EpisodeRenderer(short[0], 8)
        return episode.array(episode.key_frames(4), "third", 96)

    fresh = as_a_new_process()
    assert len(list(assets.rglob("layout"))) == 1
    monkeypatch.delattr(baked_room, "bake")
    monkeypatch.delattr(home, "lay_out")
    assert (as_a_new_process() == fresh).all()


@pytest.mark.parametrize("damage", ["cut", "empty", "flipped", "swapped"])
def test_a_damaged_entry_is_made_again(assets, damage):
    for name in "ab":
        scene_cache.cached(name, name.encode)
    [path] = assets.rglob("a")
    whole = path.read_bytes()
    other = path.with_name("b").read_bytes()
    path.write_bytes({"cut": whole[:-1], "empty": b"", "flipped": whole[:-1] + b"c", "swapped": other}[damage])
    assert scene_cache.cached("a", lambda: b"again") == b"again"
    assert scene_cache.cached("a", pytest.fail) == b"again"


def test_a_cache_that_cannot_be_written_is_done_without(assets):
    assets.write_text("A file is in the folder's way.")
    assert scene_cache.cached("a", lambda: b"made") == b"made"


def test_a_changed_source_gets_new_entries_and_few_old_ones_stay(assets, tmp_path, monkeypatch):
    source = tmp_path / "source" / "data" / "furniture.yaml"
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(scene_cache, "SOURCES", [tmp_path / "source"])
    for number, text in enumerate("abcde"):
        source.write_text(text)
        scene_cache._folder.cache_clear()
        assert scene_cache.cached("entry", text.encode) == text.encode()
        os.utime(scene_cache._folder(), (number, number))
    assert sorted(path.read_bytes()[-1:] for path in assets.rglob("entry")) == [b"c", b"d", b"e"]
