"""Objects: their models, and how their states show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from math import cos, sin
from typing import NamedTuple

import numpy as np
import yaml

from generation.rendering.assets.meshes import Array, joined
from generation.rendering.assets.shapes import CENTIMETRE, OPAQUE, Colour, Part, bounds_of, colour, read_shape
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.tasks.conditions import STRONG_BREW_SECONDS
from pbp_core.world import conventions
from pbp_core.world.things import Thing

# Any object fits a slot of any furniture, and passes under the arm.
MAX_RADIUS = 0.118
MAX_HEIGHT = 0.21
FINGER_REACH = 0.03
STEAMS_ABOVE = 0.3  # of its browning
DIRT_SPOTS = 21
BUBBLES = 12
DROPS = 14
FOAM_COLOURS = ("#ffffff", "#e4eef7")
BROWN = (90, 60, 20, OPAQUE)
STAGES = 12  # a change of looks is shown in this many stages, so that meshes and frames can be reused
LOOKS = yaml.load((files("generation.rendering.assets") / "looks.yaml").read_bytes(), yaml.CBaseLoader)


class Inside(NamedTuple):
    """The cone that a vessel's contents fill, or on whose floor things lie. A `level` runs from 0, empty, to 1."""

    x: float
    y: float
    low_radius: float
    low: float
    high_radius: float
    high: float

    def radius_at(self, level: float) -> float:
        return _between(self.low_radius, self.high_radius, level)

    def height_at(self, level: float) -> float:
        return _between(self.low, self.high, level)


@dataclass(frozen=True)
class Model:
    """A kind of object as it is drawn: centred on the z axis, standing on z = 0, and with its length along x."""

    parts: list[Part]
    length: float
    width: float
    height: float
    radius: float
    inside: Inside | None

    @property
    def grasp_x(self) -> float:
        """With `grasp_z`, where the fingers close."""
        return max(0.0, self.length / 2 - FINGER_REACH)

    @property
    def grasp_z(self) -> float:
        return max(0.008, self.height * 0.65)


class Look(NamedTuple):
    """All of an object's state that shows."""

    level: float = 0.0
    liquid: Colour = (0, 0, 0, OPAQUE)
    grains: bool = False
    browning: float = 0.0
    doneness: str = ""
    dirt: float = 0.0
    washing: str = ""  # the suds, while it is being washed
    cut: str = ""

    def towards(self, other: "Look", share: float) -> "Look":
        share = in_stages(share)
        if share == 0:
            return self
        if share == 1:
            return other
        return other._replace(
            level=_between(self.level, other.level, share),
            liquid=_mixed(self.liquid, other.liquid, share) if self.level else other.liquid,
            browning=_between(self.browning, other.browning, share),
            dirt=_between(self.dirt, other.dirt, share),
        )


def in_stages(share: float) -> float:
    return round(share * STAGES) / STAGES


@cache
def model_of(kind: str) -> Model:
    shape = read_shape(default_catalogue().objects[kind].shape)
    low, high = bounds_of(shape.parts)
    middle_x, middle_y, _ = (low + high) / 2
    _, _, bottom = low
    _, _, height = high - low
    points = np.concatenate([part.mesh.points for part in shape.parts])
    radius = float(np.linalg.norm(points[:, :2] - (middle_x, middle_y), axis=1).max())
    scale = min(1.0, MAX_RADIUS / radius, MAX_HEIGHT / height)
    inside = None
    for marker in shape.markers.get("inside", ()):
        offsets = Inside(middle_x, middle_y, low_radius=0, low=bottom, high_radius=0, high=bottom)
        inside = Inside(*(marker.numbers - offsets) * scale)
    origin = np.array([middle_x, middle_y, bottom])
    parts = [part.moved(-origin * scale, np.eye(3) * scale) for part in shape.parts]
    length, width, height = ((high - low) * scale).tolist()
    return Model(parts, length, width, height, radius * scale, inside)


def look_of(thing: Thing) -> Look:
    state = thing.state
    look = Look(dirt=1.0 if state.get("dirt") == "dirty" else 0.0, cut=state.get("cut", ""))
    if "cooked" in state:
        look = look._replace(browning=1.0, doneness=state["cooked"])
    if thing.contents:
        level = conventions.LEVELS[state["level"]]
        grains = thing.contents[0] in conventions.GRAINS
        look = look._replace(level=level, liquid=_contents_colour(thing), grains=grains)
    return look


def _contents_colour(vessel: Thing) -> Colour:
    if "steeped" in vessel.state:
        strength = min(1.0, int(vessel.state["steeped"]) / (1.5 * STRONG_BREW_SECONDS))
        weakest, strongest = (colour(shade.rgb) for shade in conventions.BREW.values())
        return _mixed(weakest, strongest, strength**2)
    mixture, *additions = (colour(conventions.SUBSTANCES[name].rgb) for name in vessel.contents)
    for addition in additions:
        mixture = _mixed(mixture, addition, 0.6)
    return mixture


