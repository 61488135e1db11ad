"""Playing a plan one step at a time."""

from collections.abc import Iterable

from pbp_core.tasks.conditions import Check, Condition, all_hold
from pbp_core.tasks.order import ChoreOrder
from pbp_core.world.preconditions import StepError
from pbp_core.world.primitives import perform
from pbp_core.world.steps import Step
from pbp_core.world.things import World


class Episode:
    """A plan in progress: the world as it is now, with the robot in it, and the steps that led there.

    `chores` are the checks whose order will be asked about.
    """

    def __init__(self, start: World, chores: Iterable[Check] = ()) -> None:
        self.world = start.copy()
        self.steps: list[Step] = []
        self._order = ChoreOrder(chores)

    def step(self, step: Step | str) -> None:
        """Do `step`, or raise `StepError` and change nothing. A string stands for a step that could not be read."""
        if isinstance(step, str):
            raise StepError("this is not one of the primitives")
        perform(self.world, step)
        self.steps.append(step)
        self._order.note(self.world, step)

    def meets(self, condition: Condition) -> bool:
        if condition.after and not self._order.precedes(condition.after, condition.facts):
            return False
        return all_hold(condition.after + condition.facts, self.world)
