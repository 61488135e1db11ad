"""The moves that the primitives share: reaching for a site, drawing back, and looking at what was done."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any

from generation.rendering.assets.props import Model, model_of
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.motion import gazes, stances
from generation.rendering.embedded.motion.arm import DRIVING_NOD, Gaze, Pose
from generation.rendering.embedded.motion.mover import REST_SECONDS, Mover
from generation.rendering.embedded.motion.placing import Site, Sites
from pbp_core.world.steps import kind_of

CLEARANCE = 0.03
GRIP_SECONDS = 0.3
STROKE_SECONDS = 0.35  # of a knife, or of rubbing
HAND_BELOW_EYE = 0.65  # so far down, the tucked hand hides nothing
OF_THE_ROOM = ("window", "light_switch")


@dataclass(frozen=True)
class Handler:
    """The robot at work among the things that stand at `sites`."""

    mover: Mover
    sites: Sites

    def approach(self, piece: Piece) -> None:
        """Back to the piece, if the robot has turned away since it came."""
        if self.mover.piece is not piece:
            self.mover.drive_to(piece, 0, gazes.middle_of(piece))

    @contextmanager
    def hand_at(self, site: Site, model: Model, gaze: Gaze, arriving: tuple[str, ...] = ()) -> Iterator[None]:
        """The fingers go to where they would hold `model` if it stood at `site`, and after the block rise clear of it.

        `arriving` is being put there.
        """
        mover = self.mover
        self.approach(site.piece)
        # A stain goes by the id of its piece, which must not be touched.
        mover.touchable = {*arriving, *self.sites.sharing_slot(site)} - {site.piece.id}
        fingers = site.shifted(model.grasp_x, 0, model.grasp_z).in_world

        def contact_at(pitch: int) -> Pose:
            return stances.working(mover.pose, site, pitch).touching(fingers).looking(gaze)

        pitches = stances.ACCESS[site.slot.access].pitches
        free_contacts = filterfalse(mover.obstacle, map(contact_at, pitches))
        contact = next(free_contacts, None) or contact_at(pitches[0])
        hover = contact._replace(z=contact.z + self._rise_over(site))
        if mover.obstacle(hover):  # a tap is in the way up there
            hover = contact._replace(z=contact.z + 2 * CLEARANCE)
        self._to_or_from(site, hover, stances.waiting(mover.pose, site.piece, site.along, hover.z).looking(gaze))
        mover.reach(contact)
        yield
        mover.reach(hover)

    def withdraw(self, site: Site, gaze: Gaze, nod: float = DRIVING_NOD) -> None:
        """Back into the lane, and ready to drive."""
        mover = self.mover
        tucked = stances.waiting(mover.pose, site.piece, site.along, mover.pose.z).looking(gaze)
        self._to_or_from(site, stances.waiting(mover.pose, site.piece, site.along)._replace(nod=nod), tucked)

    def stand_back(self, site: Site, gaze: Gaze) -> None:
        """Into the lane, with the hand below the line of sight."""
        mover = self.mover
        level = stances.waiting(mover.pose, site.piece, site.along, mover.pose.z).looking(gaze)
        lowered = stances.waiting(mover.pose, site.piece, site.along, min(level.z, gaze.eye - HAND_BELOW_EYE))
        self._to_or_from(site, lowered.looking(gaze), level)

    def peer_at(self, name: str, span: float = 0) -> None:
        site = self.sites.of[name]
        self.approach(site.piece)
        self.stand_back(site, self.close_up(name, span))

    def close_up(self, name: str, span: float = 0, slope: float = gazes.STEEPLY) -> Gaze:
        return gazes.close_up(self.sites.of[name], model_of(kind_of(name)), self.sites.of.values(), span, slope)

    def look_over_the_room(self, piece: Piece) -> None:
        """A window or a light switch matters for its room, which cannot be seen while the robot faces the wall."""
        if piece.kind in OF_THE_ROOM:
            gaze = gazes.at_room(self.mover.home.rooms[piece.room])
            self.mover.turn_to(gaze.point)
            self.mover.glide(self.mover.pose._replace(z=gaze.eye - HAND_BELOW_EYE).looking(gaze))
            self.mover.pause(REST_SECONDS)

    def show_result(self, name: str) -> None:
        self.mover.rest_on(name)
        self.mover.mark_key_frame()

    def grip(self, grip: float, name: str) -> None:
        self.mover.glide(self.mover.pose._replace(grip=grip), GRIP_SECONDS, handled=name)

    def rub(self, name: str, rounds: int, stroke: float, **changes: Any) -> None:
        centre = self.mover.pose
        to_and_fro = [stroke, -stroke] * rounds
        for offset in [*to_and_fro, 0]:
            self.mover.glide(centre._replace(left=centre.left + offset), STROKE_SECONDS, handled=name, **changes)

    def _to_or_from(self, site: Site, end: Pose, tucked: Pose) -> None:
        """Between shelves the hand moves level, from or to `tucked`: a slanting way could graze their edges."""
        if site.slot.access == "front":
            self.mover.reach(tucked)
            if end != tucked:
                self.mover.reach(end)
        else:
            self.mover.reach(end, via=tucked)

    def _rise_over(self, site: Site) -> float:
        """How far a thing is lifted from the site, to pass over the piece's rim and all that stands there."""
        if site.slot.access != "top":
            return CLEARANCE
        rim = site.piece.size.top if site.slot.relation == "in" else 0
        highest = max(rim, self.sites.top_of(site.piece), site.height + CLEARANCE)
        return CLEARANCE + (highest - site.height)
