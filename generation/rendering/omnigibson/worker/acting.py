"""The 17 primitives. OmniGibson's own teleport, and cover only nine, so all are acted out here."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import radians

import numpy as np

from .checking import disagreements
from .fetch import OPEN
from .filming import FROM_ABOVE, FROM_THE_FRONT, Filming
from .furniture import Site
from .geometry import UP, Array, apart
from .stage import Stage
from .studio import Studio
from .things import TAP_HEIGHT, Fitting, Item
from .wire import Job, RecordingError, Step, Wire

POURING_TILT = radians(95)
WASHING_STROKES = {"quickly": 2, "carefully": 8}


class Actor:
    def __init__(self, studio: Studio, job: Job, wire: Wire) -> None:
        self.job, self.stage = job, Stage(studio, job)
        self.items, self.fittings = self.stage.items, self.stage.fittings
        self.film = Filming(self.stage, job, wire)
        self.held: Item | None = None
        self.station: Fitting | None = None

    def act(self) -> None:
        film = self.film
        with self._checked("at the start"):
            film.arrange()
        for number, step in enumerate(self.job["steps"]):
            with self._checked(f"step {number + 1} ({step['text']})"):
                film.step, film.next, frames = number, step["after"], film.frames
                getattr(self, f"_{step['verb'].split()[0]}")(step)
                if film.frames == frames:
                    film.move(0.3)

    @contextmanager
    def _checked(self, when: str) -> Iterator[None]:
        try:
            yield
            self.film.arrange()  # a drawer's contents follow it a step late
            if faults := list(disagreements(self.stage, self.film.pose, self.film.next)):
                raise RecordingError(f"the simulator disagrees: {'; '.join(faults)}")
        except RecordingError as error:
            raise RecordingError(f"{when}: {error}") from None
        self.film.state = self.film.next

    def _fitting(self, name: str) -> Fitting:
        return self.fittings.get(name) or self.stage.fitting_of(self.items[name])

    def _point(self, name: str) -> Array:
        return self.items[name].middle if name in self.items else self.fittings[name].handle()

    @contextmanager
    def _at(self, name: str, point: Array, pitch: float | None = None) -> Iterator[float]:
        """The hand goes to `point`, on or in the thing `name`, and comes back afterwards."""
        fitting, film = self._fitting(name), self.film
        if pitch is None:
            pitch = FROM_THE_FRONT if {"levels", "openable"} & set(fitting.traits) else FROM_ABOVE
        film.approach(fitting.room, point)
        waiting = film.short_of(point, pitch)
        film.reach(waiting, pitch)
        film.reach(point, pitch, 0.5)
        yield pitch
        film.reach(waiting, pitch, 0.5)
        film.retract()

    def _scrub(self, point: Array, pitch: float, strokes: int, along: Array) -> None:
        """Things change during the last stroke."""
        for stroke in range(strokes):
            self.film.reach(point + along * (-1) ** stroke, pitch, 0.4, change=stroke == strokes - 1)

    def _sideways(self, metres: float) -> Array:
        return self.film.pose.to_world(np.array([0, metres, 0])) - self.film.pose.to_world(np.zeros(3))

    def _move(self, step: Step) -> None:
        name, floor = step["target"], self.stage.floor
        if name in self.job["rooms"]:
            self.film.drive(floor.middle(self.job["rooms"][name]))
            return
        self.station, point = self._fitting(name), self._point(name)
        if floor.stand(self.station.room, point) is not None:
            self.film.approach(self.station.room, point)
        else:  # such as a television, which is only looked at
            self.film.drive(min(floor.places(self.station.room), key=lambda place: abs(apart(place, point) - 1)))
            self.film.face(point)

    def _rotate(self, step: Step) -> None:
        self.film.face(self._point(step["target"]))

    def _pick(self, step: Step) -> None:
        self._take(self.items[step["target"]])

    def _uncover(self, step: Step) -> None:
        covers = (
            n for n, look in self.film.state.items() if (look["relation"], look["holder"]) == ("over", step["target"])
        )
        self._take(self.items[next(covers)])

    def _take(self, item: Item) -> None:
        with self._at(item.name, item.middle):
            self.film.move(0.3, grip=min(OPEN, float(item.size[:2].min()) / 2))
            self.held, item.site, item.carrier = item, None, None

    def _place(self, step: Step) -> None:
        self._set_down(step["link"], step["other"], step["qualifier"])

    def _cover(self, step: Step) -> None:
        self._set_down("over", step["target"], "")

    def _set_down(self, link: str, name: str, spot: str) -> None:
        item = self._in_hand()
        support, point = self.stage.destination(item, link, name, spot)
        with self._at(name, point + item.size[2] / 2 * UP):
            self.stage.rest(item, support, point)
            self.held = None
            self.film.move(0.3, change=True, grip=OPEN)

    def _in_hand(self) -> Item:
        if self.held is None:
            raise RecordingError("the hand is empty")
        return self.held

    def _tap(self) -> tuple[str, Site]:
        if not self.station or not self.station.basin:
            raise RecordingError("the robot is at no sink")
        return self.station.name, self.station.basin

    def _fill(self, step: Step) -> None:
        sink, basin = self._tap()
        with self._at(sink, basin.point + TAP_HEIGHT / 2 * UP):
            self.film.move(1 + 3 * step["after"][step["target"]]["level"], change=True)

    def _pour(self, step: Step) -> None:
        source, vessel = self._in_hand(), self.items[step["other"]]
        colour, stream, film = self.film.state[source.name]["liquid"], self.stage.stream, self.film
        film.approach(self._fitting(vessel.name).room, vessel.top)
        # Tilting swings the top to the right, so the source is held to the left.
        with self._at(vessel.name, vessel.top + 0.1 * UP + self._sideways(source.size[2] / 2), FROM_THE_FRONT):
            film.move(1.0, tilt=POURING_TILT, gaze=vessel.top)
            stream.show(vessel.base, (0.01, 0.01, vessel.size[2] + 0.1), colour)
            film.move(2.0, change=True)
            stream.show(vessel.base, (0, 0, 0), colour)
            film.move(1.0, tilt=0.0)

    def _open(self, step: Step) -> None:
        """The hand goes with the door for the first or last part of its way."""
        name = step["target"]
        with self._at(name, self._point(name), FROM_THE_FRONT) as pitch:
            self.film.reach(self.film.short_of(self._point(name), pitch), pitch, 1.5, change=True)

    _close = _open

    def _cut(self, step: Step) -> None:
        point = self.items[step["target"]].top + 0.04 * UP
        with self._at(step["target"], point) as pitch:
            self._scrub(point, pitch, 6, 0.04 * UP)

    def _cook(self, step: Step) -> None:
        self.film.face(self._point(step["target"]))
        self.film.move(4.0, change=True)

    def _wash(self, step: Step) -> None:
        item = self.items[step["target"]]
        name, point = (
            (self._tap()[0], self._tap()[1].point + TAP_HEIGHT / 2 * UP) if item is self.held else (item.name, item.top)
        )
        with self._at(name, point) as pitch:
            self._scrub(point, pitch, WASHING_STROKES.get(step["qualifier"], 4), self._sideways(0.03))

    def _clean(self, step: Step) -> None:
        site = self.fittings[step["target"]].stain_site
        point = (site.point if site else self._point(step["target"])) + self._in_hand().size[2] / 2 * UP
        with self._at(step["target"], point) as pitch:
            self._scrub(point, pitch, 5, self._sideways(0.07))

    def _toggle(self, step: Step) -> None:
        name = step["target"]
        if "remote_controlled" in self.fittings[name].traits:
            self.film.face(self._point(name))
            self.film.reach(self.film.pose.to_world(np.array([0.7, 0, 1.1])), 0.0)
            self.film.move(1.0, change=True)
            self.film.retract()
        else:
            with self._at(name, self._point(name), FROM_THE_FRONT):
                self.film.move(0.5, change=True)
        self.film.move(1.0)

    def _wait(self, step: Step) -> None:
        self.film.move(float(step["target"]), change=True)
