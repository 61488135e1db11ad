"""The solids of the shape language, each made from the numbers on its line. docs/shapes.md says what they mean."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Mesh

LATHE_SIDES = 16
_unit_ball = cache(meshes.ball)


def meshes_of(solid: str, numbers: Sequence[float], cell: float) -> list[Mesh]:
    """In centimetres. Slabs and boxes are cut into faces of about `cell`."""
    match solid, numbers:
        case "slab", [left, right, near, far, bottom, top]:
            low, high = np.array([left, near, bottom]), np.array([right, far, top])
            return [meshes.box(high - low, cell).moved((low + high) / 2)]
        case "box", [x, y, z, length, width, height, *degrees]:
            return [meshes.box((length, width, height), cell).moved((x, y, z), meshes.turned(*degrees))]
        case "ball" | "cyl", [x, y, z, length, width, height, *degrees]:
            sides = _sides(max(length, width, height))
            if solid == "ball":
                unit = _unit_ball(sides)
            else:  # a wide one may be a label, which must have as many sides as the lathed bottle that it wraps
                unit = meshes.rod((0, 0, -0.5), (0, 0, 0.5), 0.5, 0.5, LATHE_SIDES if length > 5 else sides)
            return [unit.moved((x, y, z), meshes.turned(*degrees) @ np.diag([length, width, height]))]
        case "rod", [x0, y0, z0, x1, y1, z1, *radii]:
            return [meshes.rod((x0, y0, z0), (x1, y1, z1), radii[0], radii[-1], _sides(2 * max(radii)))]
        case "tube", _:
            return _tube(numbers)
        case "ring", [x, y, z, radius, thickness, *degrees]:
            return [meshes.ring(radius, thickness, _sides(2 * radius)).moved((x, y, z), meshes.turned(*degrees))]
        case "lathe", [x, y, z, *profile]:
            return [meshes.lathe(_in_pairs(profile), LATHE_SIDES).moved((x, y, z))]
        case "flat", [bottom, top, *outline]:
            return [meshes.prism(_in_pairs(outline), bottom, top)]
    raise ValueError(f"Unknown solid {solid!r} with {len(numbers)} numbers.")


def _tube(numbers: Sequence[float]) -> list[Mesh]:
    """A ball at each bend, and rods between them."""
    bends = [((x, y, z), radius) for x, y, z, radius in np.reshape(numbers, (-1, 4)).tolist()]
    sides = _sides(2 * max(radius for _, radius in bends))
    pieces = [_unit_ball(sides).moved(centre, np.eye(3) * 2 * radius) for centre, radius in bends]
    for (start, start_radius), (end, end_radius) in pairwise(bends):
        pieces.append(meshes.rod(start, end, start_radius, end_radius, sides))
    return pieces


def _sides(diameter: float) -> int:
    """Enough to look round."""
    if diameter < 2.5:
        return 6
    if diameter < 8.5:
        return 10
    return LATHE_SIDES


def _in_pairs(numbers: Sequence[float]) -> list[tuple[float, float]]:
    return list(zip(numbers[0::2], numbers[1::2], strict=True))
