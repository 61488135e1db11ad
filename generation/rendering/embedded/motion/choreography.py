"""The 17 primitives as motion."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import cos, radians, sin
from typing import Any

import numpy as np

from generation.rendering.assets.meshes import Array
from generation.rendering.assets.props import Model, look_of, model_of, substance_colour
from generation.rendering.embedded.layout.furniture import Piece
from generation.rendering.embedded.layout.home import Home
from generation.rendering.embedded.motion.arm import HEAD_RISE, OPEN_GRIP, Pose
from generation.rendering.embedded.motion.mover import LOWEST_TUCK, Mover
from generation.rendering.embedded.motion.physics import Physics
from generation.rendering.embedded.motion.placing import MotionError, Site, Sites, site_at
from generation.rendering.embedded.motion.timeline import Segment, State, Stream
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step, kind_of
from pbp_core.world.things import World

# By how a site is reached: where the base waits, how far from the site it works, and the hand's pitches to try.
STAND = {"top": -0.56, "front": -0.8}
WORKING_DISTANCE = {"top": 0.62, "front": 0.86}
PITCHES = {"top": (55, 72, 90), "front": (20, 10)}
NEAREST_BASE = -0.29
CLEARANCE = 0.03
GRIP_SECONDS = 0.3
SWING_STAGES = 8
POURING_TILT = radians(95)


class Choreographer:
    def __init__(self, home: Home, physics: Physics, world: World) -> None:
        self.home, self.world = home, world.copy()
        self.sites = Sites(home, self.world)
        things = self.world.things.values()
        state = State(
            resting={t.id: self.sites.of[t.id].resting for t in things if t.portable},
            looks={t.id: look_of(t) for t in things if t.portable},
            doors={t.id: float(t.state["door"] == "open") for t in things if "door" in t.state},
            stains={n: (site.resting[:3], 1.0) for n, site in self.sites.of.items() if not self.world[n].portable},
            power={t.id: t.state["power"] == "on" for t in things if "power" in t.state},
        )
        first_room = home.rooms[self.world.with_trait("room")[0].id]
        self.mover = Mover(home, physics, Pose(*first_room.floor.centre, radians(90)), state)

    def act(self, steps: Sequence[Step]) -> list[list[Segment]]:
        acted = []
        for number, step in enumerate(steps, 1):
            self.mover.segments, self.mover.touchable = [], ()
            perform(self.world, step)
            try:
                getattr(self, f"_{step.verb.split()[0]}")(step)
            except MotionError as error:
                raise MotionError(f"step {number} ({step}): {error}") from None
            acted.append(self.mover.segments)
        return acted

    # Getting about

    def _move(self, step: Step) -> None:
        if step.target in self.home.rooms:
            self.mover.drive_into(step.target)
        elif site := self.sites.of.get(step.target):
            self.mover.drive_to(site.piece, *self._standpoint(site), site.in_world)
        else:
            piece = self.home.pieces[step.target]
            self.mover.drive_to(piece, 0.02, STAND["front"], self._middle(piece))

    def _rotate(self, step: Step) -> None:
        site = self.sites.of.get(step.target)
        self.mover.turn_to(site.in_world if site else self._middle(self.home.pieces[step.target]))

    def _wait(self, step: Step) -> None:
        steeping = next((bag.holder for bag in self.world.with_trait("steeps") if bag.relation == "in"), "")
        changes = self._new_look(steeping) if steeping else {}
        self.mover.glide(self.mover.pose, float(step.target), eased=False, handled=steeping, **changes)

    # Carrying

    def _pick(self, step: Step) -> None:
        name, mover = step.target, self.mover
        site, model = self.sites.of[name], model_of(kind_of(name))
        with self._hand_at(site, model):
            mover.glide(mover.pose._replace(grip=min(OPEN_GRIP * 0.8, model.size[1] / 2)), GRIP_SECONDS, handled=name)
            mover.change(held=name, resting={n: at for n, at in mover.state.resting.items() if n != name})
        del self.sites.of[name]

    def _place(self, step: Step) -> None:
        name, mover = self.mover.state.held, self.mover
        site = self.sites.find(self.world[name])
        with self._hand_at(site, model_of(kind_of(name)), name):
            mover.change(held="", resting={**mover.state.resting, name: site.resting})
            mover.glide(mover.pose._replace(grip=OPEN_GRIP), GRIP_SECONDS, handled=name)
        self.sites.of[name] = site

    _cover = _place

    def _uncover(self, step: Step) -> None:
        assert self.world.held
        self._pick(Step("pick up", self.world.held.id))

    # Doors and switches

    def _open(self, step: Step) -> None:
        piece, mover = self.home.pieces[step.target], self.mover
        openings = np.linspace(0, 1, SWING_STAGES + 1).tolist()[:: 1 if step.verb == "open" else -1]
        self._approach(piece)
        mover.touchable = (f"{piece.id}/door",)
        first = self._holding_handle(piece, openings[0])
        mover.reach(first.tucked(first.z).looking_at(piece.to_world(piece.handle_at(openings[0]))))
        mover.reach(first)
        mover.glide(first._replace(grip=0.012), GRIP_SECONDS, handled=piece.id)
        for opening in openings[1:]:
            pose = self._holding_handle(piece, opening)._replace(grip=0.012)
            mover.glide(pose, 0.18, eased=False, doors={**mover.state.doors, piece.id: opening})
            mover.require_free(pose)
        mover.glide(mover.pose._replace(grip=OPEN_GRIP), GRIP_SECONDS, handled=piece.id)
        away = mover.before(piece, 0.02, STAND["front"]) if piece.has_lid else mover.pose
        mover.reach(away.tucked(mover.pose.z).looking_at(self._middle(piece)))

    _close = _open

    def _holding_handle(self, piece: Piece, opening: float) -> Pose:
        hinge, handle = piece.point("hinge"), piece.point("handle")
        shut, wide = (
            ((-0.15, -0.7), (-0.15, -0.3)) if piece.has_lid else ((handle[0] - 0.15, -0.76), (hinge[0] + 0.3, -1.04))
        )
        x, y = (a + (b - a) * opening for a, b in zip(shut, wide, strict=True))
        point = piece.to_world(piece.handle_at(opening))
        return self.mover.before(piece, x, y)._replace(hand=0, pitch=radians(15)).touching(point).looking_at(point)

    def _toggle(self, step: Step) -> None:
        piece, mover = self.home.pieces[step.target], self.mover
        if "switch" in piece.markers:
            self._approach(piece)
            mover.touchable = (piece.id,)
            local, from_top = piece.point("switch"), "top" in piece.markers["switch"][0].words
            point = piece.to_world(local)
            base = mover.before(
                piece, min(max(local[0], -piece.size[0] / 2 + 0.2), 0.0), STAND["top"] - 0.12 * (not from_top)
            )
            press = base._replace(hand=radians(35), pitch=radians(55 if from_top else 15)).touching(point)
            near = press._replace(z=press.z + 0.06) if from_top else press._replace(forward=press.forward - 0.06)
            point = point + (self._middle(piece) - point) * 0.4 * (piece.size[0] > 0.5)
        else:  # the remote control is raised towards it
            point, base = self._middle(piece), mover.pose
            near = base._replace(forward=0.34, z=0.95, hand=radians(10), pitch=radians(10))
            press = near._replace(forward=0.38)
        with mover.reaching(base.tucked(near.z).looking_at(point), [near.looking_at(point), press.looking_at(point)]):
            mover.change(power={**mover.state.power, piece.id: step.verb == "toggle on"})
            mover.glide(mover.pose, 0.6, handled=piece.id)

    # Changing things

    def _fill(self, step: Step) -> None:
        with self._under_tap():
            level = look_of(self.world[step.target]).level
            self.mover.glide(self.mover.pose, 1 + 3 * level, False, step.target, **self._new_look(step.target))

    def _wash(self, step: Step) -> None:
        name, mover = step.target, self.mover
        site, careful = self.sites.of.get(name), step.qualifier != "quickly"
        with self._hand_at(site, model_of(kind_of(name))) if site else self._under_tap():
            clean = look_of(self.world[name])
            mover.change(looks={**mover.state.looks, name: mover.state.looks[name]._replace(foam=careful)})
            self._rub(name, 5 if careful else 1, 0.012)
            mover.glide(mover.pose, 0.6, handled=name, looks={**mover.state.looks, name: clean})

    def _clean(self, step: Step) -> None:
        mover = self.mover
        with self._hand_at(self.sites.of[step.target], model_of(kind_of(mover.state.held))):
            for left in (0.7, 0.4, 0.0):
                stains = {**mover.state.stains, step.target: (mover.state.stains[step.target][0], left)}
                self._rub(step.target, 1, 0.05, stains=stains)

    def _cut(self, step: Step) -> None:
        name, mover = step.target, self.mover
        food, knife = model_of(kind_of(name)), model_of(kind_of(mover.state.held))
        with self._hand_at(self.sites.of[name].shifted(0.04, 0, food.height), knife):
            above = mover.pose
            for chop in range({"halves": 1, "quarters": 2}.get(step.qualifier, 4)):
                mover.glide(above._replace(z=above.z - food.height, left=above.left + 0.008 * chop), 0.35, handled=name)
                mover.change(**self._new_look(name))
                mover.glide(above, 0.35, handled=name)
        mover.glide(mover.pose, 0.5, handled=name)

    def _pour(self, step: Step) -> None:
        mover, source, site = self.mover, model_of(kind_of(step.target)), self.sites.of[step.other]
        vessel = model_of(kind_of(step.other))
        assert vessel.inside
        self._approach(site.piece)
        target = site.shifted(vessel.inside.x, vessel.inside.y, vessel.inside.low)
        mouth = max(self.sites.top_of(site.piece), site.point[2] + vessel.height) + 2 * CLEARANCE
        # Tipped over, the source lies with its mouth ahead of the fingers and its far side below them.
        across, ahead = source.grasp[0] + source.size[0] / 2, source.height - source.grasp[1]
        back = across * cos(POURING_TILT) + ahead * sin(POURING_TILT)
        fingers = target.shifted(back, 0, 0).in_world
        fingers[2] = mouth + across * sin(POURING_TILT) - ahead * cos(POURING_TILT)
        gaze = target.in_world + np.array([0, 0, 0.08])
        tipped = self._working(site, 72).touching(fingers)._replace(tilt=POURING_TILT)
        upright = tipped._replace(tilt=0, pitch=radians(40), z=max(tipped.z, mouth + source.grasp[1]))
        path = [upright.looking_at(gaze), tipped.looking_at(gaze)]
        with mover.reaching(self._stand(site, upright.z).looking_at(gaze), path):
            x, y, z = target.in_world.tolist()
            mover.change(stream=Stream((x, y, mouth), z, substance_colour(self.world[step.target].contents[0])))
            gain = look_of(self.world[step.other]).level - mover.state.looks[step.other].level
            mover.glide(mover.pose, 1 + 2 * gain, False, step.other, **self._new_look(step.other))
            mover.change(stream=None)
        mover.glide(mover.pose, 0.5, handled=step.other)

    def _cook(self, step: Step) -> None:
        site, mover = self.sites.of[step.target], self.mover
        self._approach(site.piece)
        # Low enough to see through an oven's window.
        eye = site.point[2] + (0.6 if site.slot.access == "top" else 0.3)
        watching = self._stand(site, eye - HEAD_RISE - (mover.pose.lift - mover.pose.z), nearer=0.2)
        mover.reach(watching.looking_at(site.in_world))
        mover.glide(mover.pose, 4, False, step.target, **self._new_look(step.target))
        mover.glide(mover.pose, 0.75, handled=step.target)

    # Shared moves

    def _new_look(self, name: str) -> dict[str, Any]:
        return {"looks": {**self.mover.state.looks, name: look_of(self.world[name])}}

    def _rub(self, name: str, rounds: int, stroke: float, **changes: Any) -> None:
        centre = self.mover.pose
        for side in (1, -1) * rounds + (0,):
            self.mover.glide(centre._replace(left=centre.left + side * stroke), 0.35, handled=name, **changes)

    def _middle(self, piece: Piece) -> Array:
        height = piece.slots[0].z if piece.slots else piece.size[2] * 0.75
        return piece.to_world(
            (0, 0.15 if piece.slots else 0, piece.point("switch")[2] if piece.size[0] < 0.3 else height)
        )

    def _approach(self, piece: Piece) -> None:
        """Back to the piece, if the robot has turned away since it came."""
        if self.mover.piece is not piece:
            self.mover.drive_to(piece, 0.02, STAND["front"], self._middle(piece))

    def _standpoint(self, site: Site) -> tuple[float, float]:
        behind_a_door = "hinge" in site.piece.markers and not site.piece.has_lid
        return 0.02 if behind_a_door else site.slot.x, STAND[site.slot.access]

    def _stand(self, site: Site, z: float, nearer: float = 0) -> Pose:
        x, y = self._standpoint(site)
        return self.mover.before(site.piece, x, min(y + nearer, STAND["top"])).tucked(max(z, LOWEST_TUCK))

    def _working(self, site: Site, pitch: float) -> Pose:
        y = min(site.slot.y - WORKING_DISTANCE[site.slot.access], NEAREST_BASE)
        return self.mover.before(site.piece, self._standpoint(site)[0], y)._replace(
            hand=site.angle, pitch=radians(pitch)
        )

    @contextmanager
    def _hand_at(self, site: Site, model: Model, arriving: str = "") -> Iterator[None]:
        """The fingers go to where they would hold `model` if it stood at `site`."""
        mover, piece = self.mover, site.piece
        self._approach(piece)
        mover.touchable = [arriving, *(n for n, s in self.sites.of.items() if s.piece is piece and s.slot == site.slot)]
        mover.touchable = [name for name in mover.touchable if name != piece.id]
        fingers = site.shifted(model.grasp[0], 0, model.grasp[1]).in_world
        gaze = site.in_world + np.array([0, 0, model.height / 2])
        poses = [self._working(site, p).touching(fingers).looking_at(gaze) for p in PITCHES[site.slot.access]]
        contact = next((pose for pose in poses if not mover.obstacle(pose)), poses[0])
        rise = CLEARANCE
        if site.slot.access == "top":
            rim = piece.size[2] if site.slot.relation == "in" else 0
            rise += max(rim, self.sites.top_of(piece), site.point[2] + CLEARANCE) - site.point[2]
        # Above all that stands there, unless a tap is in the way up there.
        hovers = [contact._replace(z=contact.z + up).looking_at(gaze) for up in (rise, 2 * CLEARANCE)]
        hover = hovers[bool(mover.obstacle(hovers[0]))]
        direct = site.slot.access == "front" and "hinge" in piece.markers
        with mover.reaching(self._stand(site, hover.z).looking_at(gaze), [hover, contact], direct):
            yield

    @contextmanager
    def _under_tap(self) -> Iterator[None]:
        assert self.world.station
        sink, model = self.home.pieces[self.world.station.id], model_of(kind_of(self.mover.state.held))
        basin = site_at(sink, next(slot for slot in sink.slots if slot.relation == "in"))
        under = Site(sink, basin.slot, sink.point("spout") + np.array([0.02, 0, 0.01]), basin.angle)
        with self._hand_at(under.shifted(-model.inside.x, 0, 0) if model.inside else under, model):
            yield
