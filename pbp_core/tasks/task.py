"""A row's `world`: the initial state and each rival's conditions. Plans are executed against it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pbp_core.support.errors import UserError
from pbp_core.tasks.conditions import Check, Condition, Fact, all_hold
from pbp_core.world.primitives import StepError, perform
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

WORLD_FORMAT = 1
_CARRIERS = frozenset(("on", "in"))
_CHANGE_NOTHING = ("move to", "rotate to")


def is_imported(world: object) -> bool:
    """Without the cost of parsing it."""
    return isinstance(world, str) and '"names":' in world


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
    """`met[label]` says which of that rival's conditions hold at the end, or where execution failed."""

    failure: Failure | None
    met: Mapping[str, tuple[bool, ...]]

    @property
    def satisfied(self) -> list[str]:
        return [] if self.failure else [label for label, met in self.met.items() if all(met)]

    def progress(self, label: str) -> float:
        return sum(self.met[label]) / len(self.met[label])


@dataclass(frozen=True)
class Task:
    """`checks` lists each group of facts once. A condition is a check's index, then that of the one it follows.

    Only an imported scenario has `names`, the free text behind its ids. Its preference is free text too.
    """

    world: World
    checks: Sequence[Check]
    rivals: Mapping[str, Sequence[Sequence[int]]]
    names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, world: World, rivals: Mapping[str, Sequence[Condition]], names: Mapping[str, str] | None = None
    ) -> "Task":
        index: dict[Check, int] = {}
        numbered = {
            label: [[index.setdefault(check, len(index)) for check in condition if check] for condition in conditions]
            for label, conditions in rivals.items()
        }
        return cls(world, list(index), numbered, names or {})

    def to_json(self) -> str:
        things = [thing.to_data() for thing in self.world.things.values()]
        data = {"format": WORLD_FORMAT, "things": things, "checks": self.checks, "rivals": self.rivals}
        return json.dumps(data | ({"names": self.names} if self.names else {}), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Task":
        data = json.loads(text)
        if data["format"] != WORLD_FORMAT:
            raise UserError(f"This row's world has format {data['format']}, which needs a newer PbP. Upgrade it.")
        checks = [tuple(map(Fact._make, check)) for check in data["checks"]]
        return cls(World(map(Thing.from_data, data["things"])), checks, data["rivals"], data.get("names", {}))

    def execute(self, plan: Iterable[Step | str]) -> Outcome:
        """Run `plan` on a copy of the world. A string stands for a step that could not be read."""
        world = self.world.copy()
        timed = {index for rival in self.rivals.values() for pair in rival if len(pair) == 2 for index in pair}
        concerning: dict[str, set[int]] = defaultdict(set)
        for index in timed:
            for fact in self.checks[index]:
                concerning[fact.thing].add(index)
        since: dict[int, int] = {}
        failure = None
        for number, step in enumerate(plan, 1):
            try:
                if isinstance(step, str):
                    raise StepError("this is not one of the primitives")
                perform(world, step)
            except StepError as error:
                failure = Failure(number, str(step), str(error))
                break
            if step.verb not in _CHANGE_NOTHING:
                # Lifting or setting down a plate also moves whatever is on it.
                piled = step.verb in ("pick up", "place") and not _CARRIERS.isdisjoint(world[step.target].traits)
                for index in timed if piled else concerning[step.target] | concerning[step.other]:
                    if all_hold(self.checks[index], world):
                        since.setdefault(index, number)
                    else:
                        since.pop(index, None)
        holds = [all_hold(check, world) for check in self.checks]

        def met(index: int, earlier: int | None = None) -> bool:
            if earlier is None:
                return holds[index]
            return index in since and earlier in since and since[earlier] < since[index]

        return Outcome(failure, {label: tuple(met(*pair) for pair in rival) for label, rival in self.rivals.items()})
