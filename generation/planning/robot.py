"""The robot's habits: the tie-breaks that all reference plans share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World


class Robot:
    """Writes a plan by doing it, so that every step is checked as it is chosen."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.steps: list[Step] = []
        self.named_room = ""  # the room that the preference is about, which the plan names on each entry

    def first(self, kind: str) -> Thing:
        return self.world.of_kind(kind)[0]

    def do(self, verb: str, target: Thing, link: str = "", other: Thing | str = "", qualifier: str = "") -> None:
        self._take(Step(verb, target.id, link, other if isinstance(other, str) else other.id, qualifier))

    def wait(self, seconds: int) -> None:
        self._take(Step("wait", str(seconds)))

    def _take(self, step: Step) -> None:
        perform(self.world, step)
        self.steps.append(step)

    def go(self, target: Thing) -> None:
        fixture = self.fixture_of(target)
        if fixture is self.world.station:
            return
        carrying = ("with", self.world.held) if self.world.held else ("", "")
        if fixture.holder == self.named_room != self.world.room:
            self.do("move to", self.world[fixture.holder], *carrying)
        self.do("move to", target, *carrying)

    def fixture_of(self, thing: Thing) -> Thing:
        fixture = self.world.fixture_of(thing)
        assert fixture, f"{thing.id} is being carried"
        return fixture

    def use(self, verb: str, target: Thing, link: str = "", other: Thing | str = "", qualifier: str = "") -> None:
        self.go(target)
        self.do(verb, target, link, other, qualifier)

    def bring(self, thing: Thing, link: str, place: Thing, spot: str = "") -> None:
        self.use("pick up", thing)
        self.go(place)
        self.do("place", thing, link, place, spot)

    def put_down(self) -> None:
        """Leave what is held on the fixture that the robot stands at."""
        assert self.world.held
        assert self.world.station
        self.do("place", self.world.held, "on", self.world.station)

    @contextmanager
    def opened(self, fixtures: Iterable[Thing]) -> Iterator[None]:
        """One gripper: doors are opened before anything is fetched, and shut afterwards, the last first."""
        shut = [fixture for fixture in fixtures if fixture.state.get("door") == "closed"]
        for fixture in shut:
            self.use("open", fixture)
        yield
        for fixture in reversed(shut):
            self.use("close", fixture)

    @contextmanager
    def running(self, device: Thing) -> Iterator[None]:
        self.use("toggle on", device)
        yield
        self.use("toggle off", device)
