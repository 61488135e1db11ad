"""Baking a room's light into its vertices, so that drawing needs no lights, and then dropping needless triangles."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array, Mesh
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.layout.geometry import CEILING, Rect

SKY_RAYS = 40
OCCLUSION_REACH = 0.7
GRAZING = 0.2  # the cosine below which a ray adds too little to be worth casting
AMBIENT = 0.74
DIRECT = 0.42
DARKEST = 0.56  # of the ambient light, deep in a corner
LAMP_HEIGHT = CEILING - 0.1
OFF_THE_SURFACE = 0.004  # where a ray starts
GOLDEN_ANGLE = 2.39996
TOLERANCE = 0.08  # by which the light at a vertex may change, where full light is about 1
BURIED_BY = 5e-4  # so far before a face, a point is tested for lying inside a box
ROUNDING = 1e-6


def baked_light(mesh: Mesh, blockers: Mesh, floor: Rect) -> Array:
    """How bright each vertex of `mesh` is: ambient occlusion, plus soft shadows from lamps on the ceiling."""
    rays = _Rays(mesh, blockers, floor)
    return np.asarray(_ambient(mesh, rays) + _direct(mesh, rays, _lamps(floor)))


class _Rays:
    """Rays from the vertices of a mesh, cast at the `blockers` by Embree."""

    def __init__(self, mesh: Mesh, blockers: Mesh, floor: Rect) -> None:
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, blockers.points.astype(np.float32), blockers.faces.astype(np.int32))
        origins = mesh.points + mesh.normals * OFF_THE_SURFACE
        # A vertex on the very edge of a wall or the floor would see the room from outside, and one behind a
        # picture would darken the wall all round it.
        inner = floor.grown(-0.07)
        lowest, highest = (inner.left, inner.near, OFF_THE_SURFACE), (inner.right, inner.far, LAMP_HEIGHT)
        self._origins = origins.clip(lowest, highest).astype(np.float32)

    def are_clear(self, vertices: NDArray[np.bool_], directions: Array, length: Array | float) -> NDArray[np.bool_]:
        rays = np.ascontiguousarray(directions, np.float32)
        return np.asarray(self._scene.run(self._origins[vertices], rays, query="DISTANCE") >= length)


def _ambient(mesh: Mesh, rays: _Rays) -> Array:
    open_sky = np.zeros(len(mesh.points))
    whole_sky = np.full(len(mesh.points), 1e-9)  # not 0, since it divides
    for direction in _spread_over_sphere(SKY_RAYS):
        cosines = mesh.normals @ direction
        facing = cosines > GRAZING
        directions = np.broadcast_to(direction, mesh.normals.shape)[facing]
        clear = rays.are_clear(facing, directions, OCCLUSION_REACH)
        open_sky[facing] += np.where(clear, cosines[facing], 0)
        whole_sky[facing] += cosines[facing]
    return np.asarray(AMBIENT * (DARKEST + (1 - DARKEST) * open_sky / whole_sky))


def _direct(mesh: Mesh, rays: _Rays, lamps: Sequence[Array]) -> Array:
    light = np.zeros(len(mesh.points))
    for lamp in lamps:
        directions = lamp - mesh.points
        distances = np.linalg.norm(directions, axis=1)
        directions /= distances[:, None]
        cosines = (mesh.normals * directions).sum(axis=1)
        facing = cosines > 0
        clear = rays.are_clear(facing, directions[facing], distances[facing] - 0.02)
        light[facing] += np.where(clear, cosines[facing], 0) / len(lamps)
    return DIRECT * light


def _spread_over_sphere(count: int) -> Array:
    """Unit vectors on a Fibonacci spiral."""
    z = 1 - (2 * np.arange(count) + 1) / count
    angle = np.arange(count) * GOLDEN_ANGLE
    radius = np.sqrt(1 - z * z)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=1)


def _lamps(floor: Rect) -> list[Array]:
    x, y = floor.centre
    shares = product((-0.22, 0, 0.22), (-0.18, 0.18))
    return [np.array([x + east * floor.width, y + north * floor.depth, LAMP_HEIGHT]) for east, north in shares]


def decimated(parts: Sequence[Part], light: Array) -> list[Part]:
    """Returns the parts with all their vertices but fewer faces. On a CPU every edge costs, also a hidden one."""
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
        lifted = (mesh.points + mesh.normals * BURIED_BY)[:, None]
        inside = ((lifted >= self._lows[near]) & (lifted <= self._highs[near])).all(axis=2)  # by vertex and box
        buried = inside[mesh.faces].all(axis=1).any(axis=1)
        return replace(part, mesh=Mesh(mesh.points, mesh.normals, mesh.faces[~buried]))


def _is_box(part: Part) -> bool:
    return len(part.mesh.grids) == 6


def _is_solid_box(part: Part) -> bool:
    along_axes = np.abs(part.mesh.normals).max(axis=1).min() > 1 - ROUNDING
    return _is_box(part) and along_axes and not part.see_through
