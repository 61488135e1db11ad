"""A room's floor, walls and ceiling. They face inwards only, so a camera above them sees in."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import Colour, Part, colour
from generation.rendering.embedded.layout.furnishing import Wall, walls_of
from generation.rendering.embedded.layout.home import CEILING, DOOR_HEIGHT, DOOR_WIDTH, WALL, Space

CELL = 0.5
WALL_BANDS = (0.6, 1.15, 1.75, CEILING)
SHADOW_REACH = 1.3  # further from the walls the light is even, so boards need no cuts
BOARD = (1.5, 0.28)
TILE = (0.5, 0.5)
LAWN, SKY, TRIM = colour("#6aa84f"), colour("#a9d8fa"), colour("#f7f5f0")


def wall_spans(room: Space) -> Iterator[tuple[Wall, float, float, float]]:
    """Each stretch of wall: from, to, and the height at which it begins."""
    for wall in walls_of(room.floor):
        axis = np.subtract(wall.point(1, 0), wall.start)
        doors = [
            float(axis @ np.subtract(way.centre, wall.start))
            for way in room.doorways
            if wall.rect(0, wall.length, -WALL, 0).contains(way.centre)
        ]
        left = 0.0
        for door in sorted(doors):
            yield wall, left, door - DOOR_WIDTH / 2, 0
            yield wall, door - DOOR_WIDTH / 2, door + DOOR_WIDTH / 2, DOOR_HEIGHT
            left = door + DOOR_WIDTH / 2
        yield wall, left, wall.length, 0


def shell_of(room: Space) -> list[Part]:
    parts = list(_floor(room))
    left, near, right, far = room.floor
    ceiling = meshes.sheet((left, near, CEILING), (0, far - near, 0), (right - left, 0, 0))
    parts.append(Part(ceiling, SKY if room.kind == "garden" else TRIM, frozenset(["glow"])))
    for wall, start, end, bottom in wall_spans(room):
        across = (*np.subtract(wall.point(end, 0), wall.point(start, 0)), 0)
        heights = [bottom, *(height for height in WALL_BANDS if height > bottom)]
        for low, high in pairwise(heights):
            face = meshes.sheet((*wall.point(start, 0), 0), across, (0, 0, 1e-3), CELL * 1.2)
            parts.append(
                Part(face.moved((0, 0, low), np.diag([1, 1, (high - low) / 1e-3])), colour(room.palette["wall"]))
            )
        if bottom:
            parts += [_trim(wall, x - 0.04, x + 0.04, 0, bottom) for x in (start - 0.035, end + 0.035)]
            parts.append(_trim(wall, start - 0.075, end + 0.075, bottom - 0.005, bottom + 0.07))
        else:
            parts.append(Part(meshes.sheet((*wall.point(start, 0.006), 0), across, (0, 0, 0.09), CELL * 4), TRIM))
    return parts


def _trim(wall: Wall, start: float, end: float, bottom: float, top: float) -> Part:
    rect = wall.rect(start, end, -WALL / 2, 0.012)
    size = (rect.right - rect.left, rect.far - rect.near, top - bottom)
    return Part(meshes.box(size).moved((*rect.centre, (bottom + top) / 2)), TRIM, frozenset(["glow"]))


def _floor(room: Space) -> Iterator[Part]:
    rng, tiled = Random(room.id), room.kind in LOOKS["tiled_rooms"]
    base = LAWN if room.kind == "garden" else colour(room.palette["tiles" if tiled else "boards"])
    length, width = TILE if tiled else BOARD
    left, near, right, far = room.floor.grown(WALL / 2)
    for row, y in enumerate(np.arange(near, far - 1e-6, width)):
        stagger = 0 if tiled else rng.random() * length
        for column, x in enumerate(np.arange(left - stagger, right - 1e-6, length)):
            x0, x1 = max(x, left), min(x + length, right)
            shade = 1 - 0.09 * ((row + column) % 2 if tiled else rng.random() * 1.5)
            even = all(room.floor.grown(-SHADOW_REACH).contains((end, y + width / 2)) for end in (x0, x1))
            board = meshes.sheet(
                (x0, y, 0), (x1 - x0, 0, 0), (0, min(width, far - y), 0), np.inf if even else CELL * 1.5
            )
            yield Part(board, _shaded(base, shade))


def _shaded(tint: Colour, shade: float) -> Colour:
    return (*(round(channel * shade) for channel in tint[:3]), 255)
