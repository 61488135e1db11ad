"""What OmniGibson's states cannot express: amounts, streams, stains and pieces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .geometry import UP, Array, at_height, put, rotated, to_array, to_tensor
from .scene import LoadedScene

WATER_COLOUR = (0.12, 0.5, 0.91)
DIRT_COLOUR = (0.2, 0.12, 0.05)
STEAM_COLOUR = (1.0, 1.0, 1.0)
THINNEST_SOLID = 1e-3
THINNEST_PIECE = 0.006
PIECE_GAP = 0.012


class PieceLayout(NamedTuple):
    """How an object lies once it is cut."""

    shape: str
    counts: tuple[int, int]  # how many pieces lie along x and along y
    shares: tuple[float, float, float]  # a piece's size, as shares of the whole's


PIECE_LAYOUTS = {
    "halves": PieceLayout("Sphere", (2, 1), (0.5, 1, 0.6)),
    "quarters": PieceLayout("Sphere", (2, 2), (0.5, 0.5, 0.5)),
    "slices": PieceLayout("Cube", (5, 1), (0.12, 1, 0.7)),
    "cubes": PieceLayout("Cube", (3, 3), (0.25, 0.25, 0.25)),
}


class Solid:
    """A plain coloured shape that stands for a liquid, a stream, a stain or a piece. It starts hidden."""

    def __init__(self, scene: LoadedScene, shape: str = "Cylinder") -> None:
        self._body = scene.borrow_shape(shape)
        self._mesh = self._body.root_link.visual_meshes["visuals"]
        self.hide()

    def show(
        self, base: Array, size: Sequence[float] | Array, colour: Sequence[float] | Array, rotation: Any = None
    ) -> None:
        """`base` is the middle of its underside. A solid that has shrunk to nothing is hidden."""
        if min(size) < THINNEST_SOLID:
            self.hide()
            return
        self._body.visible = True
        # Scaling the body instead of its mesh would make the physics engine rebuild it.
        self._mesh.scale = to_tensor(size)
        self._mesh.color = to_tensor(colour)
        put(self._body, base + rotated(size[2] / 2 * UP, rotation), rotation)

    def hide(self) -> None:
        self._body.visible = False

    @property
    def is_shown(self) -> bool:
        return bool(self._body.visible)

    @property
    def height(self) -> float:
        return float(to_array(self._mesh.scale)[2]) if self.is_shown else 0.0


class CutPiece(NamedTuple):
    """One piece of a cut object."""

    solid: Solid
    offset: Array  # from the whole's base
    size: Array


def cut_pieces(scene: LoadedScene, cut: str, whole_size: Array) -> list[CutPiece]:
    layout = PIECE_LAYOUTS[cut]
    size = np.maximum(whole_size * layout.shares, THINNEST_PIECE)
    spacing = size[:2] + PIECE_GAP
    middle_cell = (np.array(layout.counts) - 1) / 2
    offsets = [at_height((cell - middle_cell) * spacing, 0) for cell in np.ndindex(layout.counts)]
    return [CutPiece(Solid(scene, layout.shape), offset, size) for offset in offsets]
