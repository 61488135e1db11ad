"""An interactive run's episode, played again turn by turn."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pbp_core.tasks.task import Task
from pbp_core.world.description import describe
from pbp_core.world.steps import Step


class ReplayedTurn(NamedTuple):
    """One reply of the agent, and what came of it.

    `scene` is what the agent was shown, and `changes` are the lines of that which were different afterwards.
    `steps_done` counts the steps of the plan up to the end of this turn.
    """

    reply: str
    step: str
    error: str | None
    answer: str | None  # the person's, to a question
    scene: str
    changes: Sequence[str]
    is_step: bool
    steps_done: int


def replayed(task: Task, plan: Sequence[Step], turns: Sequence[Mapping[str, Any]]) -> Iterator[ReplayedTurn]:
    """`plan` has the steps that were done. Other turns, such as a question or a refused step, change nothing."""
    episode = task.start()
    scene = describe(episode.world)
    for turn in turns:
        position = len(episode.steps)
        is_step = not turn["error"] and position < len(plan) and turn["step"] == str(plan[position])
        if is_step:
            episode.step(plan[position])
        after = describe(episode.world)
        changes = [line for line in after.splitlines() if line not in scene.splitlines()]
        yield ReplayedTurn(
            reply=turn["reply"] or "",
            step=turn["step"],
            error=turn["error"],
            answer=turn.get("answer"),
            scene=scene,
            changes=changes,
            is_step=is_step,
            steps_done=len(episode.steps),
        )
        scene = after
