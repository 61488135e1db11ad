"""The person whom an agent may ask, where a row's task allows it."""

import re
from collections.abc import Sequence

from pbp_core.tasks.task import UNKNOWN, Task, Wish
from pbp_core.world.preconditions import StepError

ASK = "ask about"
_WISHES_FOLLOW = "This is how I like it: "
_QUESTION = re.compile(rf"(?:(?:next|action|step|question|i|\d+) )*{ASK} (?:the )?(.+)")


class Person:
    """Someone who answers by rule: asked about a thing, they state each of their wishes about it."""

    def __init__(self, task: Task, most_questions: int | None = None) -> None:
        self._most_questions = most_questions
        self._wishes = task.wishes
        self._things = [thing for thing in task.world.things.values() if "room" not in thing.traits]
        self._told: list[Wish] = []
        self.answers: list[tuple[str, str]] = []  # each question, with what was said
        # Those that brought up no `unknown` wish for the first time.
        self.needless_questions = 0

    @property
    def questions(self) -> Sequence[str]:
        return [] if self._has_had_enough else [f"{ASK} {thing.id}" for thing in self._things]

    @property
    def _has_had_enough(self) -> bool:
        return len(self.answers) == self._most_questions

    def thing_asked_about(self, words: str) -> str | None:
        """`words` are a line in lower case, with spaces for all but letters and digits. `None` if it is no question."""
        question = _QUESTION.fullmatch(words)
        if not question:
            return None
        if self._has_had_enough:
            raise StepError("no questions are left")
        name = question[1].replace(" ", "_")
        meant = [thing.id for thing in self._things if name in (thing.id, thing.kind)]
        if len(meant) != 1:
            raise StepError(f"ask about one thing, by its id: {name} is none")
        return meant[0]

    def answer(self, thing_id: str) -> None:
        wishes = [wish for wish in self._wishes if thing_id in wish.things]
        if not any(wish.kind == UNKNOWN and wish not in self._told for wish in wishes):
            self.needless_questions += 1
        self._told += wishes
        stated = "; ".join(wish.label for wish in wishes)
        answer = f"{_WISHES_FOLLOW}{stated}." if wishes else f"I have no wishes about {thing_id}."
        self.answers.append((f"{ASK} {thing_id}", answer))


def wishes_stated(answers: Sequence[tuple[str, str]]) -> list[str]:
    """The labels in what a person has said."""
    statements = [answer.removeprefix(_WISHES_FOLLOW) for _, answer in answers if answer.startswith(_WISHES_FOLLOW)]
    return [label for statement in statements for label in statement.removesuffix(".").split("; ")]
