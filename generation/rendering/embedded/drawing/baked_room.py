"""All of a room that never changes, as one buffer with its light baked in, of which only parts in view are drawn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part, bounds_of
from generation.rendering.embedded.drawing.baking import baked_light
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable
from generation.rendering.embedded.drawing.culling import box_around
from generation.rendering.embedded.drawing.thinning import thinned
from generation.rendering.embedded.drawing.vertices import UNTAGGED, Span, layer_of
from generation.rendering.embedded.layout.furniture import DOOR_LEAF, Piece
from generation.rendering.embedded.layout.home import FurnishedRoom, Home
from generation.rendering.embedded.layout.shell import shell_of

BLOCK = 1.2  # the floor and walls are culled in blocks of about this size
CHEAPER_THAN_A_CALL = 150  # vertices: a gap this short is drawn rather than skipped


def furniture_tags(home: Home) -> dict[str, int]:
    """What the pixels of each piece hold in a segmentation."""
    return {name: tag for tag, name in enumerate(home.pieces, UNTAGGED + 1)}


def chunks_of(room: FurnishedRoom) -> list[list[Part]]:
    """The parts that are drawn or skipped together: each piece of furniture, in order, then the blocks of the shell."""
    chunks = []
    for piece in room.pieces:
        chunks.append([part.moved((*piece.origin, 0), piece.rotation) for part in piece.parts()])
    blocks = defaultdict(list)
    for part in shell_of(room):
        centre = np.mean(part.bounds, axis=0)
        blocks[tuple(centre // BLOCK)].append(part)
    return chunks + [blocks[cell] for cell in sorted(blocks)]


class BakedRoom(Drawable):
    """A room's chunks in one buffer. `boxes` has a bounding box for each."""

    def __init__(self, canvas: Canvas, room: FurnishedRoom, tag_of: Mapping[str, int]) -> None:
        chunks = chunks_of(room)
        parts: list[Part] = []
        tags = []
        for chunk, piece in zip_longest(chunks, room.pieces):
            parts += chunk
            tags += [tag_of[piece.id] if piece else UNTAGGED] * len(chunk)
        blockers = meshes.joined([part.mesh for part in parts if "glow" not in part.flags])
        light = baked_light(meshes.joined([part.mesh for part in parts]), blockers, room.floor)
        parts = thinned(parts, light)
        super().__init__(canvas, parts, light, tags)

        numbers = [number for number, chunk in enumerate(chunks) for _ in chunk]
        counts: Counter[tuple[str, int]] = Counter()  # of the corners of faces, by layer and chunk
        for part, number in zip(parts, numbers, strict=True):
            counts[layer_of(part), number] += part.mesh.faces.size
        self._chunk_spans = [chunk_span for span in self.spans for chunk_span in _split(span, counts, len(chunks))]
        shell_blocks = chunks[len(room.pieces) :]
        extents = [*map(_extent_of, room.pieces), *map(bounds_of, shell_blocks)]
        self.boxes = np.array([box_around(corners) for corners in extents])

    def spans_of(self, visible: Sequence[bool]) -> list[Span]:
        """Those of the visible chunks, with neighbours joined."""
        joined: list[Span] = []
        for chunk, span in self._chunk_spans:
            if not visible[chunk]:
                continue
            if joined and joined[-1].layer == span.layer and span.first - joined[-1].end <= CHEAPER_THAN_A_CALL:
                joined[-1] = Span(span.layer, joined[-1].first, span.end)
            else:
                joined.append(span)
        return joined


def _split(span: Span, counts: Counter[tuple[str, int]], chunks: int) -> Iterator[tuple[int, Span]]:
    """The number of each chunk that has faces in a layer, and their share of its `span`."""
    first = span.first
    for number in range(chunks):
        if count := counts[span.layer, number]:
            yield number, Span(span.layer, first, first + count)
            first += count


def _extent_of(piece: Piece) -> tuple[Array, Array]:
    """Two opposite corners in the home that enclose the piece, with its door open too."""
    low, high = bounds_of(piece.shape.parts) if piece.shape.parts else (np.zeros(3), np.zeros(3))
    if piece.has_lid:
        high = high + np.array([0, 0, DOOR_LEAF])
    elif piece.has_door:
        low = low - np.array([0.06, DOOR_LEAF, 0])
    return piece.to_world(low), piece.to_world(high)


def baked_room(canvas: Canvas, home: Home, room: FurnishedRoom) -> BakedRoom:
    return canvas.cached((home.name, room.id), lambda: BakedRoom(canvas, room, furniture_tags(home)))
