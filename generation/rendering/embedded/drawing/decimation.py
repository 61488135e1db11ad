"""Fewer triangles for the same picture, once light is baked. On a CPU every edge costs, also one that is hidden."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array, Mesh
from generation.rendering.assets.shapes import Part

TOLERANCE = 0.08  # by which the light at a vertex may change, where full light is about 1
OFF_THE_SURFACE = 5e-4
ROUNDING = 1e-6


def decimated(parts: Sequence[Part], light: Array) -> list[Part]:
    """They keep all their vertices, by which `light` goes, but lose faces."""
    solids = _Solids(parts)
    lighter = []
    first = 0
    for part in parts:
        end = first + len(part.mesh.points)
        # Not walls and floors: they are several sheets side by side, and would show seams.
        mesh = _without_needless_cuts(part.mesh, light[first:end]) if _is_box(part) else part.mesh
        lighter.append(solids.without_buried_faces(replace(part, mesh=mesh)))
        first = end
    return lighter


def _without_needless_cuts(mesh: Mesh, light: Array) -> Mesh:
    """Its grids keep only the rows and columns that the `light`, which is by vertex, needs."""
    if all(shape == (2, 2) for shape in mesh.grids):
        return mesh
    faces = []
    first = 0
    for rows, columns in mesh.grids:
        grid = first + np.arange(rows * columns).reshape(rows, columns)
        grid = grid[_needed_rows(light[grid])]
        grid = grid[:, _needed_rows(light[grid].T)]
        faces.append(grid.flatten()[meshes.grid_faces(*grid.shape)])
        first += rows * columns
    kept = np.concatenate(faces)
    is_mirrored = mesh.faces[0, 0] != 0  # a grid's faces start at its first point, until mirroring turns them round
    return Mesh(mesh.points, mesh.normals, np.fliplr(kept) if is_mirrored else kept)


def _needed_rows(light: Array) -> list[int]:
    """The first, the last, and those that blending between their neighbours would get wrong."""
    last = len(light) - 1
    if last == 1:
        return [0, 1]
    shares = np.arange(last + 1)[:, None] / last
    errors = np.abs(light[0] + (light[last] - light[0]) * shares - light).max(axis=1)
    worst = int(errors.argmax())
    if errors[worst] <= TOLERANCE:
        return [0, last]
    *before, _ = _needed_rows(light[: worst + 1])
    return before + [worst + row for row in _needed_rows(light[worst:])]


class _Solids:
    """The opaque boxes among some parts, if their sides lie along the axes."""

    def __init__(self, parts: Sequence[Part]) -> None:
        bounds = np.reshape([part.bounds for part in parts if _is_solid_box(part)], (-1, 2, 3))
        self._lows = bounds[:, 0] - ROUNDING
        self._highs = bounds[:, 1] + ROUNDING

    def without_buried_faces(self, part: Part) -> Part:
        """Those that lie wholly inside one of the boxes, or against it, can never be seen."""
        mesh = part.mesh
        low, high = part.bounds
        near = ((self._lows <= high) & (self._highs >= low)).all(axis=1)
        lifted = (mesh.points + mesh.normals * OFF_THE_SURFACE)[:, None]
        inside = ((lifted >= self._lows[near]) & (lifted <= self._highs[near])).all(axis=2)  # by vertex and box
        buried = inside[mesh.faces].all(axis=1).any(axis=1)
        return replace(part, mesh=Mesh(mesh.points, mesh.normals, mesh.faces[~buried]))


def _is_box(part: Part) -> bool:
    return len(part.mesh.grids) == 6


def _is_solid_box(part: Part) -> bool:
    along_axes = np.abs(part.mesh.normals).max(axis=1).min() > 1 - ROUNDING
    return _is_box(part) and along_axes and not part.see_through
