"""The order in which chores are done."""

from collections.abc import Iterable

from pbp_core.tasks.conditions import Check, Fact, all_hold
from pbp_core.world.steps import Step
from pbp_core.world.things import World

# Each of these changes nothing that a chore asks about.
_NO_PROGRESS = frozenset(("move to", "rotate to", "pick up", "open", "close", "toggle on", "toggle off"))


class ChoreOrder:
    """A record of when each chore was first begun and first complete, kept step by step.

    A chore is given as the facts that hold once it is done, and it is begun when any one of them holds. So fetching
    things early is free, and neither saving a chore's last piece nor doing a piece again changes the order.
    """

    def __init__(self, chores: Iterable[Check]) -> None:
        self._facts_about: dict[str, list[tuple[Fact, Check]]] = {}
        for chore in set(chores):
            for fact in chore:
                self._facts_about.setdefault(fact.thing, []).append((fact, chore))
        self._steps_noted = 0
        self._begun_at: dict[Check, int] = {}
        self._complete_at: dict[Check, int] = {}

    def note(self, world: World, step: Step) -> None:
        """`step` has just been done in `world`."""
        self._steps_noted += 1
        if step.verb in _NO_PROGRESS:
            return
        # Setting down a plate also sets down whatever is on it.
        may_carry_others = step.verb == "place" and world[step.target].is_receptacle
        for thing_id in self._facts_about if may_carry_others else (step.target, step.other):
            for fact, chore in self._facts_about.get(thing_id, ()):
                if chore not in self._complete_at and fact.holds(world):
                    self._begun_at.setdefault(chore, self._steps_noted)
                    if all_hold(chore, world):
                        self._complete_at[chore] = self._steps_noted

    def is_begun(self, chore: Check) -> bool:
        return chore in self._begun_at

    def precedes(self, first: Check, later: Check) -> bool:
        """Whether `first` was complete before `later` was begun. Either may have been undone since."""
        if first not in self._complete_at or later not in self._begun_at:
            return False
        return self._complete_at[first] < self._begun_at[later]
