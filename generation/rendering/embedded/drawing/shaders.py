"""The shaders, in plain GLSL 330. All light is worked out by vertex, since on a CPU the pixels are the cost."""

from generation.rendering.embedded.drawing.ambience import ROLES
from generation.rendering.embedded.drawing.textures import FORMULAS, GLSL_FUNCTIONS, PLAIN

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
void main() {{
    vec4 position = place * vec4(point, 1.0);
    vec3 from_lamp = position.xyz - lamp.xyz;
    float lit = light + dot(mat3(place) * normal, vec3(0.088, 0.066, 0.17));
    vec3 lamplight = vec3(0.34, 0.16, -0.12) * lamp.w / (1.0 + 0.7 * dot(from_lamp, from_lamp));
    shade = colour.rgb * colours[int(role)].rgb * lit * (tint + lamplight);
    at = surface * texture_scale;
    opacity = colour.a;
    id = tag + tag_offset;
    gl_Position = view * position;
}}"""

TAG_SHADER = """#version 330
flat in float id;
out vec4 pixel;
void main() {
    float high_byte = floor(id / 256.0);
    pixel = vec4((id - 256.0 * high_byte) / 255.0, high_byte / 255.0, 0.0, 1.0);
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
