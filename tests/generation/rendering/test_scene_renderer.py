"""Whole recordings: sizes, segmentation, and light and colours."""

import re
from collections import OrderedDict
from itertools import combinations

import numpy as np
import pytest
from embreex import mesh_construction, rtcore_scene
from PIL import Image

from generation.rendering.assets.meshes import joined
from generation.rendering.embedded import scene_cache
from generation.rendering.embedded.drawing import baked_room
from generation.rendering.embedded.drawing.ambience import ambience_for
from generation.rendering.embedded.drawing.canvas import shared_canvas
from generation.rendering.embedded.drawing.items import robot_items, room_items
from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.support.media import VIEWS

pytestmark = pytest.mark.slow


@pytest.fixture
def episode(rows):
    return EpisodeRenderer(rows["option"][0], 8)


def key_frame(episode, view="ego", size=512):
    (pixels,) = episode.frames(episode.key_frames(1), view, size)
    return pixels[..., :3]


@pytest.mark.parametrize("view", VIEWS)
def test_every_size_shows_the_same_picture(episode, view):
    full = Image.fromarray(key_frame(episode, view))
    for size in (97, 224, 700):
        resized = np.asarray(full.resize((size, size), Image.Resampling.BOX), float)
        assert np.abs(key_frame(episode, view, size) - resized).mean() < 8
    assert key_frame(episode, view, 16).shape == (16, 16, 3)


def test_decimation_leaves_the_picture_as_it_was(episode, monkeypatch):
    indices = np.linspace(0, len(episode) - 1, 12).astype(int).tolist()
    thin = np.array(list(episode.frames(indices, "ego", 224)), int)
    monkeypatch.setattr(scene_cache, "cached", lambda name, make: make())
    monkeypatch.setattr(baked_room, "decimated", lambda parts, light: parts)
    with shared_canvas() as canvas:
        monkeypatch.setattr(canvas, "_drawables", OrderedDict())
    whole = np.array(list(episode.frames(indices, "ego", 224)), int)
    changed = np.abs(thin - whole).max(axis=3) > 30
    assert changed.mean(axis=(1, 2)).max() < 0.003


def test_furniture_does_not_hide_the_robot_from_the_third_person_camera(rows):
    at_the_fridge = [row for row in rows["option"] if any("open fridge" in action for action in row["actions"])]
    for row in at_the_fridge[:4]:
        episode = EpisodeRenderer(row, 8)
        for now in map(episode.moment, episode.key_frames(4)):
            with episode._posed(now) as canvas:
                assert episode.scene.geometry(canvas, *episode._view(now, "third"), ["robot"], 224)[1].sum() > 500
    assert at_the_fridge


def test_one_home_has_many_looks_from_one_baking(episode, monkeypatch):
    key_frame(episode, "third", 64)
    monkeypatch.setattr(baked_room, "BakedRoom", lambda *_: pytest.fail("It was loaded again."))

    def look(seed):
        episode.ambience = ambience_for(seed)
        return key_frame(episode, "third", 64).astype(float)

    assert (look("a") == look("a")).all()
    for first, second in combinations(map(look, "abcd"), 2):
        assert np.abs(first - second).mean() > 5


@pytest.mark.parametrize("view", VIEWS)
def test_choosing_the_faces_in_view_leaves_the_picture_as_it_was(rows, view, monkeypatch):
    def pictures():
        episode = EpisodeRenderer(rows["option"][0], 8)
        return np.array(list(episode.frames(range(0, len(episode), len(episode) // 6), view, 224)))

    chosen = pictures()
    with shared_canvas() as canvas:
        monkeypatch.setattr(canvas, "_drawables", OrderedDict())
    monkeypatch.setattr(baked_room.BakedRoom, "choose_faces_in", lambda room, frustum: room.spans)
    assert (pictures() != chosen).any(axis=3).mean() < 1e-4


@pytest.mark.parametrize("action", ["fill cup", "fill bowl", "wash .* quickly", "wash (mug|bowl|teacup)_1$"])
def test_the_taps_stream_never_passes_through_an_object(all_rows, action):
    row = next(row for row in all_rows if any(re.match(action, step) for step in row["actions"]))
    episode = EpisodeRenderer(row, 8)
    number = next(number for number, step in enumerate(row["actions"]) if re.match(action, step))
    ends = set()
    for now in (now for now in episode.moments() if now.step == number):
        with episode._posed(now):
            room = episode.home.room_at(now.pose.base)
            [sink] = [piece for piece in room.pieces if now.state.power.get(piece.id) and piece.kind == "sink"]
            *objects, tap = (
                *robot_items(episode.physics, now.state, ()),
                *room_items(episode.physics, now.state, room, [sink]),
            )
        (_, _, bottom), (_, _, top) = max(tap.parts(), key=lambda part: part.bounds[1][2]).bounds
        ends.add(bottom)
        solids = [
            part.mesh.moved(item.place[:3, 3], item.place[:3, :3])
            for item in objects
            for part in item.parts()
            if item.owner in now.state.looks and "glow" not in part.flags
        ]
        # Embree is the judge, since the renderer does not use it for this.
        scene, mesh = rtcore_scene.EmbreeScene(), joined(solids)
        mesh_construction.TriangleMesh(scene, mesh.points.astype("f4"), mesh.faces.astype("i4"))
        x, y, _ = sink.to_world(sink.point("spout"))
        [clear] = scene.run(np.array([[x, y, top]], "f4"), np.array([[0, 0, -1]], "f4"), query="DISTANCE")
        assert clear > top - bottom - 0.004
    assert len(ends) > 1 or not now.state.held
