"""Standing one room's furniture against its walls, so that the robot can reach all of it."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from generation.rendering.embedded.layout.furniture import Piece, size_of
from generation.rendering.embedded.layout.geometry import Point, Rect, Wall, walls_of
from generation.rendering.embedded.layout.navigation import ROBOT_RADIUS, RoomMap
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Fixture, Room

DOOR_LEAF = 0.64  # how far the widest open door sticks out
LANE = 1.0  # how far from a piece's front the robot turns
ELBOW_ROOM = 0.34  # kept free at each side of where the robot works
TOE_ROOM = 0.15  # so near its front, a piece needs no more than its own width
LEAST_HALF_WIDTH = 0.15  # of where the robot works
HALF_WINDOW_PANE = 0.28  # a window's hinge is so far from its middle
GAP = 0.04  # at each side of a piece
STRIDE = 0.15  # between the places tried along a wall
HUNG = ("picture", "mirror", "fixed_window")
HANGING_MARGIN = 0.3
LOW = 1.2  # things are hung above furniture up to this height


def stands(fixture: Fixture) -> bool:
    """Whether it takes up floor along a wall."""
    return fixture.kind not in HUNG and fixture.kind != "rug"


class Furnishing:
    """An attempt to fit a room's furniture on a given floor. If it is not `complete`, the floor must grow."""

    def __init__(
        self,
        room: Room,
        floor: Rect,
        entrances: Sequence[Point],
        outer_side: str,
        palette: Mapping[str, str],
        rng: Random,
    ) -> None:
        self.room = room
        self.floor = floor
        self.palette = palette
        self.pieces: list[Piece] = []
        self._obstacles: list[Rect] = []
        self._covered_wall: list[Rect] = []  # where nothing can be hung
        self._doorways = [Rect.around(point, ROBOT_RADIUS + 0.2) for point in entrances]
        self._kept_free = [*self._doorways, Rect.around(floor.centre, ROBOT_RADIUS + 0.05)]
        self._stops = [floor.centre, *entrances]  # where the robot must be able to go
        walls = walls_of(floor)
        self._outer_wall = walls.pop(outer_side)
        self._walls = [self._outer_wall, *rng.sample(list(walls.values()), len(walls))]
        self.complete = self._stand_all(rng)
        if self.complete:
            self._decorate()

    def _stand_all(self, rng: Random) -> bool:
        standing = [fixture for fixture in self.room.fixtures if stands(fixture)]
        rng.shuffle(standing)
        standing.sort(key=_windows_then_deepest)
        if not all(self._stand(fixture) for fixture in standing):
            return False
        self.map = RoomMap(self.floor, self._obstacles, self._stops)
        return self.map.connects(self._stops)

    def _stand(self, fixture: Fixture) -> bool:
        """Put it in the first place where it fits, if there is one."""
        width, depth, top = size_of(fixture)
        usable = bool(default_catalogue().furniture[fixture.kind].traits)
        half = width / 2
        for wall, along in _places(width, self._walls):
            body = wall.rect(along - half - GAP, along + half + GAP, 0, depth)
            if any(map(body.overlaps, self._obstacles)) or any(map(body.overlaps, self._kept_free)):
                continue
            if usable and not self._reserve_front(fixture, wall, along):
                continue
            self._obstacles.append(body)
            if top > LOW:
                self._covered_wall.append(body)
            self._add(fixture, wall.point(along, depth), wall.yaw)
            return True
        return False

    def _reserve_front(self, fixture: Fixture, wall: Wall, along: float) -> bool:
        """Claim the floor on which the robot works and the door swings, if it is to be had."""
        width, depth, _ = size_of(fixture)
        half = width / 2
        sideways = max(half, LEAST_HALF_WIDTH) + ELBOW_ROOM
        furthest = depth + LANE + ROBOT_RADIUS + 0.02
        if not sideways <= along <= wall.length - sideways or not self.floor.contains(wall.point(along, furthest)):
            return False
        work_space = [
            wall.rect(along - sideways, along + sideways, depth + TOE_ROOM, furthest),
            wall.rect(along - half, along + half, depth, depth + TOE_ROOM),
        ]
        open_doors = []
        if "openable" in default_catalogue().furniture[fixture.kind].traits:
            hinge = along - (HALF_WINDOW_PANE if fixture.kind == "window" else half)
            open_doors.append(wall.rect(hinge - 0.06, hinge + 0.05, depth, depth + DOOR_LEAF))
        if _clash(open_doors, self._kept_free) or _clash(work_space, self._obstacles):
            return False
        self._obstacles += open_doors
        self._kept_free += work_space
        self._stops.append(wall.point(along + (0.1 if open_doors else 0), depth + LANE))
        return True

    def _decorate(self) -> None:
        for fixture in self.room.fixtures:
            if fixture.kind in HUNG:
                self._hang(fixture)
            elif fixture.kind == "rug":
                x, y = self.floor.centre
                self._add(fixture, (x, y - size_of(fixture).depth / 2), 0)

    def _hang(self, fixture: Fixture) -> None:
        """Scenery for which no wall is left is left out."""
        width, depth, _ = size_of(fixture)
        walls = [self._outer_wall] if fixture.kind == "fixed_window" else list(reversed(self._walls))
        for wall, along in _places(width + 1, walls):  # half a metre from any corner
            body = wall.rect(along - width / 2 - HANGING_MARGIN, along + width / 2 + HANGING_MARGIN, 0, HANGING_MARGIN)
            if not _clash([body], self._covered_wall + self._doorways):
                self._covered_wall.append(body)
                self._add(fixture, wall.point(along, depth), wall.yaw)
                return

    def _add(self, fixture: Fixture, origin: Point, yaw: float) -> None:
        self.pieces.append(Piece(fixture.id, fixture.kind, self.room.id, size_of(fixture), origin, yaw, self.palette))


def _windows_then_deepest(fixture: Fixture) -> tuple[bool, int]:
    """Windows need the outer wall. Depths count in half metres, so that the shuffle decides among similar pieces."""
    return fixture.kind != "window", -round(size_of(fixture).depth * 2)


def _places(width: float, walls: Sequence[Wall]) -> Iterator[tuple[Wall, float]]:
    """Each wall, with each distance along it at which the middle of something so wide may be."""
    for wall in walls:
        for stride in range(int((wall.length - width - 2 * GAP) / STRIDE) + 1):
            yield wall, GAP + width / 2 + stride * STRIDE


def _clash(some: Sequence[Rect], others: Sequence[Rect]) -> bool:
    return any(one.overlaps(other) for one in some for other in others)
