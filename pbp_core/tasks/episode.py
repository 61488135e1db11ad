"""Playing a plan one step at a time."""

from collections.abc import Iterable, Sequence

from pbp_core.tasks.conditions import Check, Condition, all_hold
from pbp_core.tasks.order import ChoreOrder
from pbp_core.tasks.treatments import TREATING_VERBS, Treatment, treatments_by
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step, why_unreadable
from pbp_core.world.things import World


class Episode:
    """A plan in progress: the world as it is now, with the robot in it, and the steps that led there.

    `chores` are the checks whose order will be asked about.
    """

    def __init__(self, start: World, chores: Iterable[Check] = ()) -> None:
        self.world = start.copy()
        self.steps: list[Step] = []
        self.treatments: list[Treatment] = []
        self.taken_from = ("", "")  # the relation and holder that the thing last picked up had
        self._order = ChoreOrder(chores)

    def step(self, step: Step | str) -> None:
        """Do `step`, or raise `StepError` and change nothing. A string stands for a step that could not be read."""
        if isinstance(step, str):
            raise StepError(why_unreadable(step))
        target = self.world.things.get(step.target)
        place = (target.relation, target.holder) if target else ("", "")
        perform(self.world, step)
        if step.verb == "pick up":
            self.taken_from = place
        self.steps.append(step)
        if step.verb in TREATING_VERBS:
            self.treatments += treatments_by(step, self.world)
        self._order.note(self.world, step)

    def meets(self, condition: Condition) -> bool:
        if condition.after and not self._order.precedes(condition.after, condition.facts):
            return False
        return all_hold(condition.after + condition.facts, self.world)

    def count_done_in_order(self, chores: Sequence[Check]) -> int:
        """How many of the chores, from the first on, are done and were complete before any later one was begun."""
        for position, chore in enumerate(chores):
            later = filter(self._order.is_begun, chores[position + 1 :])
            if not all_hold(chore, self.world) or not all(self._order.precedes(chore, other) for other in later):
                return position
        return len(chores)
