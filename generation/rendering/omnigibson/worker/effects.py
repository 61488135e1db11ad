"""What OmniGibson's states cannot express: amounts, streams, stains, pieces and light."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .geometry import Array, array, put, tensor
from .studio import Studio

WATER, DIRT, STEAM = (0.12, 0.5, 0.91), (0.2, 0.12, 0.05), (1.0, 1.0, 1.0)
THINNEST = 1e-3
# How many pieces lie each way, and each one's share of the whole's size.
PIECES = {
    "halves": ((2, 1), (0.5, 1, 0.6)),
    "quarters": ((2, 2), (0.5, 0.5, 0.5)),
    "slices": ((5, 1), (0.12, 1, 0.7)),
    "cubes": ((3, 3), (0.25, 0.25, 0.25)),
}


class Mark:
    """A coloured solid. Its mesh is scaled rather than its body, which the physics engine would have to rebuild."""

    def __init__(self, studio: Studio, shape: str = "Cylinder") -> None:
        self.thing = studio.solid(shape)
        self.mesh = self.thing.root_link.visual_meshes["visuals"]
        self.thing.visible = False

    def show(
        self, base: Array, size: Sequence[float] | Array, colour: Sequence[float] | Array, turn: Any = None
    ) -> None:
        """`base` is the middle of its underside. With no height, it is hidden."""
        self.thing.visible = bool(min(size) >= THINNEST)
        if self.thing.visible:
            self.mesh.scale, self.mesh.color = tensor(size), tensor(colour)
            rise = np.array([0, 0, size[2] / 2])
            put(self.thing, base + (turn.apply(rise) if turn else rise), turn)

    @property
    def height(self) -> float:
        return float(array(self.mesh.scale)[2]) if self.thing.visible else 0.0


def pieces(studio: Studio, cut: str, size: Array) -> list[tuple[Mark, Array, Array]]:
    """Each with its offset and size."""
    counts, shares = PIECES[cut]
    piece = np.maximum(size * shares, 0.006)
    grid = np.argwhere(np.ones(counts)) - (np.array(counts) - 1) / 2
    shape = "Cube" if cut in ("cubes", "slices") else "Sphere"
    return [(Mark(studio, shape), np.append(cell * (piece[:2] + 0.012), 0), piece) for cell in grid]
