"""Baking a room's light into its vertices, once, so that drawing needs no lights and no shadow pass."""

from collections.abc import Sequence

import numpy as np
from embreex import mesh_construction, rtcore_scene
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array, Mesh
from generation.rendering.embedded.layout.home import CEILING
from generation.rendering.embedded.layout.navigation import Rect

SKY_RAYS = 40
OCCLUSION_REACH = 0.7
AMBIENT, DIRECT = 0.74, 0.42
DARKEST = 0.56  # of the ambient light, deep in a corner


def baked_light(mesh: Mesh, blockers: Mesh, floor: Rect) -> Array:
    """How bright each vertex of `mesh` is: ambient occlusion, plus soft shadows from lamps on the ceiling."""
    scene = rtcore_scene.EmbreeScene()
    mesh_construction.TriangleMesh(scene, blockers.points.astype(np.float32), blockers.faces.astype(np.int32))
    # A vertex on the very edge of a wall or the floor would see the room from outside.
    left, near, right, far = floor.grown(-0.03)
    origins = (
        (mesh.points + mesh.normals * 0.004).clip((left, near, 0.004), (right, far, CEILING - 0.1)).astype(np.float32)
    )

    def clear(which: NDArray[np.bool_], directions: Array, within: Array | float) -> Array:
        rays = np.ascontiguousarray(directions, np.float32)
        return np.asarray(scene.run(origins[which], rays, query="DISTANCE") >= within)

    seen, total = np.zeros(len(origins)), np.full(len(origins), 1e-9)
    for direction in _sphere(SKY_RAYS):
        weight = mesh.normals @ direction
        facing = weight > 0.2
        seen[facing] += weight[facing] * clear(facing, np.broadcast_to(direction, (facing.sum(), 3)), OCCLUSION_REACH)
        total[facing] += weight[facing]

    direct, lamps = np.zeros(len(origins)), _lamps(floor)
    for lamp in lamps:
        towards = lamp - mesh.points
        distance = np.linalg.norm(towards, axis=1)
        towards /= distance[:, None]
        weight = (mesh.normals * towards).sum(axis=1)
        facing = weight > 0
        direct[facing] += weight[facing] * clear(facing, towards[facing], distance[facing] - 0.02) / len(lamps)
    return np.asarray(AMBIENT * (DARKEST + (1 - DARKEST) * seen / total) + DIRECT * direct)


def _sphere(count: int) -> Array:
    z = 1 - (2 * np.arange(count) + 1) / count
    angle, radius = np.arange(count) * 2.39996, np.sqrt(1 - z * z)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), z], axis=1)


def _lamps(floor: Rect) -> Sequence[Array]:
    (x, y), width, depth = floor.centre, floor.right - floor.left, floor.far - floor.near
    return [np.array([x + u * width, y + v * depth, CEILING - 0.1]) for u in (-0.22, 0, 0.22) for v in (-0.18, 0.18)]
