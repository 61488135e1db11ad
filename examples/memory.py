"""A memory of your own: it keeps only what is certain, and recalls what shares most words with the request.

pbp run examples/memory.py:Lessons --model openai:my-model --config continual --setting end-to-end --out runs/lessons
"""

import dataclasses
import re
from typing import Any

import pbp_eval
from pbp_core import Demonstration, Feedback, Observation


class Lessons(pbp_eval.PromptAgent):
    """Shows the model `k` lessons: plans that pleased, answers to questions, and what the user showed."""

    def __init__(self, model: str, k: int = 6, **options: Any) -> None:
        super().__init__(model, **options)
        self.k = k
        self.concurrency = self.model.concurrency  # all its memory is in the object, so each stay can have a copy

    def reset(self) -> None:
        self.lessons: list[str] = []

    def observe(self, event: Demonstration | Feedback) -> None:
        request = f"({event.occasion}) {event.instruction}"
        if isinstance(event, Feedback):
            self.lessons += [f"{request} The user said: {answer}" for _, answer in event.answers]
        if isinstance(event, Demonstration) or event.success:
            self.lessons.append(f"{request} This was right: {', '.join(event.actions or ())}")

    def messages(self, observation: Observation) -> list[dict[str, Any]]:
        wanted = words(observation.instruction or "")
        # The sort is stable, so of two lessons that tie, the later is kept.
        best = sorted(enumerate(self.lessons), key=lambda pair: len(words(pair[1]) & wanted))[-self.k :]
        notes = "\n".join(lesson for _, lesson in sorted(best))
        return super().messages(dataclasses.replace(observation, notes=notes))


def words(text: str) -> set[str]:
    return set(re.findall("[a-z]{4,}", text.lower()))
