"""How the head watches the work. It rises and sinks on the mast, and its camera zooms."""

from collections.abc import Iterable
from math import atan, atan2, dist, hypot, radians, sqrt, tan

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import Model
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.geometry import Point
from generation.rendering.embedded.layout.home import FurnishedRoom
from generation.rendering.embedded.motion.arm import DRIVING_EYE, HEAD_FORWARD, USUAL_FIELD, Gaze
from generation.rendering.embedded.motion.placing import Site

LOWEST_EYE = 0.7
HIGHEST_EYE = 1.62
ABOVE_THE_WORK = {"top": 0.65, "front": 0.5}  # by the slot's access
ABOVE_THE_ARM = 0.35
WIDE_FIELD = radians(78)
WIDEST_FIELD = radians(90)
SHELVES_SPAN = 1.15  # metres seen of the front of a cupboard, which take in the shelves above and below
EASILY_SEEN = 0.12  # a smaller thing is seen in a view that is narrower, down to this share:
MOST_NARROWING = 0.7
NARROW_PIECE = 0.3  # one that is narrower is little more than its switch
# Close-ups.
LEAST_SPAN = 0.28
SPAN_TO_SIZE = 1.7
FROM_THE_FRONT = radians(26)  # low enough to see under a shelf, and through an oven's window
FROM_ABOVE = radians(32)  # shows both the inside of a bowl and the level in a glass
STEEPLY = radians(50)
IN_LINE = 0.15  # a thing that is nearer than this to the line of sight may hide another


def middle_of(piece: Piece) -> Array:
    """The point in the home that the robot looks at, to look at the whole piece."""
    if piece.size.width < NARROW_PIECE and "switch" in piece.markers:
        _, _, height = piece.point("switch")
    elif piece.slots:
        height = piece.slots[0].z
    else:
        height = piece.size.top * 0.75
    behind_the_front = 0.15 if piece.slots else 0
    return piece.to_world((0, behind_the_front, height))


def is_before(piece: Piece, base: Point) -> bool:
    """Whether its front is seen from there at less than 45 degrees."""
    along, behind_the_front, _ = piece.from_world((*base, 0)).tolist()
    return bool(abs(along) < -behind_the_front)


def at_piece(piece: Piece) -> Gaze:
    return Gaze(middle_of(piece), field=WIDE_FIELD)


def across_the_room(piece: Piece, base: Point) -> Gaze:
    """On a whole piece, however far away it is."""
    field = 2 * atan2(piece.size.width, dist(base, piece.origin))
    return Gaze(middle_of(piece), HIGHEST_EYE, min(field, WIDE_FIELD))


def at_door(piece: Piece) -> Gaze:
    """From above the arm that holds its handle."""
    _, _, handle_height = piece.point("handle").tolist()
    return at_piece(piece)._replace(eye=max(DRIVING_EYE, handle_height + ABOVE_THE_ARM))


def at_switch(piece: Piece) -> Gaze:
    """What the switch does is in view too."""
    switch = piece.to_world(piece.point("switch"))
    return Gaze((switch + middle_of(piece)) / 2, field=WIDE_FIELD)


def at_work(site: Site, model: Model) -> Gaze:
    """On a thing that stands at the site, and on the hand."""
    eye = _eye(site, ABOVE_THE_WORK[site.slot.access])
    return Gaze(_above(site, model.height / 2), eye, _narrowed(USUAL_FIELD, model))


def at_place(site: Site, model: Model) -> Gaze:
    """On a thing that stands at the site, and on enough of the piece and the room to tell where that is."""
    if site.slot.access == "top":
        eye = HIGHEST_EYE if _lies_deep(site) else _eye(site, 0.75)
        return Gaze(_above(site, 0.12), eye, _narrowed(WIDE_FIELD, model))
    field = 2 * atan2(SHELVES_SPAN / 2, site.piece.lane - HEAD_FORWARD)
    return Gaze(_above(site, 0.22), _eye(site, 0.5), _narrowed(field, model))


def at_room(room: FurnishedRoom) -> Gaze:
    return Gaze(np.array([*room.floor.centre, 1.0]), field=WIDEST_FIELD)


def close_up(site: Site, model: Model, others: Iterable[Site], span: float = 0, slope: float = FROM_ABOVE) -> Gaze:
    """From the lane, on a thing that stands at the site. The head rises to see over a rim, or over the `others`.

    `span` is how many metres are seen across. By default that suits the thing's size.
    """
    if site.slot.access == "front":
        slope = FROM_THE_FRONT
    elif _lies_deep(site) or any(_stands_before(other, site) for other in others):
        slope = STEEPLY
    span = span or max(LEAST_SPAN, SPAN_TO_SIZE * max(model.length, model.height))
    across = site.slot.y + site.piece.lane - HEAD_FORWARD
    eye = _eye(site, across * tan(slope))
    distance = hypot(across, eye - site.height)
    return Gaze(_above(site, model.height / 2), eye, 2 * atan2(span / 2, distance))


def _narrowed(field: float, model: Model) -> float:
    size = sqrt(model.length * max(model.width, model.height))
    share = min(max(size / EASILY_SEEN, MOST_NARROWING), 1)
    return 2 * atan(tan(field / 2) * share)


def _lies_deep(site: Site) -> bool:
    return site.slot.relation == "in" and site.height < site.piece.size.top


def _stands_before(other: Site, site: Site) -> bool:
    return other.piece is site.piece and other.slot.y < site.slot.y and abs(other.along - site.along) < IN_LINE


def _above(site: Site, height: float) -> Array:
    return site.shifted(0, 0, height).in_world


def _eye(site: Site, rise: float) -> float:
    return min(max(site.height + rise, LOWEST_EYE), HIGHEST_EYE)
