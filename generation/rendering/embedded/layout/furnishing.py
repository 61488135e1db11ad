"""Standing one room's furniture against its walls, so that the robot can reach all of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import cos, pi, sin
from random import Random

from generation.rendering.embedded.layout.furniture import Piece, size_of
from generation.rendering.embedded.layout.navigation import RADIUS, Point, Rect, RoomMap
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Fixture, Room

DOOR_LEAF = 0.64  # how far the widest open door sticks out
LANE = DOOR_LEAF + RADIUS + 0.02  # how far from a piece's front the robot turns
ELBOW_ROOM = 0.34  # kept free at each side of where the robot works
GAP = 0.04
STRIDE = 0.15
HUNG = ("picture", "mirror", "fixed_window")
LOW = 1.2  # things are hung above furniture up to this height


@dataclass(frozen=True)
class Wall:
    """Seen from inside the room, it runs from `start` to the right."""

    start: Point
    yaw: float
    length: float

    def point(self, along: float, out: float) -> Point:
        c, s = round(cos(self.yaw)), round(sin(self.yaw))
        return self.start[0] + along * c + out * s, self.start[1] + along * s - out * c

    def rect(self, left: float, right: float, near: float, far: float) -> Rect:
        (x0, y0), (x1, y1) = self.point(left, near), self.point(right, far)
        return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def walls_of(floor: Rect) -> list[Wall]:
    """North, east, south and west."""
    left, near, right, far = floor
    width, depth = right - left, far - near
    return [
        Wall((left, far), 0, width),
        Wall((right, far), -pi / 2, depth),
        Wall((right, near), pi, width),
        Wall((left, near), pi / 2, depth),
    ]


class Furnishing:
    """An attempt to fit a room's furniture on a given floor. If it is not `complete`, the floor must grow."""

    def __init__(
        self, room: Room, floor: Rect, entrances: Sequence[Point], outer: int, palette: Mapping[str, str], rng: Random
    ) -> None:
        self.room, self.floor, self.palette = room, floor, palette
        self.pieces: list[Piece] = []
        self._solid: list[Rect] = []
        self._tall: list[Rect] = []
        self._doorways = [Rect(*point, *point).grown(RADIUS + 0.2) for point in entrances]
        self._free = [*self._doorways, Rect(*floor.centre, *floor.centre).grown(RADIUS + 0.05)]
        self._stops = [floor.centre, *entrances]
        walls = walls_of(floor)
        self._outer_first = [walls[outer], *rng.sample(walls[:outer] + walls[outer + 1 :], 3)]
        standing = [fixture for fixture in room.fixtures if fixture.kind not in (*HUNG, "rug")]
        rng.shuffle(standing)
        standing.sort(key=lambda fixture: (fixture.kind != "window", -round(size_of(fixture)[1] * 2)))
        self.complete = all(map(self._stand, standing)) and self._connect()
        for fixture in room.fixtures if self.complete else ():
            if fixture.kind in HUNG:
                self._hang(fixture)
            elif fixture.kind == "rug":
                size = size_of(fixture)
                self._add(fixture, (floor.centre[0], floor.centre[1] - size[1] / 2), 0)

    def _positions(self, width: float, walls: Sequence[Wall]) -> Iterator[tuple[Wall, float]]:
        for wall in walls:
            for step in range(int((wall.length - width - 2 * GAP) / STRIDE) + 1):
                yield wall, GAP + width / 2 + step * STRIDE

    def _stand(self, fixture: Fixture) -> bool:
        width, depth, top = size_of(fixture)
        traits = default_catalogue().furniture[fixture.kind].traits
        half = width / 2
        for wall, x in self._positions(width, self._outer_first):
            body = wall.rect(x - half - GAP, x + half + GAP, 0, depth)
            if any(map(body.overlaps, self._solid)) or any(map(body.overlaps, self._free)):
                continue
            solid, free = [body], []
            if traits:
                reach = max(half, 0.15) + ELBOW_ROOM
                if not reach <= x <= wall.length - reach:
                    continue
                free.append(wall.rect(x - reach, x + reach, depth + 0.15, depth + LANE + RADIUS + 0.02))
                free.append(wall.rect(x - half, x + half, depth, depth + 0.15))
                if "openable" in traits:
                    hinge = x - (0.28 if fixture.kind == "window" else half)
                    solid.append(wall.rect(hinge - 0.06, hinge + 0.05, depth, depth + DOOR_LEAF))
                if not self.floor.contains(wall.point(x, depth + LANE + RADIUS + 0.02)):
                    continue
            if _clash(solid[1:], self._free) or _clash(free, self._solid):
                continue
            self._solid += solid
            self._free += free
            if top > LOW:
                self._tall.append(body)
            if traits:
                self._stops.append(wall.point(x, depth + LANE))
            self._add(fixture, wall.point(x, depth), wall.yaw)
            return True
        return False

    def _hang(self, fixture: Fixture) -> None:
        """Scenery for which no wall is left is left out."""
        width, depth, _ = size_of(fixture)
        walls = self._outer_first[:1] if fixture.kind == "fixed_window" else self._outer_first[::-1]
        for wall, x in self._positions(width + 1, walls):
            body = wall.rect(x - width / 2 - 0.3, x + width / 2 + 0.3, 0, 0.3)
            if not _clash([body], self._tall + self._doorways):
                self._tall.append(body)
                self._add(fixture, wall.point(x, depth), wall.yaw)
                return

    def _add(self, fixture: Fixture, origin: Point, yaw: float) -> None:
        self.pieces.append(Piece(fixture.id, fixture.kind, self.room.id, size_of(fixture), origin, yaw, self.palette))

    def _connect(self) -> bool:
        self.map = RoomMap(self.floor, self._solid, self._stops)
        reached, frontier = set(), [self.floor.centre]
        while frontier:
            point = frontier.pop()
            if point not in reached:
                reached.add(point)
                frontier += self.map.links.get(point, [])
        return reached >= set(self._stops)


def _clash(first: Sequence[Rect], second: Sequence[Rect]) -> bool:
    return any(a.overlaps(b) for a in first for b in second)
