"""Where exactly each object stands."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import dist, pi, radians

import numpy as np

from generation.rendering.assets.meshes import Array, about_z
from generation.rendering.assets.props import look_of, model_of
from generation.rendering.embedded.layout.furniture import Piece, Slot
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion.timeline import Placement
from pbp_core.world.steps import TABLE_SPOTS
from pbp_core.world.things import Thing, World

TALLEST_FLOATING = 0.05
SUBMERGED = 0.25  # of a floating thing's height
SIDE_BY_SIDE = 0.036  # from the middle of a vessel, for two of a kind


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
    def height(self) -> float:
        return float(self.point[2])

    @property
    def in_world(self) -> Array:
        return self.piece.to_world(self.point)

    @property
    def placement(self) -> Placement:
        """Objects lie with +x towards the hand."""
        x, y, z = self.in_world.tolist()
        return Placement(x, y, z, self.piece.facing + self.angle + pi)

    def shifted(self, x: float, y: float, z: float) -> "Site":
        """By an offset in the frame of an object that rests here."""
        return Site(self.piece, self.slot, self.point + about_z(self.angle - pi / 2) @ (x, y, z), self.angle)


def site_at(piece: Piece, slot: Slot) -> Site:
    """The hand comes from the right, so as not to hide its work, unless the wall of a cupboard is there."""
    if slot.access == "top":
        degrees = 55
    elif any(other.x > slot.x and other.z == slot.z for other in piece.slots):
        degrees = 32
    else:
        degrees = 8
    return Site(piece, slot, np.array([slot.x, slot.y, slot.z]), radians(degrees))


class Sites:
    """The sites of all resting objects and stains. At the start they depend on the world alone, never on the plan."""

    def __init__(self, home: Home, world: World) -> None:
        self._home = home
        self._world = world
        self.of: dict[str, Site] = {}
        for thing in world.things.values():
            if not thing.portable and thing.state.get("dirt") == "dirty":
                self.of[thing.id] = next(self._free(home.pieces[thing.id], "on", ""))
        objects = [thing for thing in world.things.values() if thing.portable]
        # What lies in or on another object needs that one's site first.
        for thing in sorted(objects, key=lambda thing: world.base_of(thing) is not thing):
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
            neighbour = self.of[thing.state["beside"]]
            return min(free, key=lambda site: round(dist(site.point, neighbour.point), 3))
        return free[0]

    def sharing_slot(self, site: Site) -> list[str]:
        """The ids of all that has its site in the same slot."""
        return [name for name, other in self.of.items() if other.piece is site.piece and other.slot == site.slot]

    def top_of(self, piece: Piece) -> float:
        """The height of the tallest object on `piece`."""
        tops = []
        for name, site in self.of.items():
            thing = self._world[name]
            if site.piece is piece and thing.portable:
                tops.append(site.height + model_of(thing.kind).height)
        return max(tops, default=0)

    def _free(self, piece: Piece, relation: str, spot: str) -> Iterator[Site]:
        taken = {site.slot for site in self.of.values() if site.piece is piece}
        for slot in piece.slots:
            # With no spot named, any shelf will do, but a table's named spots would show a preference.
            suits = slot.spot == spot or (not spot and slot.spot not in TABLE_SPOTS)
            if suits and slot.relation == relation and slot not in taken:
                yield site_at(piece, slot)

    def _within(self, thing: Thing, holder: Thing) -> Site:
        vessel, model = model_of(holder.kind), model_of(thing.kind)
        inside = vessel.inside
        if not inside:
            raise MotionError(f"the model of {holder.kind} has no inside")
        level = look_of(holder).level
        if thing.relation == "over":
            z = vessel.height
        elif level and model.height < TALLEST_FLOATING:
            z = inside.height_at(level) - model.height * SUBMERGED
        else:
            z = inside.low
        y = inside.y
        siblings = self._world.of_kind(thing.kind)
        if len(siblings) > 1:
            aside = min(model.width / 2, SIDE_BY_SIDE)
            y += aside if siblings.index(thing) % 2 == 0 else -aside
        return self.of[holder.id].shifted(inside.x, y, z)
