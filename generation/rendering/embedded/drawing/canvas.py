"""The OpenGL side: one context a process, meshes on it, and pixels back."""

import os
import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from generation.rendering.assets.meshes import Array, joined
from generation.rendering.assets.shapes import Part
from pbp_core.support.errors import UserError
from pbp_core.support.media import SIZE

Pixels = NDArray[np.uint8]
GL_PACKAGES = "sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"
CACHED_BYTES = 160_000_000
BACKGROUND = (0.55, 0.5, 0.45, 1.0)  # dull, since it shows through the odd crack between triangles
_VERTEX = np.dtype([("point", "f4", 3), ("normal", "f4", 3), ("colour", "u1", 4), ("tag", "f4")])

# All light is worked out by vertex, since on a CPU the pixels are the cost. A zero normal marks baked light.
_VERTEX_SHADER = """#version 330
uniform mat4 view, place; uniform vec3 tint; uniform vec4 lamp; uniform float tag_offset;
in vec3 point, normal; in vec4 colour; in float tag;
out vec3 shade; flat out float opacity, id;
void main() {
    vec4 at = place * vec4(point, 1);
    vec3 n = mat3(place) * normal, off = at.xyz - lamp.xyz;
    float lit = normal == vec3(0) ? 1.0 : 0.82 + 0.17 * n.z + 0.11 * dot(n, vec3(0.8, 0.6, 0));
    shade = colour.rgb * lit * (tint + vec3(0.34, 0.16, -0.12) * lamp.w / (1 + 0.7 * dot(off, off)));
    opacity = colour.a;
    id = tag + tag_offset;
    gl_Position = view * at;
}"""
_COLOURS = """#version 330
in vec3 shade; flat in float opacity; out vec4 pixel; void main() { pixel = vec4(shade, opacity); }"""
_IDS = "#version 330\nflat in float id; out vec4 pixel; void main() { pixel = vec4(id / 255, 0, 0, 1); }"


class Drawable:
    """Parts merged into one buffer, the see-through ones last."""

    def __init__(
        self, canvas: "Canvas", parts: Sequence[Part], light: Array | None = None, tags: Sequence[int] = ()
    ) -> None:
        mesh = joined([part.mesh for part in parts])
        counts = [len(part.mesh.points) for part in parts]
        colours = np.repeat(np.array([part.colour for part in parts], float), counts, axis=0)
        glowing = np.repeat(["glow" in part.flags for part in parts], counts)
        vertices = np.zeros(len(mesh.points), _VERTEX)
        if light is None:
            vertices["normal"][~glowing] = mesh.normals[~glowing]
        else:
            colours[~glowing, :3] *= light[~glowing, None]
        vertices["point"], vertices["colour"] = mesh.points, colours.clip(0, 255)
        vertices["tag"] = np.repeat(tags, counts) if tags else 0
        clear = np.repeat([part.see_through for part in parts], [len(part.mesh.faces) for part in parts])
        faces = np.concatenate([mesh.faces[~clear], mesh.faces[clear]]).astype("u4")
        self.solid, self.total, self.bytes = 3 * int((~clear).sum()), faces.size, vertices.nbytes + faces.nbytes
        self._buffers = canvas.gl.buffer(vertices.tobytes()), canvas.gl.buffer(faces.tobytes())
        low, high = mesh.points.min(axis=0), mesh.points.max(axis=0)
        self.centre, self.radius = np.append((low + high) / 2, 1), float(np.linalg.norm(high - low)) / 2
        self._canvas, self._arrays = canvas, dict[Any, Any]()

    def render(self, program: Any, first: int, end: int) -> None:
        if program not in self._arrays:
            content = [(self._buffers[0], "3f 3f 4f1 1f", "point", "normal", "colour", "tag")]
            self._arrays[program] = self._canvas.gl.vertex_array(program, content, self._buffers[1], skip_errors=True)
        self._arrays[program].render(vertices=end - first, first=first)

    def release(self) -> None:
        for resource in (*self._arrays.values(), *self._buffers):
            resource.release()


class Canvas:
    def __init__(self) -> None:
        # One process a core is faster than Mesa's own threads, and a forked child would have lost those.
        os.environ.setdefault("LP_NUM_THREADS", "0")
        os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
        try:
            options: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
            self.gl: Any = moderngl.create_context(330, standalone=True, **options)
        except Exception as error:  # glcontext raises plain exceptions
            raise UserError(f"OpenGL is not available ({error}). On Debian or Ubuntu: {GL_PACKAGES}") from None
        self.device = self.gl.info["GL_RENDERER"]
        self.gl.front_face = "cw"  # see `finish`
        self._screen: Any = self.gl.simple_framebuffer((SIZE, SIZE))
        self._programs: list[Any] = [self.gl.program(_VERTEX_SHADER, fragment) for fragment in (_COLOURS, _IDS)]
        self._drawables: OrderedDict[Hashable, Drawable] = OrderedDict()
        self._bytes = 0
        self._clear: list[tuple[Drawable, Array, Any]] = []

    def drawable(self, key: Hashable, make: Callable[[], Drawable]) -> Any:
        if key not in self._drawables:
            self._drawables[key] = make()
            self._bytes += self._drawables[key].bytes
        self._drawables.move_to_end(key)
        return self._drawables[key]

    def begin(self, view: Array, ids: bool = False) -> None:
        while self._bytes > CACHED_BYTES:
            oldest = self._drawables.popitem(last=False)[1]
            self._bytes -= oldest.bytes
            oldest.release()
        self._clear.clear()
        self._lighting: Any = None
        self._program, self._ids = self._programs[ids], ids
        self._place = self._program["place"]
        self._program["view"].write(view.T.astype("f4").tobytes())
        self._screen.use()
        self._screen.scissor = None
        self._screen.clear(*((0, 0, 0, 1) if ids else BACKGROUND))
        self.gl.enable_only(self.gl.DEPTH_TEST | self.gl.CULL_FACE)

    def light(self, window: Any, tint: tuple[float, ...], lamp: tuple[float, ...]) -> None:
        """For what is drawn from here on. `window` is the part of the screen to keep to."""
        if self._lighting == (window, tint, lamp):
            return
        self._lighting = window, tint, lamp
        self._screen.scissor = window
        if not self._ids:
            self._program["tint"].value, self._program["lamp"].value = tint, lamp

    def draw(self, drawable: Drawable, place: Array, tag: int = 0, spans: Sequence[tuple[int, int]] = ()) -> None:
        """`spans` are the ranges of solid vertices to draw, if not all."""
        self._place.write(place.astype("f4").tobytes("F"))
        if self._ids:
            self._program["tag_offset"].value = tag
        elif drawable.total > drawable.solid:
            self._clear.append((drawable, place, self._lighting))
        for first, end in spans or [(0, drawable.solid)] * bool(drawable.solid):
            drawable.render(self._program, first, end)

    def finish(self) -> Pixels:
        """RGBA, top row first: the cameras' projections are upside down to that end."""
        if self._clear:
            self.gl.enable(self.gl.BLEND)
            self._screen.depth_mask = False
        for drawable, place, lighting in self._clear:
            self.light(*lighting)
            self._place.write(place.astype("f4").tobytes("F"))
            drawable.render(self._program, drawable.solid, drawable.total)
        self._screen.depth_mask = True
        pixels = np.empty((SIZE, SIZE, 4), np.uint8)
        self._screen.read_into(pixels, components=4)
        return pixels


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
