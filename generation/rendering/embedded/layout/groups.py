"""Which pieces of a room stand together, and the floor that they claim.

A group's frame has the wall at y = 0 and the room to the south of it, where y is negative.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from generation.rendering.embedded.layout.furniture import DOOR_LEAF, OPEN_LANE, Piece, Size
from generation.rendering.embedded.layout.geometry import Move, Point, Rect
from generation.rendering.embedded.layout.navigation import ROBOT_RADIUS
from pbp_core.world.scenes import Room

TURNING_ROOM = ROBOT_RADIUS + 0.02
SIDE_ROOM = 0.2  # kept free at each side of a piece, where the robot works
LEAST_HALF_WIDTH = 0.35  # of where the robot works
BESIDE_A_SLOT = 0.25  # the robot stands no further to the side of a slot
TOE_ROOM = OPEN_LANE - TURNING_ROOM  # so near its front, a piece needs no more than its own width
HANDLE = 0.05  # how far it sticks out
BEFORE_A_DOOR_X = 0.1  # the robot arrives there, clear of the open leaf
GAP = 0.02  # at each side of a piece that is no unit
WALKWAY = 0.45  # round a table that stands free
CHAIR_GAP = 0.15
CHAIR_SET_BACK = 0.1
HUNG = ("picture", "mirror", "fixed_window")
UNITS = ("countertop", "cabinet", "sink", "fridge", "stove", "oven", "microwave", "dishwasher", "washer")
ROOMS_WITH_A_RUN = ("kitchen", "utility_room", "pantry_room", "break_room")
ROOMS_WITH_SIDE_TABLES = ("bedroom", "bathroom", "utility_room", "storage_room")


class Claim(NamedTuple):
    """The floor that something needs. Its `solids` share it with nothing, and its `spaces` only with other spaces."""

    solids: Sequence[Rect] = ()
    spaces: Sequence[Rect] = ()
    stops: Sequence[Point] = ()  # where the robot must be able to go

    def moved(self, move: Move) -> "Claim":
        solids = [move.rect(solid) for solid in self.solids]
        spaces = [move.rect(space) for space in self.spaces]
        return Claim(solids, spaces, [move.point(stop) for stop in self.stops])


def joined(claims: Sequence[Claim]) -> Claim:
    solids = [solid for claim in claims for solid in claim.solids]
    spaces = [space for claim in claims for space in claim.spaces]
    return Claim(solids, spaces, [stop for claim in claims for stop in claim.stops])


def claim_of(piece: Piece) -> Claim:
    """Its body, its open door, and the floor from which the robot works at it."""
    width, depth, _ = piece.size
    gap = 0 if piece.kind in (*UNITS, "filler") else GAP
    left, right = -width / 2 - gap, width / 2 + gap
    if not piece.is_usable:
        return Claim([Rect(left, 0, right, depth)]).moved(piece.place)
    solids = [Rect(left, -HANDLE if piece.has_door else 0, right, depth)]
    stop_x = 0.0
    if piece.has_door and not piece.has_lid:
        hinge_x = float(piece.point("hinge")[0])
        solids.append(Rect(hinge_x - 0.06, -DOOR_LEAF, hinge_x + 0.05, 0))
        stop_x = BEFORE_A_DOOR_X
    rightmost = max(width / 2 + SIDE_ROOM, LEAST_HALF_WIDTH)
    leftmost = -rightmost
    if piece.kind == "bed":  # nothing is put on its pillow, so its head may touch a wall
        leftmost = min(slot.x for slot in piece.slots) - BESIDE_A_SLOT - TURNING_ROOM
    spaces = [
        Rect(leftmost, -piece.lane - TURNING_ROOM, rightmost, -TOE_ROOM),
        Rect(-width / 2, -TOE_ROOM, width / 2, 0),
    ]
    return Claim(solids, spaces, [(stop_x, -piece.lane)]).moved(piece.place)


@dataclass(frozen=True)
class Group:
    """Pieces that are placed as one: against a `wall`, `free` of the walls, or in the `run` of units."""

    pieces: Sequence[Piece]
    stands: Literal["wall", "free", "run"] = "wall"

    @property
    def main(self) -> Piece:
        return self.pieces[0]

    @cached_property
    def claim(self) -> Claim:
        claims = [claim_of(piece) for piece in self.pieces]
        if self.stands == "free":
            claims.append(Claim(spaces=[self.main.footprint.grown(WALKWAY)]))
        return joined(claims)


def groups_of(room: Room) -> list[Group]:
    """All of the room's furniture that takes up floor."""
    loose = [Piece.of(fixture) for fixture in room.fixtures if fixture.kind not in (*HUNG, "rug")]

    def step_frames(kind: str, most: int, among: Iterable[str] | None = None) -> list[Piece]:
        taken = [piece for piece in loose if piece.kind == kind and (among is None or piece.id in among)][:most]
        for piece in taken:
            loose.remove(piece)
        return taken

    groups = []
    no_consoles = [fixture.id for fixture in room.fixtures if fixture.category != "console_table"]
    has_chairs = any(piece.kind == "chair" for piece in loose)
    if room.kind not in ROOMS_WITH_SIDE_TABLES:
        groups += [
            _table_with(table, step_frames("chair", 2)) for table in step_frames("table", len(loose), no_consoles)
        ]
    elif has_chairs:
        groups += [_table_with(table, step_frames("chair", 2)) for table in step_frames("table", 1, no_consoles)]
    for coffee_table in step_frames("coffee_table", len(loose)):
        if seats := step_frames("sofa", 1) or step_frames("armchair", 1):
            groups.append(_seat_with(seats[0], coffee_table))
        else:
            groups.append(Group([coffee_table], "free"))
    groups += [_bed_with(bed, step_frames("nightstand", 1)) for bed in step_frames("bed", len(loose))]
    for piece in loose:
        is_in_run = room.kind in ROOMS_WITH_A_RUN and piece.kind in UNITS
        groups.append(Group([against_the_wall(piece)], "run" if is_in_run else "wall"))
    return groups


def against_the_wall(piece: Piece) -> Piece:
    return piece.moved(Move(0, (0, -piece.size.depth)))


def _table_with(table: Piece, chairs: Sequence[Piece]) -> Group:
    """A chair at each end. The table is before its seat, so its side counts as its front, where the robot works."""
    placed = []
    half_turn = Move(2, (0, table.size.depth))
    for chair, to_its_end in zip(chairs, (Move(), half_turn), strict=False):
        width, depth, top = chair.size
        side_on = replace(chair, size=Size(depth, width, top), fitting="chair_side_on")
        x = -table.size.width / 2 - CHAIR_GAP - side_on.size.width / 2
        placed.append(side_on.moved(Move(0, (x, CHAIR_SET_BACK))).moved(to_its_end))
    return Group([table, *placed], "free")


def _seat_with(seat: Piece, coffee_table: Piece) -> Group:
    """Face to face, with just enough room between them for the robot."""
    front = -seat.size.depth - OPEN_LANE - TURNING_ROOM
    return Group([against_the_wall(seat), coffee_table.moved(Move(2, (0, front)))])


def _bed_with(bed: Piece, nightstands: Sequence[Piece]) -> Group:
    """Its head is at the wall. The robot works on one side of it, and the nightstand is on the other."""
    pieces = [bed.moved(Move(3, (0, -bed.size.width / 2 - GAP)))]
    for nightstand in nightstands:
        x = bed.size.depth + SIDE_ROOM + nightstand.size.width / 2
        pieces.append(against_the_wall(nightstand).moved(Move(0, (x, 0))))
    return Group(pieces)
