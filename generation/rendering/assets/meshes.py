"""Triangle meshes of simple solids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, cos, hypot, radians, sin

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
SMOOTH_BELOW = cos(radians(50))  # gentler bends of a profile are shaded as curves
TINY = 1e-9


@dataclass(frozen=True)
class Mesh:
    """Points with their normals, and `faces`: three indices of points each, anticlockwise from outside.

    If it is made of sheets alone, `grids` has the rows and columns of the points of each, in order.
    """

    points: Array
    normals: Array
    faces: NDArray[np.int64]
    grids: tuple[tuple[int, int], ...] = ()

    def moved(self, shift: ArrayLike = 0.0, matrix: Array | None = None) -> "Mesh":
        """Transformed by `matrix`, then shifted."""
        if matrix is None:
            return Mesh(self.points + np.asarray(shift), self.normals, self.faces, self.grids)
        normals = self.normals @ np.linalg.inv(matrix)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        is_mirrored = np.linalg.det(matrix) < 0
        faces = np.fliplr(self.faces) if is_mirrored else self.faces
        return Mesh(self.points @ matrix.T + np.asarray(shift), normals, faces, self.grids)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes])
    all_sheets = all(mesh.grids for mesh in meshes)
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]),
        tuple(grid for mesh in meshes for grid in mesh.grids) if all_sheets else (),
    )


def heights_at(triangles: Array, point: Array) -> Array:
    """Returns the heights at which the vertical line through `point` meets these, by triangle, corner and axis."""
    x, y = (triangles[..., :2] - point).transpose(2, 0, 1)
    # Each corner weighs as much as the area between the point and the opposite side.
    weights = np.roll(x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1), -1, axis=1)
    areas = weights.sum(axis=1)
    is_met = (abs(areas) > TINY) & (weights * np.sign(areas)[:, None] > -(TINY**2)).all(axis=1)
    return np.asarray((weights * triangles[..., 2]).sum(axis=1)[is_met] / areas[is_met])


def about_z(angle: float) -> Array:
    return np.array([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]])


def turned(x: float = 0, y: float = 0, z: float = 0) -> Array:
    """About x, then y, then z, in degrees."""
    roll, pitch = radians(x), radians(y)
    about_x = np.array([[1, 0, 0], [0, cos(roll), -sin(roll)], [0, sin(roll), cos(roll)]])
    about_y = np.array([[cos(pitch), 0, sin(pitch)], [0, 1, 0], [-sin(pitch), 0, cos(pitch)]])
    return np.asarray(about_z(radians(z)) @ about_y @ about_x)


def grid_faces(rows: int, columns: int) -> NDArray[np.int64]:
    """For each cell of a grid of points: the triangle along its lower side, then that along its upper side."""
    lower_left = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    right, above = 1, columns
    triangles = np.array([0, right, above + right, 0, above + right, above])
    return np.asarray(lower_left + triangles).reshape(-1, 3)


def sheet(corner: ArrayLike, across: ArrayLike, up: ArrayLike, cell: float = np.inf) -> Mesh:
    """A one-sided rectangle, cut into cells so that light can be baked into its vertices."""
    across, up = np.asarray(across, float), np.asarray(up, float)
    columns, rows = _cuts(hypot(*across), cell), _cuts(hypot(*up), cell)
    points = rows[:, None, None] * up + columns[:, None] * across
    (x0, y0, z0), (x1, y1, z1) = across, up
    normal = np.array([y0 * z1 - z0 * y1, z0 * x1 - x0 * z1, x0 * y1 - y0 * x1])  # np.cross is far slower
    normals = np.broadcast_to(normal / hypot(*normal), (len(rows) * len(columns), 3))
    grid = len(rows), len(columns)
    return Mesh(points.reshape(-1, 3) + np.asarray(corner), normals, grid_faces(*grid), (grid,))


def _cuts(length: float, cell: float) -> Array:
    """The shares of `length` at which its cells begin and end."""
    cells = max(1, ceil(length / cell))
    return np.arange(cells + 1) / cells


def box(size: ArrayLike, cell: float = np.inf) -> Mesh:
    """Centred on the origin."""
    x, y, z = np.diag(np.asarray(size, float))
    low = -(x + y + z) / 2
    sides = [(low, y, x), (low + z, x, y), (low, x, z), (low + y, z, x), (low, z, y), (low + x, y, z)]
    return joined([sheet(corner, across, up, cell) for corner, across, up in sides])


def lathe(profile: Sequence[tuple[float, float]], sides: int) -> Mesh:
    """Spins (radius, height) points about z. The outside is to the right of the direction of travel."""
    edges = list(pairwise(profile))
    outwards = [_outward(start, end) for start, end in edges]
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    circle = np.stack([np.cos(angles), np.sin(angles), np.ones_like(angles)], axis=1)
    bands = []
    for index, (edge, outward) in enumerate(zip(edges, outwards, strict=True)):
        if not outward.any():  # a point is repeated
            continue
        neighbours = outwards[max(index - 1, 0)], outwards[min(index + 1, len(edges) - 1)]
        end_normals = [outward + other if outward @ other > SMOOTH_BELOW else outward for other in neighbours]
        points = np.concatenate([circle * (radius, radius, height) for radius, height in edge])
        normals = np.concatenate([circle * (out, out, up) / hypot(out, up) for out, up in end_normals])
        (start_radius, _), (end_radius, _) = edge
        bands.append(Mesh(points, normals, _band_faces(start_radius, end_radius, sides)))
    return joined(bands)


def _outward(start: tuple[float, float], end: tuple[float, float]) -> Array:
    """The unit normal of an edge of a profile, or zeros if it has no length."""
    (start_radius, start_height), (end_radius, end_height) = start, end
    length = hypot(end_radius - start_radius, end_height - start_height)
    normal: Array = np.array([end_height - start_height, start_radius - end_radius])
    return normal / (length or 1)


def _band_faces(start_radius: float, end_radius: float, sides: int) -> NDArray[np.int64]:
    """Where a band meets the axis, the triangles along that side have no area."""
    faces = grid_faces(2, sides + 1)
    along_start, along_end = faces[0::2], faces[1::2]
    if start_radius < TINY:
        return along_end
    if end_radius < TINY:
        return along_start
    return faces


def ball(sides: int) -> Mesh:
    """Of diameter 1."""
    angles = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe([(sin(angle) / 2, -cos(angle) / 2) for angle in angles], sides)


def ring(radius: float, thickness: float, sides: int) -> Mesh:
    octagon = np.linspace(0, 2 * np.pi, 9)
    return lathe([(radius + thickness * cos(angle), thickness * sin(angle)) for angle in octagon], sides)


def rod(start: ArrayLike, end: ArrayLike, radius: float, end_radius: float, sides: int) -> Mesh:
    x, y, z = np.asarray(end, float) - np.asarray(start)
    length = hypot(x, y, z)
    tilt, heading = np.degrees([np.arccos(z / length), np.arctan2(y, x)])
    upright = lathe([(0, 0), (radius, 0), (end_radius, length), (0, length)], sides)
    return upright.moved(start, turned(0, tilt, heading))


def prism(outline: Sequence[tuple[float, float]], bottom: float, top: float) -> Mesh:
    """An upright extrusion of any simple polygon."""
    corners = list(outline)
    is_clockwise = sum(_left_turn((0, 0), start, end) for start, end in _edges(corners)) < 0
    if is_clockwise:
        corners.reverse()
    faces = np.array(_triangulate(corners))
    upwards = np.tile([0.0, 0, 1], (len(corners), 1))
    downwards = np.tile([0.0, 0, -1], (len(corners), 1))
    pieces = [
        Mesh(np.array([(x, y, top) for x, y in corners]), upwards, faces),
        Mesh(np.array([(x, y, bottom) for x, y in corners]), downwards, np.fliplr(faces)),
    ]
    for (x0, y0), (x1, y1) in _edges(corners):
        pieces.append(sheet((x0, y0, bottom), (x1 - x0, y1 - y0, 0), (0, 0, top - bottom)))
    return joined(pieces)


def _edges(corners: Sequence[tuple[float, float]]) -> Iterator[tuple[tuple[float, float], tuple[float, float]]]:
    return pairwise([*corners, corners[0]])


def _left_turn(first: tuple[float, float], second: tuple[float, float], third: tuple[float, float]) -> float:
    """Twice the area of their triangle: positive if they run anticlockwise, and else negative."""
    (x0, y0), (x1, y1), (x2, y2) = first, second, third
    return (x1 - x0) * (y2 - y0) - (y1 - y0) * (x2 - x0)


def _triangulate(corners: Sequence[tuple[float, float]]) -> list[tuple[int, int, int]]:
    """By clipping ears: convex corners whose triangle holds no other corner. `corners` run anticlockwise."""
    remaining = list(range(len(corners)))

    def is_ear(face: tuple[int, int, int]) -> bool:
        triangle = [corners[index] for index in face]
        others = [corners[index] for index in remaining if index not in face]
        return _left_turn(*triangle) > 0 and all(_is_outside(other, triangle) for other in others)

    faces = []
    while len(remaining) > 2:
        candidates = ((remaining[end - 2], remaining[end - 1], remaining[end]) for end in range(len(remaining)))
        before, tip, after = next(filter(is_ear, candidates))
        faces.append((before, tip, after))
        remaining.remove(tip)
    return faces


def _is_outside(point: tuple[float, float], triangle: Sequence[tuple[float, float]]) -> bool:
    return any(_left_turn(start, end, point) < -TINY for start, end in _edges(triangle))
