"""All of a room that never changes, as one buffer with its light baked in, of which only faces in view are drawn."""

from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part, bounds_of
from generation.rendering.embedded.drawing.baking import baked_light
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable
from generation.rendering.embedded.drawing.culling import Frustum, boxes_around, planes_of
from generation.rendering.embedded.drawing.decimation import decimated
from generation.rendering.embedded.drawing.vertices import UNTAGGED, Span
from generation.rendering.embedded.layout.furniture import CHANGING, DOOR_LEAF, Piece
from generation.rendering.embedded.layout.home import FurnishedRoom, Home
from generation.rendering.embedded.layout.shell import floor_of, shell_of


def furniture_tags(home: Home) -> dict[str, int]:
    """What the pixels of each piece hold in a segmentation."""
    return {name: tag for tag, name in enumerate(home.pieces, UNTAGGED + 1)}


def fixed_parts(room: FurnishedRoom) -> Iterator[tuple[Piece | None, Part]]:
    """In the home's frame, and each with its piece of furniture. Those of the shell have none."""
    for piece in room.pieces:
        for part in piece.parts():
            yield piece, part.moved((*piece.origin, 0), piece.rotation)
    floor = next((piece for piece in room.pieces if piece.kind == "floor"), None)
    for part in floor_of(room):
        yield floor, part
    for part in shell_of(room):
        yield None, part


class BakedRoom(Drawable):
    """A room's fixed parts in one buffer."""

    def __init__(self, canvas: Canvas, room: FurnishedRoom, tag_of: Mapping[str, int]) -> None:
        pieces, parts = zip(*fixed_parts(room), strict=True)
        tags = [tag_of[piece.id] if piece else UNTAGGED for piece in pieces]
        whole = meshes.joined([part.mesh for part in parts])
        blockers = meshes.joined([part.mesh for part in parts if "glow" not in part.flags])
        light = baked_light(whole, blockers, room.floor)
        super().__init__(canvas, decimated(parts, light), light, tags)

        self._layer_ends = np.array([span.end // 3 for span in self.spans])  # in faces
        opaque_triangles = whole.points[self._faces[: self._layer_ends[-1]]]
        self._face_boxes = boxes_around(opaque_triangles)
        self._face_planes = planes_of(opaque_triangles)
        self.bytes += self._face_boxes.nbytes + self._face_planes.nbytes

        self._changing = [piece for piece in room.pieces if piece.flags & CHANGING]
        extents = [_extent_of(piece) for piece in self._changing]
        self._changing_boxes = boxes_around(np.reshape(extents, (-1, 2, 3)))

    def changing_pieces_in(self, frustum: Frustum) -> Iterator[Piece]:
        """Those with a door or a light, which are not baked."""
        return compress(self._changing, frustum.meets_boxes(self._changing_boxes).tolist())

    def choose_faces_in(self, frustum: Frustum) -> list[Span]:
        """The opaque faces in view take the place of all opaque ones in the buffer. These spans then draw them."""
        is_seen = frustum.meets_boxes(self._face_boxes) & frustum.sees_fronts(self._face_planes)
        (seen,) = is_seen.nonzero()
        self._face_buffer.write(self._faces.take(seen, axis=0))
        spans = []
        first = 0
        for whole_layer, end in zip(self.spans, seen.searchsorted(self._layer_ends).tolist(), strict=True):
            if end > first:
                spans.append(Span(whole_layer.layer, 3 * first, 3 * end))
            first = end
        return spans


def _extent_of(piece: Piece) -> tuple[Array, Array]:
    """Two opposite corners in the home that enclose the piece, with its door open too."""
    low, high = bounds_of(piece.shape.parts)
    if piece.has_lid:
        high = high + np.array([0, 0, DOOR_LEAF])
    elif piece.has_door:
        low = low - np.array([0.06, DOOR_LEAF, 0])
    return piece.to_world(low), piece.to_world(high)


def baked_room(canvas: Canvas, home: Home, room: FurnishedRoom) -> BakedRoom:
    return canvas.cached((home.name, room.id), lambda: BakedRoom(canvas, room, furniture_tags(home)))
