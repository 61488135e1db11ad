"""A home and the robot in MJCF, MuJoCo's XML. Walls and furniture are boxes."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.shapes import Part
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import CEILING, WALL_THICKNESS
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.layout.shell import WallSpan, wall_spans

# Objects differ by recording, so they borrow these bodies, which otherwise wait under the floor.
STAND_INS = tuple(f"object/{index}" for index in range(20))
UNDER_THE_FLOOR = (0.0, 0.0, -10.0)
DOOR = "/door"  # ends the name of a door's body
THINNEST_OBSTACLE = 0.025  # wires and knobs are none
_SOLID = 'contype="0" conaffinity="1" group="3"'  # it collides with the robot alone


def door_body(piece: Piece) -> str:
    return piece.id + DOOR


def home_xml(rooms: Iterable[FurnishedRoom]) -> str:
    elements = [f'<geom type="plane" size="0 0 1" {_SOLID}/>']
    for room in rooms:
        elements += map(_wall, wall_spans(room))
        for piece in room.pieces:
            if piece.kind != "rug":
                elements += _piece(piece)
    elements += map(_stand_in, STAND_INS)
    robot = (files("generation.rendering.embedded.motion") / "robot.xml").read_text(encoding="utf-8")
    return robot.replace("</worldbody>", "\n".join([*elements, "</worldbody>"]))


def _wall(span: WallSpan) -> str:
    rect = span.wall.rect(span.start, span.end, -WALL_THICKNESS / 2, 0)
    half_height = (CEILING - span.bottom) / 2
    return _box((*rect.centre, span.bottom + half_height), (rect.width / 2, rect.depth / 2, half_height))


def _piece(piece: Piece) -> Iterator[str]:
    yield f'<body name="{piece.id}" pos="{_numbers((*piece.origin, 0))}" euler="0 0 {piece.yaw}">'
    yield from _boxes(piece.parts() + piece.parts("off"))
    if piece.has_door:
        hinge = piece.point("hinge")
        axis = "-1 0 0" if piece.has_lid else "0 0 -1"
        yield f'<body name="{door_body(piece)}" pos="{_numbers(hinge)}"><joint name="{piece.id}" axis="{axis}"/>'
        yield from _boxes(piece.parts("door"), hinge)
        yield "</body>"
    yield "</body>"


def _stand_in(name: str) -> str:
    """As large as any object, since only shrinking a geom keeps MuJoCo's bounding volumes true."""
    geom = f'<geom type="cylinder" size="0.12 0.12" {_SOLID}/>'
    return f'<body name="{name}" mocap="true" pos="{_numbers(UNDER_THE_FLOOR)}">{geom}</body>'


def _boxes(parts: Iterable[Part], origin: Array | float = 0.0) -> Iterator[str]:
    for part in parts:
        low, high = part.bounds
        _, middle_side, _ = np.sort(high - low)
        if middle_side > THINNEST_OBSTACLE:
            yield _box((low + high) / 2 - origin, (high - low) / 2 + 1e-4)  # MuJoCo refuses a side of 0


def _box(centre: Iterable[float], half_size: Iterable[float]) -> str:
    return f'<geom type="box" pos="{_numbers(centre)}" size="{_numbers(half_size)}" {_SOLID}/>'


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4f}" for value in values)
