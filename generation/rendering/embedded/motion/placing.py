"""Where exactly each object stands."""

from collections import Counter
from copy import copy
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
GAP = 0.004  # so that they can be counted
SQUEEZED_IN = (0.07, 0.05, 0.0)  # from the middle of a slot that is taken
SAME_PLACE = 0.005


@dataclass(frozen=True)
class Site:
    """A place for the base of an object, in a piece's frame. The hand comes at `angle` to the piece's front."""

    piece: Piece
    slot: Slot
    point: Array
    angle: float

    @property
    def along(self) -> float:
        """How far to the right of the middle of the piece it is."""
        return float(self.point[0])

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

    def offset_of(self, other: "Site") -> Placement:
        """The shift that leads to another site of the same pile."""
        x, y, z = (about_z(self.angle - pi / 2).T @ (other.point - self.point)).tolist()
        return Placement(x, y, z, 0.0)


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
    """The sites of all resting objects and stains. At the start they depend on the world alone, never on the plan.

    A site is found for whatever the symbolic world allows. One that is a makeshift is explained in `troubles`.
    """

    def __init__(self, home: Home, world: World) -> None:
        self._home = home
        self._world = world
        self.of: dict[str, Site] = {}
        self.troubles: list[str] = []
        for thing in world.things.values():
            if not thing.portable and thing.state.get("dirt") == "dirty":
                self.of[thing.id] = self.to_wipe(home.pieces[thing.id])
        objects = [thing for thing in world.things.values() if thing.portable]
        # What lies in or on another object needs that one's site first.
        for thing in sorted(objects, key=lambda thing: world.base_of(thing) is not thing):
            self.of[thing.id] = self.find(thing)

    def following(self, world: World) -> "Sites":
        """A copy, with no troubles yet, for a later state of the same world."""
        sites = copy(self)
        sites._world = world
        sites.of = dict(self.of)
        sites.troubles = []
        return sites

    def find(self, thing: Thing) -> Site:
        """A site for an object that the symbolic world has just put somewhere."""
        holder = self._world[thing.holder]
        if holder.portable:
            return self._within(thing, holder)
        piece = self._home.pieces[holder.id]
        spot = thing.state.get("spot", "")
        neighbour = self.of.get(thing.state.get("beside", ""))
        if neighbour and spot in TABLE_SPOTS:  # such a spot holds one thing, which is the neighbour
            spot = ""
        slots = _slots_for(piece, thing.relation, spot)
        if neighbour:
            slots.sort(key=lambda slot: round(dist((slot.x, slot.y, slot.z), neighbour.point), 3))
        crowds = self._crowds(piece)
        slot = min(slots, key=lambda slot: crowds[slot])
        if not crowds[slot]:
            return site_at(piece, slot)
        self.troubles.append(f"{piece.id} has no room for {thing.id}, which is drawn in another thing's place")
        return site_at(piece, slot).shifted(*SQUEEZED_IN)

    def to_wipe(self, piece: Piece) -> Site:
        """The clearest place on a piece that things can be put on."""
        crowds = self._crowds(piece)
        return site_at(piece, min(_slots_for(piece, "on", ""), key=lambda slot: crowds[slot]))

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

    def _crowds(self, piece: Piece) -> Counter[Slot]:
        return Counter(site.slot for site in self.of.values() if site.piece is piece)

    def _within(self, thing: Thing, holder: Thing) -> Site:
        vessel, model = model_of(holder.kind), model_of(thing.kind)
        inside = vessel.inside
        if thing.relation == "over" or not inside:
            x, y = (inside.x, inside.y) if inside else (0.0, 0.0)
            return self.of[holder.id].shifted(x, y, vessel.height)
        level = look_of(holder).level
        if thing.relation == "in" and model.width / 2 > inside.high_radius:
            self.troubles.append(f"{thing.id} does not fit in {holder.id}, and is drawn on its rim")
            z = vessel.height
        elif level and model.height < TALLEST_FLOATING:
            z = inside.height_at(level) - model.height * SUBMERGED
        else:
            z = inside.low
        middle = self.of[holder.id].shifted(inside.x, inside.y, z)
        aside = min(model.width / 2 + GAP, SIDE_BY_SIDE)
        sites = [middle.shifted(x, y, 0) for x, y in ((0, aside), (0, -aside), (aside, 0), (-aside, 0))]
        if len(self._world.of_kind(thing.kind)) == 1:
            sites.insert(0, middle)
        taken = [self.of[other.id] for other in self._world.held_by(holder, thing.relation) if other.id in self.of]
        return min(sites, key=lambda site: sum(dist(site.point[:2], other.point[:2]) < SAME_PLACE for other in taken))


def _slots_for(piece: Piece, relation: str, spot: str) -> list[Slot]:
    """With no spot named, any shelf will do, but a table's named spots would show a preference."""
    slots = [slot for slot in piece.slots if slot.relation == relation]
    if spot:
        return [slot for slot in slots if slot.spot == spot]
    return [slot for slot in slots if slot.spot not in TABLE_SPOTS]
