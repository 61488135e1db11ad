"""Parts as the arrays that OpenGL draws."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array, Mesh, joined
from generation.rendering.assets.shapes import OPAQUE, Part
from generation.rendering.embedded.drawing.ambience import OWN_COLOUR, ROLES
from generation.rendering.embedded.drawing.shaders import FORMULAS, PLAIN, places_on, texture_of

UNTAGGED = 0
NO_SURFACE = -1  # the tag of steam and shadows, which depth and segmentation pass through
SEE_THROUGH = "see-through"
LAYERS = (*FORMULAS, SEE_THROUGH)  # in the order of drawing
UNBAKED_LIGHT = 0.82  # the shader adds to this, or takes from it, by the way that a surface faces
_VERTEX = np.dtype(
    [
        ("point", "f4", 3),
        ("normal", "f4", 3),
        ("colour", "u1", 4),
        ("surface", "f4", 2),
        ("light", "f4"),
        ("role", "f4"),
        ("tag", "f4"),
    ]
)
VERTEX_FORMAT = ("3f 3f 4f1 2f 1f 1f 1f", *(_VERTEX.names or ()))  # the same, for moderngl


class Span(NamedTuple):
    """A stretch of the corners of faces, from `first` to just before `end`, that are all of one `layer`."""

    layer: str
    first: int
    end: int


class Packed(NamedTuple):
    """Vertices, and faces in the order of `LAYERS`, with the number of faces in each layer."""

    vertices: NDArray[np.void]
    faces: NDArray[np.uint32]
    layer_sizes: NDArray[np.int64]

    def spans(self) -> list[Span]:
        ends = pairwise([0, *(3 * self.layer_sizes.cumsum()).tolist()])
        return [Span(layer, first, end) for layer, (first, end) in zip(LAYERS, ends, strict=True) if end > first]


def _layer_of(part: Part) -> str:
    return SEE_THROUGH if part.see_through else texture_of(part)


def packed(parts: Sequence[Part], light: Array | None = None, tags: Sequence[int] = ()) -> Packed:
    """`light` is baked, by vertex; `tags` are by part."""
    mesh = joined([part.mesh for part in parts])
    layers = np.repeat([LAYERS.index(_layer_of(part)) for part in parts], [len(part.mesh.faces) for part in parts])
    faces = mesh.faces[np.argsort(layers, kind="stable")].astype(np.uint32)
    return Packed(_vertices(parts, mesh, light, tags), faces, np.bincount(layers, minlength=len(LAYERS)))


def _vertices(parts: Sequence[Part], mesh: Mesh, light: Array | None, tags: Sequence[int]) -> NDArray[np.void]:
    counts = [len(part.mesh.points) for part in parts]
    shaded = np.repeat(["glow" not in part.flags for part in parts], counts)
    vertices = np.zeros(len(mesh.points), _VERTEX)
    vertices["point"] = mesh.points
    vertices["light"] = np.where(shaded, UNBAKED_LIGHT if light is None else light, 1)
    if light is None:
        vertices["normal"][shaded] = mesh.normals[shaded]
    vertices["colour"] = np.repeat([_colour(part) for part in parts], counts, axis=0)
    vertices["role"] = np.repeat([ROLES.index(_role(part)) for part in parts], counts)
    vertices["tag"] = np.repeat(tags, counts) if tags else UNTAGGED
    vertices["tag"][~shaded & (vertices["colour"][:, 3] < OPAQUE)] = NO_SURFACE
    first = 0
    for part, count in zip(parts, counts, strict=True):
        if texture_of(part) != PLAIN:
            vertices["surface"][first : first + count] = places_on(part)
        first += count
    return vertices


def _role(part: Part) -> str:
    """A shape may name colours that are no palette's, such as a fruit's `skin`."""
    return part.role if part.role in ROLES else OWN_COLOUR


def _colour(part: Part) -> tuple[int, ...]:
    """White, where the shader gives it the colour of its role."""
    if _role(part) == OWN_COLOUR:
        return part.colour
    *_, alpha = part.colour
    return 255, 255, 255, alpha
