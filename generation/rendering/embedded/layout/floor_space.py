"""The floor of one room while it is furnished: what is taken, and where more would fit."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import ROUNDING, Move, Rect, Wall, walls_of
from generation.rendering.embedded.layout.groups import Claim, joined


class Stretch(NamedTuple):
    """All distances along a wall from `start` to `end`."""

    wall: Wall
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def nearest(self, along: float) -> float:
        return min(max(along, self.start), self.end)

    def multiples(self, step: float) -> list[float]:
        first, last = ceil(self.start / step - ROUNDING), floor(self.end / step + ROUNDING)
        return [count * step for count in range(first, last + 1)]


class FloorSpace:
    """A floor, the `pieces` on it so far, and all that is `claimed` of it. Its `walls` are in clockwise order."""

    def __init__(self, rect: Rect) -> None:
        self.rect = rect
        self.walls = list(walls_of(rect).values())
        self.pieces: list[Piece] = []
        self.claimed = Claim()
        # The same rectangles, in the frame of each wall's start.
        self._into_frame = {wall: wall.move_to(0).undone for wall in self.walls}
        self._solids: dict[Wall, list[Rect]] = {wall: [] for wall in self.walls}
        self._spaces: dict[Wall, list[Rect]] = {wall: [] for wall in self.walls}

    def add(self, pieces: Sequence[Piece], claim: Claim, move: Move) -> None:
        self.pieces += [piece.moved(move) for piece in pieces]
        placed = claim.moved(move)
        self.claimed = joined([self.claimed, placed])
        for wall, into_frame in self._into_frame.items():
            self._solids[wall] += map(into_frame.rect, placed.solids)
            self._spaces[wall] += map(into_frame.rect, placed.spaces)

    def width_from(self, wall: Wall) -> float:
        """The distance to the opposite wall."""
        return self.wall_after(wall).length

    def wall_after(self, wall: Wall) -> Wall:
        return self.walls[(self.walls.index(wall) + 1) % len(self.walls)]

    def stretches(self, claim: Claim, wall: Wall, out: float = 0) -> list[Stretch]:
        """Where along the wall the claim can be met, if it is made so far `out` from it."""
        lefts, nears, rights, fars = zip(*claim.solids, *claim.spaces, strict=True)
        if max(fars) - out > ROUNDING or out - min(nears) > self.width_from(wall) + ROUNDING:
            return []
        solids, spaces = self._solids[wall], self._spaces[wall]
        barred = _barred(claim.solids, solids + spaces, out) + _barred(claim.spaces, solids, out)
        start, last = -min(lefts), wall.length - max(rights)
        stretches = []
        for low, high in [*sorted(barred), (last, last)]:
            end = min(low, last)
            if start <= end + ROUNDING:
                stretches.append(Stretch(wall, start, end))
            if low >= last:
                break
            start = max(start, high)
        return stretches


def _barred(own: Sequence[Rect], others: Sequence[Rect], out: float) -> list[tuple[float, float]]:
    """The ranges of distance along a wall at which one of `own`, so far `out` from it, overlaps one of `others`."""
    barred = []
    for left, near, right, far in own:
        nearest, furthest = near - out + ROUNDING, far - out - ROUNDING
        for other_left, other_near, other_right, other_far in others:
            if nearest < other_far and other_near < furthest:
                barred.append((other_left - right, other_right - left))
    return barred
