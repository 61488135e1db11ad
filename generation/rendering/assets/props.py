"""Objects: their models, and how their states show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from math import cos, sin
from typing import NamedTuple

import numpy as np
import yaml

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import CENTIMETRE, Colour, Part, colour, read_shape
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.tasks.conditions import STRONG_BREW_SECONDS
from pbp_core.world.things import Thing

# Any object fits a slot of any furniture, and passes under the arm.
MAX_RADIUS = 0.118
MAX_HEIGHT = 0.21
FINGER_REACH = 0.03
BLENDS = 12  # a change of looks is shown in this many stages, so that meshes and frames can be reused
LOOKS = yaml.load((files("generation.rendering.assets") / "looks.yaml").read_bytes(), yaml.CBaseLoader)


class Inside(NamedTuple):
    """The cone that a vessel's contents fill, or on whose floor things lie."""

    x: float
    y: float
    low_radius: float
    low: float
    high_radius: float
    high: float


@dataclass(frozen=True)
class Model:
    """Centred on the z axis, and standing on z = 0."""

    parts: list[Part]
    size: Array
    radius: float
    inside: Inside | None

    @property
    def height(self) -> float:
        return float(self.size[2])

    @property
    def grasp(self) -> tuple[float, float]:
        """Where the fingers close: x and z."""
        return max(0.0, self.size[0] / 2 - FINGER_REACH), max(0.008, self.height * 0.65)


class Look(NamedTuple):
    """All of an object's state that shows."""

    level: float = 0.0
    liquid: Colour = (0, 0, 0, 255)
    grains: bool = False
    browning: float = 0.0
    doneness: str = ""
    dirt: float = 0.0
    foam: bool = False
    cut: str = ""

    def towards(self, other: "Look", share: float) -> "Look":
        share = round(share * BLENDS) / BLENDS
        if share in (0, 1):
            return other if share else self
        return other._replace(
            level=self.level + (other.level - self.level) * share,
            liquid=_mixed(self.liquid, other.liquid, share) if self.level else other.liquid,
            browning=self.browning + (other.browning - self.browning) * share,
            dirt=self.dirt + (other.dirt - self.dirt) * share,
        )


@cache
def model_of(kind: str) -> Model:
    shape = read_shape(default_catalogue().objects[kind].shape)
    points = np.concatenate([part.mesh.points for part in shape.parts])
    low, high = points.min(axis=0), points.max(axis=0)
    origin = np.append((low + high)[:2] / 2, low[2])
    radius = float(np.linalg.norm((points - origin)[:, :2], axis=1).max())
    scale = min(1.0, MAX_RADIUS / radius, MAX_HEIGHT / (high - low)[2])
    inside = None
    for marker in shape.markers.get("inside", ()):
        inside = Inside(*(marker.numbers - (*origin[:2], 0, origin[2], 0, origin[2])) * scale)
    parts = [part.moved(-origin * scale, np.eye(3) * scale) for part in shape.parts]
    return Model(parts, (high - low) * scale, radius * scale, inside)


def look_of(thing: Thing) -> Look:
    state = thing.state
    look = Look(dirt=float(state.get("dirt") == "dirty"), cut=state.get("cut", ""))
    if "cooked" in state:
        look = look._replace(browning=1.0, doneness=state["cooked"])
    if thing.contents:
        liquid = substance_colour(thing.contents[0])
        for added in thing.contents[1:]:
            liquid = _mixed(liquid, substance_colour(added), 0.6)
        if "steeped" in state:
            strength = min(1.0, int(state["steeped"]) / (1.5 * STRONG_BREW_SECONDS))
            liquid = _mixed(colour(LOOKS["brew"][0]), colour(LOOKS["brew"][1]), strength**2)
        level = float(LOOKS["levels"][state["level"]])
        look = look._replace(level=level, liquid=liquid, grains=thing.contents[0] in LOOKS["grains"])
    return look


def substance_colour(name: str) -> Colour:
    return colour(LOOKS["substances"][name])


def surface_of(inside: Inside, level: float) -> tuple[float, float]:
    """The contents' radius and height."""
    return inside.low_radius + (inside.high_radius - inside.low_radius) * level, inside.low + (
        inside.high - inside.low
    ) * level


def parts_of(kind: str, look: Look) -> list[Part]:
    model = model_of(kind)
    if look.cut:
        return _pieces(kind, look.cut)
    parts = model.parts
    if browned := LOOKS["doneness"].get(look.doneness):
        parts = [
            replace(part, colour=_mixed(part.colour, colour(browned), look.browning)) if "cooks" in part.flags else part
            for part in parts
        ]
    return parts + read_shape("\n".join(_extras(model, look))).parts


def _extras(model: Model, look: Look) -> Iterator[str]:
    top = model.height / CENTIMETRE
    if look.level and model.inside:
        x, y, low_radius, low, *_ = np.array(model.inside) / CENTIMETRE
        radius, height = np.array(surface_of(model.inside, look.level)) / CENTIMETRE
        yield f"lathe {_hex(look.liquid)} {x} {y} 0 0 {low} {low_radius} {low} {radius} {height} 0 {height}"
        if look.grains:
            yield f"ball {_hex(look.liquid)} {x} {y} {height} {2 * radius} {2 * radius} {radius / 2}"
            dark = _hex(_mixed(look.liquid, (90, 60, 20, 255), 0.3))
            for index, (u, v) in enumerate(_scatter(int(3 * radius))):
                rise = height + radius / 4 * (1 - u * u - v * v) ** 0.5
                yield f"box {dark} {x + u * radius} {y + v * radius} {rise} 1.1 0.5 0.4 0 0 {index * 50}"
    if look.browning > 0.3:
        for index, side in enumerate((-2.6, 0.2, 2.8)):
            knots = (f"{side + 0.8 * (-1) ** k} {side} {top + 1 + 2.6 * k + index % 2} 0.65" for k in range(4))
            yield f"tube #ffffff99 {' '.join(knots)} glow"
    points = np.concatenate([part.mesh.points[part.mesh.normals[:, 2] > -0.2] for part in model.parts[:2]])
    spots = points[np.linspace(0, len(points) - 1, 23).astype(int)[1:-1]] / CENTIMETRE
    for x, y, z in spots if look.dirt else ():
        yield f"ball #4a3118 {x} {y} {z} {1.7 * look.dirt} {1.7 * look.dirt} {1.2 * look.dirt}"
    for x, y, z in spots[::2] if look.foam else ():
        yield f"ball #ffffff {x} {y} {z + 0.5} 2.4 2.4 2.2 glow"


def _pieces(kind: str, cut: str) -> list[Part]:
    model = model_of(kind)
    length, width, height = model.size / CENTIMETRE
    form = "long" if length > 2 * width else "flat" if height < 0.6 * width else "round"
    palette = {"skin": _hex(model.parts[0].colour), "flesh": default_catalogue().objects[kind].flesh}
    return read_shape(LOOKS["pieces"][cut].get(form) or LOOKS["pieces"][cut]["round"], palette=palette).parts


def _scatter(count: int) -> Iterator[tuple[float, float]]:
    """Points spread evenly over most of the unit disc."""
    for index in range(count):
        distance = 0.9 * ((index + 0.5) / count) ** 0.5
        yield distance * cos(index * 2.4), distance * sin(index * 2.4)


def _mixed(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def _hex(tint: Colour) -> str:
    return "#" + bytes(tint).hex()
