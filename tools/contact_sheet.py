"""Draw every kind of object, furniture and ornament: python tools/contact_sheet.py FOLDER"""

import sys
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from generation.rendering.assets.props import model_of
from generation.rendering.assets.shapes import Part, bounds_of, read_shape
from generation.rendering.embedded.drawing.cameras import looking
from generation.rendering.embedded.drawing.canvas import Drawable, Lighting, shared_canvas
from generation.rendering.embedded.drawing.vertices import packed
from generation.rendering.embedded.layout.decoration import model_of_ornament
from generation.rendering.embedded.layout.furniture import DECORATION, Piece, Size
from pbp_core.preferences.catalogue import default_catalogue

CELL = 150  # pixels
CAPTION = 16
FIELD_OF_VIEW = 28
DISTANCE = 2.15  # in diagonals of the thing, so that it fills that field
GROUND = "slab #b9b4a8 -3000 3000 -3000 3000 -1 -0.1 glow"
FROM_ABOVE = (-0.25, 0.7, -0.67)
FROM_THE_FRONT = (-0.35, 0.85, -0.4)


def portrait(parts: Sequence[Part], direction: tuple[float, float, float]) -> Image.Image:
    low, high = bounds_of(parts)
    forward = np.array(direction)
    eye = (low + high) / 2 - forward * np.linalg.norm(high - low) * DISTANCE
    with shared_canvas() as canvas:
        canvas.begin(looking(eye, forward, FIELD_OF_VIEW).matrix)
        canvas.light(Lighting())
        canvas.draw(Drawable(canvas, packed(parts)), np.eye(4))
        canvas.draw(Drawable(canvas, packed(read_shape(GROUND).parts)), np.eye(4))
        pixels = canvas.finish()
    return Image.fromarray(pixels).convert("RGB").resize((CELL, CELL), Image.Resampling.LANCZOS)


def object_portraits() -> dict[str, Image.Image]:
    return {kind: portrait(model_of(kind).parts, FROM_ABOVE) for kind in default_catalogue().objects}


def furniture_portraits() -> dict[str, Image.Image]:
    """Each at the middle of its range of sizes, shut and switched off."""
    portraits = {}
    for kind, entry in default_catalogue().furniture.items():
        size = Size(*((least + most) / 2 / 100 for least, most in entry.size))
        piece = Piece(id=kind, kind=kind, room="", size=size)
        if parts := piece.parts() + piece.parts("door") + piece.parts("off"):
            portraits[kind] = portrait(parts, FROM_THE_FRONT)
    return portraits


def ornament_portraits() -> dict[str, Image.Image]:
    kinds = [(sort, kind) for sort in ("slim", "bushy", "wall") for kind in DECORATION[sort]]
    return {kind: portrait(model_of_ornament(sort, kind), FROM_THE_FRONT) for sort, kind in kinds}


def sheet(portraits: Mapping[str, Image.Image], columns: int) -> Image.Image:
    rows = ceil(len(portraits) / columns)
    page = Image.new("RGB", (columns * CELL, rows * (CELL + CAPTION)), "white")
    for index, (name, image) in enumerate(portraits.items()):
        row, column = divmod(index, columns)
        x, y = column * CELL, row * (CELL + CAPTION)
        page.paste(image, (x, y))
        ImageDraw.Draw(page).text((x + CELL / 2, y + CELL + 2), name, "black", anchor="ma")
    return page


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sheet(object_portraits(), columns=11).save(folder / "objects.png")
    sheet(furniture_portraits(), columns=9).save(folder / "furniture.png")
    sheet(ornament_portraits(), columns=9).save(folder / "decoration.png")
