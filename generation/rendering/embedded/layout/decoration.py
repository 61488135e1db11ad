"""Ornaments on a room's shelves, counters and walls. They depend on the scene alone, and no recording uses them."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from math import pi
from random import Random
from typing import NamedTuple

from generation.rendering.assets.meshes import about_z
from generation.rendering.assets.shapes import Part, bounds_of, read_shape
from generation.rendering.embedded.layout.furniture import DECORATION, STAND_IN_COLOURS, Piece
from generation.rendering.embedded.layout.geometry import Move
from generation.rendering.embedded.layout.hanging import BareWalls
from generation.rendering.embedded.layout.home import FurnishedRoom

MOST_TRIANGLES = 1800  # in a room, since drawing costs by the triangle
SPACING = 0.31  # a ledge has one ornament for each such length
LOWEST_ON_A_WALL = 1.05
MOST_ON_WALLS = 6


class Ornament(NamedTuple):
    """An ornament in its place. It is `on` a piece, by id, or on the `wall`."""

    kind: str
    on: str
    parts: Sequence[Part]


def ornaments_of(room: FurnishedRoom) -> list[Ornament]:
    """Every piece and the walls get their first ornament before any gets its second."""
    rng = Random(f"{room.id}/{room.floor.width:.1f}/{room.floor.depth:.1f}")
    by_place = [list(_on_walls(room, rng)), *(_on_ledges(piece, rng) for piece in room.pieces)]
    ornaments = []
    triangles = 0
    for ornament in filter(None, chain.from_iterable(zip_longest(*by_place))):
        triangles += sum(len(part.mesh.faces) for part in ornament.parts)
        if triangles > MOST_TRIANGLES:
            break
        ornaments.append(ornament)
    return ornaments


def _on_ledges(piece: Piece, rng: Random) -> list[Ornament]:
    """From the highest ledge down."""
    ornaments = []
    for ledge in piece.ledges:
        left, right, y, z = ledge.numbers.tolist()
        (sort,) = ledge.words
        count = max(1, int((right - left) / SPACING))
        share = (right - left) / count
        fitting = [kind for kind in DECORATION[sort] if _width(sort, kind) <= share]
        for index, kind in enumerate(rng.sample(fitting, min(count, len(fitting)))):
            play = share - _width(sort, kind)
            x = left + (index + 0.5) * share + (rng.random() - 0.5) * play
            ornaments.append(Ornament(kind, piece.id, _placed(sort, kind, Move(0, (x, y)).then(piece.place), z)))
    return ornaments


def _on_walls(room: FurnishedRoom, rng: Random) -> Iterator[Ornament]:
    walls = BareWalls(room.floor, room.pieces, room.doorways, LOWEST_ON_A_WALL)
    for kind in rng.sample(list(DECORATION["wall"]), MOST_ON_WALLS):
        width = _width("wall", kind)
        if stretches := walls.stretches(width):
            longest = stretches[0]
            move = longest.wall.move_to(longest.middle)
            walls.cover(width, move)
            yield Ornament(kind, "wall", _placed("wall", kind, move, 0))


def _placed(sort: str, kind: str, move: Move, z: float) -> list[Part]:
    rotation = about_z(move.turns * pi / 2)
    return [part.moved((*move.shift, z), rotation) for part in model_of_ornament(sort, kind)]


@cache
def model_of_ornament(sort: str, kind: str) -> list[Part]:
    return read_shape(DECORATION[sort][kind], palette=STAND_IN_COLOURS).parts


@cache
def _width(sort: str, kind: str) -> float:
    (left, _, _), (right, _, _) = bounds_of(model_of_ornament(sort, kind))
    return round(2 * float(max(-left, right)), 3)
