"""Drawing one moment in one home."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np

from generation.rendering.embedded.drawing.ambience import Ambience, ambience_for, colours_in
from generation.rendering.embedded.drawing.baked_room import baked_room, furniture_tags
from generation.rendering.embedded.drawing.cameras import Camera, looking
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable, Lighting
from generation.rendering.embedded.drawing.culling import Frustum, Region
from generation.rendering.embedded.drawing.items import Item, robot_items, room_items
from generation.rendering.embedded.drawing.vertices import UNTAGGED, packed
from generation.rendering.embedded.layout.home import FurnishedRoom, Home
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import State
from generation.rendering.frame_source import Geometry, Pixels
from pbp_core.support.media import SIZE

DARK_ROOM = (0.3, 0.32, 0.42)
_IN_PLACE = np.eye(4)
_ANY_AMBIENCE = ambience_for("")


class SceneRenderer:
    """What draws a home. The robot, the doors and the head camera are where `physics` last posed them."""

    def __init__(self, home: Home, physics: Physics) -> None:
        self.home = home
        self.physics = physics

    def head_camera(self) -> Camera:
        forward, _, _, eye = self.physics.transform_of("head")[:3].T
        return looking(eye, forward, self.physics.model.cam_fovy[0])

    def draw(
        self,
        canvas: Canvas,
        camera: Camera,
        rooms: Mapping[str, Region],
        state: State,
        robot_bodies: Sequence[str],
        ambience: Ambience,
        size: int = SIZE,
    ) -> Pixels:
        canvas.begin(camera.matrix, size)
        self._draw(canvas, camera, rooms, state, robot_bodies, ambience, tags={})
        return canvas.finish()

    def geometry(
        self,
        canvas: Canvas,
        camera: Camera,
        rooms: Mapping[str, Region],
        state: State,
        robot_bodies: Sequence[str],
        names: Sequence[str],
        size: int = SIZE,
    ) -> Geometry:
        """Returns what `draw` shows, with the `names` numbered from 1. An object behind glass counts as seen."""
        tags = furniture_tags(self.home)
        for name in (*state.looks, *names):
            tags.setdefault(name, len(tags) + 1)
        canvas.begin(camera.matrix, size, geometry=True)
        self._draw(canvas, camera, rooms, state, robot_bodies, _ANY_AMBIENCE, tags)
        shown, depth = canvas.finish_geometry([tags[name] for name in state.looks])
        numbers = np.zeros(len(tags) + 1, np.int32)
        numbers[[tags[name] for name in names]] = range(1, len(names) + 1)
        return Geometry(depth, numbers[shown])

    def _draw(
        self,
        canvas: Canvas,
        camera: Camera,
        rooms: Mapping[str, Region],
        state: State,
        robot_bodies: Sequence[str],
        ambience: Ambience,
        tags: Mapping[str, int],
    ) -> None:
        robots_room = self.home.room_at(self.physics.base)
        for name, region in rooms.items():
            room = self.home.rooms[name]
            baked = baked_room(canvas, self.home, room)
            frustum = Frustum(camera, region)
            visible_pieces = baked.changing_pieces_in(frustum)
            canvas.light(self._lighting(room, region, state, ambience))
            robot = robot_items(self.physics, state, robot_bodies) if room is robots_room else ()
            for item in chain(robot, room_items(self.physics, state, room, visible_pieces)):
                drawable = canvas.cached(item.key, partial(_drawable, canvas, item))
                if frustum.meets_ball(item.place.dot(drawable.centre), drawable.radius):
                    canvas.draw(drawable, item.place, tags.get(item.owner, UNTAGGED))
            canvas.draw(baked, _IN_PLACE, spans=baked.choose_faces_in(frustum))

    def _lighting(self, room: FurnishedRoom, region: Region, state: State, ambience: Ambience) -> Lighting:
        colours = colours_in(room.id, ambience)
        lighting = Lighting(region, ambience.light, colours=colours, texture_scale=ambience.texture_scale)
        for name, is_on in state.power.items():
            piece = self.home.pieces[name]
            if piece.room != room.id:
                continue
            if piece.kind == "light_switch" and not is_on:
                lighting = lighting._replace(tint=DARK_ROOM)
            elif piece.kind == "lamp" and is_on:
                lighting = lighting._replace(lamp=(*piece.origin, piece.size.top, 1.0))
        return lighting


def _drawable(canvas: Canvas, item: Item) -> Drawable:
    return Drawable(canvas, packed(item.parts()))
