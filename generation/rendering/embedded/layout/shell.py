"""A room's floor, walls and ceiling. They face inwards only, so a camera above them sees in."""

from collections.abc import Iterator
from itertools import pairwise, product
from math import ceil
from typing import NamedTuple

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import Part, colour
from generation.rendering.embedded.layout.decoration import ornaments_of
from generation.rendering.embedded.layout.furniture import STAND_IN_COLOURS
from generation.rendering.embedded.layout.geometry import (
    CEILING,
    DOOR_HEIGHT,
    DOOR_WIDTH,
    WALL_THICKNESS,
    Wall,
    walls_of,
)
from generation.rendering.embedded.layout.home import FurnishedRoom

# Light is baked into vertices, so large faces are cut: into cells, and walls into bands that end at these heights.
CELL = 0.65
WALL_BANDS = (0.6, 1.15, 1.75, CEILING)
TILED_UP_TO = 1.15  # on the walls of a tiled room
PATCH = 1.3
SKIRTING_HEIGHT = 0.09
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
    """Returns its ceiling, walls and ornaments."""
    parts = [_ceiling(room)]
    parts += [part for ornament in ornaments_of(room) for part in ornament.parts]
    for span in wall_spans(room):
        parts += _wall_bands(span, is_tiled=room.kind in LOOKS["tiled_rooms"])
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


def _wall_bands(span: WallSpan, is_tiled: bool) -> Iterator[Part]:
    # A sliver is stretched to each band's height, so that a band is cut along its length only.
    sliver_height = 1e-3
    sliver = _strip(span, 0, sliver_height, CELL)
    tops = [height for height in WALL_BANDS if height > span.bottom]
    for low, high in pairwise([span.bottom, *tops]):
        stretch = np.diag([1, 1, (high - low) / sliver_height])
        role = "tiles" if is_tiled and high <= TILED_UP_TO else "wall"
        yield _surface(sliver.moved((0, 0, low), stretch), role)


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


def floor_of(room: FurnishedRoom) -> Iterator[Part]:
    """In patches of a few cells each."""
    extent = room.floor.grown(WALL_THICKNESS / 2)
    xs = np.linspace(extent.left, extent.right, ceil(extent.width / PATCH) + 1)
    ys = np.linspace(extent.near, extent.far, ceil(extent.depth / PATCH) + 1)
    for (left, right), (near, far) in product(pairwise(xs), pairwise(ys)):
        patch = meshes.sheet((left, near, 0), (right - left, 0, 0), (0, far - near, 0), CELL)
        yield _surface(patch, _flooring(room))


def _flooring(room: FurnishedRoom) -> str:
    """A garden is paved, since a lawn would say that it is summer."""
    return "tiles" if room.kind in ("garden", *LOOKS["tiled_rooms"]) else "boards"


def _surface(mesh: meshes.Mesh, role: str) -> Part:
    return Part(mesh, colour(STAND_IN_COLOURS[role]), role=role)
