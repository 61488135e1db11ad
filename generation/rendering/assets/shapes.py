"""The little language in which objects, furniture and the robot are modelled. docs/shapes.md describes it."""

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from PIL import ImageColor

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array, Mesh

CENTIMETRE = 0.01
FLAGS = frozenset(("mirror", "door", "on", "off", "glow", "cooks"))
MARKERS = frozenset(("inside", "area", "spot", "hinge", "handle", "switch", "spout"))
Colour = tuple[int, ...]
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Part:
    mesh: Mesh
    colour: Colour  # RGBA
    flags: frozenset[str] = frozenset()

    @property
    def see_through(self) -> bool:
        return self.colour[3] < 255

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return self.mesh.points.min(axis=0), self.mesh.points.max(axis=0)

    def moved(self, shift: Any = 0.0, matrix: Array | None = None) -> "Part":
        return replace(self, mesh=self.mesh.moved(shift, matrix))


@dataclass(frozen=True)
class Marker:
    """A place on a model that the robot needs to know."""

    numbers: Array
    words: tuple[str, ...]


@dataclass
class Shape:
    parts: list[Part] = field(default_factory=list)
    markers: dict[str, list[Marker]] = field(default_factory=dict)


@cache
def colour(name: str) -> Colour:
    value = ImageColor.getcolor(name, "RGBA")
    assert isinstance(value, tuple)
    return value


def read_shape(
    text: str, sizes: Mapping[str, float] | None = None, palette: Mapping[str, str] | None = None, cell: float = np.inf
) -> Shape:
    """`sizes` and `palette` give values to the names that the text uses. Boxes are cut into faces of about `cell`."""
    shape, sizes = Shape(), sizes or {}
    for line in text.strip().splitlines():
        solid, *words = line.split()
        if solid in MARKERS:
            numbers = [_number(word, sizes) for word in words if not word.isalpha() or word in sizes]
            names = tuple(word for word in words if word.isalpha() and word not in sizes)
            shape.markers.setdefault(solid, []).append(Marker(np.array(numbers) * CENTIMETRE, names))
            continue
        tint, flags = colour((palette or {}).get(words[0], words[0])), FLAGS.intersection(words)
        options = dict(word.split("=") for word in words if "=" in word)
        numbers = [_number(word, sizes) for word in words[1:] if word not in flags and "=" not in word]
        for piece in _solid(solid, numbers, np.inf if flags else cell / CENTIMETRE):
            metres = Mesh(piece.points * CENTIMETRE, piece.normals, piece.faces)
            shape.parts += [Part(copy, tint, flags) for copy in _copies(metres, options, "mirror" in flags, sizes)]
    return shape


def _sides(diameter: float) -> int:
    return 6 if diameter < 2.5 else 10 if diameter < 8.5 else 16


def _solid(solid: str, n: Sequence[float], cell: float) -> list[Mesh]:
    match solid:
        case "slab":
            low, high = np.array(n[0::2]), np.array(n[1::2])
            return [meshes.box(high - low, cell).moved((low + high) / 2)]
        case "box":
            return [meshes.box(n[3:6], cell).moved(n[:3], meshes.turned(*n[6:]))]
        case "ball" | "cyl":
            # A label must have as many sides as the lathed bottle that it wraps.
            sides = 16 if solid == "cyl" and n[3] > 5 else _sides(max(n[3:6]))
            unit = _unit_ball(sides) if solid == "ball" else meshes.rod((0, 0, -0.5), (0, 0, 0.5), 0.5, 0.5, sides)
            return [unit.moved(n[:3], meshes.turned(*n[6:]) @ np.diag(n[3:6]))]
        case "rod":
            return [meshes.rod(n[:3], n[3:6], n[6], n[-1], _sides(2 * max(n[6:])))]
        case "tube":
            knots = [(n[i : i + 3], n[i + 3]) for i in range(0, len(n), 4)]
            sides = _sides(2 * max(n[3::4]))
            joints = [_unit_ball(sides).moved(centre, np.eye(3) * 2 * radius) for centre, radius in knots]
            return joints + [meshes.rod(a, b, r, s, sides) for (a, r), (b, s) in pairwise(knots)]
        case "ring":
            return [meshes.ring(n[3], n[4], _sides(2 * n[3])).moved(n[:3], meshes.turned(*n[5:]))]
        case "lathe":
            return [meshes.lathe(list(zip(n[3::2], n[4::2], strict=True)), 16).moved(n[:3])]
        case "flat":
            return [meshes.prism(list(zip(n[2::2], n[3::2], strict=True)), n[0], n[1])]
    raise ValueError(f"Unknown solid {solid!r}.")


_unit_ball = cache(meshes.ball)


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
