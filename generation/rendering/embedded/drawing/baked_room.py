"""All of a room that never changes, as one buffer with its light baked in, of which only faces in view are drawn."""

import io
from collections.abc import Iterator
from itertools import compress

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part, bounds_of
from generation.rendering.embedded import scene_cache
from generation.rendering.embedded.drawing.baking import baked_light, decimated
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable
from generation.rendering.embedded.drawing.culling import Frustum, boxes_around, planes_of
from generation.rendering.embedded.drawing.vertices import UNTAGGED, Packed, Span, packed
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


def bake(home: Home, room: FurnishedRoom) -> bytes:
    """Returns the arrays that `BakedRoom` is made of, as an .npz file."""
    pieces, parts = zip(*fixed_parts(room), strict=True)
    tag_of = furniture_tags(home)
    whole = meshes.joined([part.mesh for part in parts])
    blockers = meshes.joined([part.mesh for part in parts if "glow" not in part.flags])
    light = baked_light(whole, blockers, room.floor)
    mesh = packed(decimated(parts, light), light, [tag_of[piece.id] if piece else UNTAGGED for piece in pieces])
    opaque_triangles = whole.points[mesh.faces[: mesh.layer_sizes[:-1].sum()]]
    is_changing = [bool(piece.flags & CHANGING) for piece in room.pieces]
    extents = np.reshape([_extent_of(piece) for piece in compress(room.pieces, is_changing)], (-1, 2, 3))
    file = io.BytesIO()
    np.savez(
        file, *mesh, boxes_around(opaque_triangles), planes_of(opaque_triangles), is_changing, boxes_around(extents)
    )
    return file.getvalue()


class BakedRoom(Drawable):
    """A room's fixed parts in one buffer."""

    def __init__(self, canvas: Canvas, home: Home, room: FurnishedRoom) -> None:
        stored = np.load(io.BytesIO(scene_cache.cached(f"{home.name}/{room.id}", lambda: bake(home, room))))
        *mesh, self._face_boxes, self._face_planes, is_changing, self._changing_boxes = stored.values()
        super().__init__(canvas, Packed(*mesh))
        self.bytes += self._face_boxes.nbytes + self._face_planes.nbytes
        self._layer_ends = np.array([span.end // 3 for span in self.spans])  # in faces
        self._changing = list(compress(room.pieces, is_changing))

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
    return canvas.cached((home.name, room.id), lambda: BakedRoom(canvas, home, room))
