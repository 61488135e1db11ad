"""Points, rectangles and walls on a floor plan. x runs east, from left to right, and y north, from near to far."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import cos, dist, pi, sin
from typing import NamedTuple

Point = tuple[float, float]
ROUNDING = 1e-6  # lengths that differ by less are equal
WALL_THICKNESS = 0.1
CEILING = 2.6
DOOR_WIDTH = 0.8
DOOR_HEIGHT = 2.1


class Rect(NamedTuple):
    """A rectangle whose sides run along the axes."""

    left: float
    near: float
    right: float
    far: float

    @classmethod
    def around(cls, centre: Point, margin: float) -> "Rect":
        return cls(*centre, *centre).grown(margin)

    @classmethod
    def spanning(cls, corner: Point, opposite: Point) -> "Rect":
        (x0, y0), (x1, y1) = corner, opposite
        return cls(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def depth(self) -> float:
        return self.far - self.near

    @property
    def area(self) -> float:
        return self.width * self.depth

    @property
    def corners(self) -> list[Point]:
        return [(x, y) for x in (self.left, self.right) for y in (self.near, self.far)]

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


class Move(NamedTuple):
    """Quarter `turns` anticlockwise about the origin, and then a `shift`.

    It uses no sines, so that every platform gets the same layout.
    """

    turns: int = 0
    shift: Point = (0.0, 0.0)

    def point(self, point: Point) -> Point:
        """To a tenth of a millimetre, so that two ways to one point give equal numbers."""
        x, y = point
        for _ in range(self.turns % 4):
            x, y = -y, x
        east, north = self.shift
        return round(x + east, 4), round(y + north, 4)

    def rect(self, rect: Rect) -> Rect:
        left, near, right, far = rect
        for _ in range(self.turns % 4):
            left, near, right, far = -far, left, -near, right
        east, north = self.shift
        return Rect(left + east, near + north, right + east, far + north)

    def then(self, other: "Move") -> "Move":
        return Move((self.turns + other.turns) % 4, other.point(self.shift))

    @property
    def undone(self) -> "Move":
        east, north = self.shift
        return Move(-self.turns % 4, Move(-self.turns).point((-east, -north)))


def distance(start: Point, end: Point) -> float:
    """To the millimetre, so that no choice hangs on the last digit."""
    return round(dist(start, end), 3)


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
        return Rect.spanning(self.point(left, near), self.point(right, far))

    def move_to(self, along: float, out: float = 0) -> Move:
        """What takes a thing that stands at the origin, with its back to the north, to that point, back to the wall."""
        x, y = self.point(along, out)
        return Move(round(self.yaw / (pi / 2)) % 4, (round(x, 4), round(y, 4)))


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
