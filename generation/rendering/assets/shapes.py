"""The little language in which objects, furniture and the robot are modelled.

A shape has one solid a line, in centimetres, with z up. `make contact-sheets` draws them all. A line is a kind of
solid, a colour, and numbers:

- `box`, `ball`, `cyl`: centre x y z, size x y z, and optionally degrees about x, y and z.
- `slab`: from and to in x, y and z.
- `rod`: two ends, and one or two radii.
- `tube`: x y z and radius of each bend.
- `ring`: centre, radius, thickness, and optionally degrees.
- `lathe`: origin, then radius and height of each point, going up the outside.
- `flat`: bottom and top, then x y of each corner.

A colour is a CSS name, `#rrggbb`, `#rrggbbaa` or, for furniture, a palette of looks.yaml. A palette, such as `wood`,
brings its texture, and each recording draws a colour from it. Furniture may compute with its width, depth and top, as
in `w/2-4`, `d` and `h`. Its x runs along the front from the middle, and its y from the front to the back.

These words may follow the numbers:

- `mirror`, `around=N`, `repeat=N,x,y,z`: it is copied across x, about z, or along a step.
- `door`: it swings with the door.
- `on`, `off`: it shows only then.
- `glow`: it is not shaded.
- `texture=NAME`: it has the texture wood, boards, tiles, fabric, stone, plaster, grass or none.
- `cooks`: it takes the colour of the doneness.

Other lines are markers, which tell the robot how to use the thing:

- `inside x y r z r z`: the cone that an object's contents fill.
- `area on|in top|front x x y y z [LEVEL]`: where objects go, in slots of 25 cm, and where the hand comes from.
- `spot NAME x y z`: a table's centre, edge or corner.
- `hinge x y z side|lid`, `handle x y z`: a door.
- `switch x y z top|front`, `spout x y z`: where to press, and where water falls.
"""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array, Mesh

CENTIMETRE = 0.01
FLAGS = frozenset(("mirror", "door", "on", "off", "glow", "cooks"))
MARKERS = frozenset(("inside", "area", "spot", "hinge", "handle", "switch", "spout"))
Colour = tuple[int, ...]  # red, green, blue and alpha, from 0 to 255
OPAQUE = 255
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
LATHE_SIDES = 16
_unit_ball = cache(meshes.ball)


@dataclass(frozen=True)
class Part:
    """A mesh of one colour, in metres, with the flags of its line.

    With a `role`, which is the name of a palette, each recording gives it a colour from that palette.
    """

    mesh: Mesh
    colour: Colour
    flags: frozenset[str] = frozenset()
    role: str = ""
    texture: str = ""  # if not the usual one of its role

    @property
    def see_through(self) -> bool:
        *_, alpha = self.colour
        return alpha < OPAQUE

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return self.mesh.points.min(axis=0), self.mesh.points.max(axis=0)

    def moved(self, shift: ArrayLike = 0.0, matrix: Array | None = None) -> "Part":
        return replace(self, mesh=self.mesh.moved(shift, matrix))


@dataclass(frozen=True)
class Marker:
    """A place on a model that the robot needs to know."""

    numbers: Array
    words: tuple[str, ...]


@dataclass
class Shape:
    """A model as it was read: what is drawn of it, and its markers by name."""

    parts: list[Part] = field(default_factory=list)
    markers: dict[str, list[Marker]] = field(default_factory=dict)


@cache
def colour(name: str) -> Colour:
    value = ImageColor.getcolor(name, "RGBA")
    assert isinstance(value, tuple)
    return value


def bounds_of(parts: Sequence[Part]) -> tuple[Array, Array]:
    """The lowest and the highest corner of the box around them."""
    corners = [corner for part in parts for corner in part.bounds]
    return np.min(corners, axis=0), np.max(corners, axis=0)


def read_shape(
    text: str, sizes: Mapping[str, float] | None = None, palette: Mapping[str, str] | None = None, cell: float = np.inf
) -> Shape:
    """`sizes` and `palette` give values to the names that the text uses. Boxes are cut into faces of about `cell`."""
    shape = Shape()
    for line in text.strip().splitlines():
        name, *words = line.split()
        if name in MARKERS:
            shape.markers.setdefault(name, []).append(_read_marker(words, sizes or {}))
        else:
            shape.parts += _read_parts(name, words, sizes or {}, palette or {}, cell)
    return shape


def _read_marker(words: Sequence[str], sizes: Mapping[str, float]) -> Marker:
    names = tuple(word for word in words if word.isalpha() and word not in sizes)
    numbers = [_number(word, sizes) for word in words if word not in names]
    return Marker(np.array(numbers) * CENTIMETRE, names)


