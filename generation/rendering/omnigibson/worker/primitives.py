"""The 17 primitives. OmniGibson's own teleport, and cover only nine, so all are written here."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import radians

import numpy as np

from .arrangement import Arrangement, disagreements
from .fetch import WIDEST_GRIP
from .geometry import UP, Array, floor_distance
from .recorder import Recorder
from .scene import LoadedScene
from .things import TAP_HEIGHT, SimulatedFixture, SimulatedObject
from .wire import EpisodeSpec, RecordingError, StepSpec, Wire

# How far down the hand points.
FROM_ABOVE = radians(55)
FROM_THE_FRONT = radians(10)
POURING_TILT = radians(95)
VIEWING_DISTANCE = 1.0
REMOTE_CONTROL_POINT = np.array([0.7, 0, 1.1])  # in the robot's frame


class Primitives:
    """The robot as it performs one recording, with a method for each primitive."""

    def __init__(self, scene: LoadedScene, episode: EpisodeSpec, wire: Wire) -> None:
        self._episode = episode
        self._arrangement = Arrangement(scene, episode)
        self._objects = self._arrangement.objects
        self._fixtures = self._arrangement.fixtures
        self._recorder = Recorder(self._arrangement, episode, wire)
        self._held: SimulatedObject | None = None
        self._standing_at: SimulatedFixture | None = None

    def perform(self) -> None:
        with self._checked("at the start"):
            self._recorder.pose_everything()
        for index, step in enumerate(self._episode["steps"]):
            self._recorder.step_index = index
            self._recorder.next_states = step["after"]
            with self._checked(f"step {index + 1} ({step['text']})"):
                self._perform_step(step)

    def _perform_step(self, step: StepSpec) -> None:
        frames_before = self._recorder.frames_sent
        first_word, _, _ = step["verb"].partition(" ")
        primitive = getattr(self, f"_{first_word}")
        primitive(step)
        if self._recorder.frames_sent == frames_before:  # every step must have a frame
            self._recorder.move(0.3)

    @contextmanager
    def _checked(self, when: str) -> Iterator[None]:
        """Afterwards the simulator must agree with the symbolic world. Any failure is told with `when` it came."""
        try:
            yield
            self._recorder.pose_everything()  # a drawer's contents follow it a step late
            faults = list(disagreements(self._arrangement, self._recorder.pose, self._recorder.next_states))
            if faults:
                raise RecordingError(f"the simulator disagrees: {'; '.join(faults)}")
        except RecordingError as error:
            raise RecordingError(f"{when}: {error}") from None
        self._recorder.shown_states = self._recorder.next_states

    # What the primitives share.

    def _fixture_of(self, name: str) -> SimulatedFixture:
        """The thing itself, or the fixture that it lies on."""
        if name in self._fixtures:
            return self._fixtures[name]
        return self._arrangement.fixture_under(self._objects[name])

    def _point_of(self, name: str) -> Array:
        """Where the thing is touched or looked at."""
        if name in self._fixtures:
            return self._fixtures[name].handle()
        return self._objects[name].middle

    def _in_hand(self) -> SimulatedObject:
        if self._held is None:
            raise RecordingError("the hand is empty")
        return self._held

    def _under_the_tap(self) -> tuple[str, Array]:
        """The name of the sink where the robot stands, and a point in its stream."""
        sink = self._standing_at
        if not sink or not sink.basin:
            raise RecordingError("the robot is at no sink")
        return sink.name, sink.basin.point + TAP_HEIGHT / 2 * UP

    def _leftwards(self, metres: float) -> Array:
        pose = self._recorder.pose
        return pose.to_world(np.array([0, metres, 0])) - pose.to_world(np.zeros(3))

    @contextmanager
    def _hand_at(self, name: str, point: Array, pitch: float | None = None) -> Iterator[float]:
        """The hand goes to `point`, on or in the thing `name`, and comes back afterwards. Gives the pitch it took."""
        fixture = self._fixture_of(name)
        if pitch is None:
            pitch = FROM_THE_FRONT if fixture.loads_from_front else FROM_ABOVE
        self._recorder.approach(fixture.room, point)
        waiting_point = self._recorder.waiting_point(point, pitch)
        self._recorder.reach(waiting_point, pitch)
        self._recorder.reach(point, pitch, least_seconds=0.5)
        yield pitch
        self._recorder.reach(waiting_point, pitch, least_seconds=0.5)
        self._recorder.retract()

    def _to_and_fro(self, point: Array, pitch: float, strokes: int, swing: Array) -> None:
        """Move the hand to either side of `point` in turn. Things change during the last stroke."""
        for stroke in range(1, strokes + 1):
            self._recorder.reach(point + swing, pitch, least_seconds=0.4, change=stroke == strokes)
            swing = -swing

    def _take(self, taken: SimulatedObject) -> None:
        with self._hand_at(taken.name, taken.middle):
            self._recorder.move(0.3, grip=min(WIDEST_GRIP, taken.width / 2))
            self._held = taken
            taken.resting_place = None
            taken.carrier = None

    def _set_down(self, preposition: str, name: str, spot: str = "") -> None:
        held = self._in_hand()
        support, point = self._arrangement.destination(held, preposition, name, spot)
        with self._hand_at(name, point + held.height / 2 * UP):
            self._arrangement.lay_down(held, support, point)
            self._held = None
            self._recorder.move(0.3, change=True, grip=WIDEST_GRIP)

    # The primitives, each named after the first word of its verb.

    def _move(self, step: StepSpec) -> None:
        name = step["target"]
        floor = self._arrangement.floor
        if name in self._episode["rooms"]:
            self._recorder.drive(floor.middle(self._episode["rooms"][name]))
            return
        self._standing_at = self._fixture_of(name)
        room = self._standing_at.room
        point = self._point_of(name)
        if floor.place_to_reach(room, point) is not None:
            self._recorder.approach(room, point)
        else:  # such as a television, which is only looked at
            with_a_view = min(
                floor.places(room), key=lambda place: abs(floor_distance(place, point) - VIEWING_DISTANCE)
            )
            self._recorder.drive(with_a_view)
            self._recorder.face(point)

    def _rotate(self, step: StepSpec) -> None:
        self._recorder.face(self._point_of(step["target"]))

    def _pick(self, step: StepSpec) -> None:
        self._take(self._objects[step["target"]])

    def _uncover(self, step: StepSpec) -> None:
        cover = next(
            name
            for name, state in self._recorder.shown_states.items()
            if state["relation"] == "over" and state["holder"] == step["target"]
        )
        self._take(self._objects[cover])

    def _place(self, step: StepSpec) -> None:
        self._set_down(step["preposition"], step["other"], spot=step["qualifier"])

    def _cover(self, step: StepSpec) -> None:
        self._set_down("over", step["target"])

    def _fill(self, step: StepSpec) -> None:
        sink, point = self._under_the_tap()
        fullness = step["after"][step["target"]]["fullness"]
        with self._hand_at(sink, point):
            self._recorder.move(1 + 3 * fullness, change=True)

    def _pour(self, step: StepSpec) -> None:
        source = self._in_hand()
        vessel = self._objects[step["other"]]
        colour = self._recorder.shown_states[source.name]["liquid"]
        self._recorder.approach(self._fixture_of(vessel.name).room, vessel.top)
        # Tilting swings the top to the right, so the source is held to the left.
        point = vessel.top + 0.1 * UP + self._leftwards(source.height / 2)
        with self._hand_at(vessel.name, point, FROM_THE_FRONT):
            self._recorder.move(1.0, tilt=POURING_TILT, gaze=vessel.top)
            self._arrangement.pouring_stream.show(vessel.base, (0.01, 0.01, vessel.height + 0.1), colour)
            self._recorder.move(2.0, change=True)
            self._arrangement.pouring_stream.hide()
            self._recorder.move(1.0, tilt=0.0)

    def _open(self, step: StepSpec) -> None:
        """The hand goes with the door for the first or last part of its way."""
        handle = self._point_of(step["target"])
        with self._hand_at(step["target"], handle, FROM_THE_FRONT) as pitch:
            self._recorder.reach(self._recorder.waiting_point(handle, pitch), pitch, least_seconds=1.5, change=True)

    _close = _open

    def _cut(self, step: StepSpec) -> None:
        point = self._objects[step["target"]].top + 0.04 * UP
        with self._hand_at(step["target"], point) as pitch:
            self._to_and_fro(point, pitch, strokes=6, swing=0.04 * UP)

    def _cook(self, step: StepSpec) -> None:
        self._recorder.face(self._point_of(step["target"]))
        self._recorder.move(4.0, change=True)

    def _wash(self, step: StepSpec) -> None:
        washed = self._objects[step["target"]]
        if washed is self._held:
            name, point = self._under_the_tap()
        else:
            name, point = washed.name, washed.top
        with self._hand_at(name, point) as pitch:
            self._to_and_fro(point, pitch, step["strokes"], swing=self._leftwards(0.03))

    def _clean(self, step: StepSpec) -> None:
        fixture = self._fixtures[step["target"]]
        surface = fixture.stain_place.point if fixture.stain_place else fixture.handle()
        point = surface + self._in_hand().height / 2 * UP
        with self._hand_at(fixture.name, point) as pitch:
            self._to_and_fro(point, pitch, strokes=5, swing=self._leftwards(0.07))

    def _toggle(self, step: StepSpec) -> None:
        fixture = self._fixtures[step["target"]]
        if "remote_controlled" in fixture.traits:
            self._recorder.face(fixture.handle())
            self._recorder.reach(self._recorder.pose.to_world(REMOTE_CONTROL_POINT), pitch=0.0)
            self._recorder.move(1.0, change=True)
            self._recorder.retract()
        else:
            with self._hand_at(fixture.name, fixture.handle(), FROM_THE_FRONT):
                self._recorder.move(0.5, change=True)
        self._recorder.move(1.0)

    def _wait(self, step: StepSpec) -> None:
        self._recorder.move(float(step["target"]), change=True)
