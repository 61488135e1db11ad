"""Baking a room's light into its vertices, once, so that drawing needs no lights and no shadow pass."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array, Mesh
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
