"""One recording's things, in their places."""

from math import cos, sin

import numpy as np
from scipy.spatial.transform import Rotation

from .effects import Solid
from .fetch import FetchPose
from .furniture import RestingPlace
from .geometry import UP, Array
from .placing import TakenSpace, choose_resting_place
from .studio import Studio
from .things import STAIN_WIDTH, SimulatedFixture, SimulatedObject
from .wire import ThingStates, WorkerJob

Support = RestingPlace | SimulatedObject
ROOM_FOR_A_STAIN = np.array([STAIN_WIDTH, STAIN_WIDTH, 0.05])
ROOM_UNDER_A_TAP = np.full(3, 0.08)


class FilmSet:
    """The studio as it is dressed for one recording: its fixtures, and its objects where they lie."""

    def __init__(self, studio: Studio, job: WorkerJob) -> None:
        studio.clear()
        self.studio = studio
        self.floor = studio.floor
        self.floor.keep_to(list(job["rooms"].values()))
        start = job["start"]
        self.fixtures: dict[str, SimulatedFixture] = {}
        for name, fixture_spec in job["fixtures"].items():
            self.fixtures[name] = SimulatedFixture(studio, name, fixture_spec, start[name])
        self.objects: dict[str, SimulatedObject] = {}
        for name, prop_spec in job["props"].items():
            history = [start[name], *(step["after"][name] for step in job["steps"])]
            self.objects[name] = SimulatedObject(studio, name, prop_spec, history)
        self.pouring_stream = Solid(studio)
        self._stains: list[TakenSpace] = []
        self._place_basins_and_stains(start)
        self._lay_out_objects(start)

    def _place_basins_and_stains(self, start: ThingStates) -> None:
        for name, fixture in self.fixtures.items():
            if "tap" in fixture.traits:
                inside = [place.point for place in fixture.resting_places if place.relation == "in"]
                middle = np.median(inside, axis=0) if inside else None
                fixture.basin = choose_resting_place(self.floor, fixture, "in", ROOM_UNDER_A_TAP, near=middle)
            if start[name]["dirty"]:
                fixture.stain_place = choose_resting_place(self.floor, fixture, "on", ROOM_FOR_A_STAIN, self._stains)
                self._stains.append(TakenSpace(fixture.stain_place.point, ROOM_FOR_A_STAIN))

    def _lay_out_objects(self, start: ThingStates) -> None:
        carried = [name for name in self.objects if start[name]["holder"] in self.objects]
        on_fixtures = [name for name in self.objects if name not in carried]
        for name in on_fixtures + carried:
            support, point = self.destination(self.objects[name], start[name]["relation"], start[name]["holder"])
            self.lay_down(self.objects[name], support, point)

    def destination(self, moved: SimulatedObject, preposition: str, name: str, spot: str = "") -> tuple[Support, Array]:
        """What `moved` will rest on if it is put on, in, over or next to the thing `name`, and at which point."""
        other = self.objects.get(name)
        if other and preposition != "next to":
            return other, self._point_on_carrier(moved, preposition, other)
        taken = self._taken_spaces()
        if other and other.resting_place:
            beside = other.resting_place
            fixture = self.fixture_under(other)
            place = choose_resting_place(self.floor, fixture, beside.relation, moved.size, taken, near=beside.point)
        else:
            place = choose_resting_place(self.floor, self.fixtures[name], preposition, moved.size, taken, spot=spot)
        return place, place.point

    def _point_on_carrier(self, moved: SimulatedObject, preposition: str, carrier: SimulatedObject) -> Array:
        is_cover = preposition == "over"
        rise = carrier.height if is_cover or "board" in carrier.traits else 0.3 * carrier.height
        aside = 0.0
        if not is_cover and moved.length < carrier.length / 2:
            # Small things go to one side and the other in turn, so that both are seen.
            load = [other for other in self.objects.values() if other.carrier is carrier]
            side = 1 if len(load) % 2 == 0 else -1
            aside = 0.2 * carrier.length * side
        point: Array = carrier.base + np.array([aside, 0, rise])
        return point

    def _taken_spaces(self) -> list[TakenSpace]:
        by_objects = [
            TakenSpace(lying.resting_place.point, lying.size) for lying in self.objects.values() if lying.resting_place
        ]
        return by_objects + self._stains

    def lay_down(self, moved: SimulatedObject, support: Support, point: Array) -> None:
        moved.base = point
        moved.rotation = None
        if isinstance(support, SimulatedObject):
            moved.carrier = support
            moved.offset_on_carrier = point - support.base
        else:
            moved.resting_place = support

    def fixture_under(self, lying: SimulatedObject) -> SimulatedFixture:
        while lying.carrier:
            lying = lying.carrier
        return next(
            fixture
            for fixture in self.fixtures.values()
            if any(place is lying.resting_place for place in fixture.resting_places)
        )

    def show(self, pose: FetchPose, before: ThingStates, after: ThingStates, progress: float) -> None:
        """Pose every thing, `progress` of the way from `before` to `after`."""
        for name, fixture in self.fixtures.items():
            fixture.show(before[name], after[name], progress)
        # A carrier must move before its load does.
        for shown in sorted(self.objects.values(), key=_carriers_below):
            if shown.carrier:
                shown.base = shown.carrier.base + shown.offset_on_carrier
            elif shown.resting_place:
                shown.base = shown.resting_place.current_point
            else:
                forward = np.array([cos(pose.heading), sin(pose.heading), 0])
                shown.rotation = Rotation.from_rotvec(forward * pose.tilt)
                shown.base = pose.hand - shown.rotation.apply(shown.height / 2 * UP)
            shown.show(before[shown.name], after[shown.name], progress)


def _carriers_below(lying: SimulatedObject) -> int:
    return 1 + _carriers_below(lying.carrier) if lying.carrier else 0
