"""Drawing one moment in one home. The robot, the doors and the head camera are posed by MuJoCo."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain, compress
from math import cos, sin
from typing import NamedTuple

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import LOOKS, Look, model_of, parts_of
from generation.rendering.assets.shapes import Part, colour, read_shape
from generation.rendering.embedded.drawing.baked_room import baked_room, tag_of
from generation.rendering.embedded.drawing.cameras import WHOLE, Camera, Frustum, Window, looking
from generation.rendering.embedded.drawing.canvas import Canvas, Drawable, Pixels
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.home import Home, Space
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import State
from pbp_core.world.steps import kind_of

DARK_ROOM = (0.3, 0.32, 0.42)
_IN_PLACE = np.eye(4)
_NO_LAMP = (0.0, 0.0, 0.0, 0.0)


class Item(NamedTuple):
    """Something that moves or changes: whose it is, a key for its mesh, how to make that, and where it is."""

    owner: str
    key: Hashable
    parts: Callable[[], Sequence[Part]]
    place: Array


def placed(x: float, y: float, z: float, yaw: float = 0, scale: tuple[float, ...] = (1, 1, 1)) -> Array:
    (u, v, w), c, s = scale, cos(yaw), sin(yaw)
    return np.array([(c * u, -s * v, 0, x), (s * u, c * v, 0, y), (0, 0, w, z), (0, 0, 0, 1)])


class Painter:
    def __init__(self, home: Home, physics: Physics) -> None:
        self.home, self.physics = home, physics

    def head_camera(self) -> Camera:
        head = self.physics.frame_of("head")
        return looking(head[:3, 3], head[:3, 0], self.physics.model.cam_fovy[0])

    def paint(
        self, canvas: Canvas, camera: Camera, rooms: Mapping[str, Window], state: State, robot: Sequence[str]
    ) -> Pixels:
        """`robot` names the bodies of it to draw."""
        canvas.begin(camera.matrix)
        self._draw(canvas, camera, rooms, state, robot, "")
        return canvas.finish()

    def pixels_of(self, canvas: Canvas, camera: Camera, state: State, robot: Sequence[str], name: str) -> int:
        """How many pixels show the thing `name`, which is in the camera's room. Glass shows what is behind it."""
        canvas.begin(camera.matrix, ids=True)
        self._draw(canvas, camera, {self.home.room_at(camera.eye.tolist()).id: WHOLE}, state, robot, name)
        return int((canvas.finish()[..., 0] == tag_of(self.home, name)).sum())

    def _draw(
        self,
        canvas: Canvas,
        camera: Camera,
        rooms: Mapping[str, Window],
        state: State,
        robot: Sequence[str],
        tagged: str,
    ) -> None:
        tag = tag_of(self.home, tagged) if tagged else 0
        robots_room = self.home.room_at(self.physics.data.qpos[:2].tolist())
        for name, window in rooms.items():
            room = self.home.rooms[name]
            baked = baked_room(canvas, self.home, room)
            frustum = Frustum(camera, window)
            visible = frustum.meets_boxes(baked.boxes)
            canvas.light(window, *self._light(room, state))
            items = self.room_items(room, state, compress(room.pieces, visible))
            for item in chain(self.robot_items(state, robot) if room is robots_room else (), items):
                drawable = self._drawable(canvas, item)
                if frustum.meets_ball(item.place.dot(drawable.centre), drawable.radius):
                    canvas.draw(drawable, item.place, tag * (item.owner == tagged))
            if spans := baked.spans(visible):
                canvas.draw(baked, _IN_PLACE, spans=spans)

    def robot_items(self, state: State, bodies: Sequence[str]) -> Iterator[Item]:
        for body in bodies:
            yield Item("robot", body, partial(_shape, LOOKS["robot"][body]), self.physics.frame_of(body))
        if state.held:
            centre = placed(0, 0, -model_of(kind_of(state.held)).height / 2, np.pi)
            yield _object(state.held, state.looks[state.held], self.physics.frame_of("held").dot(centre))

    def room_items(self, room: Space, state: State, pieces: Iterable[Piece]) -> Iterator[Item]:
        for name, at in state.resting.items():
            if room.floor.contains(at):
                yield from _resting(name, state.looks[name], at)
        for name, (point, size) in state.stains.items():
            if size and room.floor.contains(point):
                yield Item(name, "stain", partial(_shape, LOOKS["stain"]), placed(*point, scale=(size, size, 1)))
        if state.stream and room.floor.contains(state.stream.top):
            (x, y, top), bottom, tint = state.stream
            yield Item("", tint, partial(_stream, tint), placed(x, y, bottom, scale=(1, 1, top - bottom)))
        for piece in pieces:
            if state.doors.get(piece.id):
                place = self.physics.frame_of(f"{piece.id}/door") @ placed(*-piece.point("hinge"))
                yield _at_rest(piece, "door")._replace(place=place)
            elif "door" in piece.changes:
                yield _at_rest(piece, "door")
            switched = "on" if state.power.get(piece.id, piece.kind == "light_switch") else "off"
            if switched in piece.changes:
                yield _at_rest(piece, switched)

    def _drawable(self, canvas: Canvas, item: Item) -> Drawable:
        drawable: Drawable = canvas.drawable(item.key, lambda: Drawable(canvas, item.parts()))
        return drawable

    def _light(self, room: Space, state: State) -> tuple[tuple[float, ...], tuple[float, ...]]:
        tint, lamp = tuple(channel / 255 for channel in colour(room.palette["light"])[:3]), _NO_LAMP
        for name, on in state.power.items():
            piece = self.home.pieces[name]
            if piece.room == room.id and piece.kind == "light_switch" and not on:
                tint = DARK_ROOM
            elif piece.room == room.id and piece.kind == "lamp" and on:
                lamp = (*piece.origin, piece.size[2], 1.0)
        return tint, lamp


def _object(name: str, look: Look, place: Array) -> Item:
    key = kind_of(name), look
    return Item(name, key, partial(parts_of, *key), place)


@lru_cache(maxsize=2000)
def _resting(name: str, look: Look, at: tuple[float, float, float, float]) -> tuple[Item, Item]:
    width, depth, _ = model_of(kind_of(name)).size
    return _object(name, look, placed(*at)), Item("", "shadow", _shadow, placed(*at, scale=(width, depth, 1)))


@lru_cache(maxsize=2000)
def _at_rest(piece: Piece, flag: str) -> Item:
    return Item(piece.id, (piece, flag), partial(piece.parts, flag), placed(*piece.origin, 0, piece.yaw))


def _shape(text: str) -> list[Part]:
    return read_shape(text).parts


def _shadow() -> list[Part]:
    return _shape("lathe #00000022 0 0 0.1 58 0 0 0 glow\nlathe #00000022 0 0 0.15 46 0 0 0 glow")


def _stream(tint: tuple[int, ...]) -> list[Part]:
    return [Part(meshes.rod((0, 0, 0), (0, 0, 1), 0.006, 0.009, 8), tint)]