def parts_of(kind: str, look: Look) -> list[Part]:
    if look.cut:
        return _cut_pieces(kind, look.cut)
    model = model_of(kind)
    lines = [*_contents(model, look), *_steam(model, look), *_dirt_and_water(model, look)]
    return [_browned(part, kind, look) for part in model.parts] + read_shape("\n".join(lines)).parts


def _browned(part: Part, kind: str, look: Look) -> Part:
    done = conventions.doneness_shade(kind, look.doneness)
    if done and "cooks" in part.flags:
        return replace(part, colour=_mixed(part.colour, colour(done.rgb), look.browning))
    return part


def _cut_pieces(kind: str, cut: str) -> list[Part]:
    model = model_of(kind)
    if model.length > 2 * model.width:
        form = "long"
    elif model.height < 0.6 * model.width:
        form = "flat"
    else:
        form = "round"
    shapes = LOOKS["pieces"][cut]
    palette = {"skin": _hex(model.parts[0].colour), "flesh": default_catalogue().objects[kind].flesh}
    return read_shape(shapes.get(kind) or shapes.get(form) or shapes["round"], palette=palette).parts


# What a state adds to an object, as lines of the shape language, and so in centimetres.


def _contents(model: Model, look: Look) -> Iterator[str]:
    if not look.level or not model.inside:
        return
    x, y, low_radius, low, _, _ = np.array(model.inside) / CENTIMETRE
    radius = model.inside.radius_at(look.level) / CENTIMETRE
    height = model.inside.height_at(look.level) / CENTIMETRE
    yield f"lathe {_hex(look.liquid)} {x} {y} 0 0 {low} {low_radius} {low} {radius} {height} 0 {height}"
    if look.grains:  # a heap, with darker grains lying on it
        yield f"ball {_hex(look.liquid)} {x} {y} {height} {2 * radius} {2 * radius} {radius / 2}"
        dark = _hex(_mixed(look.liquid, BROWN, 0.3))
        for index, (east, north) in enumerate(_scatter(int(3 * radius))):
            on_heap = height + radius / 4 * (1 - east * east - north * north) ** 0.5
            yield f"box {dark} {x + east * radius} {y + north * radius} {on_heap} 1.1 0.5 0.4 0 0 {index * 50}"


def _steam(model: Model, look: Look) -> Iterator[str]:
    if look.browning <= STEAMS_ABOVE:
        return
    lowest = model.height / CENTIMETRE + 2.5
    for offset, lift in ((-2.6, 0), (0.2, 1), (2.8, 0)):  # three wisps
        bends = []
        for index, sway in enumerate((0.8, -0.8, 0.8, -0.8)):
            bends.append(f"{offset + sway} {offset} {lowest + 2.6 * index + lift} 0.35")
        yield f"tube #ffffff99 {' '.join(bends)} glow"


def _dirt_and_water(model: Model, look: Look) -> Iterator[str]:
    length, width, height = np.array([model.length, model.width, model.height]) / CENTIMETRE
    if look.dirt:
        for x, y, z in _spots_on(model) / CENTIMETRE:
            yield f"ball {conventions.DIRT.rgb} {x} {y} {z} {1.7 * look.dirt} {1.7 * look.dirt} {1.2 * look.dirt}"
    if look.washing == conventions.FOAM:
        for index, (east, north) in enumerate(_scatter(BUBBLES)):
            tint = FOAM_COLOURS[index % 2]
            size = 2.6 + index % 3
            z = height * (1.1 - 0.7 * (east * east + north * north))
            yield f"ball {tint} {east * length / 2} {north * width / 2} {z} {size} {size} {size} glow"
    if look.washing == conventions.SPLASHES:
        for index, (east, north) in enumerate(_scatter(DROPS)):
            z = height + 1 + 2 * (index % 3)
            yield f"ball #6cc0f5 {east * (length / 2 + 5)} {north * (width / 2 + 5)} {z} 1.1 1.1 1.8 glow"


def _spots_on(model: Model) -> Array:
    """Points spread over the top and sides of its body, which is its first two parts."""
    body = joined([part.mesh for part in model.parts[:2]])
    _, _, upwards = body.normals.T
    points = body.points[upwards > -0.2]
    _, *inner, _ = np.linspace(0, len(points) - 1, DIRT_SPOTS + 2).astype(int)
    return np.asarray(points[inner])


def _scatter(count: int) -> Iterator[tuple[float, float]]:
    """Points spread evenly over most of the unit disc, like a sunflower's seeds."""
    for index in range(count):
        distance = 0.9 * ((index + 0.5) / count) ** 0.5
        angle = index * 2.4
        yield distance * cos(angle), distance * sin(angle)


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _mixed(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(_between(start, end, share)) for start, end in zip(first, second, strict=True))


def _hex(tint: Colour) -> str:
    return "#" + bytes(tint).hex()
