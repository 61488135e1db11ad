"""Where the views look from."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import atan2, cos, degrees, dist, hypot, radians, sin, tan
from typing import NamedTuple

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import bounds_of
from generation.rendering.embedded.layout.furniture import DOOR_LEAF
from generation.rendering.embedded.layout.geometry import CEILING, Point
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.frame_source import Calibration

# The nearest and the furthest that is drawn.
NEAR = 0.05
FAR = 60.0

# The third-person camera.
SPAN = 2.7  # metres seen across, at the robot
FROM_WALLS = 0.9  # or less, in a small room
EYE_HEIGHT = CEILING - 0.08
BEST_DISTANCE = 2.6
BEST_BEHIND = 0.35  # from -1, straight ahead of the robot, to 1, straight behind it
AIM_AHEAD = 0.3
AIM_HEIGHT = 0.85
SIGHT_LINE_POINTS = 40
LEEWAY = 0.1
HIDDEN_PENALTY = 10  # more than any spot loses for its angle and distance

MAP_MARGIN = 0.3
FAR_ABOVE = 1e9  # from so high, all lines of sight are parallel


class Camera(NamedTuple):
    """A point of view."""

    eye: Array
    matrix: Array  # from the world to clip space, upside down

    def calibration(self, size: int) -> Calibration:
        """Returns a perspective camera's intrinsics and pose, for a picture of `size` pixels a side."""
        right, down, _, forward = self.matrix[:, :3]
        zoom = float(np.linalg.norm(right))
        focal_length, middle = zoom * size / 2, (size - 1) / 2
        pose = np.eye(4)
        pose[:3] = np.column_stack([right / zoom, down / zoom, forward, self.eye])
        return Calibration(np.array([[focal_length, 0, middle], [0, focal_length, middle], [0, 0, 1]]), pose)


def looking(eye: Array, forward: Array, field_of_view: float) -> Camera:
    """A level perspective camera. `field_of_view` is in degrees."""
    # In plain floats: on three numbers NumPy is several times slower, and this runs for every frame.
    eye_x, eye_y, eye_z = eye.tolist()
    east, north, up = (forward / hypot(*forward.tolist())).tolist()
    horizontal = hypot(east, north)
    zoom = 1 / tan(radians(field_of_view) / 2)
    right_x, right_y = zoom * north / horizontal, -zoom * east / horizontal
    depth_scale = (FAR + NEAR) / (FAR - NEAR)
    depth_shift = 2 * FAR * NEAR / (FAR - NEAR)

    def measuring(x: float, y: float, z: float, shift: float = 0.0) -> list[float]:
        """The row of the matrix that measures along this axis, from the eye."""
        return [x, y, z, -x * eye_x - y * eye_y - z * eye_z - shift]

    right = measuring(right_x, right_y, 0.0)
    down = measuring(-up * right_y, up * right_x, -zoom * horizontal)
    depth = measuring(depth_scale * east, depth_scale * north, depth_scale * up, depth_shift)
    distance = measuring(east, north, up)
    return Camera(eye, np.array([right, down, depth, distance]))


def third_person(room: FurnishedRoom, pose: Pose, ending: Pose) -> Camera:
    """It follows the robot from one spot, which is chosen for where the step ends."""
    eye = _vantage(room, ending.base, ending.yaw)
    aim_x = pose.x + AIM_AHEAD * cos(pose.yaw) + 1e-3  # never straight down, where no way is level
    aim_y = pose.y + AIM_AHEAD * sin(pose.yaw)
    forward = np.array([aim_x, aim_y, AIM_HEIGHT]) - eye
    return looking(eye, forward, 2 * degrees(atan2(SPAN / 2, float(np.linalg.norm(forward)))))


@lru_cache(maxsize=100)
def _vantage(room: FurnishedRoom, base: Point, yaw: float) -> Array:
    """High up, with no furniture in the way, and to the robot's side: from behind, it would hide its work."""
    base_x, base_y = base
    lows, highs = _obstacles(room)

    def badness(eye: Array) -> float:
        x, y, _ = eye.tolist()
        behind = -cos(atan2(y - base_y, x - base_x) - yaw)
        sight_line = np.linspace(eye, (*base, AIM_HEIGHT), SIGHT_LINE_POINTS)[:, None]
        is_hidden = room.floor.contains(base) and ((sight_line > lows) & (sight_line < highs)).all(axis=2).any()
        off_the_best = abs(behind - BEST_BEHIND) + 0.25 * abs(dist((x, y), base) - BEST_DISTANCE)
        return off_the_best + (HIDDEN_PENALTY if is_hidden else 0)

    inner = room.floor.grown(-min(FROM_WALLS, min(room.floor.width, room.floor.depth) / 5))
    middle_x, middle_y = room.floor.centre
    spots = product((inner.left, middle_x, inner.right), (inner.near, middle_y, inner.far))
    return min((np.array([*spot, EYE_HEIGHT]) for spot in spots), key=badness)


@lru_cache(maxsize=100)
def _obstacles(room: FurnishedRoom) -> tuple[Array, Array]:
    """The lowest and the highest corners of boxes around its pieces and their open doors, with some leeway."""
    boxes = []
    for piece in room.pieces:
        if piece.shape.parts:
            low, high = bounds_of(piece.shape.parts)
            boxes.append([piece.to_world(low), piece.to_world(high)])
        if piece.has_door and not piece.has_lid:
            hinge_x, _, _ = piece.point("hinge")
            boxes.append([piece.to_world((hinge_x, -DOOR_LEAF, 0)), piece.to_world((hinge_x, 0, piece.size.top))])
    corners = np.reshape(boxes, (-1, 2, 3))
    return corners.min(axis=1) - LEEWAY, corners.max(axis=1) + LEEWAY


def overhead(rooms: Sequence[FurnishedRoom]) -> Camera:
    """Straight down on these rooms, without perspective, and with north up."""
    corners = np.array([room.floor for room in rooms]).reshape(-1, 2)
    low, high = corners.min(axis=0), corners.max(axis=0)
    x, y = (low + high) / 2
    scale = 2 / (max(high - low) + 2 * MAP_MARGIN)
    right = [scale, 0, 0, -x * scale]
    down = [0, -scale, 0, y * scale]
    depth = [0, 0, -0.3, 0]  # the ceiling stays inside clip space
    return Camera(np.array([x, y, FAR_ABOVE]), np.array([right, down, depth, [0, 0, 0, 1]]))


def overhead_scale(camera: Camera) -> float:
    """How much of the way from the middle of an overhead camera's picture to its edge a metre takes."""
    return float(camera.matrix[0, 0])
