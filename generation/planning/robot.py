"""The robot's habits: the tie-breaks that all reference plans share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World


class Robot:
    """A robot that writes a plan by doing it, so that every step is checked as it is chosen."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.steps: list[Step] = []
        self.named_room = ""  # the room that the preference is about, which the plan names on each entry

    def first(self, kind: str) -> Thing:
        return self.world.of_kind(kind)[0]

    def do(self, verb: str, target: Thing, link: str = "", other: Thing | str = "", qualifier: str = "") -> None:
        """Take one step from where the robot stands. `other` is a second thing, or a substance."""
        other_name = other if isinstance(other, str) else other.id
        self._take(Step(verb, target.id, link, other_name, qualifier))

    def wait(self, seconds: int) -> None:
        self._take(Step("wait", str(seconds)))

    def _take(self, step: Step) -> None:
        perform(self.world, step)
        self.steps.append(step)

    def go(self, target: Thing) -> None:
        """Move to `target`, unless the robot already stands at its fixture."""
        fixture = self.world.fixture_of(target)
        assert fixture, f"{target.id} is being carried"
        if fixture is self.world.station:
            return
        if fixture.holder == self.named_room and self.world.room != self.named_room:
            self._move_to(self.named_room)
        self._move_to(target.id)

    def _move_to(self, target_id: str) -> None:
        held = self.world.held
        self._take(Step("move to", target_id, "with", held.id) if held else Step("move to", target_id))

    def go_and_do(self, verb: str, target: Thing, link: str = "", other: Thing | str = "", qualifier: str = "") -> None:
        self.go(target)
        self.do(verb, target, link, other, qualifier)

    def bring(self, thing: Thing, link: str, place: Thing, spot: str = "") -> None:
        self.go_and_do("pick up", thing)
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
            self.go_and_do("open", fixture)
        yield
        for fixture in reversed(shut):
            self.go_and_do("close", fixture)

    @contextmanager
    def running(self, device: Thing) -> Iterator[None]:
        self.go_and_do("toggle on", device)
        yield
        self.go_and_do("toggle off", device)
