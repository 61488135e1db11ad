"""Depth, segmentation, boxes and cameras agree with the colour frames, with each other and with the home."""

from dataclasses import replace

import numpy as np
import pytest

from generation.rendering.assets.props import model_of
from generation.rendering.assets.shapes import bounds_of
from generation.rendering.backends import renderer_for
from generation.rendering.embedded.layout.furniture import DOOR_LEAF
from generation.rendering.embedded.layout.geometry import CEILING
from generation.rendering.renderer import Capability
from pbp_core.support.errors import UserError
from pbp_core.world.steps import kind_of

pytestmark = pytest.mark.slow
SLACK = 0.004  # metres
VIEWS_AND_SIZES = [("ego", 224), ("ego", 97), ("third", 301)]


@pytest.fixture
def episode(rows):
    return renderer_for().episode(rows["option"][0], 8)


def points_in_the_home(depth, camera):
    rows, columns = np.indices(depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(camera["intrinsics"]).T
    pose = np.array(camera["pose"])
    return (rays * depth[..., None]) @ pose[:3, :3].T + pose[:3, 3]


def lies_on(episode, now, thing, points):
    """Whether all points lie within the thing's model, where the motion has put it."""
    if thing in now.state.resting:
        model = model_of(kind_of(thing))
        x, y, z = (points - now.state.resting[thing][:3]).T
        return (np.hypot(x, y) < model.radius + SLACK).all() and (
            abs(z - model.height / 2) < model.height / 2 + SLACK
        ).all()
    if thing == now.state.held:
        model = model_of(kind_of(thing))
        with episode._posed(now):
            centre = episode.physics.transform_of("held")[:3, 3]
        return (np.linalg.norm(points - centre, axis=1) < np.hypot(model.radius, model.height / 2) + SLACK).all()
    piece = episode.home.pieces[thing]
    if piece.kind == "floor":
        return (abs(points[:, 2]) < 0.02).all()
    low, high = bounds_of(piece.shape.parts)
    slack = DOOR_LEAF if now.state.doors.get(thing) else SLACK
    own = (points - (*piece.origin, 0)) @ piece.rotation
    return ((own > low - slack) & (own < high + slack)).all()


@pytest.mark.parametrize(("view", "size"), VIEWS_AND_SIZES)
def test_depth_put_back_through_the_cameras_lands_on_the_things_that_the_segmentation_names(episode, view, size):
    indices = episode.key_frames(6)
    depths, segmentations = (episode.array(indices, view, size, channel) for channel in ("depth", "segmentation"))
    assert (depths.dtype, depths.shape, segmentations.shape) == (np.float32, (6, size, size), (6, size, size))
    objects = episode.objects(indices, view, size).to_pylist()
    cameras = episode.cameras(indices, view, size).to_pylist()
    for index, depth, segmentation, camera in zip(indices, depths, segmentations, cameras, strict=True):
        points = points_in_the_home(depth, camera)
        assert (depth > 0).mean() > 0.999
        assert -SLACK < points[..., 2].min() < points[..., 2].max() < CEILING + SLACK
        listed = [seen for seen in objects if seen["frame"] == index]
        assert {seen["segment"] for seen in listed} == set(np.unique(segmentation)) - {0}
        for seen in listed:
            mask = segmentation == seen["segment"]
            assert lies_on(episode, episode.moment(index), seen["thing"], points[mask]), seen
            x0, y0, x1, y1 = seen["box"]
            box = mask[y0:y1, x0:x1]
            assert box.sum() == mask.sum() == seen["pixels"]
            assert all(edge.any() for edge in (box[0], box[-1], box[:, 0], box[:, -1]))
    assert {seen["thing"] in episode.home.pieces for seen in objects} == {True, False}


@pytest.mark.parametrize(("view", "size"), VIEWS_AND_SIZES)
def test_a_things_segment_is_the_pixels_that_change_colour_without_it(episode, view, size, monkeypatch):
    index = next(index for index in episode.key_frames(12) if episode.moment(index).state.held)
    now = episode.moment(index)
    mask = episode.geometry(index, view, size).segmentation == episode.things.index(now.state.held) + 1
    before = episode.array([index], view, size)
    monkeypatch.setattr(episode, "moment", lambda _: now._replace(state=replace(now.state, held="")))
    [changed] = (episode.array([index], view, size) != before).any(axis=3)
    assert mask.any()
    assert (changed == mask).all()


def test_what_cannot_be_given_is_refused(episode):
    for ask in (episode.objects, episode.cameras, lambda *given: episode.array(*given, channel="depth")):
        with pytest.raises(UserError, match="map view is a diagram"):
            ask([0], "map")
    with pytest.raises(UserError, match="Unknown channel 'normals'"):
        episode.array([0], "ego", channel="normals")
    with pytest.raises(UserError, match="omnigibson back end cannot give depth"):
        renderer_for("omnigibson").require(Capability.GEOMETRY, "")
