"""The 17 primitives as motion. A step that changes the world ends with the head resting on its result."""

from collections.abc import Callable
from copy import copy
from math import cos, radians, sin
from typing import NamedTuple

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import Look, Model, look_of, model_of
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion import gazes, stances
from generation.rendering.embedded.motion.arm import OPEN_GRIP, Pose
from generation.rendering.embedded.motion.handling import CLEARANCE, GRIP_SECONDS, STROKE_SECONDS, Handler
from generation.rendering.embedded.motion.mjcf import door_body
from generation.rendering.embedded.motion.mover import REST_SECONDS, Mover
from generation.rendering.embedded.motion.placing import Site, Sites, site_at
from generation.rendering.embedded.motion.timeline import Segment, Stain, State, Stream
from pbp_core.world.conventions import LONGEST_WAIT, WASHING
from pbp_core.world.effects import as_pouring
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step, kind_of
from pbp_core.world.things import World

HANDLE_GRIP = 0.012
SWING_STAGES = 8
SWING_STAGE_SECONDS = 0.18
POURING_TILT = radians(95)
CHOPS = {"halves": 1, "quarters": 2}
MOST_CHOPS = 4
CHOP_SPACING = 0.008
AT_THE_LOAD = radians(36)  # the head's nod
# How many metres are seen across, in close-ups that must show more than one thing.
WITH_TAP_OR_JUG = 0.5
WITH_THE_COOKER = 0.7
# These get their motion even where they leave the world as it was.
ALWAYS_SHOWN = ("move to", "rotate to", "wait", "wash", "clean")


class StepMotion(NamedTuple):
    """One step's motion. `trouble` says how its picture departs from the symbolic world, if it does."""

    segments: list[Segment]
    trouble: str


