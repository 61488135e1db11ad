"""The bird's-eye map: the home from above, with its walls and the names of its rooms."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from generation.rendering.assets.trail import Trail
from generation.rendering.embedded.drawing.cameras import Camera, overhead_scale
from generation.rendering.embedded.layout.geometry import WALL_THICKNESS
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.layout.shell import wall_spans
from generation.rendering.embedded.motion.arm import Pose
from generation.rendering.frame_source import Pixels
from pbp_core.world.steps import spoken

INK = "#33363b"
TEXT_HEIGHT = 12  # pixels of a full-sized frame
LEAST_TEXT_HEIGHT = 8  # pixels of any frame
NAMES_FROM_SIZE = 160  # in a smaller frame they would cover their rooms
INTO_THE_WALL = -0.04  # where its line is drawn


def map_view(camera: Camera, rooms: Sequence[FurnishedRoom], picture: Pixels, poses: Sequence[Pose]) -> Trail:
    """`picture` is what the overhead `camera` sees."""
    x, y, _ = camera.eye.tolist()
    pixels_a_metre = overhead_scale(camera) * len(picture) / 2
    trail = Trail(Image.fromarray(picture).convert("RGB"), (x, y), pixels_a_metre, poses)
    pen = ImageDraw.Draw(trail.background)
    line_width = max(1, round(WALL_THICKNESS * pixels_a_metre))
    font = ImageFont.load_default(max(LEAST_TEXT_HEIGHT, trail.scaled(TEXT_HEIGHT)))
    for room in rooms:
        for span in wall_spans(room):
            if not span.is_above_doorway:
                ends = [trail.pixel(span.wall.point(along, INTO_THE_WALL)) for along in (span.start, span.end)]
                pen.line(ends, INK, line_width)
        if len(picture) >= NAMES_FROM_SIZE:
            middle = trail.pixel(room.floor.centre)
            pen.text(middle, spoken(room.kind), INK, font, "mm", stroke_width=trail.scaled(2), stroke_fill="white")
    return trail
