"""The order in which chores are done."""

from collections import defaultdict
from collections.abc import Iterable

from pbp_core.tasks.conditions import Check, all_hold
from pbp_core.world.steps import Step
from pbp_core.world.things import World


class ChoreOrder:
    """A record of when each chore was done, kept step by step. A chore is given as the check that it must pass."""

    def __init__(self, chores: Iterable[Check]) -> None:
        self._chores = set(chores)
        self._chores_about: dict[str, set[Check]] = defaultdict(set)
        for chore in self._chores:
            for fact in chore:
                self._chores_about[fact.thing].add(chore)
        self._steps_noted = 0
        self._done_at: dict[Check, int] = {}

    def note(self, world: World, step: Step) -> None:
        """`step` has just been done in `world`."""
        self._steps_noted += 1
        for chore in self._affected_by(world, step):
            if all_hold(chore, world):
                self._done_at.setdefault(chore, self._steps_noted)
            else:
                self._done_at.pop(chore, None)

    def precedes(self, first: Check, later: Check) -> bool:
        """Whether both chores are done, and in this order."""
        return first in self._done_at and later in self._done_at and self._done_at[first] < self._done_at[later]

    def _affected_by(self, world: World, step: Step) -> set[Check]:
        if step.verb in ("move to", "rotate to"):
            return set()
        # Lifting or setting down a plate also moves whatever is on it.
        if step.verb in ("pick up", "place") and world[step.target].is_receptacle:
            return self._chores
        return self._chores_about[step.target] | self._chores_about[step.other]
