"""A kitchen's units in one run, along a wall and round its corners.

An open door must not block the unit beside it, so some units stand a little apart. Fillers close those gaps.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from generation.rendering.embedded.layout.floor_space import FloorSpace
from generation.rendering.embedded.layout.furniture import Piece, Size
from generation.rendering.embedded.layout.geometry import ROUNDING, Wall
from generation.rendering.embedded.layout.groups import Group, against_the_wall, claim_of

FILLER_DEPTH = 0.58
FILLER_TOP = 0.88
NARROWEST_FILLER = 0.03
WIDEST_GAP = 0.3
CORNER = 0.9  # where the run turns, no unit is nearer than this to the next wall


class _Opening(NamedTuple):
    """The first place on a wall for a unit: where its left side would be."""

    left: float
    unit: Group


def stand_run(space: FloorSpace, units: Sequence[Group], rng: Random) -> bool:
    """Whether they all found a place. The run begins in a corner and goes clockwise."""
    waiting = rng.sample(units, len(units))
    waiting.sort(key=lambda unit: unit.main.kind != "fridge")  # it is tall, so it would cut the worktop in two
    wall = rng.choice(space.walls)
    reached = 0.0
    corners_turned = 0
    while waiting:
        room = waiting[0].main.room
        end = wall.length if len(waiting) == 1 else wall.length - CORNER
        if opening := _next_unit(space, waiting, wall, reached, end):
            left, unit = opening
            width = unit.main.size.width
            space.add(unit.pieces, unit.claim, wall.move_to(left + width / 2))
            if not _fill(space, room, wall, reached, left):
                return False
            waiting.remove(unit)
            reached = left + width
        elif corners_turned < 2 and reached > FILLER_DEPTH and _fill(space, room, wall, reached, wall.length):
            wall = space.wall_after(wall)
            reached = FILLER_DEPTH
            corners_turned += 1
        else:
            return False
    return True


def _next_unit(space: FloorSpace, units: Sequence[Group], wall: Wall, start: float, end: float) -> _Opening | None:
    """The first that leaves only a narrow gap, or else the one that leaves the narrowest."""
    openings = []
    for unit in units:
        half = unit.main.size.width / 2
        onwards = [stretch for stretch in space.stretches(unit.claim, wall) if stretch.end >= start + half - ROUNDING]
        if not onwards:
            continue
        middle = onwards[0].nearest(start + half)
        if middle + half <= end:
            openings.append(_Opening(middle - half, unit))
            if middle - half - start <= WIDEST_GAP:
                return openings[-1]
    return min(openings, key=lambda opening: opening.left, default=None)


def _fill(space: FloorSpace, room: str, wall: Wall, start: float, end: float) -> bool:
    """Close the gap, unless that takes floor that the robot needs."""
    width = round(end - start - 0.002, 3)
    if width < NARROWEST_FILLER:
        return True
    size = Size(width, FILLER_DEPTH, FILLER_TOP)
    filler = against_the_wall(Piece(f"{room}/filler_{len(space.pieces)}", "filler", room, size, fitting="filler"))
    claim = claim_of(filler)
    middle = (start + end) / 2
    if not any(stretch.nearest(middle) == middle for stretch in space.stretches(claim, wall)):
        return False
    space.add([filler], claim, wall.move_to(middle))
    return True
