"""Triangle meshes of simple solids."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, cos, hypot, radians, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
SMOOTH_BELOW = cos(radians(50))  # gentler bends of a profile are shaded as curves


@dataclass(frozen=True)
class Mesh:
    points: Array
    normals: Array
    faces: NDArray[np.int64]

    def moved(self, shift: ArrayLike = 0.0, matrix: Array | None = None) -> "Mesh":
        if matrix is None:
            return Mesh(self.points + np.asarray(shift), self.normals, self.faces)
        normals = self.normals @ np.linalg.inv(matrix)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        faces = self.faces if np.linalg.det(matrix) > 0 else self.faces[:, ::-1]
        return Mesh(self.points @ matrix.T + np.asarray(shift), normals, faces)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
    )


def about_z(angle: float) -> Array:
    return np.array([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]])


def turned(x: float = 0, y: float = 0, z: float = 0) -> Array:
    """About x, then y, then z, in degrees."""
    a, b = radians(x), radians(y)
    about_x = np.array([[1, 0, 0], [0, cos(a), -sin(a)], [0, sin(a), cos(a)]])
    about_y = np.array([[cos(b), 0, sin(b)], [0, 1, 0], [-sin(b), 0, cos(b)]])
    return np.asarray(about_z(radians(z)) @ about_y @ about_x)


def _grid_faces(rows: int, columns: int) -> NDArray[np.int64]:
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.asarray(corner + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def sheet(corner: ArrayLike, across: ArrayLike, up: ArrayLike, cell: float = np.inf) -> Mesh:
    """A one-sided rectangle, cut into cells so that light can be baked into its vertices."""
    u, v = np.asarray(across, float), np.asarray(up, float)
    columns, rows = (max(1, ceil(hypot(*side) / cell)) + 1 for side in (u, v))
    points = np.arange(rows)[:, None, None] / (rows - 1) * v + np.arange(columns)[:, None] / (columns - 1) * u
    normal = np.array([u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]])
    normals = np.broadcast_to(normal / hypot(*normal), (rows * columns, 3))
    return Mesh(points.reshape(-1, 3) + np.asarray(corner), normals, _grid_faces(rows, columns))


def box(size: ArrayLike, cell: float = np.inf) -> Mesh:
    x, y, z = np.diag(np.asarray(size, float))
    low = -(x + y + z) / 2
    sides = [(low, y, x), (low + z, x, y), (low, x, z), (low + y, z, x), (low, z, y), (low + x, y, z)]
    return joined([sheet(*side, cell) for side in sides])


def lathe(profile: Sequence[tuple[float, float]], sides: int) -> Mesh:
    """Spins (radius, height) points about z. The outside is to the right of the direction of travel."""
    outward = [
        np.array([z1 - z0, r0 - r1]) / (hypot(r1 - r0, z1 - z0) or 1) for (r0, z0), (r1, z1) in pairwise(profile)
    ]
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.stack([np.cos(angles), np.sin(angles), np.ones_like(angles)], axis=1)
    bands = []
    for index, own in enumerate(outward):
        if not own.any():
            continue
        ends = [outward[max(index - 1, 0)], outward[min(index + 1, len(outward) - 1)]]
        normals = [own + other if own @ other > SMOOTH_BELOW else own for other in ends]
        faces = _grid_faces(2, sides + 1)
        # Where the band meets the axis, every other triangle has no area.
        faces = faces[1::2] if profile[index][0] < 1e-9 else faces[::2] if profile[index + 1][0] < 1e-9 else faces
        bands.append(
            Mesh(
                np.concatenate([circle * (r, r, z) for r, z in profile[index : index + 2]]),
                np.concatenate([circle * (r, r, z) / hypot(r, z) for r, z in normals]),
                faces,
            )
        )
    return joined(bands)


def ball(sides: int) -> Mesh:
    """Of diameter 1."""
    return lathe([(sin(a) / 2, -cos(a) / 2) for a in np.linspace(0, np.pi, sides // 2 + 1)], sides)


def ring(radius: float, thickness: float, sides: int) -> Mesh:
    return lathe([(radius + thickness * cos(a), thickness * sin(a)) for a in np.linspace(0, 2 * np.pi, 9)], sides)


def rod(start: ArrayLike, end: ArrayLike, radius: float, end_radius: float, sides: int) -> Mesh:
    axis = np.asarray(end, float) - np.asarray(start)
    length = hypot(*axis)
    tilt, heading = np.degrees([np.arccos(axis[2] / length), np.arctan2(axis[1], axis[0])])
    upright = lathe([(0, 0), (radius, 0), (end_radius, length), (0, length)], sides)
    return upright.moved(start, turned(0, tilt, heading))


def prism(outline: Sequence[tuple[float, float]], bottom: float, top: float) -> Mesh:
    """An upright extrusion of any simple polygon."""
    corners = list(outline)
    if sum(_turn((0, 0), a, b) for a, b in pairwise([*corners, corners[0]])) < 0:
        corners.reverse()
    faces = np.array(_ears(corners))
    caps = [
        Mesh(np.array([(x, y, z) for x, y in corners]), np.tile([0.0, 0, up], (len(corners), 1)), faces[:, ::up])
        for z, up in ((top, 1), (bottom, -1))
    ]
    walls = [
        sheet((*a, bottom), (b[0] - a[0], b[1] - a[1], 0), (0, 0, top - bottom))
        for a, b in pairwise([*corners, corners[0]])
    ]
    return joined(caps + walls)


def _turn(a: Sequence[float], b: Sequence[float], c: Sequence[float]) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _ears(corners: Sequence[tuple[float, float]]) -> list[tuple[int, int, int]]:
    left, faces = list(range(len(corners))), []

    def is_ear(face: tuple[int, int, int]) -> bool:
        a, b, c = (corners[index] for index in face)
        others = (corners[index] for index in left if index not in face)
        return _turn(a, b, c) > 0 and all(min(_turn(a, b, p), _turn(b, c, p), _turn(c, a, p)) < -1e-9 for p in others)

    while len(left) > 2:
        faces.append(next(filter(is_ear, ((left[i - 2], left[i - 1], left[i]) for i in range(len(left))))))
        left.remove(faces[-1][1])
    return faces
