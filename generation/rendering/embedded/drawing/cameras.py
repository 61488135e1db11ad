"""Where the views look from, and which rooms they can see."""

from functools import lru_cache
from math import atan2, cos, degrees, dist, hypot, radians, tan
from typing import NamedTuple

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.layout.home import CEILING, DOOR_HEIGHT, DOOR_WIDTH, Home, Space
from generation.rendering.embedded.layout.navigation import Point
from generation.rendering.embedded.motion.arm import Pose
from pbp_core.support.media import SIZE

NEAR, FAR = 0.05, 60.0
THIRD_PERSON_SPAN = 2.7  # metres seen across, at the robot
Window = tuple[int, int, int, int]  # left, bottom, width and height, in pixels
WHOLE: Window = (0, 0, SIZE, SIZE)


class Camera(NamedTuple):
    eye: Array
    matrix: Array  # from the world to clip space, upside down


def looking(eye: Array, forward: Array, field_of_view: float) -> Camera:
    # In plain floats: on three numbers NumPy is several times slower, and this runs for every frame.
    (x, y, z), (u, v, w) = eye.tolist(), (forward / hypot(*forward.tolist())).tolist()
    level, zoom, depth = hypot(u, v), 1 / tan(radians(field_of_view) / 2), (FAR + NEAR) / (FAR - NEAR)
    right = zoom * v / level, -zoom * u / level, 0.0
    down = -w * right[1], w * right[0], -zoom * level
    rows = [
        [a, b, c, -a * x - b * y - c * z] for a, b, c in (right, down, (depth * u, depth * v, depth * w), (u, v, w))
    ]
    rows[2][3] -= 2 * FAR * NEAR / (FAR - NEAR)
    return Camera(eye, np.array(rows))


def third_person(room: Space, pose: Pose, ending: Pose) -> Camera:
    """From high up and to the side of where the step ends: from behind, the robot would hide its work."""
    left, near, right, far = room.floor.grown(-0.9)
    x, y = room.floor.centre

    def merit(spot: tuple[float, float]) -> float:
        behind = -cos(atan2(spot[1] - ending.y, spot[0] - ending.x) - ending.yaw)
        return -abs(behind - 0.35) - 0.25 * abs(dist(spot, ending[:2]) - 2.6)

    spots = [(u, v) for u in (left, x, right) for v in (near, y, far)]
    eye = np.array([*max(spots, key=merit), CEILING - 0.08])
    forward = np.array([pose.x + 0.3 * cos(pose.yaw) + 1e-3, pose.y + 0.3 * np.sin(pose.yaw), 0.85]) - eye
    return looking(eye, forward, 2 * degrees(atan2(THIRD_PERSON_SPAN / 2, float(np.linalg.norm(forward)))))


def overhead(rooms: list[Space]) -> Camera:
    """Straight down on these rooms, with north up."""
    corners = np.array([room.floor for room in rooms]).reshape(-1, 2)
    low, high = corners.min(axis=0), corners.max(axis=0)
    (x, y), scale = (low + high) / 2, 2 / (max(high - low) + 0.6)
    matrix = np.array([[scale, 0, 0, -x * scale], [0, -scale, 0, y * scale], [0, 0, -0.3, 0], [0, 0, 0, 1]])
    return Camera(np.array([x, y, 100]), matrix)


def visible_rooms(home: Home, camera: Camera) -> dict[str, Window]:
    """The camera's room and those seen through doorways, each with the part of the screen that it can fill."""
    found: dict[str, Window] = {}
    eye, (doorways, corners) = camera.eye[:2].tolist(), _doorways(home)
    clipped = corners.dot(camera.matrix.T).reshape(-1, 4, 4)
    frontier: list[tuple[str, Window, tuple[str, ...]]] = [(home.room_at(eye).id, WHOLE, ())]
    while frontier:
        name, window, path = frontier.pop()
        found[name] = _hull(found[name], window) if name in found else window
        for index, beyond, (x, y), (ex, ey) in doorways[name]:
            if beyond not in path and (eye[0] - x) * (ex - x) + (eye[1] - y) * (ey - y) > -1e-3:
                within = dist(eye, (x, y)) < DOOR_WIDTH / 2
                if through := window if within else _through(clipped[index].tolist(), window):
                    frontier.append((beyond, through, (*path, name)))
    return found


