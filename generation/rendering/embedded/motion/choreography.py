"""The 17 primitives as motion."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import cos, radians, sin
from typing import Any

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import Look, Model, look_of, model_of, substance_colour
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion import stances
from generation.rendering.embedded.motion.arm import HEAD_RISE, OPEN_GRIP, Pose
from generation.rendering.embedded.motion.mjcf import door_body
from generation.rendering.embedded.motion.mover import Mover
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.placing import MotionError, Site, Sites, site_at
from generation.rendering.embedded.motion.timeline import Segment, Stain, State, Stream
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step, kind_of
from pbp_core.world.things import World

CLEARANCE = 0.03
GRIP_SECONDS = 0.3
STROKE_SECONDS = 0.35  # of a knife, or of rubbing
HANDLE_GRIP = 0.012
SWING_STAGES = 8
SWING_STAGE_SECONDS = 0.18
POURING_TILT = radians(95)
CHOPS = {"halves": 1, "quarters": 2}
MOST_CHOPS = 4
CHOP_SPACING = 0.008
STAIN_AFTER_EACH_WIPE = (0.7, 0.4, 0.0)


class Choreographer:
    """What turns steps into motion. Each is first performed in the symbolic world, which says how it must end."""

    def __init__(self, home: Home, physics: Physics, world: World) -> None:
        self.home = home
        self.world = world.copy()
        self.sites = Sites(home, self.world)
        first_room = home.rooms[self.world.with_trait("room")[0].id]
        facing_north = Pose(*first_room.floor.centre, radians(90))
        self.mover = Mover(home, physics, facing_north, _first_state(self.world, self.sites))

    def act(self, steps: Sequence[Step]) -> list[list[Segment]]:
        """The segments of each step."""
        motions: dict[str, Callable[[Step], None]] = {
            "move to": self._move,
            "rotate to": self._rotate,
            "wait": self._wait,
            "pick up": self._pick_up,
            "place": self._put_down,
            "cover": self._put_down,
            "uncover": self._pick_up,
            "open": self._swing_door,
            "close": self._swing_door,
            "toggle on": self._toggle,
            "toggle off": self._toggle,
            "fill": self._fill,
            "wash": self._wash,
            "clean": self._clean,
            "cut": self._cut,
            "pour": self._pour,
            "cook": self._cook,
        }
        acted = []
        for number, step in enumerate(steps, 1):
            self.mover.segments = []
            self.mover.touchable = ()
            perform(self.world, step)
            try:
                motions[step.verb](step)
            except MotionError as error:
                raise MotionError(f"step {number} ({step}): {error}") from None
            acted.append(self.mover.segments)
        return acted

    # Getting about

    def _move(self, step: Step) -> None:
        if step.target in self.home.rooms:
            self.mover.drive_into(step.target)
        elif site := self.sites.of.get(step.target):
            self.mover.drive_to(site.piece, stances.standpoint_for(site), site.in_world)
        else:
            piece = self.home.pieces[step.target]
            self.mover.drive_to(piece, stances.BEFORE_THE_MIDDLE, stances.middle_of(piece))

    def _rotate(self, step: Step) -> None:
        if site := self.sites.of.get(step.target):
            self.mover.turn_to(site.in_world)
        else:
            self.mover.turn_to(stances.middle_of(self.home.pieces[step.target]))

    def _wait(self, step: Step) -> None:
        seconds = float(step.target)
        steeping = next((bag.holder for bag in self.world.with_trait("steeps") if bag.relation == "in"), None)
        if steeping:
            self._watch_change(steeping, seconds)
        else:
            self.mover.pause(seconds, eased=False)

    # Carrying

    def _pick_up(self, step: Step) -> None:
        assert self.world.held  # the step's target or, to uncover that, its cover
        name = self.world.held.id
        model = model_of(kind_of(name))
        with self._hand_at(self.sites.of[name], model):
            self._grip(min(OPEN_GRIP * 0.8, model.width / 2), name)
            resting = dict(self.mover.state.resting)
            del resting[name]
            self.mover.change(held=name, resting=resting)
        del self.sites.of[name]

    def _put_down(self, step: Step) -> None:
        name = self.mover.state.held
        site = self.sites.find(self.world[name])
        with self._hand_at(site, self._held_model, arriving=name):
            self.mover.change(held="", resting={**self.mover.state.resting, name: site.placement})
            self._grip(OPEN_GRIP, name)
        self.sites.of[name] = site

    # Doors and switches

    def _swing_door(self, step: Step) -> None:
        mover = self.mover
        piece = self.home.pieces[step.target]
        openings = np.linspace(0, 1, SWING_STAGES + 1).tolist()
        if step.verb == "close":
            openings.reverse()
        first_opening, *later_openings = openings
        self._approach(piece)
        mover.touchable = [door_body(piece)]
        at_handle = stances.holding_handle(mover, piece, first_opening)
        mover.reach(at_handle.tucked(at_handle.z).looking_at(piece.to_world(piece.handle_at(first_opening))))
        mover.reach(at_handle)
        self._grip(HANDLE_GRIP, piece.id)
        for opening in later_openings:
            pose = stances.holding_handle(mover, piece, opening)._replace(grip=HANDLE_GRIP)
            mover.glide(pose, SWING_STAGE_SECONDS, eased=False, doors={**mover.state.doors, piece.id: opening})
            mover.require_free(pose)
        self._grip(OPEN_GRIP, piece.id)
        away = mover.pose_before(piece, stances.BEFORE_THE_MIDDLE) if piece.has_lid else mover.pose
        mover.reach(away.tucked(mover.pose.z).looking_at(stances.middle_of(piece)))

    def _toggle(self, step: Step) -> None:
        mover = self.mover
        piece = self.home.pieces[step.target]
        if "switch" in piece.markers:
            self._approach(piece)
            mover.touchable = [piece.id]
            ready, pressing, gaze = stances.press_switch(mover, piece)
        else:
            ready, pressing, gaze = stances.press_remote_control(mover, piece)
        tucked = ready.tucked(ready.z).looking_at(gaze)
        with mover.reaching(tucked, [ready.looking_at(gaze), pressing.looking_at(gaze)]):
            mover.change(power={**mover.state.power, piece.id: step.verb == "toggle on"})
            mover.pause(0.6, handled=piece.id)

    # Changing things

    def _fill(self, step: Step) -> None:
        level = look_of(self.world[step.target]).level
        with self._under_tap():
            self._watch_change(step.target, seconds=1 + 3 * level)

    def _wash(self, step: Step) -> None:
        mover = self.mover
        name = step.target
        thorough = step.qualifier != "quickly"
        site = self.sites.of.get(name)  # none if it is in the hand
        at_the_water = self._hand_at(site, model_of(kind_of(name))) if site else self._under_tap()
        with at_the_water:
            soaped = mover.state.looks[name]._replace(foam=thorough)
            mover.change(looks={**mover.state.looks, name: soaped})
            self._rub(name, rounds=5 if thorough else 1, stroke=0.012)
            mover.pause(0.6, handled=name, looks=self._looks_after_step(name))

    def _clean(self, step: Step) -> None:
        name = step.target
        stains = self.mover.state.stains
        with self._hand_at(self.sites.of[name], self._held_model):
            for size in STAIN_AFTER_EACH_WIPE:
                self._rub(name, rounds=1, stroke=0.05, stains={**stains, name: stains[name]._replace(size=size)})

    def _cut(self, step: Step) -> None:
        mover = self.mover
        name = step.target
        food = model_of(kind_of(name))
        with self._hand_at(self.sites.of[name].shifted(0.04, 0, food.height), self._held_model):
            raised = mover.pose
            for chop in range(CHOPS.get(step.qualifier, MOST_CHOPS)):
                lowered = raised._replace(z=raised.z - food.height, left=raised.left + CHOP_SPACING * chop)
                mover.glide(lowered, STROKE_SECONDS, handled=name)
                mover.change(looks=self._looks_after_step(name))
                mover.glide(raised, STROKE_SECONDS, handled=name)
        mover.pause(0.5, handled=name)

    def _pour(self, step: Step) -> None:
        mover = self.mover
        source = model_of(kind_of(step.target))
        vessel = model_of(kind_of(step.other))
        assert vessel.inside
        site = self.sites.of[step.other]
        self._approach(site.piece)
        bottom = site.shifted(vessel.inside.x, vessel.inside.y, vessel.inside.low)
        mouth_height = max(self.sites.top_of(site.piece), site.height + vessel.height) + 2 * CLEARANCE
        fingers = _fingers_to_pour(source, bottom, mouth_height)
        gaze = bottom.in_world + np.array([0, 0, 0.08])
        tipped = stances.working_pose(mover, site, 72).touching(fingers)._replace(tilt=POURING_TILT)
        upright = tipped._replace(tilt=0, pitch=radians(40), z=max(tipped.z, mouth_height + source.grasp_z))
        tucked = stances.waiting_pose(mover, site, upright.z).looking_at(gaze)
        with mover.reaching(tucked, [upright.looking_at(gaze), tipped.looking_at(gaze)]):
            x, y, z = bottom.in_world.tolist()
            tint = substance_colour(self.world[step.target].contents[0])
            mover.change(stream=Stream((x, y, mouth_height), z, tint))
            gain = look_of(self.world[step.other]).level - mover.state.looks[step.other].level
            self._watch_change(step.other, seconds=1 + 2 * gain)
            mover.change(stream=None)
        mover.pause(0.5, handled=step.other)

    def _cook(self, step: Step) -> None:
        mover = self.mover
        site = self.sites.of[step.target]
        self._approach(site.piece)
        # Low enough to see through an oven's window. The head rides on the lift, so the hand's height sets it.
        eye_height = site.height + (0.6 if site.slot.access == "top" else 0.3)
        hand_below_shoulder = mover.pose.lift - mover.pose.z
        watching = stances.waiting_pose(mover, site, eye_height - HEAD_RISE - hand_below_shoulder, nearer=0.2)
        mover.reach(watching.looking_at(site.in_world))
        self._watch_change(step.target, seconds=4)
        mover.pause(0.75, handled=step.target)

    # Shared moves

    @property
    def _held_model(self) -> Model:
        return model_of(kind_of(self.mover.state.held))

    def _looks_after_step(self, name: str) -> dict[str, Look]:
        return {**self.mover.state.looks, name: look_of(self.world[name])}

    def _watch_change(self, name: str, seconds: float) -> None:
        """Keep still while the thing steadily takes on its new look."""
        self.mover.pause(seconds, eased=False, handled=name, looks=self._looks_after_step(name))

    def _grip(self, grip: float, name: str) -> None:
        self.mover.glide(self.mover.pose._replace(grip=grip), GRIP_SECONDS, handled=name)

    def _rub(self, name: str, rounds: int, stroke: float, **changes: Any) -> None:
        centre = self.mover.pose
        to_and_fro = [stroke, -stroke] * rounds
        for offset in [*to_and_fro, 0]:
            self.mover.glide(centre._replace(left=centre.left + offset), STROKE_SECONDS, handled=name, **changes)

    def _approach(self, piece: Piece) -> None:
        """Back to the piece, if the robot has turned away since it came."""
        if self.mover.piece is not piece:
            self.mover.drive_to(piece, stances.BEFORE_THE_MIDDLE, stances.middle_of(piece))

    @contextmanager
    def _hand_at(self, site: Site, model: Model, arriving: str = "") -> Iterator[None]:
        """The fingers go to where they would hold `model` if it stood at `site`. `arriving` is being put there."""
        mover = self.mover
        self._approach(site.piece)
        # A stain goes by the id of its piece, which must not be touched.
        mover.touchable = {arriving, *self.sites.sharing_slot(site)} - {site.piece.id}
        fingers = site.shifted(model.grasp_x, 0, model.grasp_z).in_world
        gaze = site.in_world + np.array([0, 0, model.height / 2])
        contacts = [
            stances.working_pose(mover, site, pitch).touching(fingers).looking_at(gaze)
            for pitch in stances.ACCESS[site.slot.access].pitches
        ]
        contact = next((pose for pose in contacts if not mover.obstacle(pose)), contacts[0])
        hover = contact._replace(z=contact.z + self._rise_over(site)).looking_at(gaze)
        if mover.obstacle(hover):  # a tap is in the way up there
            hover = contact._replace(z=contact.z + 2 * CLEARANCE).looking_at(gaze)
        tucked = stances.waiting_pose(mover, site, hover.z).looking_at(gaze)
        through_a_door = site.slot.access == "front" and site.piece.has_door
        with mover.reaching(tucked, [hover, contact], direct=through_a_door):
            yield

    def _rise_over(self, site: Site) -> float:
        """How far a thing is lifted from the site, to pass over the piece's rim and all that stands there."""
        if site.slot.access != "top":
            return CLEARANCE
        rim = site.piece.size.top if site.slot.relation == "in" else 0
        highest = max(rim, self.sites.top_of(site.piece), site.height + CLEARANCE)
        return CLEARANCE + (highest - site.height)

    @contextmanager
    def _under_tap(self) -> Iterator[None]:
        assert self.world.station
        sink = self.home.pieces[self.world.station.id]
        basin = site_at(sink, next(slot for slot in sink.slots if slot.relation == "in"))
        site = Site(sink, basin.slot, sink.point("spout") + np.array([0.02, 0, 0.01]), basin.angle)
        model = self._held_model
        if model.inside:
            site = site.shifted(-model.inside.x, 0, 0)
        with self._hand_at(site, model):
            yield


def _first_state(world: World, sites: Sites) -> State:
    resting, looks, doors, stains, power = {}, {}, {}, {}, {}
    for name, thing in world.things.items():
        if thing.portable:
            resting[name] = sites.of[name].placement
            looks[name] = look_of(thing)
        elif name in sites.of:
            x, y, z, _ = sites.of[name].placement
            stains[name] = Stain((x, y, z), 1.0)
        if "door" in thing.state:
            doors[name] = 1.0 if thing.state["door"] == "open" else 0.0
        if "power" in thing.state:
            power[name] = thing.state["power"] == "on"
    return State(resting, looks, doors, stains, power)


def _fingers_to_pour(source: Model, into: Site, mouth_height: float) -> Array:
    """Tipped over, the source lies with its lip ahead of the fingers. That must be at this height over the site."""
    lip_across = source.grasp_x + source.length / 2
    lip_above = source.height - source.grasp_z
    ahead = lip_across * cos(POURING_TILT) + lip_above * sin(POURING_TILT)
    x, y, _ = into.shifted(ahead, 0, 0).in_world
    z = mouth_height + lip_across * sin(POURING_TILT) - lip_above * cos(POURING_TILT)
    return np.array([x, y, z])
