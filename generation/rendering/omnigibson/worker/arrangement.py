"""One recording's things in their places, and whether the simulator, as measured, has them there."""

from collections.abc import Iterator
from math import cos, sin

import numpy as np
from scipy.spatial.transform import Rotation

from .fetch import FetchPose
from .furniture import RestingPlace
from .geometry import UP, Array, bounds, centre, to_array, underside
from .placing import NEXT_TO_DISTANCE, TakenSpace, choose_resting_place
from .scene import LoadedScene
from .things import STAIN_WIDTH, SimulatedFixture, SimulatedObject, Solid
from .wire import EpisodeSpec, ThingState, ThingStates

Support = RestingPlace | SimulatedObject
ROOM_FOR_A_STAIN = np.array([STAIN_WIDTH, STAIN_WIDTH, 0.05])
ROOM_UNDER_A_TAP = np.full(3, 0.08)
POSITION_SLACK = 0.08


class Arrangement:
    """The scene as it is set up for one recording: its fixtures, and its objects where they lie."""

    def __init__(self, scene: LoadedScene, episode: EpisodeSpec) -> None:
        scene.clear()
        self.scene = scene
        self.floor = scene.floor
        self.floor.keep_to(list(episode["rooms"].values()))
        start = episode["start"]
        self.fixtures: dict[str, SimulatedFixture] = {}
        for name, fixture_spec in episode["fixtures"].items():
            self.fixtures[name] = SimulatedFixture(scene, name, fixture_spec, start[name])
        self.objects: dict[str, SimulatedObject] = {}
        for name, prop_spec in episode["props"].items():
            history = [start[name], *(step["after"][name] for step in episode["steps"])]
            self.objects[name] = SimulatedObject(scene, name, prop_spec, history)
        self.pouring_stream = Solid(scene)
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


def disagreements(arrangement: Arrangement, pose: FetchPose, states: ThingStates) -> Iterator[str]:
    """Yields, in plain words, each way in which the simulator differs from `states`."""
    hand = to_array(arrangement.scene.robot.get_eef_position())
    miss = np.linalg.norm(hand - pose.hand)
    if miss > POSITION_SLACK:
        yield f"the hand is {miss:.2f} m from where it was sent"
    for name, thing in (arrangement.fixtures | arrangement.objects).items():
        state = states[name]
        # The simulator tells whether a thing is cut or cooked, but not how.
        wanted = {**state, "cut": bool(state["cut"]), "cooked": bool(state["cooked"])}
        for key, value in thing.measure().items():
            if value != wanted[key]:
                yield f"{name} has {key} = {value}, not {wanted[key]}"
    for name, checked in arrangement.objects.items():
        for place in _places_missed(arrangement, checked, states[name], hand):
            yield f"{name} is not {place}"


def _places_missed(arrangement: Arrangement, checked: SimulatedObject, state: ThingState, hand: Array) -> Iterator[str]:
    """Where the object should be and is not."""
    point = underside(checked.body)
    holder = state["holder"]
    relation = state["relation"]
    if not holder:
        if np.linalg.norm(centre(checked.body) - hand) > 2 * POSITION_SLACK:
            yield "in the hand"
    elif holder in arrangement.objects:
        low, high = bounds(arrangement.objects[holder].body)
        if (point < low - 0.01).any() or (point > high + 0.01).any():
            yield f"{relation} {holder}"
    else:
        fixture = arrangement.fixtures[holder]
        if not fixture.bears(point) or (relation == "in" and not fixture.encloses(point)):
            yield f"{relation} {holder}"
        if state["spot"] and fixture.spot_of(point, relation) != state["spot"]:
            yield f"at the {state['spot']} of {holder}"
    if state["beside"]:
        neighbour = arrangement.objects[state["beside"]]
        if np.linalg.norm(point - underside(neighbour.body)) > NEXT_TO_DISTANCE + POSITION_SLACK:
            yield f"next to {neighbour.name}"
