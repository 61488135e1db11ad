"""The OpenGL side: one context a process, meshes on it, and pixels back."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array, Mesh, joined
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.drawing.context import new_context
from generation.rendering.embedded.drawing.culling import WHOLE_SCREEN, Region
from pbp_core.support.media import SIZE

Pixels = NDArray[np.uint8]
VertexRange = tuple[int, int]  # the first, and the one after the last
CACHED_BYTES = 160_000_000
BACKGROUND = (0.55, 0.5, 0.45, 1.0)  # dull, since it shows through the odd crack between triangles
UNTAGGED = 0
_VERTEX = np.dtype([("point", "f4", 3), ("normal", "f4", 3), ("colour", "u1", 4), ("tag", "f4")])
_VERTEX_FORMAT = ("3f 3f 4f1 1f", "point", "normal", "colour", "tag")  # the same, for moderngl

# All light is worked out by vertex, since on a CPU the pixels are the cost. A zero normal marks baked light.
_VERTEX_SHADER = """#version 330
uniform mat4 view, place;
uniform vec3 tint;
uniform vec4 lamp;
uniform float tag_offset;
in vec3 point, normal;
in vec4 colour;
in float tag;
out vec3 shade;
flat out float opacity, id;
void main() {
    vec4 position = place * vec4(point, 1);
    vec3 facing = mat3(place) * normal;
    vec3 from_lamp = position.xyz - lamp.xyz;
    float lit = normal == vec3(0) ? 1.0 : 0.82 + 0.17 * facing.z + 0.11 * dot(facing, vec3(0.8, 0.6, 0));
    vec3 lamplight = vec3(0.34, 0.16, -0.12) * lamp.w / (1 + 0.7 * dot(from_lamp, from_lamp));
    shade = colour.rgb * lit * (tint + lamplight);
    opacity = colour.a;
    id = tag + tag_offset;
    gl_Position = view * position;
}"""
_COLOUR_SHADER = """#version 330
in vec3 shade;
flat in float opacity;
out vec4 pixel;
void main() { pixel = vec4(shade, opacity); }"""
_TAG_SHADER = """#version 330
flat in float id;
out vec4 pixel;
void main() { pixel = vec4(mod(id, 256.0) / 255.0, floor(id / 256.0) / 255.0, 0, 1); }"""


class Lighting(NamedTuple):
    """The light of one room, and the region of the screen that the room is kept to."""

    region: Region = WHOLE_SCREEN
    tint: tuple[float, ...] = (1.0, 1.0, 1.0)
    lamp: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # its position and its strength


class Drawable:
    """Parts merged into one buffer, the see-through ones last. `light` is baked, by vertex; `tags` are by part."""

    def __init__(
        self, canvas: "Canvas", parts: Sequence[Part], light: Array | None = None, tags: Sequence[int] = ()
    ) -> None:
        mesh = joined([part.mesh for part in parts])
        vertices = _vertices(parts, mesh, light, tags)
        see_through = np.repeat([part.see_through for part in parts], [len(part.mesh.faces) for part in parts])
        opaque_faces = mesh.faces[~see_through]
        faces = np.concatenate([opaque_faces, mesh.faces[see_through]]).astype("u4")
        self.opaque_count = opaque_faces.size
        self.vertex_count = faces.size
        self.bytes = vertices.nbytes + faces.nbytes

        low, high = mesh.points.min(axis=0), mesh.points.max(axis=0)
        self.centre = np.append((low + high) / 2, 1)
        self.radius = float(np.linalg.norm(high - low)) / 2

        self._gl = canvas.gl
        self._vertex_buffer = canvas.gl.buffer(vertices.tobytes())
        self._face_buffer = canvas.gl.buffer(faces.tobytes())
        self._arrays: dict[Any, Any] = {}  # by program

    def render(self, program: Any, first: int, end: int) -> None:
        if program not in self._arrays:
            content = [(self._vertex_buffer, *_VERTEX_FORMAT)]
            self._arrays[program] = self._gl.vertex_array(program, content, self._face_buffer, skip_errors=True)
        self._arrays[program].render(vertices=end - first, first=first)

    def release(self) -> None:
        for resource in (*self._arrays.values(), self._vertex_buffer, self._face_buffer):
            resource.release()


def _vertices(parts: Sequence[Part], mesh: Mesh, light: Array | None, tags: Sequence[int]) -> NDArray[np.void]:
    counts = [len(part.mesh.points) for part in parts]
    colours = np.repeat(np.array([part.colour for part in parts], float), counts, axis=0)
    shaded = np.repeat(["glow" not in part.flags for part in parts], counts)
    vertices = np.zeros(len(mesh.points), _VERTEX)
    if light is None:
        vertices["normal"][shaded] = mesh.normals[shaded]
    else:
        colours[shaded, :3] *= light[shaded, None]
    vertices["point"] = mesh.points
    vertices["colour"] = colours.clip(0, 255)
    vertices["tag"] = np.repeat(tags, counts) if tags else UNTAGGED
    return vertices


AnyDrawable = TypeVar("AnyDrawable", bound=Drawable)


class Canvas:
    """An off-screen picture. Call `begin`, then `light` and `draw` for each room, then `finish`."""

    def __init__(self) -> None:
        self.gl = new_context()
        self.device = self.gl.info["GL_RENDERER"]
        self.gl.front_face = "cw"  # see `finish`
        self._screen = self._new_screen(SIZE)
        self._colour_program = self.gl.program(_VERTEX_SHADER, _COLOUR_SHADER)
        self._tag_program = self.gl.program(_VERTEX_SHADER, _TAG_SHADER)
        self._drawables: OrderedDict[Hashable, Drawable] = OrderedDict()  # the least recently used first
        self._cached_bytes = 0
        self._see_through: list[tuple[Drawable, Array, Lighting]] = []  # these wait until all else is drawn

    def _new_screen(self, size: int) -> Any:
        return self.gl.framebuffer(self.gl.renderbuffer((size, size)), self.gl.depth_renderbuffer((size, size)))

    def _resize(self, size: int) -> None:
        old = self._screen
        self._screen = self._new_screen(size)
        for resource in (old, *old.color_attachments, old.depth_attachment):
            resource.release()

    def cached(self, key: Hashable, make: Callable[[], AnyDrawable]) -> AnyDrawable:
        if key not in self._drawables:
            self._drawables[key] = make()
            self._cached_bytes += self._drawables[key].bytes
        self._drawables.move_to_end(key)
        return cast(AnyDrawable, self._drawables[key])

    def begin(self, view: Array, size: int = SIZE, segmenting: bool = False) -> None:
        """A picture of `size` pixels a side. When `segmenting`, end it with `finish_tags`."""
        if size != self._screen.width:
            self._resize(size)
        while self._cached_bytes > CACHED_BYTES:
            _, oldest = self._drawables.popitem(last=False)
            self._cached_bytes -= oldest.bytes
            oldest.release()
        self._see_through.clear()
        self._lighting: Lighting | None = None
        self._segmenting = segmenting
        self._program = self._tag_program if segmenting else self._colour_program
        self._place = self._program["place"]
        self._program["view"].write(_by_column(view))
        self._screen.use()
        self._screen.scissor = None
        background = (UNTAGGED, 0, 0, 1) if segmenting else BACKGROUND
        self._screen.clear(*background)
        self.gl.enable_only(self.gl.DEPTH_TEST | self.gl.CULL_FACE)

    def light(self, lighting: Lighting) -> None:
        """For what is drawn from here on."""
        if lighting == self._lighting:
            return
        self._lighting = lighting
        region = lighting.region.at_size(self._screen.width)
        self._screen.scissor = region.left, region.bottom, region.width, region.height
        if not self._segmenting:
            self._program["tint"].value = lighting.tint
            self._program["lamp"].value = lighting.lamp

    def draw(self, drawable: Drawable, place: Array, tag: int = UNTAGGED, ranges: Sequence[VertexRange] = ()) -> None:
        """`place` takes it into the home. `ranges` are those of its opaque vertices to draw, if not all."""
        self._place.write(_by_column(place))
        if self._segmenting:
            self._program["tag_offset"].value = tag
        elif drawable.vertex_count > drawable.opaque_count:
            assert self._lighting
            self._see_through.append((drawable, place, self._lighting))
        if ranges:
            for first, end in ranges:
                drawable.render(self._program, first, end)
        elif drawable.opaque_count:
            drawable.render(self._program, 0, drawable.opaque_count)

    def finish(self) -> Pixels:
        """RGBA, top row first: the cameras' projections are upside down to that end."""
        if self._see_through:
            self.gl.enable(self.gl.BLEND)
            self._screen.depth_mask = False
        for drawable, place, lighting in self._see_through:
            self.light(lighting)
            self._place.write(_by_column(place))
            drawable.render(self._program, drawable.opaque_count, drawable.vertex_count)
        self._screen.depth_mask = True
        pixels = np.empty((*self._screen.size, 4), np.uint8)
        self._screen.read_into(pixels, components=4)
        return pixels

    def finish_tags(self) -> NDArray[np.uint16]:
        """The tag of what each pixel shows. Its low byte was drawn as red, and its high byte as green."""
        return self.finish().view("<u2")[..., 0]


def _by_column(matrix: Array) -> bytes:
    return matrix.astype("f4").tobytes("F")


@cache
def _canvas_of(process: int) -> Canvas:
    """A forked worker must not use its parent's."""
    return Canvas()


@contextmanager
def shared_canvas() -> Iterator[Canvas]:
    """It is current only inside the block, so that other threads and other libraries' contexts can take turns."""
    canvas = _canvas_of(os.getpid())
    with canvas.gl:
        yield canvas
