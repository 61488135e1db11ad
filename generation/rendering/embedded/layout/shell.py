"""A room's floor, walls and ceiling. They face inwards only, so a camera above them sees in."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import OPAQUE, Colour, Part, colour
from generation.rendering.embedded.layout.geometry import ROUNDING, Wall, walls_of
from generation.rendering.embedded.layout.home import CEILING, DOOR_HEIGHT, DOOR_WIDTH, WALL_THICKNESS, FurnishedRoom

# Light is baked into vertices, so large faces are cut: into cells, and walls into bands that end at these heights.
CELL = 0.5
WALL_BANDS = (0.6, 1.15, 1.75, CEILING)
SHADOW_REACH = 1.3  # further from the walls the light is even, so boards need no cuts
BOARD = (1.5, 0.28)
TILE = (0.5, 0.5)
SKIRTING_HEIGHT = 0.09
LAWN = colour("#6aa84f")
SKY = colour("#a9d8fa")
TRIM = colour("#f7f5f0")
UNSHADED = frozenset(["glow"])


class WallSpan(NamedTuple):
    """A stretch of a wall, from `start` to `end` along it. Above a doorway, its `bottom` is not the floor."""

    wall: Wall
    start: float
    end: float
    bottom: float

    @property
    def is_above_doorway(self) -> bool:
        return self.bottom > 0


def wall_spans(room: FurnishedRoom) -> Iterator[WallSpan]:
    for wall in walls_of(room.floor).values():
        direction = np.subtract(wall.point(1, 0), wall.start)
        masonry = wall.rect(0, wall.length, -WALL_THICKNESS, 0)
        centres = [doorway.centre for doorway in room.doorways if masonry.contains(doorway.centre)]
        start = 0.0
        for along in sorted(float(direction @ np.subtract(centre, wall.start)) for centre in centres):
            left, right = along - DOOR_WIDTH / 2, along + DOOR_WIDTH / 2
            yield WallSpan(wall, start, left, 0)
            yield WallSpan(wall, left, right, DOOR_HEIGHT)
            start = right
        yield WallSpan(wall, start, wall.length, 0)


def shell_of(room: FurnishedRoom) -> list[Part]:
    parts = [*_floor(room), _ceiling(room)]
    for span in wall_spans(room):
        parts += _wall_bands(span, colour(room.palette["wall"]))
        if span.is_above_doorway:
            parts += _door_frame(span)
        else:
            parts.append(_skirting(span))
    return parts


def _ceiling(room: FurnishedRoom) -> Part:
    floor = room.floor
    sheet = meshes.sheet((floor.left, floor.near, CEILING), (0, floor.depth, 0), (floor.width, 0, 0))
    return Part(sheet, SKY if room.kind == "garden" else TRIM, UNSHADED)


def _strip(span: WallSpan, out: float, height: float, cell: float) -> meshes.Mesh:
    """An upright sheet on the floor, as long as the span, and so far `out` from the wall."""
    across = np.subtract(span.wall.point(span.end, 0), span.wall.point(span.start, 0))
    return meshes.sheet((*span.wall.point(span.start, out), 0), (*across, 0), (0, 0, height), cell)


def _wall_bands(span: WallSpan, paint: Colour) -> Iterator[Part]:
    # A sliver is stretched to each band's height, so that a band is cut along its length only.
    sliver_height = 1e-3
    sliver = _strip(span, 0, sliver_height, CELL * 1.2)
    tops = [height for height in WALL_BANDS if height > span.bottom]
    for low, high in pairwise([span.bottom, *tops]):
        stretch = np.diag([1, 1, (high - low) / sliver_height])
        yield Part(sliver.moved((0, 0, low), stretch), paint)


def _skirting(span: WallSpan) -> Part:
    return Part(_strip(span, 0.006, SKIRTING_HEIGHT, CELL * 4), TRIM)


def _door_frame(span: WallSpan) -> list[Part]:
    wall, start, end, height = span
    posts = [_trim(wall, middle - 0.04, middle + 0.04, 0, height) for middle in (start - 0.035, end + 0.035)]
    lintel = _trim(wall, start - 0.075, end + 0.075, height - 0.005, height + 0.07)
    return [*posts, lintel]


def _trim(wall: Wall, start: float, end: float, bottom: float, top: float) -> Part:
    rect = wall.rect(start, end, -WALL_THICKNESS / 2, 0.012)
    box = meshes.box((rect.width, rect.depth, top - bottom))
    return Part(box.moved((*rect.centre, (bottom + top) / 2)), TRIM, UNSHADED)


def _floor(room: FurnishedRoom) -> Iterator[Part]:
    """Chequered tiles, or staggered boards of random shades."""
    rng = Random(room.id)
    tiled = room.kind in LOOKS["tiled_rooms"]
    palette = "tiles" if tiled else "boards"
    plain = LAWN if room.kind == "garden" else colour(room.palette[palette])
    length, width = TILE if tiled else BOARD
    extent = room.floor.grown(WALL_THICKNESS / 2)
    evenly_lit = room.floor.grown(-SHADOW_REACH)
    for row, y in enumerate(np.arange(extent.near, extent.far - ROUNDING, width)):
        stagger = 0 if tiled else rng.random() * length
        for column, x in enumerate(np.arange(extent.left - stagger, extent.right - ROUNDING, length)):
            left, right = max(x, extent.left), min(x + length, extent.right)
            darkness = (row + column) % 2 if tiled else rng.random() * 1.5
            is_evenly_lit = all(evenly_lit.contains((end, y + width / 2)) for end in (left, right))
            cell = np.inf if is_evenly_lit else CELL * 1.5
            board = meshes.sheet((left, y, 0), (right - left, 0, 0), (0, min(width, extent.far - y), 0), cell)
            yield Part(board, _shaded(plain, 1 - 0.09 * darkness))


def _shaded(tint: Colour, brightness: float) -> Colour:
    *rgb, _ = tint
    return (*(round(channel * brightness) for channel in rgb), OPAQUE)
