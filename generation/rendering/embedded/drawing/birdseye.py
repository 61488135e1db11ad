"""The bird's-eye map: the home from above, with its walls and the names of its rooms."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from generation.rendering.assets.trail import Trail
from generation.rendering.embedded.drawing.cameras import Camera
from generation.rendering.embedded.drawing.canvas import Pixels
from generation.rendering.embedded.layout.home import Space
from generation.rendering.embedded.layout.shell import wall_spans
from generation.rendering.embedded.motion.arm import Pose
from pbp_core.support.media import SIZE
from pbp_core.world.steps import spoken

WALLS = "#33363b"


def birdseye(camera: Camera, rooms: Sequence[Space], photograph: Pixels, poses: Sequence[Pose]) -> Trail:
    x, y, _ = camera.eye.tolist()
    trail = Trail(Image.fromarray(photograph[..., :3]), (x, y), float(camera.matrix[0, 0]) * SIZE / 2, poses)
    pen = ImageDraw.Draw(trail.plan)
    for room in rooms:
        for wall, start, end, bottom in wall_spans(room):
            if not bottom:
                ends = [trail.pixel(wall.point(along, -0.04)) for along in (start, end)]
                pen.line(ends, WALLS, max(2, round(0.1 * trail.scale)))
        middle = trail.pixel(room.floor.centre)
        pen.text(middle, spoken(room.kind), WALLS, anchor="mm", stroke_width=2, stroke_fill="white")
    return trail
