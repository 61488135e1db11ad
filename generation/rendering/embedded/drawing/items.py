"""What moves or changes, and so cannot be baked into a room: the robot, objects, stains, streams, doors and lights."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from math import cos, dist, floor, pi, sin
from typing import NamedTuple

import numpy as np

from generation.rendering.assets import meshes
from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import LOOKS, MAX_HEIGHT, MAX_RADIUS, Look, model_of, parts_of
from generation.rendering.assets.shapes import Colour, Part, read_shape
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.motion.mjcf import door_body
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.timeline import Placement, State
from pbp_core.world.steps import kind_of

NOBODY = ""
STREAM_STEP = 0.003  # the tap's stream ends at a multiple of this height, so that its meshes can be reused
SHADOW = "lathe #00000022 0 0 0.1 58 0 0 0 glow\nlathe #00000022 0 0 0.15 46 0 0 0 glow"  # of an object a metre across


class Item(NamedTuple):
    """One thing to draw."""

    owner: str  # the id of the thing that it shows
    key: Hashable  # items with the same key share a mesh
    parts: Callable[[], Sequence[Part]]  # called only if that mesh is not made yet
    place: Array  # from its own frame to the home's


def robot_items(physics: Physics, state: State, bodies: Sequence[str]) -> Iterator[Item]:
    """These bodies of the robot, as `physics` has posed them, and what it holds."""
    for body in bodies:
        yield Item("robot", body, partial(_parts, LOOKS["robot"][body]), physics.transform_of(body))
    for name, place in _carried(physics, state):
        yield _object(name, state.looks[name], place)


def room_items(physics: Physics, state: State, room: FurnishedRoom, pieces: Iterable[Piece]) -> Iterator[Item]:
    """All that lies in the room, and the changing parts of those `pieces`."""
    for name, placement in state.resting.items():
        if room.floor.contains(placement):
            yield from _object_and_shadow(name, state.looks[name], placement)
    for name, stain in state.stains.items():
        if stain.size and room.floor.contains(stain.position):
            place = _placed(*stain.position, scale=(stain.size, stain.size, 1))
            yield Item(name, "stain", partial(_parts, LOOKS["stain"]), place)
    if state.stream and room.floor.contains(state.stream.top):
        (x, y, top), bottom, tint = state.stream
        yield Item(NOBODY, tint, partial(_stream, tint), _placed(x, y, bottom, scale=(1, 1, top - bottom)))
    for piece in pieces:
        if state.doors.get(piece.id):
            about_its_hinge = _placed(*-piece.point("hinge"))
            yield _flagged_parts(piece, "door")._replace(place=physics.transform_of(door_body(piece)) @ about_its_hinge)
        elif "door" in piece.flags:
            yield _flagged_parts(piece, "door")
        on_unless_told = piece.kind == "light_switch"
        power = "on" if state.power.get(piece.id, on_unless_told) else "off"
        if power == "on" and "spout" in piece.markers:
            yield _running_tap(piece, _water_caught_at(physics, state, piece))
        elif power in piece.flags:
            yield _flagged_parts(piece, power)


def _carried(physics: Physics, state: State) -> Iterator[tuple[str, Array]]:
    """Yields the held thing and whatever rides on it, each with its place."""
    if state.held:
        about_its_centre = _placed(0, 0, -model_of(kind_of(state.held)).height / 2, pi)
        in_the_hand = physics.transform_of("held").dot(about_its_centre)
        yield state.held, in_the_hand
        for name, placement in state.riding.items():
            yield name, in_the_hand.dot(_placed(*placement))


def _water_caught_at(physics: Physics, state: State, sink: Piece) -> float:
    """Returns the height at which the tap's stream first meets an object, held or not, or else 0."""
    spout = sink.to_world(sink.point("spout"))
    outlet = max(part.bounds[1][2] for part in sink.parts("on"))
    resting = ((name, _placed(*placement)) for name, placement in state.resting.items())
    heights = [0.0]
    for name, place in chain(_carried(physics, state), resting):
        if dist(place[:2, 3], spout[:2]) < MAX_RADIUS + MAX_HEIGHT:
            triangles = _solid_triangles(kind_of(name), state.looks[name]) @ place[:3, :3].T + place[:3, 3]
            heights += [height for height in meshes.heights_at(triangles, spout[:2]) if height < outlet]
    return floor(max(heights) / STREAM_STEP) * STREAM_STEP


@lru_cache(maxsize=100)
def _solid_triangles(kind: str, look: Look) -> Array:
    """With what it holds, but without steam, foam and splashes."""
    mesh = meshes.joined([part.mesh for part in parts_of(kind, look) if "glow" not in part.flags])
    return mesh.points[mesh.faces]


def _running_tap(sink: Piece, caught_at: float) -> Item:
    parts = partial(_with_stream_down_to, sink, caught_at)
    return _flagged_parts(sink, "on")._replace(key=(sink, "on", caught_at), parts=parts)


def _with_stream_down_to(sink: Piece, height: float) -> list[Part]:
    """The parts that show while its tap is on. The stream is the one that passes through the `spout` marker."""
    spout = sink.point("spout")
    parts = []
    for part in sink.parts("on"):
        low, high = part.bounds
        is_stream = ((low < spout) & (spout < high)).all()
        if is_stream and height < high[2]:
            raised = np.maximum(part.mesh.points, (-np.inf, -np.inf, height))
            part = replace(part, mesh=replace(part.mesh, points=raised))
        parts.append(part)
    return parts


def _placed(x: float, y: float, z: float, yaw: float = 0, scale: tuple[float, float, float] = (1, 1, 1)) -> Array:
    """The matrix that scales, then turns, then shifts."""
    scale_x, scale_y, scale_z = scale
    return np.array(
        [
            (cos(yaw) * scale_x, -sin(yaw) * scale_y, 0, x),
            (sin(yaw) * scale_x, cos(yaw) * scale_y, 0, y),
            (0, 0, scale_z, z),
            (0, 0, 0, 1),
        ]
    )


def _object(name: str, look: Look, place: Array) -> Item:
    kind = kind_of(name)
    return Item(name, (kind, look), partial(parts_of, kind, look), place)


@lru_cache(maxsize=2000)
def _object_and_shadow(name: str, look: Look, placement: Placement) -> tuple[Item, Item]:
    model = model_of(kind_of(name))
    footprint = _placed(*placement, scale=(model.length, model.width, 1))
    return _object(name, look, _placed(*placement)), Item(NOBODY, "shadow", partial(_parts, SHADOW), footprint)


@lru_cache(maxsize=2000)
def _flagged_parts(piece: Piece, flag: str) -> Item:
    return Item(piece.id, (piece, flag), partial(piece.parts, flag), _placed(*piece.origin, 0, piece.yaw))


def _parts(shape: str) -> list[Part]:
    return read_shape(shape).parts


def _stream(tint: Colour) -> list[Part]:
    """A metre high."""
    return [Part(meshes.rod((0, 0, 0), (0, 0, 1), radius=0.006, end_radius=0.009, sides=8), tint)]
