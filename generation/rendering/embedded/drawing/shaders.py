"""The shaders, in plain GLSL 330. All light is worked out by vertex, since on a CPU the pixels are the cost.

Textures are formulas, which are faster on a CPU than looking up a picture. A formula sets `brightness`, which is
near 1, from `at`: the place on the surface, in metres.
"""

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.drawing.ambience import ROLES

PLAIN = "none"

GLSL_FUNCTIONS = """
// How far it is to the nearest whole number: a wave from 0 to 0.5.
float zigzag(float x) {
    return abs(x - round(x));
}
// A round wave, from -1 to 1.
float wave(float x) {
    float phase = x - round(x);
    return phase * (8.0 - 16.0 * abs(phase));
}
// How much of a wave to show: none once a pixel spans half a period, where it would shimmer.
float sharpness(float x) {
    return max(0.0, 1.0 - 2.0 * fwidth(x));
}
// From 0 to 1: lines of about this width at the whole numbers. Far off they grow wider and fainter.
float line(float x, float width) {
    float blur = fwidth(x);
    return max(0.0, width + blur - zigzag(x)) * (width / ((width + blur) * (width + blur)));
}"""

# In the order of drawing. The floor and walls come last, so that what furniture hides of them is never worked out.
FORMULAS = {
    PLAIN: "brightness = 1.0;",
    "wood": """
        float fine = 42.0 * at.y + 0.9 * at.x;
        float broad = zigzag(7.3 * at.y + 0.5 * at.x) * zigzag(11.9 * at.y - 0.8 * at.x);
        float grain = (zigzag(fine) - 0.25) * zigzag(29.0 * at.y - 1.3 * at.x);
        brightness = (0.94 + 0.5 * broad) + grain * (0.6 * sharpness(fine));""",
    "fabric": """
        vec2 thread = 45.0 * at;
        float weave = (zigzag(thread.x) - 0.25) * sharpness(thread.x) + (zigzag(thread.y) - 0.25) * sharpness(thread.y);
        brightness = 0.97 + 0.22 * weave;""",
    "stone": """
        float vein = 2.9 * at.x + 3.7 * at.y + 0.3 * wave(1.9 * at.x - 1.3 * at.y) + 0.06 * wave(7.3 * at.x);
        brightness = (0.88 + 0.025 * wave(1.6 * vein)) + min(0.1, zigzag(vein) + 3.0 * fwidth(at.y));""",
    "grass": """
        float tuft = wave(9.0 * at.x + 4.0 * at.y) * wave(11.0 * at.y - 2.0 * at.x) * wave(3.7 * at.x - 5.3 * at.y);
        brightness = (0.92 + 0.15 * zigzag(0.7 * at.x)) + tuft * (0.16 * sharpness(11.0 * (at.x + at.y)));""",
    "tiles": """
        vec2 tile = 2.6 * at;
        float tone = zigzag(0.382 * floor(tile.x) + 0.293 * floor(tile.y));
        brightness = (1.0 - 0.16 * tone) - 0.3 * max(line(tile.x, 0.02), line(tile.y, 0.02));""",
    "boards": """
        float across = 6.2 * at.y;
        float row = floor(across);
        float tone = zigzag(0.29 * floor(0.7 * at.x + 0.37 * row) + 0.618 * row);
        brightness = (1.04 - 0.3 * line(across, 0.035)) - 0.32 * tone;""",
    "plaster": """
        float coarse = zigzag(3.1 * at.x + 1.3 * at.y) * zigzag(3.7 * at.y - 1.9 * at.x);
        float fine = zigzag(9.7 * at.x - 4.3 * at.y) * zigzag(11.3 * at.y + 2.9 * at.x);
        brightness = 0.955 + 0.13 * (coarse + fine);""",
}
# Any other role has the texture of its own name, if there is one.
_OF_ROLE = {"wall": "plaster", "lawn": "grass"}

ROOM_BLOCK_BYTES = 16 * (6 + len(ROLES))  # a vec4 takes 16
VERTEX_SHADER = f"""#version 330
layout(std140) uniform Room {{
    mat4 view;
    vec4 lamp;
    vec3 tint;
    float texture_scale;
    vec4 colours[{len(ROLES)}];
}};
uniform mat4 place;
uniform float tag_offset;
in vec3 point, normal;  // the normal is zero where the light is baked
in vec4 colour;
in vec2 surface;
in float light, role, tag;
out vec3 shade;
out vec2 at;
flat out float opacity, id;
invariant gl_Position;  // so that colour and geometry cover the same pixels
void main() {{
    vec4 position = place * vec4(point, 1.0);
    vec3 from_lamp = position.xyz - lamp.xyz;
    float lit = light + dot(mat3(place) * normal, vec3(0.088, 0.066, 0.17));
    vec3 lamplight = vec3(0.34, 0.16, -0.12) * lamp.w / (1.0 + 0.7 * dot(from_lamp, from_lamp));
    shade = colour.rgb * colours[int(role)].rgb * lit * (tint + lamplight);
    at = surface * texture_scale;
    opacity = colour.a;
    id = tag < 0.0 ? tag : tag + tag_offset;
    gl_Position = view * position;
}}"""

GEOMETRY_SHADER = """#version 330
flat in float id;
out vec2 pixel;
void main() {
    if (id < 0.0) discard;
    pixel = vec2(id, 1.0 / gl_FragCoord.w);  // the tag, and the distance along the camera's axis
}"""


def colour_shader(texture: str) -> str:
    """Only the plain one can draw what is see-through."""
    opacity = "opacity" if texture == PLAIN else "1.0"
    return f"""#version 330
in vec3 shade;
in vec2 at;
flat in float opacity;
out vec4 pixel;
{GLSL_FUNCTIONS}
void main() {{
    float brightness;
    {FORMULAS[texture]}
    pixel = vec4(shade * brightness, {opacity});
}}"""


def texture_of(part: Part) -> str:
    if part.texture:
        if part.texture not in FORMULAS:
            raise ValueError(f"Unknown texture {part.texture!r}. There are: {', '.join(FORMULAS)}.")
        return part.texture
    usual = _OF_ROLE.get(part.role, part.role)
    return usual if usual in FORMULAS else PLAIN


def places_on(part: Part) -> Array:
    """`at` for each vertex: its position, without the axis that it faces most. Wood's grain runs the longest way."""
    low, high = part.bounds
    axes = np.argsort(low - high, kind="stable") if texture_of(part) == "wood" else np.arange(3)
    kept_by_facing = np.array([axes[axes != facing] for facing in range(3)])
    kept = kept_by_facing[np.abs(part.mesh.normals).argmax(axis=1)]
    return np.take_along_axis(part.mesh.points, kept, axis=1)
