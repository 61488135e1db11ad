"""Drawing one moment in one home. The robot, the doors and the head camera are posed by MuJoCo."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from generation.embedded import meshes
from generation.embedded.baking import baked_light
from generation.embedded.cameras import Camera, Window, looking
from generation.embedded.canvas import Canvas, Drawable, Pixels
from generation.embedded.furniture import Piece
from generation.embedded.home import Home, Space
from generation.embedded.meshes import Array, about_z
from generation.embedded.physics import Physics
from generation.embedded.props import LOOKS, model_of, parts_of
from generation.embedded.shapes import Part, colour, read_shape
from generation.embedded.shell import shell_of
from generation.embedded.timeline import State
from pbp_core.actions import kind_of

DARK_ROOM = np.array([0.3, 0.33, 0.45])
_NO_LAMP = (0.0, 0.0, 0.0, 0.0)


class Item(NamedTuple):
    """Something that moves or changes: whose it is, a key for its mesh, how to make that, and where it is."""

    owner: str
    key: Hashable
    parts: Callable[[], Sequence[Part]]
    place: Array


def placed(x: float, y: float, z: float, yaw: float = 0, scale: float | tuple[float, ...] = 1) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = about_z(yaw) * scale, (x, y, z)
    return matrix


def fixed_parts(room: Space) -> tuple[list[Part], list[str]]:
    """All of a room that never changes, and whose each part is."""
    own = [(part.moved((*p.origin, 0), p.rotation), p.id) for p in room.pieces for part in p.parts()]
    own += [(part, "") for part in shell_of(room)]
    return [part for part, _ in own], [owner for _, owner in own]


class Painter:
    def __init__(self, home: Home, physics: Physics) -> None:
        self.home, self.physics = home, physics
        self._tags = {piece.id: n for room in home.rooms.values() for n, piece in enumerate(room.pieces, 1)}

    def head_camera(self) -> Camera:
        head = self.physics.frame_of("head")
        return looking(head[:3, 3], head[:3, 0], self.physics.model.cam_fovy[0])

    def paint(
        self, canvas: Canvas, camera: Camera, rooms: Mapping[str, Window], state: State, robot: Sequence[str]
    ) -> Pixels:
        """`robot` names the bodies of it to draw."""
        canvas.begin(camera.matrix)
        for room, window, items in self._by_room(rooms, state, robot):
            light = self._light(room, state)
            for item in items:
                canvas.draw(
                    self._drawable(canvas, item), item.place, window if item.owner != "robot" else None, **light
                )
            canvas.draw(self._room(canvas, room), np.eye(4), window, **light)
        return canvas.finish()

    def pixels_of(self, canvas: Canvas, camera: Camera, state: State, robot: Sequence[str], name: str) -> int:
        """How many pixels show the thing `name`, which is in the camera's room. Glass shows what is behind it."""
        canvas.begin(camera.matrix, ids=True)
        ((room, _, items),) = self._by_room({self.home.room_at(camera.eye.tolist()).id: None}, state, robot)
        wanted = self._tags.get(name, 255)
        for item in items:
            canvas.draw(self._drawable(canvas, item), item.place, tag_offset=wanted * (item.owner == name))
        canvas.draw(self._room(canvas, room), np.eye(4), tag_offset=0)
        return int((canvas.finish()[..., 0] == wanted).sum())

    def _by_room(
        self, rooms: Mapping[str, Window | None], state: State, robot: Sequence[str]
    ) -> Iterator[tuple[Space, Window | None, list[Item]]]:
        robots_room = self.home.room_at(self.physics.data.qpos[:2])
        for name, window in rooms.items():
            room = self.home.rooms[name]
            items = list(self.robot_items(state, robot)) if room is robots_room else []
            yield room, window, items + list(self.room_items(room, state))

    def robot_items(self, state: State, bodies: Sequence[str]) -> Iterator[Item]:
        for body in bodies:
            yield Item("robot", body, partial(_shape, LOOKS["robot"][body]), self.physics.frame_of(body))
        if state.held:
            centre = placed(0, 0, -model_of(kind_of(state.held)).height / 2, np.pi)
            yield self._object(state.held, state, self.physics.frame_of("held") @ centre)

    def room_items(self, room: Space, state: State) -> Iterator[Item]:
        for name, at in state.resting.items():
            if room.floor.contains(at):
                yield self._object(name, state, placed(*at))
                width, depth, _ = model_of(kind_of(name)).size
                yield Item("", "shadow", _shadow, placed(*at, scale=(width, depth, 1)))
        for name, (point, size) in state.stains.items():
            if size and room.floor.contains(point):
                yield Item(name, "stain", partial(_shape, LOOKS["stain"]), placed(*point, scale=(size, size, 1)))
        if state.stream and room.floor.contains(state.stream.top):
            (x, y, top), bottom, tint = state.stream
            yield Item("", tint, partial(_stream, tint), placed(x, y, bottom, scale=(1, 1, top - bottom)))
        for piece in room.pieces:
            if "hinge" in piece.markers:
                place = self.physics.frame_of(f"{piece.id}/door") @ placed(*-piece.point("hinge"))
                yield self._of_piece(piece, "door", place)
            switched = "on" if state.power.get(piece.id, piece.kind == "light_switch") else "off"
            if switched in piece.changes:
                yield self._of_piece(piece, switched, placed(*piece.origin, 0, piece.yaw))

    def _of_piece(self, piece: Piece, flag: str, place: Array) -> Item:
        return Item(piece.id, (self.home.name, piece.id, flag), partial(piece.parts, flag), place)

    def _object(self, name: str, state: State, place: Array) -> Item:
        key = kind_of(name), state.looks[name]
        return Item(name, key, partial(parts_of, *key), place)

    def _drawable(self, canvas: Canvas, item: Item) -> Drawable:
        return canvas.drawable(item.key, lambda: Drawable(canvas, item.parts()))

    def _room(self, canvas: Canvas, room: Space) -> Drawable:
        def bake() -> Drawable:
            parts, owners = fixed_parts(room)
            blockers = meshes.joined([part.mesh for part in parts if "glow" not in part.flags])
            light = baked_light(meshes.joined([part.mesh for part in parts]), blockers, room.floor)
            return Drawable(canvas, parts, light, [self._tags.get(owner, 0) for owner in owners])

        return canvas.drawable((self.home.name, room.id), bake)

    def _light(self, room: Space, state: State) -> dict[str, tuple[float, ...]]:
        tint, lamp = np.array(colour(room.palette["light"])[:3]) / 255, _NO_LAMP
        for name, on in state.power.items():
            piece = self.home.pieces[name]
            if piece.room == room.id and piece.kind == "light_switch" and not on:
                tint = tint * DARK_ROOM
            elif piece.room == room.id and piece.kind == "lamp" and on:
                lamp = (*piece.origin, piece.size[2], 1.0)
        return {"tint": tuple(tint), "lamp": lamp}


def _shape(text: str) -> list[Part]:
    return read_shape(text).parts


def _shadow() -> list[Part]:
    return _shape("lathe #00000022 0 0 0.1 58 0 0 0 glow\nlathe #00000022 0 0 0.15 46 0 0 0 glow")


def _stream(tint: tuple[int, ...]) -> list[Part]:
    return [Part(meshes.rod((0, 0, 0), (0, 0, 1), 0.006, 0.009, 8), tint)]
