"""The scenery that takes no floor: pictures, mirrors and fixed windows on the walls, and rugs under the furniture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from generation.rendering.assets.shapes import bounds_of
from generation.rendering.embedded.layout.floor_plan import Doorway, FloorPlan, daylight_of
from generation.rendering.embedded.layout.floor_space import FloorSpace, Stretch
from generation.rendering.embedded.layout.furnishing import DOOR_FRAME, Furnishing
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import WALL_THICKNESS, Move, Rect, distance
from generation.rendering.embedded.layout.groups import HUNG, Claim, against_the_wall

MARGIN = 0.12  # of bare wall at each side of what hangs
STANDING_OUT = 0.05
RUG_MARGIN = 0.15
RUG_SHARES = (1, 0.85, 0.7, 0.55, 0.4)  # of its size
STAND_ON_RUGS = ("table", "coffee_table", "chair", "sofa", "armchair", "bed", "ottoman")


class BareWalls:
    """The parts of a room's walls that nothing covers, from the height `bottom` up."""

    def __init__(self, floor: Rect, pieces: Sequence[Piece], doorways: Sequence[Doorway], bottom: float) -> None:
        self._space = FloorSpace(floor)
        covered = [piece.footprint for piece in pieces if _height(piece) > bottom]
        covered += [Rect.spanning(*doorway.jambs).grown(WALL_THICKNESS / 2 + DOOR_FRAME) for doorway in doorways]
        self._space.add([], Claim(covered), Move())

    def stretches(self, width: float) -> list[Stretch]:
        """Where the middle of something so wide may be, with the longest stretch first."""
        found = [stretch for wall in self._space.walls for stretch in self._space.stretches(_claim(width), wall)]
        return sorted(found, key=lambda stretch: round(stretch.start - stretch.end, 3))

    def cover(self, width: float, move: Move) -> None:
        self._space.add([], _claim(width), move)


def scenery_of(furnishing: Furnishing, doorways: Sequence[Doorway], plan: FloorPlan) -> Iterator[Piece]:
    """That for which no place remains is left out."""
    pieces = [Piece.of(fixture) for fixture in furnishing.room.fixtures if fixture.kind in (*HUNG, "rug")]
    walls = BareWalls(furnishing.floor, furnishing.pieces, doorways, bottom=1.27)
    sinks = [piece for piece in furnishing.pieces if piece.kind == "sink"]
    for piece in sorted(pieces, key=lambda piece: piece.kind == "picture"):
        if piece.kind == "rug":
            yield from _laid(piece, furnishing)
            continue
        hung = against_the_wall(piece)
        stretches = walls.stretches(piece.size.width)
        moves = [stretch.wall.move_to(stretch.middle) for stretch in stretches]
        if piece.kind == "fixed_window":
            moves = [move for move in moves if plan.is_outdoors(daylight_of(hung.moved(move)))]
        elif piece.kind == "mirror" and sinks:
            moves = _nearest_first(stretches, sinks[0])
        if moves:
            walls.cover(piece.size.width, moves[0])
            yield hung.moved(moves[0])


def _nearest_first(stretches: Sequence[Stretch], piece: Piece) -> list[Move]:
    moves = []
    for stretch in stretches:
        along, _ = stretch.wall.move_to(0).undone.point(piece.origin)
        moves.append(stretch.wall.move_to(stretch.nearest(along)))
    return sorted(moves, key=lambda move: distance(move.shift, piece.footprint.centre))


def _laid(rug: Piece, furnishing: Furnishing) -> Iterator[Piece]:
    """Under a table if there is one, or else in the open. It is cut down until it lies clear, or is left out.

    Above all it must keep off the patch of floor that recordings use, where it would hide a stain.
    """
    floor = furnishing.floor
    tables = [piece for kind in ("coffee_table", "table") for piece in furnishing.pieces if piece.kind == kind]
    if tables:
        middle = Move(tables[0].place.turns, tables[0].footprint.centre)
    else:
        middle = Move(0 if floor.width >= floor.depth else 1, furnishing.hub)
    in_the_way = [piece.footprint for piece in furnishing.pieces if piece.kind not in STAND_ON_RUGS]
    for share in RUG_SHARES:
        width, depth = round(rug.size.width * share, 2), round(rug.size.depth * share, 2)
        cut = replace(rug, size=rug.size._replace(width=width, depth=depth))
        laid = cut.moved(Move(0, (0, -depth / 2))).moved(middle)
        is_inside = all(map(floor.grown(-RUG_MARGIN).contains, laid.footprint.corners))
        if is_inside and not any(map(laid.footprint.overlaps, in_the_way)):
            yield laid
            return


def _claim(width: float) -> Claim:
    return Claim([Rect(-width / 2 - MARGIN, -STANDING_OUT, width / 2 + MARGIN, 0)])


def _height(piece: Piece) -> float:
    """Of its model, on which a tap or a screen may rise above its top."""
    if not piece.shape.parts:
        return 0
    _, (_, _, top) = bounds_of(piece.shape.parts)
    return round(float(top), 3)
