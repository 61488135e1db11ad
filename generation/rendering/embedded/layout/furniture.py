"""A piece of furniture in its place, and the places on it that the robot uses.

In a piece's own frame, x runs to the right along its front, and y from its front (0) to its back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from importlib.resources import files
from math import pi
from typing import NamedTuple

import numpy as np
import yaml
from numpy.typing import ArrayLike

from generation.rendering.assets.meshes import Array, about_z
from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import CENTIMETRE, Marker, Part, Shape, read_shape
from generation.rendering.embedded.layout.geometry import Move, Point, Rect
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Fixture

_DECORATION_FILE = files("generation.rendering.embedded.layout") / "decoration.yaml"
DECORATION = yaml.load(_DECORATION_FILE.read_bytes(), yaml.CBaseLoader)
# Each recording has its own colours. A model keeps these until then.
STAND_IN_COLOURS = {role: colours[0] for role, colours in LOOKS["palettes"].items()}
SLOT_SIDE = 0.249
MAX_SLOTS_IN_LINE = 6
BAKING_CELL = 0.33  # faces are cut to about this size, since light is baked into their corners
DOOR_SWING = pi / 2
CHANGING = frozenset(("door", "on", "off"))  # the flags of parts that move or come and go
DOOR_LEAF = 0.64  # how far the widest open door sticks out
# How far before a piece's front the robot arrives and turns.
OPEN_LANE = 0.45
DOOR_LANE = 0.72
REMOTE_LANE = 1.0


class Size(NamedTuple):
    """How large a piece is. `top` is the height of its top above the floor."""

    width: float
    depth: float
    top: float


class Slot(NamedTuple):
    """Room for one object. `access` is where the hand comes from: the `top` or the `front`."""

    x: float
    y: float
    z: float
    relation: str
    access: str
    spot: str


def size_of(fixture: Fixture) -> Size:
    """BEHAVIOR's size, with the longer side as the front, held to what the robot can use."""
    x, y, height = fixture.size
    widths, depths, tops = default_catalogue().furniture[fixture.kind].size
    front = max(x, y)
    if fixture.kind == "floor":  # its piece is only the patch on which things are put
        front /= 3
    return Size(_held_to(front, widths), _held_to(min(x, y), depths), _held_to(height, tops))


def _held_to(metres: float, centimetres: Sequence[float]) -> float:
    least, most = centimetres
    return min(max(round(metres, 2), least / 100), most / 100)


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece of furniture in its place."""

    id: str
    kind: str
    room: str
    size: Size
    place: Move = field(default_factory=Move)  # from its own frame to the home's
    fitting: str = ""  # its model in decoration.yaml, if it has not that of its kind

    @classmethod
    def of(cls, fixture: Fixture) -> "Piece":
        return cls(fixture.id, fixture.kind, fixture.room, size_of(fixture))

    def moved(self, move: Move) -> "Piece":
        return replace(self, place=self.place.then(move))

    @property
    def origin(self) -> Point:
        """The middle of its front."""
        return self.place.shift

    @property
    def yaw(self) -> float:
        return self.place.turns * pi / 2

    @property
    def footprint(self) -> Rect:
        """In the home."""
        width, depth, _ = self.size
        return self.place.rect(Rect(-width / 2, 0, width / 2, depth))

    @property
    def is_usable(self) -> bool:
        """Whether a recording may use it. The rest is scenery."""
        kind = default_catalogue().furniture.get(self.kind)
        return bool(kind and kind.traits)

    @cached_property
    def rotation(self) -> Array:
        return about_z(self.yaw)

    @property
    def facing(self) -> float:
        """The heading of a robot that faces it."""
        return self.yaw + pi / 2

    def to_world(self, point: ArrayLike) -> Array:
        return np.asarray(self.rotation @ np.asarray(point) + (*self.origin, 0))

    def from_world(self, point: ArrayLike) -> Array:
        return np.asarray(self.rotation.T @ (np.asarray(point) - (*self.origin, 0)))

    @property
    def shape(self) -> Shape:
        if self.fitting:
            return _shape(DECORATION["fittings"][self.fitting], self.size)
        return _shape(default_catalogue().furniture[self.kind].shape, self.size)

    @property
    def ledges(self) -> list[Marker]:
        """Where ornaments may stand on it."""
        return _shape(DECORATION["ledges"].get(self.kind, ""), self.size).markers.get("area", [])

    def parts(self, *flags: str) -> list[Part]:
        """Those that never change or, with a flag, those of the door, or shown when on or off."""
        return [part for part in self.shape.parts if part.flags & CHANGING == set(flags)]

    @cached_property
    def flags(self) -> frozenset[str]:
        """Those of all its parts."""
        return frozenset(flag for part in self.shape.parts for flag in part.flags)

    @cached_property
    def markers(self) -> dict[str, list[Marker]]:
        return self.shape.markers

    def marker(self, name: str) -> Marker:
        """The first of that name."""
        return self.markers[name][0]

    def point(self, marker: str) -> Array:
        return self.marker(marker).numbers

    @property
    def has_door(self) -> bool:
        """A lid is a door too."""
        return "hinge" in self.markers

    @property
    def has_lid(self) -> bool:
        return self.has_door and "lid" in self.marker("hinge").words

    @cached_property
    def lane(self) -> float:
        """How far before its front the robot stands and turns."""
        if self.has_door:
            return DOOR_LANE
        if self.kind == "tv":
            return REMOTE_LANE
        return OPEN_LANE

    def handle_at(self, opening: float) -> Array:
        """`opening` runs from 0, shut, to 1."""
        hinge = self.point("hinge")
        x, y, z = self.point("handle") - hinge
        cos, sin = np.cos(opening * DOOR_SWING), np.sin(opening * DOOR_SWING)
        if self.has_lid:
            return np.asarray(hinge + np.array([x, y * cos + z * sin, z * cos - y * sin]))
        return np.asarray(hinge + np.array([x * cos + y * sin, y * cos - x * sin, z]))

    @cached_property
    def slots(self) -> list[Slot]:
        """In the order of filling."""
        slots = [slot for area in self.markers.get("area", ()) for slot in _slots_of(area)]
        for spot in self.markers.get("spot", ()):
            x, y, z = spot.numbers
            slots.append(Slot(x, y, z, "on", "top", spot.words[0]))
        return slots


def _slots_of(area: Marker) -> Iterator[Slot]:
    """A surface fills from its front, and a cupboard from its back. Each line of slots fills from its middle."""
    left, right, near, far, z = area.numbers
    relation, access, *shelf_level = area.words
    spot = shelf_level[0] if shelf_level else ""
    columns = _slot_centres(left, right)
    middle = np.mean(columns)
    columns.sort(key=lambda x: abs(x - middle))
    lines = _slot_centres(near, far)
    if access == "front":
        lines.reverse()
    for y in lines:
        for x in columns:
            yield Slot(x, y, z, relation, access, spot)


def _slot_centres(low: float, high: float) -> list[float]:
    count = min(MAX_SLOTS_IN_LINE, int((high - low) / SLOT_SIDE))
    return [(low + high) / 2 + (index - (count - 1) / 2) * SLOT_SIDE for index in range(count)]


@lru_cache(maxsize=400)
def _shape(text: str, size: Size) -> Shape:
    sizes = {"w": size.width / CENTIMETRE, "d": size.depth / CENTIMETRE, "h": size.top / CENTIMETRE}
    return read_shape(text, sizes, STAND_IN_COLOURS, BAKING_CELL)
