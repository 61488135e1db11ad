"""The OpenGL side: one context a process, meshes on it, and pixels back."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array
from generation.rendering.embedded.drawing.ambience import FIRST_COLOURS, WHITE, Tint
from generation.rendering.embedded.drawing.context import new_context
from generation.rendering.embedded.drawing.culling import WHOLE_SCREEN, Region
from generation.rendering.embedded.drawing.shaders import (
    GEOMETRY_SHADER,
    PLAIN,
    ROOM_BLOCK_BYTES,
    VERTEX_SHADER,
    colour_shader,
)
from generation.rendering.embedded.drawing.vertices import SEE_THROUGH, UNTAGGED, VERTEX_FORMAT, Packed, Span
from generation.rendering.frame_source import Pixels
from pbp_core.support.media import SIZE

CACHED_BYTES = 120_000_000  # enough for the rooms of all scenes
BACKGROUND = (0.55, 0.5, 0.45, 1.0)  # dull, since it shows through the odd crack between triangles
# The viewport is this many pictures wide, so that OpenGL need not cut up the triangles that cross the picture's edge.
GUARD_BAND = 3
_INTO_GUARD_BAND = np.diag([1 / GUARD_BAND, 1 / GUARD_BAND, 1, 1])
_GEOMETRY = "geometry"  # the name of the program for depth and tags; the others are named after their textures


class Lighting(NamedTuple):
    """The light and colours of one room, and the region of the screen that the room is kept to."""

    region: Region = WHOLE_SCREEN
    tint: Tint = WHITE
    lamp: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # its position and its strength
    colours: tuple[Tint, ...] = FIRST_COLOURS  # by role
    texture_scale: float = 1.0


class Drawable:
    """Packed parts in OpenGL's buffers."""

    def __init__(self, canvas: "Canvas", mesh: Packed) -> None:
        vertices, self._faces, _ = mesh
        self.spans = mesh.spans()
        self.see_through = next((span for span in self.spans if span.layer == SEE_THROUGH), None)
        if self.see_through:
            self.spans.remove(self.see_through)
        self.bytes = vertices.nbytes + self._faces.nbytes

        low, high = vertices["point"].min(axis=0), vertices["point"].max(axis=0)
        self.centre = np.append((low + high) / 2, 1)
        self.radius = float(np.linalg.norm(high - low)) / 2

        self._gl = canvas.gl
        self._vertex_buffer = canvas.gl.buffer(vertices.tobytes())
        self._face_buffer = canvas.gl.buffer(self._faces.tobytes())
        self._arrays: dict[int, Any] = {}  # by program

    def render(self, program: Any, span: Span) -> None:
        if program.glo not in self._arrays:
            content = [(self._vertex_buffer, *VERTEX_FORMAT)]
            self._arrays[program.glo] = self._gl.vertex_array(program, content, self._face_buffer, skip_errors=True)
        self._arrays[program.glo].render(vertices=span.end - span.first, first=span.first)

    def release(self) -> None:
        for resource in (*self._arrays.values(), self._vertex_buffer, self._face_buffer):
            resource.release()


AnyDrawable = TypeVar("AnyDrawable", bound=Drawable)


