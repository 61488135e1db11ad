"""The robot's position and trail, over a picture from above."""

from collections.abc import Sequence
from math import cos, sin

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pbp_core.support.media import SIZE

TRAIL_COLOUR = "#e8281e"
ROBOT_COLOUR = "#1769e0"
DISC_RADIUS = 0.26  # metres
LEAST_DISC_PIXELS = 5
POINTER_LENGTH = 1.7  # in radii of the disc


class Trail:
    """The frames of the map view.

    `background` is a square with north up, `middle` at its centre and `scale` pixels a metre. `poses` has one for
    each frame, which begins with x, y and heading.
    """

    def __init__(
        self, background: Image.Image, middle: tuple[float, float], scale: float, poses: Sequence[Sequence[float]]
    ) -> None:
        self.background = background
        self._middle = middle
        self._scale = scale
        self._positions = [self.pixel((x, y)) for x, y, *_ in poses]
        self._headings = [heading for _, _, heading, *_ in poses]

    def pixel(self, point: tuple[float, float]) -> tuple[float, float]:
        x, y = point
        middle_x, middle_y = self._middle
        half = self.background.width / 2
        return half + (x - middle_x) * self._scale, half - (y - middle_y) * self._scale

    def scaled(self, pixels: int) -> int:
        """What so many pixels of a full-sized frame come to in these frames."""
        return max(1, round(pixels * self.background.width / SIZE))

    def frame(self, index: int) -> NDArray[np.uint8]:
        x, y = self._positions[index]
        heading = self._headings[index]
        radius = max(self.scaled(LEAST_DISC_PIXELS), DISC_RADIUS * self._scale)
        pointer_tip = x + POINTER_LENGTH * radius * cos(heading), y - POINTER_LENGTH * radius * sin(heading)
        image = self.background.convert("RGBA")
        pen = ImageDraw.Draw(image)
        pen.line(self._positions[: index + 1], TRAIL_COLOUR, width=self.scaled(2))
        pen.circle((x, y), radius, ROBOT_COLOUR, outline="white", width=self.scaled(2))
        pen.line([(x, y), pointer_tip], "white", width=self.scaled(3))
        return np.asarray(image)
