"""What a camera can see, so that nothing else is drawn.

This runs for every frame, so it works in plain floats: on a few numbers NumPy is several times slower.
"""

from functools import lru_cache
from itertools import pairwise
from math import ceil, dist, hypot
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.drawing.cameras import NEAR, Camera
from generation.rendering.embedded.layout.geometry import DOOR_HEIGHT, DOOR_WIDTH, Point
from generation.rendering.embedded.layout.home import Home
from pbp_core.support.media import SIZE

Columns = NDArray[np.float32]  # one for each of many things, which is the fastest way round
SLACK = 2  # pixels around a doorway


class Region(NamedTuple):
    """A rectangle of the screen, in pixels of a full-sized frame. `right` and `top` lie just outside it."""

    left: int
    bottom: int
    right: int
    top: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.top - self.bottom

    def at_size(self, size: int) -> "Region":
        """The pixels that it touches in a frame of `size` pixels a side."""
        left, bottom, right, top = (edge * size / SIZE for edge in self)
        return Region(int(left), int(bottom), ceil(right), ceil(top))

    def with_room_for(self, other: "Region") -> "Region":
        left, bottom = min(self.left, other.left), min(self.bottom, other.bottom)
        return Region(left, bottom, max(self.right, other.right), max(self.top, other.top))

    def cut_to(self, other: "Region") -> "Region | None":
        left, bottom = max(self.left, other.left), max(self.bottom, other.bottom)
        right, top = min(self.right, other.right), min(self.top, other.top)
        return Region(left, bottom, right, top) if left < right and bottom < top else None


WHOLE_SCREEN = Region(0, 0, SIZE, SIZE)


class _Exit(NamedTuple):
    """A doorway, from the side of one of its rooms."""

    doorway: int
    beyond: str
    centre: Point
    entrance: Point

    def faces(self, eye: Point) -> bool:
        """Whether the eye is on this room's side of the doorway."""
        (x, y), (entrance_x, entrance_y), (eye_x, eye_y) = self.centre, self.entrance, eye
        return (eye_x - x) * (entrance_x - x) + (eye_y - y) * (entrance_y - y) > -1e-3


def visible_rooms(home: Home, camera: Camera) -> dict[str, Region]:
    """The camera's room and those seen through doorways, each with the part of the screen that it can fill."""
    x, y, _ = camera.eye.tolist()
    eye = x, y
    exits, corners = _exits(home)
    clip_corners = corners.dot(camera.matrix.T).reshape(-1, 4, 4)  # by doorway, corner and coordinate
    visible: dict[str, Region] = {}
    frontier: list[tuple[str, Region, tuple[str, ...]]] = [(home.room_at(eye).id, WHOLE_SCREEN, ())]
    while frontier:
        room, region, passed = frontier.pop()
        visible[room] = visible[room].with_room_for(region) if room in visible else region
        for way in exits[room]:
            if way.beyond in passed or not way.faces(eye):
                continue
            is_in_doorway = dist(eye, way.centre) < DOOR_WIDTH / 2
            opening = region if is_in_doorway else _opening(clip_corners[way.doorway].tolist(), region)
            if opening:
                frontier.append((way.beyond, opening, (*passed, room)))
    return visible


@lru_cache(maxsize=50)
def _exits(home: Home) -> tuple[dict[str, list[_Exit]], Array]:
    """Those of each room; and the four corners of each doorway, in homogeneous coordinates."""
    doorways = dict.fromkeys(doorway for room in home.rooms.values() for doorway in room.doorways)
    exits: dict[str, list[_Exit]] = {name: [] for name in home.rooms}
    corners = []
    for index, doorway in enumerate(doorways):
        for room, beyond in (doorway.rooms, reversed(doorway.rooms)):
            exits[room].append(_Exit(index, beyond, doorway.centre, doorway.entrance_in(room)))
        first, second = doorway.jambs
        corners += [(*first, 0, 1), (*second, 0, 1), (*second, DOOR_HEIGHT, 1), (*first, DOOR_HEIGHT, 1)]
    return exits, np.array(corners)


def _opening(corners: list[list[float]], region: Region) -> Region | None:
    """The part of `region` that a doorway covers, given its corners in clip space."""
    outline = []  # on the screen, from -1 to 1, of what is not nearer than the camera can see
    for (x, y, _, distance), (next_x, next_y, _, next_distance) in pairwise([*corners, corners[0]]):
        if distance > NEAR:
            outline.append((x / distance, y / distance))
        if (distance > NEAR) != (next_distance > NEAR):
            share = (NEAR - distance) / (next_distance - distance)
            outline.append(((x + (next_x - x) * share) / NEAR, (y + (next_y - y) * share) / NEAR))
    if not outline:
        return None
    xs, ys = zip(*outline, strict=True)
    left, bottom = _pixel(min(xs)) - SLACK, _pixel(min(ys)) - SLACK
    right, top = _pixel(max(xs)) + 1 + SLACK, _pixel(max(ys)) + 1 + SLACK
    return Region(left, bottom, right, top).cut_to(region)


def _pixel(coordinate: float) -> int:
    return int((coordinate + 1) * SIZE / 2)


def boxes_around(corners: Array) -> Columns:
    """For `Frustum.meets_boxes`: each one's centre, a 1, and half its size. `corners` is by box, corner and axis."""
    low, high = corners.min(axis=1).T, corners.max(axis=1).T
    return np.array([*(low + high) / 2, np.ones(len(corners)), *(high - low) / 2], np.float32)


def planes_of(triangles: Array) -> Columns:
    """For `Frustum.sees_fronts`: a, b, c and d of each, where ax + by + cz + d > 0 before its front."""
    first, second, third = triangles.transpose(1, 0, 2)
    normals = np.cross(second - first, third - first)
    return np.array([*normals.T, -(normals * first).sum(axis=1)], np.float32)


class Frustum:
    """The space that a camera sees in a region of the screen. It lies inside four planes, ax + by + cz + d > 0."""

    def __init__(self, camera: Camera, region: Region) -> None:
        left, bottom, right, top = (pixel * 2 / SIZE - 1 for pixel in region)
        across, down, _, (distance_a, distance_b, distance_c, distance_d) = camera.matrix.tolist()
        self._eye = np.array([*camera.eye.tolist(), 1], np.float32)
        self._planes = []
        for (a, b, c, d), inwards, edge in ((across, 1, left), (across, -1, right), (down, 1, bottom), (down, -1, top)):
            # On the plane, the clip coordinate is `edge` times the distance.
            normal = (
                inwards * (a - edge * distance_a),
                inwards * (b - edge * distance_b),
                inwards * (c - edge * distance_c),
            )
            self._planes.append((*normal, inwards * (d - edge * distance_d), hypot(*normal)))
        self._for_boxes = np.array([(a, b, c, d, abs(a), abs(b), abs(c)) for a, b, c, d, _ in self._planes], np.float32)

    def meets_boxes(self, boxes: Columns) -> NDArray[np.bool_]:
        """One product finds how far inside each plane each box reaches."""
        reach = self._for_boxes.dot(boxes)
        return np.asarray(np.minimum.reduce(reach) > 0)

    def sees_fronts(self, planes: Columns) -> NDArray[np.bool_]:
        return np.asarray(self._eye.dot(planes) > 0)

    def meets_ball(self, centre: Array, radius: float) -> bool:
        x, y, z, _ = centre.tolist()
        for a, b, c, d, normal_length in self._planes:  # noqa: SIM110 - twice as fast as `all`
            if a * x + b * y + c * z + d <= -radius * normal_length:
                return False
        return True
