"""The robot's position and trail, over a picture from above."""

from collections.abc import Sequence
from math import cos, sin

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pbp_core.support.media import SIZE

TRAIL, ROBOT = "#e8281e", "#1769e0"
ROBOT_RADIUS = 0.26


class Trail:
    """`plan` has north up, `middle` at its centre and `scale` pixels a metre. A pose begins with x, y and heading."""

    def __init__(
        self, plan: Image.Image, middle: tuple[float, float], scale: float, poses: Sequence[Sequence[float]]
    ) -> None:
        self.plan, self.middle, self.scale, self._poses = plan, middle, scale, poses
        self._trail = [self.pixel(pose) for pose in poses]

    def pixel(self, point: Sequence[float]) -> tuple[float, float]:
        x, y = self.middle
        return SIZE / 2 + (point[0] - x) * self.scale, SIZE / 2 - (point[1] - y) * self.scale

    def frame(self, index: int) -> NDArray[np.uint8]:
        image = self.plan.convert("RGBA")
        pen, (x, y), yaw = ImageDraw.Draw(image), self._trail[index], self._poses[index][2]
        radius = max(5.0, ROBOT_RADIUS * self.scale)
        pen.line(self._trail[: index + 1], TRAIL, 2)
        pen.circle((x, y), radius, ROBOT, "white", 2)
        pen.line([(x, y), (x + 1.7 * radius * cos(yaw), y - 1.7 * radius * sin(yaw))], "white", 3)
        return np.asarray(image)