class Canvas:
    """An off-screen picture. Call `begin`, then `light` and `draw` for each room, then `finish`."""

    def __init__(self) -> None:
        self.gl = new_context()
        self.device = self.gl.info["GL_RENDERER"]
        self.gl.front_face = "cw"  # see `finish`
        self._screens: dict[bool, Any] = {}  # one for colour, and one for geometry
        self._program = cache(self._compile)
        self._room_block = self.gl.buffer(reserve=ROOM_BLOCK_BYTES)
        self._room_block.bind_to_uniform_block(0)
        self._drawables: OrderedDict[Hashable, Drawable] = OrderedDict()  # the least recently used first
        self._cached_bytes = 0
        self._see_through: list[tuple[Drawable, Span, bytes, int, Lighting]] = []  # these are drawn last

    def _compile(self, name: str) -> Any:
        program = self.gl.program(VERTEX_SHADER, GEOMETRY_SHADER if name == _GEOMETRY else colour_shader(name))
        program["Room"].binding = 0
        return program

    def _screen_for(self, size: int, geometry: bool) -> Any:
        old = self._screens.get(geometry)
        if old and old.width == size:
            return old
        for resource in (old, *old.color_attachments, old.depth_attachment) if old else ():
            resource.release()
        target = self.gl.renderbuffer((size, size), 2, dtype="f4") if geometry else self.gl.renderbuffer((size, size))
        screen = self._screens[geometry] = self.gl.framebuffer(target, self.gl.depth_renderbuffer((size, size)))
        margin = size * (GUARD_BAND - 1) // 2
        screen.viewport = -margin, -margin, size + 2 * margin, size + 2 * margin
        return screen

    def cached(self, key: Hashable, make: Callable[[], AnyDrawable]) -> AnyDrawable:
        if key not in self._drawables:
            self._drawables[key] = make()
            self._cached_bytes += self._drawables[key].bytes
        self._drawables.move_to_end(key)
        return cast(AnyDrawable, self._drawables[key])

    def begin(self, view: Array, size: int = SIZE, geometry: bool = False) -> None:
        """Begins a picture of `size` pixels a side. With `geometry`, end it with `finish_geometry`."""
        self._screen = self._screen_for(size, geometry)
        while self._cached_bytes > CACHED_BYTES:
            _, oldest = self._drawables.popitem(last=False)
            self._cached_bytes -= oldest.bytes
            oldest.release()
        self._see_through.clear()
        self._lighting: Lighting | None = None
        self._geometry = geometry
        self._view = _by_column(_INTO_GUARD_BAND.dot(view))
        self._screen.use()
        self._screen.scissor = None
        background = (UNTAGGED, 0) if geometry else BACKGROUND
        self._screen.clear(*background)
        self.gl.enable_only(self.gl.DEPTH_TEST | self.gl.CULL_FACE)

    def light(self, lighting: Lighting) -> None:
        """For what is drawn from here on."""
        if lighting == self._lighting:
            return
        self._lighting = lighting
        region = lighting.region.at_size(self._screen.width)
        self._screen.scissor = region.left, region.bottom, region.width, region.height
        light = _as_bytes(lighting.tint, lighting.lamp, lighting.colours, lighting.texture_scale)
        self._room_block.write(self._view + light)

    def draw(self, drawable: Drawable, place: Array, tag: int = UNTAGGED, spans: Sequence[Span] | None = None) -> None:
        """`place` takes it into the home. `spans` are those of its opaque faces to draw, if not all."""
        matrix = _by_column(place)
        if drawable.see_through:
            assert self._lighting
            self._see_through.append((drawable, drawable.see_through, matrix, tag, self._lighting))
        for span in drawable.spans if spans is None else spans:
            self._render(drawable, span, matrix, tag)

    def _render(self, drawable: Drawable, span: Span, matrix: bytes, tag: int) -> None:
        if self._geometry:
            program = self._program(_GEOMETRY)
            program["tag_offset"].value = tag
        else:
            program = self._program(PLAIN if span.layer == SEE_THROUGH else span.layer)
        program["place"].write(matrix)
        drawable.render(program, span)

    def _render_see_through(self) -> None:
        for drawable, span, matrix, tag, lighting in self._see_through:
            self.light(lighting)
            self._render(drawable, span, matrix, tag)

    def finish(self) -> Pixels:
        """RGBA, top row first: the cameras' projections are upside down to that end."""
        if self._see_through:
            self.gl.enable(self.gl.BLEND)
            self._screen.depth_mask = False
        self._render_see_through()
        self._screen.depth_mask = True
        pixels = np.empty((*self._screen.size, 4), np.uint8)
        self._screen.read_into(pixels, components=4)
        return pixels

    def finish_geometry(self, seen_through_glass: Sequence[int]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Returns each pixel's tag and depth. Glass is a surface, except before what has one of the given tags."""
        opaque, nearest = np.empty((2, *self._screen.size, 2), np.float32)
        self._screen.read_into(opaque, components=2, dtype="f4")
        self._render_see_through()
        self._screen.read_into(nearest, components=2, dtype="f4")
        shows = np.isin(opaque[..., 0].astype(np.int32), seen_through_glass)
        tags, depth = (np.where(shows, opaque[..., plane], nearest[..., plane]) for plane in range(2))
        return tags.astype(np.int32), depth


@lru_cache(maxsize=200)
def _as_bytes(tint: Tint, lamp: tuple[float, ...], colours: tuple[Tint, ...], texture_scale: float) -> bytes:
    """The shaders' block `Room`, after its matrix."""
    rows = [lamp, (*tint, texture_scale), *((*colour, 1) for colour in colours)]
    return np.array(rows, "f4").tobytes()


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
