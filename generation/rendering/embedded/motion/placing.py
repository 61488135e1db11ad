"""Where exactly each object stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import dist, pi, radians

import numpy as np

from generation.rendering.assets.meshes import Array, about_z
from generation.rendering.assets.props import look_of, model_of, surface_of
from generation.rendering.embedded.layout.furniture import Piece, Slot
from generation.rendering.embedded.layout.home import Home
from pbp_core.world.steps import TABLE_SPOTS
from pbp_core.world.things import Thing, World

FLOATS_BELOW = 0.05  # of height
SIDE_BY_SIDE = 0.036


class MotionError(Exception):
    """The robot cannot carry a step out in this home."""


@dataclass(frozen=True)
class Site:
    """A place for the base of an object, in a piece's frame. The hand comes at `angle` to the piece's front."""

    piece: Piece
    slot: Slot
    point: Array
    angle: float

    @property
    def in_world(self) -> Array:
        return self.piece.to_world(self.point)

    @property
    def resting(self) -> tuple[float, float, float, float]:
        """Objects lie with +x towards the hand."""
        x, y, z = self.in_world.tolist()
        return x, y, z, self.piece.facing + self.angle + pi

    def shifted(self, x: float, y: float, z: float) -> "Site":
        """By an offset in the frame of an object that rests here."""
        return Site(self.piece, self.slot, self.point + about_z(self.angle - pi / 2) @ (x, y, z), self.angle)


def site_at(piece: Piece, slot: Slot) -> Site:
    """The hand comes from the right, so as not to hide its work, unless the wall of a cupboard is there."""
    last = not any(other.x > slot.x and other.z == slot.z for other in piece.slots)
    angle = 55 if slot.access == "top" else 8 if last else 32
    return Site(piece, slot, np.array(slot[:3]), radians(angle))


class Sites:
    """The sites of all resting objects and stains. At the start they depend on the world alone, never on the plan."""

    def __init__(self, home: Home, world: World) -> None:
        self._home, self._world = home, world
        self.of: dict[str, Site] = {}
        for thing in world.things.values():
            if not thing.portable and thing.state.get("dirt") == "dirty":
                self.of[thing.id] = next(self._free(home.pieces[thing.id], "on", ""))
        for thing in sorted((t for t in world.things.values() if t.portable), key=lambda t: world.base_of(t) is not t):
            self.of[thing.id] = self.find(thing)

    def find(self, thing: Thing) -> Site:
        """A site for an object that the symbolic world has just put somewhere."""
        holder = self._world[thing.holder]
        if holder.portable:
            return self._within(thing, holder)
        free = list(self._free(self._home.pieces[holder.id], thing.relation, thing.state.get("spot", "")))
        if not free:
            raise MotionError(f"{holder.id} has no room for {thing.id}")
        if "beside" in thing.state:
            return min(free, key=lambda site: round(dist(site.point, self.of[thing.state["beside"]].point), 3))
        return free[0]

    def top_of(self, piece: Piece) -> float:
        """The height of the tallest object on `piece`."""
        there = ((self._world[name], site) for name, site in self.of.items() if site.piece is piece)
        return max((site.point[2] + model_of(thing.kind).height for thing, site in there if thing.portable), default=0)

    def _free(self, piece: Piece, relation: str, spot: str) -> Iterator[Site]:
        taken = {site.slot for site in self.of.values() if site.piece is piece}
        for slot in piece.slots:
            wanted = slot.spot == spot or (not spot and slot.spot not in TABLE_SPOTS)
            if wanted and slot.relation == relation and slot not in taken:
                yield site_at(piece, slot)

    def _within(self, thing: Thing, holder: Thing) -> Site:
        outer, own = model_of(holder.kind), model_of(thing.kind)
        if not outer.inside:
            raise MotionError(f"the model of {holder.kind} has no inside")
        x, y, z = outer.inside.x, outer.inside.y, outer.inside.low
        level = look_of(holder).level
        if thing.relation == "over":
            z = outer.height
        elif level and own.height < FLOATS_BELOW:
            z = surface_of(outer.inside, level)[1] - own.height * 0.25
        siblings = self._world.of_kind(thing.kind)
        if len(siblings) > 1:
            y += min(own.size[1] / 2, SIDE_BY_SIDE) * (-1) ** siblings.index(thing)
        return self.of[holder.id].shifted(x, y, z)
