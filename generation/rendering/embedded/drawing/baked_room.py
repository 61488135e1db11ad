"""All of a room that never changes, as one buffer with its light baked in, of which only parts in view are drawn."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, compress

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.drawing.baking import baked_light
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable
from generation.rendering.embedded.layout.furnishing import DOOR_LEAF
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.home import Home, Space
from generation.rendering.embedded.layout.shell import shell_of

BLOCK = 1.2  # the floor and walls are culled in blocks of about this size
CHEAPER_THAN_A_CALL = 150  # vertices: a gap this short is drawn rather than skipped
OBJECT_TAG = 255


def tag_of(home: Home, name: str) -> int:
    """What a thing's pixels hold in a segmentation of its room."""
    piece = home.pieces.get(name)
    return home.rooms[piece.room].pieces.index(piece) + 1 if piece else OBJECT_TAG


def chunks_of(room: Space) -> list[list[Part]]:
    """One for each piece of furniture, in order, then the blocks of the shell."""
    blocks = defaultdict(list)
    for part in shell_of(room):
        blocks[tuple(np.mean(part.bounds, axis=0) // BLOCK)].append(part)
    furniture = [[part.moved((*p.origin, 0), p.rotation) for part in p.parts()] for p in room.pieces]
    return furniture + [blocks[key] for key in sorted(blocks)]


class BakedRoom(Drawable):
    def __init__(self, canvas: Canvas, room: Space) -> None:
        chunks = chunks_of(room)
        parts = [part for chunk in chunks for part in chunk]
        blockers = meshes.joined([part.mesh for part in parts if "glow" not in part.flags])
        light = baked_light(meshes.joined([part.mesh for part in parts]), blockers, room.floor)
        tags = [tag * (tag <= len(room.pieces)) for tag, chunk in enumerate(chunks, 1) for _ in chunk]
        super().__init__(canvas, parts, light, tags)
        sizes = (sum(part.mesh.faces.size for part in chunk if not part.see_through) for chunk in chunks)
        self._starts = list(accumulate(sizes, initial=0))
        corners = [np.concatenate([part.bounds for part in chunk]) for chunk in chunks[len(room.pieces) :]]
        self.boxes = np.array([_box(points) for points in (*map(_reach_of, room.pieces), *corners)])

    def spans(self, visible: Sequence[bool]) -> list[tuple[int, int]]:
        """The visible chunks' ranges of vertices, neighbours joined."""
        spans: list[tuple[int, int]] = []
        for index in compress(range(len(visible)), visible):
            first, end = self._starts[index : index + 2]
            if end > first:
                joins = spans and first - spans[-1][1] <= CHEAPER_THAN_A_CALL
                spans.append((spans.pop()[0] if joins else first, end))
        return spans


def _reach_of(piece: Piece) -> Array:
    """Corners that enclose the piece, with its door open too."""
    low, high = _ends([corner for part in piece.shape.parts for corner in part.bounds] or [np.zeros(3)])
    if "hinge" in piece.markers:
        low, high = (
            (low, high + np.array([0, 0, DOOR_LEAF])) if piece.has_lid else (low - np.array([0.06, DOOR_LEAF, 0]), high)
        )
    return np.array([piece.to_world(low), piece.to_world(high)])


def _ends(points: Sequence[Array] | Array) -> tuple[Array, Array]:
    return np.min(points, axis=0), np.max(points, axis=0)


def _box(points: Array) -> list[float]:
    low, high = _ends(points)
    return [*(low + high) / 2, 1, *(high - low) / 2]


def baked_room(canvas: Canvas, home: Home, room: Space) -> BakedRoom:
    baked: BakedRoom = canvas.drawable((home.name, room.id), lambda: BakedRoom(canvas, room))
    return baked