@lru_cache(maxsize=50)
def _doorways(home: Home) -> tuple[dict[str, list[tuple[int, str, Point, Point]]], Array]:
    """For each room, its doorways: index, the room beyond, centre and entrance. And all their corners."""
    ways = list(dict.fromkeys(way for room in home.rooms.values() for way in room.doorways))
    by_room: dict[str, list[tuple[int, str, Point, Point]]] = {name: [] for name in home.rooms}
    corners = []
    for index, way in enumerate(ways):
        for side in (0, 1):
            by_room[way.rooms[side]].append((index, way.rooms[1 - side], way.centre, way.entrances[side]))
        first, second = way.jambs
        corners += [(*first, 0, 1), (*second, 0, 1), (*second, DOOR_HEIGHT, 1), (*first, DOOR_HEIGHT, 1)]
    return by_room, np.array(corners)


def _through(corners: list[list[float]], window: Window) -> Window | None:
    """The part of `window` that a doorway covers, given its corners in clip space."""
    if max(corner[3] for corner in corners) <= NEAR:
        return None
    ahead = []
    for (x, y, _, w), (u, v, _, t) in zip(corners, corners[1:] + corners[:1], strict=True):
        if w > NEAR:
            ahead.append((x / w, y / w))
        if (w > NEAR) != (t > NEAR):
            share = (NEAR - w) / (t - w)
            ahead.append(((x + (u - x) * share) / NEAR, (y + (v - y) * share) / NEAR))
    spans = []
    for axis, values in enumerate(zip(*ahead, strict=True)):
        low, high = (int((end + 1) * SIZE / 2) for end in (min(values), max(values)))
        spans.append((max(low - 2, window[axis]), min(high + 3, window[axis] + window[axis + 2])))
    (left, right), (bottom, top) = spans
    return (left, bottom, right - left, top - bottom) if left < right and bottom < top else None


class Frustum:
    """What a camera sees through a window."""

    def __init__(self, camera: Camera, window: Window) -> None:
        x, y, width, height = (side * 2 / SIZE for side in window)
        across, down, _, (p, q, r, s) = camera.matrix.tolist()
        edges = (across, 1, 1 - x), (across, -1, x + width - 1), (down, 1, 1 - y), (down, -1, y + height - 1)
        self._planes = []
        for (a, b, c, d), sign, edge in edges:
            a, b, c, d = sign * a + edge * p, sign * b + edge * q, sign * c + edge * r, sign * d + edge * s
            self._planes.append((a, b, c, d, hypot(a, b, c)))

    def meets_boxes(self, boxes: Array) -> list[bool]:
        """Each box is a centre, a 1 and a half size."""
        depths = np.array([(a, b, c, d, abs(a), abs(b), abs(c)) for a, b, c, d, _ in self._planes]).dot(boxes.T)
        return list((np.minimum.reduce(depths) > 0).tolist())

    def meets_ball(self, centre: Array, radius: float) -> bool:
        x, y, z, _ = centre.tolist()
        for a, b, c, d, length in self._planes:  # noqa: SIM110 - twice as fast as `all`
            if a * x + b * y + c * z + d <= -radius * length:
                return False
        return True


def _hull(a: Window, b: Window) -> Window:
    left, bottom = min(a[0], b[0]), min(a[1], b[1])
    return left, bottom, max(a[0] + a[2], b[0] + b[2]) - left, max(a[1] + a[3], b[1] + b[3]) - bottom
