"""Furnishing one room, before it has a place in the home, on the least floor that lets the robot reach everything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from generation.rendering.embedded.layout.floor_space import FloorSpace, Stretch
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import DOOR_WIDTH, WALL_THICKNESS, Move, Point, Rect, Wall, distance
from generation.rendering.embedded.layout.groups import TURNING_ROOM, Claim, Group, groups_of
from generation.rendering.embedded.layout.navigation import RoomMap
from generation.rendering.embedded.layout.unit_run import stand_run
from pbp_core.world.scenes import Room

GRID = 0.1  # floors, walls and doorways keep to it, so that the doorways of neighbours can meet
# BEHAVIOR's floor size is held to these before the furniture is fitted.
LEAST_SIDE = 1.2
MOST_WIDTH = 6.0
MOST_DEPTH = 4.2
UNKNOWN_FLOOR = (2.4, 2.0)
# Shares of a floor that its furniture covers. A barer floor shrinks, and no arrangement is tried on a fuller one.
LEAST_COVERED = 0.2
MOST_COVERED = 0.4
BARE_FLOOR = 9.0  # m²: no floor shrinks below this
GROWTH = 0.2
ATTEMPTS = 12  # at arranging a room, before it grows
AIRY_ATTEMPTS = 2  # the first ones spread the furniture out, and the others pack it
ENTRANCE = TURNING_ROOM + 0.05  # how far inside a doorway the robot turns
DOOR_FRAME = 0.08
SPARE = 0.006  # at each side of a passage, so that rounding cannot close it when the room is moved
DEAD_ENDS = ("bathroom", "closet", "storage_room", "pantry_room", "staircase", "phone_room", "sauna")
CROSSROADS = ("living_room", "corridor", "dining_room")
FIRST_TO_STAND = ("sofa", "tv", "bed", "window")


def _doorway_claim(half_width: float) -> Claim:
    return Claim(spaces=[Rect(-half_width, -ENTRANCE - TURNING_ROOM, half_width, 0)], stops=[(0, -ENTRANCE)])


DOORWAY = _doorway_claim(DOOR_WIDTH / 2 + DOOR_FRAME)
DOORWAY_OFF_GRID = _doorway_claim(DOOR_WIDTH / 2 + DOOR_FRAME + GRID / 2)


@dataclass(frozen=True)
class Furnishing:
    """A room with its furniture standing."""

    room: Room
    floor: Rect
    pieces: Sequence[Piece]
    claimed: Claim
    hub: Point
    # For each stretch of wall that could have a doorway, the places for one: in the middle of the wall, facing in.
    door_sites: Sequence[Sequence[Move]]

    def moved(self, move: Move) -> "Furnishing":
        pieces = [piece.moved(move) for piece in self.pieces]
        sites = [[site.then(move) for site in stretch] for stretch in self.door_sites]
        floor = Rect._make(round(side, 4) for side in move.rect(self.floor))
        return Furnishing(self.room, floor, pieces, self.claimed.moved(move), move.point(self.hub), sites)


def entrance_at(door_site: Move) -> Point:
    return door_site.point((0, -WALL_THICKNESS / 2 - ENTRANCE))


def real_floor(room: Room) -> Rect | None:
    """BEHAVIOR's, if it gives one, with the longer side as its width."""
    for fixture in room.fixtures:
        if fixture.kind == "floor":
            x, y, _ = fixture.size
            return Rect(0, 0, max(x, y), min(x, y))
    return None


def furnish(room: Room, seed: str) -> Furnishing:
    """The floor starts at its real size, and grows until the furniture fits."""
    groups = groups_of(room)
    covered = sum(solid.area for group in groups for solid in group.claim.solids)
    rng = Random(seed)
    floors = _growing_floors(room, most_area=max(BARE_FLOOR, covered / LEAST_COVERED))
    for floor in floors:
        if covered > MOST_COVERED * floor.area:
            continue
        for attempt in range(ATTEMPTS):
            arranger = _Arranger(room, floor, rng, is_airy=attempt < AIRY_ATTEMPTS)
            if furnishing := arranger.arrange(groups):
                return furnishing
    raise ValueError(f"The furniture of {room.id} fits on no floor.")


def _growing_floors(room: Room, most_area: float) -> Iterator[Rect]:
    real = real_floor(room) or Rect(0, 0, *UNKNOWN_FLOOR)
    width = min(max(real.width, LEAST_SIDE), MOST_WIDTH)
    depth = min(max(real.depth, LEAST_SIDE), MOST_DEPTH)
    while width * depth > most_area:
        if width > depth * 1.3:
            width -= GROWTH
        else:
            depth -= GROWTH
    while width < 2 * MOST_WIDTH:
        yield Rect(0, 0, round(width, 1), round(depth, 1))
        if depth < width * 0.7:
            depth += GROWTH
        else:
            width += GROWTH


