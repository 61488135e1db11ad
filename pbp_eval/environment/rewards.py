"""Rewards for reinforcement learning. They do not go through `evaluate`, whose metrics are not safe in threads."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from pbp_core.observation import Stage
from pbp_core.support.errors import UserError
from pbp_core.tasks.task import Outcome, Task, Wish
from pbp_metric.inputs import ROW_COLUMNS
from pbp_metric.parsing.replies import without_reasoning
from pbp_metric.row_score import RowScore
from pbp_metric.scoring import score_rows

# A success earns 0.5, and up to as much again for its efficiency.
SUCCESS = 0.5
# Any progress in the user's way earns the first, and up to the second more.
OWN_WAY_BEGUN, OWN_WAY_PROGRESS = 0.1, 0.35
# Work that is not in the user's way earns up to the first. A rival's finished way gains up to the second for what it
# shares with the user's. Together they stay below any progress in the user's way.
OTHER_WAY, SHARED_WITH_OWN_WAY = 0.05, 0.04
# What each fault costs. A reward is divided by 1 plus the costs, but for the part that keeps it above a lower rank. A
# full gripper costs more than leaving out the step that empties it could gain in efficiency.
HARM, FULL_GRIPPER, WASTED_TRY = 0.5, 0.25, 0.1
_LONGEST_TAG = 40
_LAST_TAG = re.compile(r"[<\[◁][^<\[◁]+[>\]▷]\Z")
_NEEDED_COLUMNS = ("preference", "actions", "world")


def reward(completions: Sequence[Any], **columns: Any) -> list[float]:
    """Returns a reward from 0 to 1 for each completion. It can be pickled, and is safe in threads.

    It never raises because of what a model wrote. A label earns 1 if it is right, and otherwise 0. A plan that is a
    success earns 0.5 or more, and one that makes progress in this user's way 0.1 or more. A household's request that is
    no success earns the mean over its wishes.

    Each harm costs 0.5, ending with something in the gripper 0.25, and each step that cannot be done or needless
    question 0.1. The reward is divided by 1 plus these costs, except for that first 0.5 or 0.1.

    Progress here is stricter than `preference_progress`, which gives chores in the wrong order 0.6 or more. A chore
    counts only if it and all before it were done in this user's order, and an errand that the request spells out does
    not count.

    Reasoning that was cut off earns 0, whatever drafts it holds. Some chat templates open `<think>` themselves, so that
    the completion has no tag. Under `GRPOTrainer` this function sees that by itself. From a loop of your own, pass
    `prompts=` as the text that the model was given, or as chats together with `tokenizer=` and `completion_ids=`.

    Args:
        completions: Each is a text, or a list of chat messages.
        **columns: Those of `conversations` or of the dataset, each a list with an entry for each completion.

    Example:
        `reward(["wait 10", "move to apple_1"], **chats[:2])`
    """
    for name in _NEEDED_COLUMNS:
        if isinstance(columns.get(name), str | None) or len(columns[name]) != len(completions):
            raise UserError(f"`reward` needs the column `{name}`, as a list with one entry for each completion.")
    stages = columns.get("stage") or [Stage.PLAN] * len(completions)
    rewards = []
    for index, completion in enumerate(completions):
        row = {name: columns[name][index] for name in ROW_COLUMNS if name in columns}
        stage = Stage(stages[index])
        text = "" if _is_cut_off(completion, index, columns) else _text_of(completion)
        [scored] = score_rows([{stage.answer: text}], [row])
        rewards.append(plan_reward(scored, row) if stage is Stage.PLAN else scored.values["accuracy"])
    return rewards


def plan_reward(scored: RowScore, row: Mapping[str, Any], wasted_tries: int = 0) -> float:
    """Returns the reward of a scored plan. `wasted_tries` counts an episode's illegal steps and needless questions."""
    task = Task.from_json(row["world"])
    outcome = task.execute(scored.plan)
    costs = HARM * len(scored.harms) + WASTED_TRY * (wasted_tries + bool(outcome.failure))
    share = 1 / (1 + costs + FULL_GRIPPER * bool(outcome.world.held))
    if scored.values["success"]:
        return SUCCESS + (1 - SUCCESS) * scored.values["efficiency"] * share
    return fmean(_wish_reward(wish, task, outcome, share) for wish in task.wishes_of(row["preference"]))


def _wish_reward(wish: Wish, task: Task, outcome: Outcome, share: float) -> float:
    """`share` is the part of the reward that the plan's faults leave."""
    progress = _own_progress(wish, task, outcome)
    if outcome.does_the_job(wish) and not outcome.holds(wish):
        return (OTHER_WAY + SHARED_WITH_OWN_WAY * progress) * share
    if not progress:
        return OTHER_WAY * max(map(outcome.progress, wish.rivals)) * share
    return OWN_WAY_BEGUN + OWN_WAY_PROGRESS * progress * share


def _own_progress(wish: Wish, task: Task, outcome: Outcome) -> float:
    """The share of the work that was done as only this user wants it: chores count only in this user's order."""
    conditions = task.rivals[outcome.nearest_way(wish)]
    if any(condition.after for condition in conditions):
        chores = [condition.facts for condition in conditions if not condition.after]
        return outcome.episode.count_done_in_order(chores) / len(chores)
    # A stated errand is the same for everyone.
    own = [condition for condition in conditions if not all(condition in task.rivals[rival] for rival in wish.rivals)]
    return sum(map(outcome.episode.meets, own)) / len(own)


def _is_cut_off(completion: Any, index: int, columns: Mapping[str, Any]) -> bool:
    """Returns whether all of the completion is reasoning, even if the prompt has the tag that opens it."""
    prompts = columns.get("prompts")
    prompt, written = prompts[index] if prompts else "", _text_of(completion)
    # TRL passes neither the rendered prompt nor the tokenizer, but its `log_metric` is a method of the trainer.
    trainer = getattr(columns.get("log_metric"), "__self__", None)
    tokenizer = columns.get("tokenizer") or getattr(trainer, "processing_class", None)
    if tokenizer is not None and columns.get("completion_ids"):
        # TRL's text has lost the tags that are special tokens, and all tags where the tokenizer parses responses.
        written = tokenizer.decode(columns["completion_ids"][index], skip_special_tokens=False)
        if not isinstance(prompt, str):
            options = getattr(trainer, "chat_template_kwargs", {})
            prompt = tokenizer.apply_chat_template(prompt, add_generation_prompt=True, tokenize=False, **options)
    last_tag = _LAST_TAG.search(prompt.rstrip()[-_LONGEST_TAG:]) if isinstance(prompt, str) else None
    return not without_reasoning((last_tag[0] if last_tag else "") + written)


def _text_of(completion: Any) -> str:
    """Of a chat, what the assistant said last. Its content may be a list of parts, of which only text counts."""
    if isinstance(completion, str | None):
        return completion or ""
    messages = [completion] if isinstance(completion, Mapping) else completion
    said = [message.get("content") for message in messages if message.get("role", "assistant") == "assistant"]
    content = said[-1] if said else None
    if isinstance(content, str | None):
        return content or ""
    return "\n".join(part["text"] for part in content if part.get("type") == "text")
