"""Textures, colours and tags, on a few plain shapes."""

from itertools import combinations
from math import dist

import numpy as np
import pytest

from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import read_shape
from generation.rendering.embedded.drawing.ambience import ROLES, ambience_for, colours_in
from generation.rendering.embedded.drawing.cameras import looking
from generation.rendering.embedded.drawing.canvas import Drawable, Lighting, shared_canvas
from generation.rendering.embedded.drawing.culling import Region
from generation.rendering.embedded.drawing.scene_renderer import DARK_ROOM
from generation.rendering.embedded.drawing.shaders import FORMULAS, PLAIN
from generation.rendering.embedded.drawing.vertices import packed

WALL = "slab {} -3000 3000 0 1 -3000 3000 glow"
AMBIENCES = [ambience_for(str(number)) for number in range(200)]
STAND_INS = dict.fromkeys(LOOKS["palettes"], "black")
PLAIN_LIGHT = Lighting()


def facing_the_wall(metres):
    return looking(np.array([0, -metres, 0]), np.array([0, 1, 0]), 60).matrix


def picture(shape, lighting=PLAIN_LIGHT, metres=1.0, size=128):
    with shared_canvas() as canvas:
        canvas.begin(facing_the_wall(metres), size)
        canvas.light(lighting)
        canvas.draw(Drawable(canvas, packed(read_shape(shape, palette=STAND_INS).parts)), np.eye(4))
        return canvas.finish()[..., :3].astype(float)


def textured(texture, **options):
    return picture(WALL.format("#c8c8c8") + f" texture={texture}", **options)


def test_each_texture_has_a_pattern_of_its_own_that_keeps_the_colour():
    pictures = {texture: textured(texture, size=256) for texture in FORMULAS}
    for texture, pixels in pictures.items():
        assert (pixels.std() > 1) == (texture != PLAIN), texture
        assert 175 < pixels.mean() <= 200, texture
    for first, second in combinations(pictures.values(), 2):
        assert np.abs(first - second).mean() > 2


def test_a_weave_too_fine_for_the_pixels_fades_and_does_not_shimmer():
    assert textured("fabric", metres=5).std() < 0.5


def test_an_unknown_texture_is_named_with_those_that_exist():
    with pytest.raises(ValueError, match=r"'marble'.*stone"):
        textured("marble")


def test_a_role_takes_the_recordings_colour_and_other_parts_keep_theirs():
    colours = colours_in("kitchen_0", AMBIENCES[0])
    lighting = Lighting(colours=colours)
    painted = picture(WALL.format("paint"), lighting)
    assert np.allclose(painted, np.multiply(colours[ROLES.index("paint")], 255), atol=1)
    assert np.allclose(picture(WALL.format("#b0483a"), lighting), (0xB0, 0x48, 0x3A), atol=1)


def test_no_lit_wall_is_as_dark_as_any_unlit_one():
    wall = ROLES.index("wall")
    lit = [np.dot(ambience.light, colours_in("bedroom_0", ambience)[wall]) for ambience in AMBIENCES]
    unlit = [np.dot(DARK_ROOM, colours_in("bedroom_0", ambience)[wall]) for ambience in AMBIENCES]
    assert min(lit) > 1.5 * max(unlit)


def test_wooden_furniture_stands_out_from_the_floorboards():
    for ambience in AMBIENCES:
        colours = dict(zip(ROLES, colours_in("bedroom_0", ambience), strict=True))
        assert dist(colours["wood"], colours["boards"]) > 0.15


@pytest.mark.parametrize("size", [16, 97, 224, 600])
def test_a_room_keeps_to_its_region_at_any_size(size):
    right_half = Lighting(Region(256, 0, 512, 512))
    is_wall = picture(WALL.format("red"), right_half, size=size)[..., 0] == 255
    assert is_wall.shape == (size, size)
    assert is_wall[:, size // 2 :].all()
    assert not is_wall[:, : size // 2].any()


def test_glass_is_a_surface_except_before_what_is_seen_through_it_and_steam_is_none():
    behind = read_shape("slab red -3000 0 0 1 -3000 3000\nslab red 0 3000 0 1 -3000 3000").parts
    glass = read_shape("slab #ffffff80 -3000 3000 -11 -10 -3000 3000").parts
    steam = read_shape("slab #ffffff80 -3000 3000 -21 -20 -3000 3000 glow").parts
    with shared_canvas() as canvas:
        canvas.begin(facing_the_wall(1), 64, geometry=True)
        canvas.light(PLAIN_LIGHT)
        canvas.draw(Drawable(canvas, packed(behind + glass + steam, tags=[255, 700, 3, 4])), np.eye(4))
        tags, depth = canvas.finish_geometry([700])
    assert (tags == [3] * 32 + [700] * 32).all()
    assert np.allclose(depth, [0.89] * 32 + [1] * 32, atol=1e-4)