class MotionPlanner:
    """What turns steps into motion. Each is first performed in the symbolic world, which says how it must end."""

    def __init__(self, home: Home, world: World) -> None:
        self.home = home
        self.world = world
        self.sites = Sites(home, world)
        first_room = home.rooms[world.with_trait("room")[0].id]
        facing_north = Pose(*first_room.hub, radians(90))
        self.mover = Mover(home, facing_north, _first_state(world, self.sites))

    @property
    def handler(self) -> Handler:
        return Handler(self.mover, self.sites)

    def copy(self) -> "MotionPlanner":
        """Returns a planner that goes on apart. `plan_step` replaces the world and the sites, so they can be shared."""
        other = copy(self)
        other.mover = copy(self.mover)
        return other

    def stillness(self) -> Segment:
        """The robot and the home as they are now."""
        mover = self.mover
        return Segment(mover.pose, mover.pose, mover.state, mover.state, REST_SECONDS, eased=False)

    def plan_step(self, step: Step) -> StepMotion:
        """Raises `StepError` if the step cannot be done."""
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
        before, after = self.world, self.world.copy()
        perform(after, step)
        if step.verb == "fill":
            step = as_pouring(before, step) or step
        self.world = after
        self.sites = self.sites.following(after)
        self.mover.begin_step()
        if step.verb in ALWAYS_SHOWN or before.things != after.things:
            motions[step.verb](step)
        else:
            self._look_on(step)
        troubles = [*self.sites.troubles, *self.mover.troubles]
        return StepMotion(self.mover.segments or [self.stillness()], next(iter(troubles), ""))

    # Getting about

    def _move(self, step: Step) -> None:
        if step.target in self.home.rooms:
            self.mover.drive_into(step.target)
        elif site := self.sites.of.get(step.target):
            self.mover.drive_to(site.piece, site.along, site.in_world)
        else:
            piece = self.home.pieces[step.target]
            self.mover.drive_to(piece, 0, gazes.middle_of(piece))

    def _rotate(self, step: Step) -> None:
        self.mover.turn_to(self._whereabouts(step.target))

    def _wait(self, step: Step) -> None:
        seconds = int(step.target)
        if seconds > LONGEST_WAIT:
            self.mover.troubles.append(f"only {LONGEST_WAIT} seconds of the wait are shown")
        station = self.world.station
        steeping = ""
        for bag in self.world.with_trait("steeps"):
            if bag.relation == "in" and self.world[bag.holder].portable and self.world.fixture_of(bag) is station:
                steeping = bag.holder
        if steeping in self.sites.of:
            self.handler.peer_at(steeping)
        self._watch_change(steeping, min(seconds, LONGEST_WAIT))

    def _look_on(self, step: Step) -> None:
        """The step's result is already so, and the robot only sees that it is."""
        name = step.other if step.verb == "pour" else step.target
        if self.world.fixture_of(self.world[name]):
            self.mover.turn_to(self._whereabouts(name))
        self.mover.pause(REST_SECONDS)

    # Carrying

    def _pick_up(self, step: Step) -> None:
        mover = self.mover
        assert self.world.held  # the step's target or, to uncover that, its cover
        name = self.world.held.id
        site = self.sites.of[name]
        model = model_of(kind_of(name))
        pile = [thing.id for thing in self.world.things.values() if self.world.base_of(thing) is self.world.held]
        gaze = gazes.at_work(site, model)
        with self.handler.hand_at(site, model, gaze):
            self.handler.grip(min(OPEN_GRIP * 0.8, model.width / 2), name)
            resting = {other: placement for other, placement in mover.state.resting.items() if other not in pile}
            riding = {other: site.offset_of(self.sites.of[other]) for other in pile if other != name}
            mover.change(held=name, resting=resting, riding=riding)
        self.handler.withdraw(site, gaze, nod=AT_THE_LOAD)
        self.handler.show_result(name)
        for lifted in pile:
            del self.sites.of[lifted]

    def _put_down(self, step: Step) -> None:
        mover = self.mover
        name = mover.state.held
        holder = self.world[self.world[name].holder]
        site = self.sites.find(self.world[name])
        pile = {name: site} | {other: site.shifted(x, y, z) for other, (x, y, z, _) in mover.state.riding.items()}
        model = self._held_model
        with self.handler.hand_at(site, model, gazes.at_work(site, model), arriving=tuple(pile)):
            placements = {other: other_site.placement for other, other_site in pile.items()}
            mover.change(held="", riding={}, resting={**mover.state.resting, **placements})
            self.handler.grip(OPEN_GRIP, name)
        self.sites.of |= pile
        gaze = self.handler.close_up(holder.id) if holder.portable else gazes.at_place(site, model)
        self.handler.stand_back(site, gaze)
        self.handler.show_result(name)

    # Doors and switches

    def _swing_door(self, step: Step) -> None:
        mover = self.mover
        piece = self.home.pieces[step.target]
        openings = np.linspace(0, 1, SWING_STAGES + 1).tolist()
        if step.verb == "close":
            openings.reverse()
        first_opening, *later_openings = openings
        self.handler.approach(piece)
        mover.touchable = [door_body(piece)]
        gaze = gazes.at_door(piece)
        at_handle = stances.holding_handle(mover.pose, piece, first_opening).looking(gaze)
        mover.reach(at_handle, via=stances.waiting(mover.pose, piece, z=at_handle.z).looking(gaze))
        self.handler.grip(HANDLE_GRIP, piece.id)
        for opening in later_openings:
            pose = stances.holding_handle(mover.pose, piece, opening).looking(gaze)
            mover.glide(pose, SWING_STAGE_SECONDS, eased=False, doors={**mover.state.doors, piece.id: opening})
            mover.check(pose)
        self.handler.grip(OPEN_GRIP, piece.id)
        mover.reach(stances.waiting(mover.pose, piece, z=min(mover.pose.z, 0.9)).looking(gaze))
        self.handler.show_result(piece.id)
        self.handler.look_over_the_room(piece)

    def _toggle(self, step: Step) -> None:
        mover = self.mover
        piece = self.home.pieces[step.target]
        if "switch" in piece.markers:
            self.handler.approach(piece)
            mover.touchable = [piece.id]
            press = stances.press_switch(mover.pose, piece)
            while_pressing = afterwards = gazes.at_switch(piece)
        else:
            if not gazes.is_before(piece, mover.pose.base):  # from the side, a screen shows nothing
                self.handler.approach(piece)
            elif mover.piece is not piece:
                mover.turn_to(gazes.middle_of(piece))
            press = stances.press_remote_control(mover.pose)
            while_pressing = gazes.at_piece(piece)
            afterwards = gazes.across_the_room(piece, mover.pose.base)
        ready, pressing = (pose.looking(while_pressing) for pose in press)
        tucked = Pose(ready.x, ready.y, ready.yaw, z=ready.z)
        mover.reach(ready, via=tucked.looking(while_pressing))
        mover.reach(pressing)
        mover.change(power={**mover.state.power, piece.id: step.verb == "toggle on"})
        mover.reach(ready)
        mover.reach(tucked.looking(afterwards))
        self.handler.show_result(piece.id)
        self.handler.look_over_the_room(piece)

    # Changing things

    def _fill(self, step: Step) -> None:
        name = step.target
        seconds = 1 + 3 * look_of(self.world[name]).level
        if name in self.sites.of:
            self.mover.troubles.append(f"{name} fills where it stands in the basin, beside the tap's stream")
            self.handler.peer_at(name)
            self._watch_change(name, seconds)
            return
        site = self._under_the_tap()
        gaze = gazes.close_up(site, self._held_model, (), span=0.36)
        with self.handler.hand_at(site, self._held_model, gaze):
            self._watch_change(name, seconds)
        self.handler.withdraw(site, gaze)

    def _wash(self, step: Step) -> None:
        mover = self.mover
        name = step.target
        model = model_of(kind_of(name))
        site = self.sites.of.get(name) or self._under_the_tap()
        gaze = gazes.close_up(site, model, self.sites.of.values(), WITH_TAP_OR_JUG)
        washing = WASHING[step.qualifier]
        with self.handler.hand_at(site, model, gaze):
            wet = mover.state.looks[name]._replace(washing=washing.suds)
            mover.change(looks={**mover.state.looks, name: wet})
            rubbed = {**mover.state.looks, name: wet._replace(dirt=wet.dirt / 2)}
            self.handler.rub(name, rounds=washing.rounds, stroke=0.012, looks=rubbed)
            mover.mark_key_frame()  # all end clean, so the manner shows only in the doing
            mover.pause(STROKE_SECONDS, name, looks=self._looks_after_step())
        mover.rest_on(name)
        self.handler.withdraw(site, gaze)

    def _clean(self, step: Step) -> None:
        mover = self.mover
        name = step.target
        piece = self.home.pieces[name]
        if not any(slot.relation == "on" for slot in piece.slots):
            mover.troubles.append(f"{name} has no top to wipe, so the sponge wipes the air before it")
            self.handler.approach(piece)
            self.handler.rub(name, rounds=2, stroke=0.03)
            return
        site = self.sites.of.get(name) or self.sites.to_wipe(piece)
        gaze = gazes.at_work(site, self._held_model)
        with self.handler.hand_at(site, self._held_model, gaze):
            self.handler.rub(name, rounds=1, stroke=0.05, stains=self._stains_with(name, 0.85))
            mover.mark_key_frame()  # a clean table alone would not say that it was wiped
            self.handler.rub(name, rounds=2, stroke=0.05, stains=self._stains_with(name, 0.0))
        mover.rest_on(name)
        self.handler.withdraw(site, gaze)

    def _cut(self, step: Step) -> None:
        mover = self.mover
        name = step.target
        food = model_of(kind_of(name))
        site = self.sites.of[name]
        gaze = self.handler.close_up(name)
        with self.handler.hand_at(site.shifted(0.04, 0, food.height), self._held_model, gaze):
            raised = mover.pose
            for chop in range(CHOPS.get(step.qualifier, MOST_CHOPS)):
                lowered = raised._replace(z=raised.z - food.height, left=raised.left + CHOP_SPACING * chop)
                mover.glide(lowered, STROKE_SECONDS, handled=name)
                mover.change(looks=self._looks_after_step())
                mover.glide(raised, STROKE_SECONDS, handled=name)
        self.handler.show_result(name)
        self.handler.withdraw(site, gaze)

    def _pour(self, step: Step) -> None:
        mover = self.mover
        source = model_of(kind_of(step.target))
        vessel = model_of(kind_of(step.other))
        site = self.sites.of[step.other]
        self.handler.approach(site.piece)
        bottom = site.shifted(vessel.inside.x, vessel.inside.y, vessel.inside.low) if vessel.inside else site
        top = self.sites.top_of(site.piece) if site.slot.access == "top" else 0
        mouth_height = max(top, site.height + vessel.height) + 2 * CLEARANCE
        gaze = self.handler.close_up(step.other, WITH_TAP_OR_JUG, gazes.FROM_ABOVE)
        gaze = gaze._replace(point=gaze.point + np.array([0, 0, 0.07]))  # the source's mouth is in view too
        fingers = _fingers_to_pour(source, bottom, mouth_height)
        tipped = stances.working(mover.pose, site, 72).touching(fingers).looking(gaze)._replace(tilt=POURING_TILT)
        upright = tipped._replace(tilt=0, pitch=radians(40), z=max(tipped.z, mouth_height + source.grasp_z))
        mover.reach(upright, via=stances.waiting(mover.pose, site.piece, site.along, upright.z).looking(gaze))
        mover.reach(tipped)
        x, y, z = bottom.in_world.tolist()
        mover.change(stream=Stream((x, y, mouth_height), z, mover.state.looks[step.target].liquid))
        gain = look_of(self.world[step.other]).level - mover.state.looks[step.other].level
        mover.pause(1 + 2 * abs(gain), step.other, looks=self._looks_after_step())
        mover.pause(GRIP_SECONDS, step.other)
        mover.mark_key_frame()  # what is poured, and how much
        mover.change(stream=None)
        mover.reach(upright)
        mover.rest_on(step.other)
        self.handler.withdraw(site, gaze)

    def _cook(self, step: Step) -> None:
        self.handler.peer_at(step.target, 0 if step.qualifier else WITH_THE_COOKER)  # doneness needs a closer look
        self._watch_change(step.target, seconds=3)

    # Shared by several steps

    @property
    def _held_model(self) -> Model:
        return model_of(kind_of(self.mover.state.held))

    def _whereabouts(self, name: str) -> Array:
        site = self.sites.of.get(name)
        return site.in_world if site else gazes.middle_of(self.home.pieces[name])

    def _looks_after_step(self) -> dict[str, Look]:
        return {name: look_of(self.world[name]) for name in self.mover.state.looks}

    def _stains_with(self, name: str, size: float) -> dict[str, Stain]:
        """All stains, with that of `name`, if it has one, wiped down to at most `size`."""
        stains = dict(self.mover.state.stains)
        if name in stains:
            stains[name] = stains[name]._replace(size=min(size, stains[name].size))
        return stains

    def _watch_change(self, name: str, seconds: float) -> None:
        """Keep still while things steadily take on their new looks, and for a moment after."""
        self.mover.pause(seconds, name, looks=self._looks_after_step())
        self.handler.show_result(name)

    def _under_the_tap(self) -> Site:
        """Where the held thing catches the water."""
        assert self.world.station
        sink = self.home.pieces[self.world.station.id]
        basin = next(slot for slot in sink.slots if slot.relation == "in")
        x, y, z = sink.point("spout").tolist()
        site = site_at(sink, basin._replace(x=x, y=y, z=z + 0.01))
        inside = self._held_model.inside
        return site.shifted(-inside.x, -inside.y, 0) if inside else site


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
