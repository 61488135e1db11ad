"""Points, rectangles and walls on a floor plan. x runs east, from left to right, and y north, from near to far."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, pi, sin
from typing import NamedTuple

Point = tuple[float, float]
ROUNDING = 1e-6  # lengths that differ by less are equal


class Rect(NamedTuple):
    """A rectangle whose sides run along the axes."""

    left: float
    near: float
    right: float
    far: float

    @classmethod
    def around(cls, centre: Point, margin: float) -> "Rect":
        return cls(*centre, *centre).grown(margin)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def depth(self) -> float:
        return self.far - self.near

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.near + self.far) / 2

    def grown(self, margin: float) -> "Rect":
        return Rect(self.left - margin, self.near - margin, self.right + margin, self.far + margin)

    def overlaps(self, other: "Rect") -> bool:
        """Rectangles that only touch do not."""
        return (
            self.left < other.right - ROUNDING
            and other.left < self.right - ROUNDING
            and self.near < other.far - ROUNDING
            and other.near < self.far - ROUNDING
        )

    def contains(self, point: Sequence[float]) -> bool:
        """`point` is anything that begins with x and y."""
        return (
            self.left - ROUNDING <= point[0] <= self.right + ROUNDING
            and self.near - ROUNDING <= point[1] <= self.far + ROUNDING
        )


@dataclass(frozen=True)
class Wall:
    """One side of a room. Seen from inside the room, it runs from `start` to the right."""

    start: Point
    yaw: float
    length: float

    def point(self, along: float, out: float) -> Point:
        """The point that lies so far `along` the wall, and so far `out` from it into the room."""
        x, y = self.start
        east, north = round(cos(self.yaw)), round(sin(self.yaw))
        return x + along * east + out * north, y + along * north - out * east

    def rect(self, left: float, right: float, near: float, far: float) -> Rect:
        """From `left` to `right` along the wall, and from `near` to `far` out from it."""
        x0, y0 = self.point(left, near)
        x1, y1 = self.point(right, far)
        return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def walls_of(floor: Rect) -> dict[str, Wall]:
    return {
        "north": Wall((floor.left, floor.far), 0, floor.width),
        "east": Wall((floor.right, floor.far), -pi / 2, floor.depth),
        "south": Wall((floor.right, floor.near), pi, floor.width),
        "west": Wall((floor.left, floor.near), pi / 2, floor.depth),
    }


def between(start: Point, end: Point, share: float) -> Point:
    (x0, y0), (x1, y1) = start, end
    return x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