class _Arranger:
    """One attempt to fit a room's furniture on a given floor."""

    def __init__(self, room: Room, floor: Rect, rng: Random, is_airy: bool) -> None:
        self._room = room
        self._space = FloorSpace(floor)
        self._rng = rng
        self._is_airy = is_airy
        self._inner_walls = list(self._space.walls)  # those without a window

    def arrange(self, groups: Sequence[Group]) -> Furnishing | None:
        others = [group for group in groups if group.stands != "run"]
        self._rng.shuffle(others)
        others.sort(key=_order)
        large = [group for group in others if _is_large(group)]
        small = [group for group in others if not _is_large(group)]
        fits = (
            stand_run(self._space, [group for group in groups if group.stands == "run"], self._rng)
            and all(map(self._stand, large))
            and self._keep_doorways_free()
            and all(map(self._stand, small))
        )
        return self._if_all_is_reachable() if fits else None

    def _stand(self, group: Group) -> bool:
        move = self._free_place(group) if group.stands == "free" else self._place_by_a_wall(group)
        if move is None and group.main.kind == "floor":  # things can lie on any part of it
            move = self._free_place(group)
        if move:
            self._space.add(group.pieces, group.claim, move)
        return move is not None

    def _place_by_a_wall(self, group: Group) -> Move | None:
        stretches = self._stretches(group.claim, self._space.walls)
        if not stretches:
            return None
        if group.main.kind == "tv" and (move := self._facing_the_sofa(stretches)):
            return move
        stretch = self._rng.choice(stretches)
        if group.main.kind == "window" and stretch.wall in self._inner_walls:
            self._inner_walls.remove(stretch.wall)
        places = [stretch.start, stretch.end]
        if self._is_airy and group.main.is_usable:
            places += [stretch.middle] * 2
        return stretch.wall.move_to(self._rng.choice(places))

    def _facing_the_sofa(self, stretches: Sequence[Stretch]) -> Move | None:
        for sofa, stretch in product(self._space.pieces, stretches):
            from_start = stretch.wall.move_to(0)
            if sofa.kind == "sofa" and (sofa.place.turns - from_start.turns) % 4 == 2:
                along, _ = from_start.undone.point(sofa.origin)
                return stretch.wall.move_to(stretch.nearest(along))
        return None

    def _free_place(self, group: Group) -> Move | None:
        """Near the middle of the room, or of one end of it if the room is being packed."""
        first = self._rng.choice(self._space.walls)
        for wall in (first, self._space.wall_after(first)):
            across = self._space.width_from(wall)
            aim = across / 2 + group.main.size.depth / 2 if self._is_airy else self._rng.random() * across
            outs = Stretch(wall, group.main.size.depth, across).multiples(GROWTH)
            for out in sorted(outs, key=lambda out: abs(out - aim)):
                if stretches := self._space.stretches(group.claim, wall, out):
                    stretch = self._rng.choice(stretches)
                    along = stretch.middle if self._is_airy else self._rng.choice([stretch.start, stretch.end])
                    return wall.move_to(along, out)
        return None

    def _keep_doorways_free(self) -> bool:
        """Each on a wall of its own, so that a room fits behind it, but close together, for a short way through."""
        walls = list(self._space.walls)
        kept: list[Move] = []
        for _ in range(_doorways_needed(self._room)):
            stretches = self._stretches(DOORWAY_OFF_GRID, walls)
            stretches = [stretch for stretch in stretches if stretch.wall in self._inner_walls] or stretches
            if not stretches:
                return False
            ends = {wall.move_to(along): wall for wall, start, end in stretches for along in (start, end)}
            if kept:
                move = min(ends, key=lambda end: distance(end.shift, kept[0].shift))
            else:
                move = self._rng.choice(list(ends))
            self._space.add([], DOORWAY_OFF_GRID, move)
            kept.append(move)
            walls.remove(ends[move])
        return True

    def _stretches(self, claim: Claim, walls: Sequence[Wall]) -> list[Stretch]:
        return [stretch for wall in walls for stretch in self._space.stretches(claim, wall)]

    def _if_all_is_reachable(self) -> Furnishing | None:
        floor, claimed = self._space.rect, self._space.claimed
        room_map = RoomMap(floor.grown(-SPARE), [solid.grown(SPARE) for solid in claimed.solids], claimed.stops)
        start = claimed.stops[0]
        if room_map.reachable(start, claimed.stops) != list(claimed.stops):
            return None
        door_sites = []
        for stretch in self._stretches(DOORWAY, self._space.walls):
            sites = [stretch.wall.move_to(along, -WALL_THICKNESS / 2) for along in stretch.multiples(GRID)]
            entrances = room_map.reachable(start, [entrance_at(site) for site in sites])
            if reached := [site for site in sites if entrance_at(site) in entrances]:
                door_sites.append(reached)
        if not door_sites:
            return None
        central = room_map.reachable(start, [floor.centre, *room_map.waypoints])
        hub = min(central, key=lambda point: distance(point, floor.centre))
        return Furnishing(self._room, floor, self._space.pieces, claimed, hub, door_sites)


def _doorways_needed(room: Room) -> int:
    floor = real_floor(room)
    if room.kind in (*DEAD_ENDS, "kitchen") or floor is None or floor.area < BARE_FLOOR:
        return 1
    return 3 if room.kind in CROSSROADS else 2


def _is_large(group: Group) -> bool:
    return group.main.kind in FIRST_TO_STAND or len(group.pieces) > 1 or group.stands == "free"


def _order(group: Group) -> tuple[int, int]:
    """Then the largest first. Areas count in half square metres, so that chance decides among similar pieces."""
    kind = group.main.kind
    rank = FIRST_TO_STAND.index(kind) if kind in FIRST_TO_STAND else len(FIRST_TO_STAND)
    return rank, -round(2 * sum(solid.area for solid in group.claim.solids))
