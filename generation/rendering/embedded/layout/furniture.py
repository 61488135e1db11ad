"""A piece of furniture in its place, and the places on it that the robot uses.

In a piece's own frame, x runs to the right along its front, and y from its front (0) to its back.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import pi
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from generation.rendering.assets.meshes import Array, about_z
from generation.rendering.assets.shapes import CENTIMETRE, Marker, Part, Shape, read_shape
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Fixture

SLOT = 0.249
MAX_COLUMNS = 6
BAKING_CELL = 0.33
DOOR_SWING = pi / 2


class Slot(NamedTuple):
    """Room for one object. The hand comes from the `top` or the `front`."""

    x: float
    y: float
    z: float
    relation: str
    access: str
    spot: str


def size_of(fixture: Fixture) -> tuple[float, float, float]:
    """Width, depth and top: BEHAVIOR's, held to what the robot can use."""
    wanted = (max(fixture.size[:2]), min(fixture.size[:2]), fixture.size[2])
    limits = default_catalogue().furniture[fixture.kind].size
    width, depth, top = (
        min(max(round(side, 2), low / 100), high / 100) for side, (low, high) in zip(wanted, limits, strict=True)
    )
    return width, depth, top


@dataclass(frozen=True, eq=False)
class Piece:
    id: str
    kind: str
    room: str
    size: tuple[float, float, float]
    origin: tuple[float, float]  # the middle of its front
    yaw: float
    palette: Mapping[str, str]

    @cached_property
    def rotation(self) -> Array:
        return about_z(self.yaw)

    @property
    def facing(self) -> float:
        """The heading of a robot that faces it."""
        return self.yaw + pi / 2

    def to_world(self, point: ArrayLike) -> Array:
        return np.asarray(self.rotation @ np.asarray(point) + (*self.origin, 0))

    @property
    def shape(self) -> Shape:
        return _shape(self.kind, self.size, tuple(self.palette.items()))

    def parts(self, *flags: str) -> list[Part]:
        """Those that never change or, with a flag, those of the door, or shown when on or off."""
        return [part for part in self.shape.parts if part.flags & {"door", "on", "off"} == set(flags)]

    @cached_property
    def changes(self) -> frozenset[str]:
        return frozenset(flag for part in self.shape.parts for flag in part.flags)

    @cached_property
    def markers(self) -> dict[str, list[Marker]]:
        return self.shape.markers

    def point(self, marker: str) -> Array:
        return self.markers[marker][0].numbers

    @property
    def has_lid(self) -> bool:
        return "hinge" in self.markers and "lid" in self.markers["hinge"][0].words

    def handle_at(self, opening: float) -> Array:
        """`opening` runs from 0, shut, to 1."""
        hinge = self.point("hinge")
        x, y, z = self.point("handle") - hinge
        cos, sin = np.cos(opening * DOOR_SWING), np.sin(opening * DOOR_SWING)
        swung = (x, y * cos + z * sin, z * cos - y * sin) if self.has_lid else (x * cos + y * sin, y * cos - x * sin, z)
        return np.asarray(hinge + swung)

    @cached_property
    def slots(self) -> list[Slot]:
        """In the order of filling: a surface from its front and middle, a cupboard from its back."""
        slots = []
        for area in self.markers.get("area", ()):
            left, right, near, far, z = area.numbers
            relation, access, spot = (*area.words, "")[:3]
            xs, ys = _spread(left, right), _spread(near, far)
            for y in ys[::-1] if access == "front" else ys:
                slots += [Slot(x, y, z, relation, access, spot) for x in sorted(xs, key=lambda x: abs(x - np.mean(xs)))]
        for marker in self.markers.get("spot", ()):
            x, y, z = marker.numbers
            slots.append(Slot(x, y, z, "on", "top", marker.words[0]))
        return slots


def _spread(low: float, high: float) -> list[float]:
    count = min(MAX_COLUMNS, int((high - low) / SLOT))
    return [(low + high) / 2 + (index - (count - 1) / 2) * SLOT for index in range(count)]


@lru_cache(maxsize=400)
def _shape(kind: str, size: tuple[float, ...], palette: tuple[tuple[str, str], ...]) -> Shape:
    sizes = {name: side / CENTIMETRE for name, side in zip("wdh", size, strict=True)}
    return read_shape(default_catalogue().furniture[kind].shape, sizes, dict(palette), BAKING_CELL)
