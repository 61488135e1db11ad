"""What the person says after a plan."""

from collections.abc import Mapping, Sequence
from typing import Any

from pbp_core.observation import Feedback
from pbp_core.tasks.harm import harms
from pbp_core.tasks.task import Outcome, Task
from pbp_core.tracks.continual.prior import Detail
from pbp_core.tracks.household.requests import jobs_asked


def feedback_on(row: Mapping[str, Any], outcome: Outcome) -> Feedback:
    """Returns the person's reaction to a plan. It depends on nothing but its arguments.

    A job is judged where the plan ended or failed. One that was done in nobody's way is `undone`, and the person says
    no more of it. One that was done in a rival's way is wrong, and the row's `feedback` decides how much they say.

    Args:
        row: A request of the config `continual`.
        outcome: What came of playing the plan in the row's world.

    Example:
        >>> feedback_on(row, Task.from_json(row["world"]).execute([])).undone
        ('make my tea', 'put the toys away')
    """
    task, jobs = Task.from_json(row["world"]), jobs_asked(row["instruction"])
    is_done = [any(all(outcome.met[label]) for label in wish.rivals) for wish in task.wishes]
    mistaken = [number for number, wish in enumerate(task.wishes) if is_done[number] and not outcome.holds(wish)]
    undone = tuple(job for job, done in zip(jobs, is_done, strict=True) if not done)
    wrong = tuple(jobs[number] for number in mistaken if row["feedback"] != Detail.VAGUE)
    shown = tuple(row["shown"][number] for number in mistaken if row["feedback"] == Detail.SHOWN)
    failure = str(outcome.failure) if outcome.failure else None
    harm = tuple(harms(task, row["preference"], outcome.episode))
    success = not (failure or undone or harm or mistaken)

    said = {
        "Thank you, that is just how I like it.": success,
        f"You got stuck at {failure}.": failure,
        f"You left this undone: {_quoted(undone)}.": undone,
        f"You did harm: {'; '.join(harm)}.": harm,
        "What you finished was done the way I like it.": any(is_done) and not mistaken and not success,
        "Something that you finished was not done the way I like it.": mistaken and not wrong,
        f"This was not done the way I like it: {_quoted(wrong)}.": wrong,
        "Let me show you.": shown,
    }
    return Feedback(
        text=" ".join(sentence for sentence, applies in said.items() if applies),
        position=row["position"],
        instruction=row["instruction"],
        occasion=row["occasion"],
        actions=tuple(map(str, outcome.episode.steps)),
        success=success,
        anything_wrong=bool(mistaken),
        wrong=wrong,
        shown=shown,
        undone=undone,
        failure=failure,
        harms=harm,
    )


def _quoted(jobs: Sequence[str]) -> str:
    return " and ".join(f'"{job}"' for job in jobs)
