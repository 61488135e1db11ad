"""Textures, as formulas that the fragment shader works out. On a CPU that is faster than looking up a picture.

A formula sets `brightness`, which is near 1, from `at`: the place on the surface, in metres.
"""

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part

PLAIN = "none"

GLSL_FUNCTIONS = """
// Like a sine, with a period of 1, but far cheaper.
float wave(float x) {
    float phase = fract(x) - 0.5;
    return phase * (8.0 - 16.0 * abs(phase));
}
// How much of a wave to show: none once a pixel spans half a period, where it would shimmer.
float sharpness(float x) {
    return max(0.0, 1.0 - 2.0 * fwidth(x));
}
// How much of this pixel is covered by lines of this width at the whole numbers.
float line(float x, float width) {
    float spread = 1.0 / (width + fwidth(x));
    float distance = 0.5 - abs(fract(x) - 0.5);
    return max(0.0, 1.0 - distance * spread) * width * spread;
}
// A number from 0 to 1 for each cell of a grid.
float scatter(vec2 cell) {
    return fract(cell.x * 0.618 + cell.y * (0.414 + cell.x * 0.377));
}"""

# In the order of drawing. The floor and walls come last, so that what furniture hides of them is never worked out.
FORMULAS = {
    PLAIN: "brightness = 1.0;",
    "wood": """
        float grain = 42.0 * at.y + 0.9 * wave(0.6 * at.x + 2.3 * at.y);
        brightness = 0.97 + (0.04 * wave(grain) * sharpness(grain) + 0.035 * wave(0.19 * grain));""",
    "fabric": """
        vec2 thread = 45.0 * at;
        brightness = 0.97 + 0.06 * (wave(thread.x) * sharpness(thread.x) + wave(thread.y) * sharpness(thread.y));""",
    "stone": """
        float vein = 2.9 * at.x + 3.7 * at.y + 0.3 * wave(1.9 * at.x - 1.3 * at.y) + 0.06 * wave(7.3 * at.x);
        brightness = 0.98 + 0.03 * wave(1.6 * vein) - 0.2 * line(vein, 0.06);""",
    "grass": """
        float tuft = wave(9.0 * at.x + 0.6 * wave(5.3 * at.y)) * wave(11.0 * at.y + 0.6 * wave(4.1 * at.x));
        brightness = 0.95 + 0.04 * wave(0.7 * at.x) + 0.12 * tuft * sharpness(11.0 * (at.x + at.y));""",
    "tiles": """
        vec2 tile = at / 0.38;
        float joint = max(line(tile.x, 0.022), line(tile.y, 0.022));
        brightness = 1.0 - 0.09 * scatter(floor(tile)) - 0.32 * joint;""",
    "boards": """
        float across = at.y / 0.16;
        float row = floor(across);
        float tone = scatter(vec2(floor(at.x / 1.4 + 0.37 * row), row));
        brightness = 1.04 - 0.17 * tone - 0.3 * line(across, 0.035);""",
    "plaster": """
        vec2 trowel = vec2(5.1 * at.x + 1.9 * at.y, 6.7 * at.y - 2.3 * at.x);
        float swirl = wave(trowel.y);
        brightness = 0.97 + 0.016 * swirl * wave(trowel.x + 0.6 * wave(0.43 * trowel.y));""",
}
# Any other role has the texture of its own name, if there is one.
_OF_ROLE = {"wall": "plaster", "lawn": "grass", "rug": "fabric"}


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
