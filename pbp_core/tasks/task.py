"""A row's `world`: the initial state and each rival's conditions. Plans are executed against it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pbp_core.support.errors import UserError
from pbp_core.tasks.conditions import Check, Condition, Fact
from pbp_core.tasks.episode import Episode
from pbp_core.world.preconditions import StepError
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

# Format 2 adds `wishes` and `may_ask`. A task that has neither is written in format 1.
WORLD_FORMAT = 2
UNKNOWN = "unknown"  # the kind of a wish that only a question can bring out
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)


class Wish(NamedTuple):
    """One thing that the person wants. Any of the labels in `met_by` meets it, and any of its `rivals` does the job.

    `kind` says how a history shows it, and `held_out` whether `train` lacks it. It is about the `things`.
    """

    label: str
    met_by: Sequence[str]
    rivals: Sequence[str]
    kind: str = ""
    held_out: bool = False
    things: Sequence[str] = ()


@dataclass(frozen=True)
class Failure:
    """The step, counted from 1, at which a plan stopped."""

    number: int
    step: str
    reason: str

    def __str__(self) -> str:
        return f"step {self.number} ({self.step}): {self.reason}"


@dataclass(frozen=True)
class Outcome:
    """What a plan achieved. `met[label]` says which of that rival's conditions hold where it ended or failed."""

    episode: Episode
    failure: Failure | None
    met: Mapping[str, tuple[bool, ...]]

    @property
    def world(self) -> World:
        return self.episode.world

    @property
    def satisfied(self) -> list[str]:
        return [] if self.failure else [label for label, met in self.met.items() if all(met)]

    def progress(self, label: str) -> float:
        return sum(self.met[label]) / len(self.met[label])

    def nearest_way(self, wish: Wish) -> str:
        """The label by which the wish is met, or comes closest to it."""
        return max(wish.met_by, key=self.progress)

    def holds(self, wish: Wish) -> bool:
        return any(all(self.met[label]) for label in wish.met_by)

    def does_the_job(self, wish: Wish) -> bool:
        """Whether the plan runs, and fulfils this part of the request in anyone's way."""
        return not self.failure and any(all(self.met[label]) for label in wish.rivals)


@dataclass(frozen=True)
class Task:
    """A world at its start, and the conditions of each way in which the request could be meant.

    Where things have names of their own, such as `Rubik's cube`, `names` gives each id's. A request that hides several
    wishes lists them, and with `may_ask` the person answers questions about them.
    """

    world: World
    rivals: Mapping[str, Sequence[Condition]]
    names: Mapping[str, str] = field(default_factory=dict)
    wishes: Sequence[Wish] = ()
    may_ask: bool = False

    def wishes_of(self, preference: str) -> Sequence[Wish]:
        """`preference` is that column of the row. Unless the task lists wishes, it is the only one."""
        if not self.wishes and preference not in self.rivals:
            raise UserError(f"The row's world has no conditions for its preference {preference!r}.")
        return self.wishes or [Wish(preference, [preference], list(self.rivals))]

    def start(self) -> Episode:
        ordered = [condition for conditions in self.rivals.values() for condition in conditions if condition.after]
        return Episode(self.world, [chore for condition in ordered for chore in (condition.after, condition.facts)])

    def execute(self, plan: Iterable[Step | str]) -> Outcome:
        """Play `plan` up to its first step that cannot be done. A string stands for a step that could not be read."""
        episode = self.start()
        for number, step in enumerate(plan, 1):
            try:
                episode.step(step)
            except StepError as error:
                return self.outcome(episode, Failure(number, str(step), str(error)))
        return self.outcome(episode)

    def outcome(self, episode: Episode, failure: Failure | None = None) -> Outcome:
        distinct = {condition for conditions in self.rivals.values() for condition in conditions}
        is_met = {condition: episode.meets(condition) for condition in distinct}
        met = {label: tuple(is_met[condition] for condition in conditions) for label, conditions in self.rivals.items()}
        return Outcome(episode, failure, met)

    def to_json(self) -> str:
        """Rivals share many checks, so each is stored once, and a condition is stored as the numbers of its checks."""
        numbers: dict[Check, int] = {}

        def numbered(condition: Condition) -> list[int]:
            return [numbers.setdefault(check, len(numbers)) for check in (condition.facts, condition.after) if check]

        rivals = {label: list(map(numbered, conditions)) for label, conditions in self.rivals.items()}
        things = [thing.to_data() for thing in self.world.things.values()]
        data: dict[str, Any] = {"format": 1, "things": things, "checks": list(numbers), "rivals": rivals}
        if self.names:
            data["names"] = self.names
        if self.wishes:
            data |= {
                "format": WORLD_FORMAT,
                "wishes": [wish._asdict() for wish in self.wishes],
                "may_ask": self.may_ask,
            }
        return _COMPACT.encode(data)

    @classmethod
    def from_json(cls, text: str) -> "Task":
        data = json.loads(text)
        if data["format"] not in range(1, WORLD_FORMAT + 1):
            raise UserError(f"This row's world has format {data['format']}, which needs a newer PbP. Upgrade it.")
        checks = [tuple(map(Fact._make, check)) for check in data["checks"]]
        rivals = {
            label: [Condition(*[checks[number] for number in numbers]) for numbers in conditions]
            for label, conditions in data["rivals"].items()
        }
        world = World(map(Thing.from_data, data["things"]))
        wishes = [Wish(**wish) for wish in data.get("wishes", ())]
        return cls(world, rivals, data.get("names", {}), wishes, data.get("may_ask", False))