def _read_parts(
    solid: str, words: Sequence[str], sizes: Mapping[str, float], palette: Mapping[str, str], cell: float
) -> Iterator[Part]:
    colour_name, *rest = words
    tint = colour(palette.get(colour_name, colour_name))
    role = colour_name if colour_name in palette else ""
    flags = FLAGS.intersection(rest)
    options = dict(word.split("=") for word in rest if "=" in word)
    numbers = [_number(word, sizes) for word in rest if word not in flags and "=" not in word]
    for mesh in _meshes_of(solid, numbers, np.inf if flags else cell / CENTIMETRE):
        in_metres = replace(mesh, points=mesh.points * CENTIMETRE)
        for copy in _copies(in_metres, options, "mirror" in flags, sizes):
            yield Part(copy, tint, flags, role, options.get("texture", ""))


def _copies(mesh: Mesh, options: Mapping[str, str], mirrored: bool, sizes: Mapping[str, float]) -> Iterator[Mesh]:
    count, *stride = (_number(word, sizes) for word in options.get("repeat", "1,0,0,0").split(","))
    turns = int(options.get("around", 1))
    for index in range(int(count)):
        shifted = mesh.moved(np.array(stride) * index * CENTIMETRE)
        for turn in range(turns):
            copy = shifted.moved(matrix=meshes.turned(z=360 * turn / turns)) if turn else shifted
            yield copy
            if mirrored:
                yield copy.moved(matrix=np.diag([-1.0, 1, 1]))


def _number(word: str, sizes: Mapping[str, float]) -> float:
    """The value of arithmetic such as `w/2-4`."""

    def value(node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                return number
            case ast.Name(name) if name in sizes:
                return sizes[name]
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
                return _OPERATORS[type(operation)](value(left), value(right))
        raise ValueError(f"{word!r} is not a number.")

    return float(value(_parsed(word)))


@cache
def _parsed(word: str) -> ast.expr:
    return ast.parse(word, mode="eval").body


def _meshes_of(solid: str, numbers: Sequence[float], cell: float) -> list[Mesh]:
    """In centimetres. Slabs and boxes are cut into faces of about `cell`."""
    match solid, numbers:
        case "slab", [left, right, near, far, bottom, top]:
            low, high = np.array([left, near, bottom]), np.array([right, far, top])
            return [meshes.box(high - low, cell).moved((low + high) / 2)]
        case "box", [x, y, z, length, width, height, *degrees]:
            return [meshes.box((length, width, height), cell).moved((x, y, z), meshes.turned(*degrees))]
        case "ball" | "cyl", [x, y, z, length, width, height, *degrees]:
            sides = _sides(max(length, width, height))
            if solid == "ball":
                unit = _unit_ball(sides)
            else:  # a wide one may be a label, which must have as many sides as the lathed bottle that it wraps
                unit = meshes.rod((0, 0, -0.5), (0, 0, 0.5), 0.5, 0.5, LATHE_SIDES if length > 5 else sides)
            return [unit.moved((x, y, z), meshes.turned(*degrees) @ np.diag([length, width, height]))]
        case "rod", [x0, y0, z0, x1, y1, z1, *radii]:
            return [meshes.rod((x0, y0, z0), (x1, y1, z1), radii[0], radii[-1], _sides(2 * max(radii)))]
        case "tube", _:
            return _tube(numbers)
        case "ring", [x, y, z, radius, thickness, *degrees]:
            return [meshes.ring(radius, thickness, _sides(2 * radius)).moved((x, y, z), meshes.turned(*degrees))]
        case "lathe", [x, y, z, *profile]:
            return [meshes.lathe(_in_pairs(profile), LATHE_SIDES).moved((x, y, z))]
        case "flat", [bottom, top, *outline]:
            return [meshes.prism(_in_pairs(outline), bottom, top)]
    raise ValueError(f"Unknown solid {solid!r} with {len(numbers)} numbers.")


def _tube(numbers: Sequence[float]) -> list[Mesh]:
    """A ball at each bend, and rods between them."""
    bends = [((x, y, z), radius) for x, y, z, radius in np.reshape(numbers, (-1, 4)).tolist()]
    sides = _sides(2 * max(radius for _, radius in bends))
    pieces = [_unit_ball(sides).moved(centre, np.eye(3) * 2 * radius) for centre, radius in bends]
    for (start, start_radius), (end, end_radius) in pairwise(bends):
        pieces.append(meshes.rod(start, end, start_radius, end_radius, sides))
    return pieces


def _sides(diameter: float) -> int:
    """Enough to look round."""
    if diameter < 2.5:
        return 6
    if diameter < 8.5:
        return 10
    return LATHE_SIDES


def _in_pairs(numbers: Sequence[float]) -> list[tuple[float, float]]:
    return list(zip(numbers[0::2], numbers[1::2], strict=True))
