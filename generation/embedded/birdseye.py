"""The bird's-eye map: the home from above, with the robot's position and trail."""

from collections.abc import Sequence
from math import cos, sin

import numpy as np
from PIL import Image, ImageDraw

from generation.embedded.arm import Pose
from generation.embedded.cameras import Camera
from generation.embedded.canvas import Pixels
from generation.embedded.home import Space
from generation.embedded.shell import wall_spans
from pbp_core.actions import spoken
from pbp_core.media import SIZE

WALLS, TRAIL, ROBOT = "#33363b", "#e8281e", "#1769e0"
ROBOT_RADIUS = 0.26


class Birdseye:
    def __init__(self, camera: Camera, rooms: Sequence[Space], photograph: Pixels, poses: Sequence[Pose]) -> None:
        self._matrix, self._poses = camera.matrix, poses
        self._scale = camera.matrix[0, 0] * SIZE / 2
        self._trail = [self._pixel(pose) for pose in poses]
        self._plan = Image.fromarray(photograph[..., :3])
        pen = ImageDraw.Draw(self._plan)
        for room in rooms:
            for wall, start, end, bottom in wall_spans(room):
                if not bottom:
                    ends = [self._pixel(wall.point(along, -0.04)) for along in (start, end)]
                    pen.line(ends, WALLS, max(2, round(0.1 * self._scale)))
            pen.text(
                self._pixel(room.floor.centre),
                spoken(room.kind),
                WALLS,
                anchor="mm",
                stroke_width=2,
                stroke_fill="white",
            )

    def _pixel(self, point: Sequence[float]) -> tuple[float, float]:
        x, y = (self._matrix[:2] @ (point[0], point[1], 0, 1) + 1) * SIZE / 2
        return float(x), float(y)

    def frame(self, index: int) -> Pixels:
        image = self._plan.convert("RGBA")
        pen, (x, y), yaw = ImageDraw.Draw(image), self._trail[index], self._poses[index].yaw
        radius = max(5.0, ROBOT_RADIUS * self._scale)
        pen.line(self._trail[: index + 1], TRAIL, 2)
        pen.circle((x, y), radius, ROBOT, "white", 2)
        pen.line([(x, y), (x + 1.7 * radius * cos(yaw), y - 1.7 * radius * sin(yaw))], "white", 3)
        return np.asarray(image)
