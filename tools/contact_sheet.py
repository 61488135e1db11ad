"""Draw every kind of object and furniture: python tools/contact_sheet.py FOLDER"""

import sys
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from generation.rendering.assets.props import LOOKS, model_of
from generation.rendering.assets.shapes import Part, read_shape
from generation.rendering.embedded.drawing.cameras import looking
from generation.rendering.embedded.drawing.canvas import Drawable, shared_canvas
from generation.rendering.embedded.layout.furniture import Piece
from pbp_core.preferences.catalogue import default_catalogue

CELL = 150


def portrait(parts: Sequence[Part], direction: tuple[float, float, float]) -> Image.Image:
    points = np.concatenate([part.mesh.points for part in parts])
    centre, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.linalg.norm(np.ptp(points, axis=0))
    with shared_canvas() as canvas:
        canvas.begin(looking(centre - np.array(direction) * size * 2.15, np.array(direction), 28).matrix)
        for drawn in (parts, read_shape("slab #b9b4a8 -3000 3000 -3000 3000 -1 -0.1 glow").parts):
            canvas.light(None, (1, 1, 1), (0, 0, 0, 0))
            canvas.draw(Drawable(canvas, drawn), np.eye(4))
        return Image.fromarray(canvas.finish()[..., :3]).resize((CELL, CELL), Image.Resampling.LANCZOS)


def sheet(portraits: Mapping[str, Image.Image], columns: int) -> Image.Image:
    page = Image.new("RGB", (columns * CELL, ceil(len(portraits) / columns) * (CELL + 16)), "white")
    for index, (name, image) in enumerate(portraits.items()):
        x, y = index % columns * CELL, index // columns * (CELL + 16)
        page.paste(image, (x, y))
        ImageDraw.Draw(page).text((x + CELL / 2, y + CELL + 2), name, "black", anchor="ma")
    return page


if __name__ == "__main__":
    folder, catalogue = Path(sys.argv[1]), default_catalogue()
    objects = {kind: portrait(model_of(kind).parts, (-0.25, 0.7, -0.67)) for kind in catalogue.objects}
    sheet(objects, 11).save(folder / "objects.png")
    palette = {name: colours[0] for name, colours in LOOKS["palettes"].items()}
    furniture = {}
    for kind, entry in catalogue.furniture.items():
        width, depth, top = (sum(limits) / 200 for limits in entry.size)
        piece = Piece(kind, kind, "", (width, depth, top), (0, 0), 0, palette)
        if parts := piece.parts() + piece.parts("door") + piece.parts("off"):
            furniture[kind] = portrait(parts, (-0.35, 0.85, -0.4))
    sheet(furniture, 9).save(folder / "furniture.png")
