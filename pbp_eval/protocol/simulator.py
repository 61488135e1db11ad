"""A scene in which steps can be tried as text. Unless the user is there to be asked, it knows nothing of them."""

import re
from typing import Any

from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.tasks.episode import Episode
from pbp_core.tasks.task import Task
from pbp_core.tracks import track_of
from pbp_core.world.description import describe
from pbp_core.world.idle import without_idle_steps
from pbp_core.world.legal import legal_steps
from pbp_core.world.preconditions import StepError
from pbp_core.world.steps import Step
from pbp_eval.protocol.person import ASK, Person
from pbp_eval.protocol.tool_calls import actions_in
from pbp_metric.parsing.replies import without_reasoning
from pbp_metric.row_score import read_plan_for

DONE = "done"
MAX_ACTION_CHARACTERS = 10_000  # outside any reasoning
QUOTED_CHARACTERS = 200
_NOT_ONE_STEP = f"give exactly one step, or `{DONE}`"
_SAYS_DONE = re.compile(r"(?:(?:next|final|action|step|answer|i am|i m|all|\d+) )*(?:done|stop|end)(?: answer)?")


class Simulator:
    """An episode that takes its steps as text. It ends with `done`, or after `step_limit` tries.

    Only one with a `person` takes questions. Each is a try, too.
    """

    def __init__(self, task: Task, step_limit: int, person: Person | None = None) -> None:
        self._person = person
        self._scene = Task(task.world, rivals={}, names=task.names)
        self._episode = Episode(task.world)
        self._legal: dict[str, Step] | None = None
        self.step_limit = step_limit
        # Each try as it was read, with why it could not be done, or `None`.
        self.history: list[tuple[str, str | None]] = []
        self.said_done = False

    @classmethod
    def of(cls, world: str, config: str) -> "Simulator":
        """`world` is that column of a row."""
        return cls(Task.from_json(world), track_of(config).step_limits[config])

    @classmethod
    def for_playing(cls, row: Row, most_questions: int | None = None) -> "Simulator":
        """The episode itself, and not a look ahead. The person is there, if the row lets them be asked."""
        task = Task.from_json(row["world"])
        person = Person(task, most_questions) if task.may_ask else None
        return cls(task, track_of(row["level"]).step_limits[row["level"]], person)

    @property
    def answers(self) -> tuple[tuple[str, str], ...]:
        """Each question so far, with what the person said."""
        return tuple(self._person.answers) if self._person else ()

    @property
    def question_counts(self) -> dict[str, int]:
        """Empty where nobody can be asked."""
        if not self._person:
            return {}
        return {"questions": len(self._person.answers), "needless_questions": self._person.needless_questions}

    @property
    def illegal_steps(self) -> int:
        return sum(error is not None for _, error in self.history)

    @property
    def state(self) -> str:
        """The world as it is now, in the words of a scene description."""
        return describe(self._episode.world)

    @property
    def legal(self) -> tuple[str, ...]:
        """The steps that can be done now and would change something, any questions, and `done`."""
        questions = self._person.questions if self._person else ()
        return () if self.is_over else (*self._legal_by_text(), *questions, DONE)

    @property
    def steps(self) -> list[str]:
        """Those that were done: the plan so far."""
        return list(map(str, self._episode.steps))

    @property
    def is_over(self) -> bool:
        return self.said_done or len(self.history) >= self.step_limit

    @property
    def purposeful(self) -> list[str]:
        """The legal steps, less `done` and those that serve no request."""
        if self.is_over:
            return []
        legal = list(self._legal_by_text().values())
        last = self._episode.steps[-1] if self._episode.steps else None
        return list(map(str, without_idle_steps(legal, self._episode.world, last, self._episode.taken_from)))

    def step(self, text: Any) -> str | None:
        """Try one step. If it cannot be done nothing changes, and the reason is returned."""
        if self.is_over:
            raise UserError("This episode is over. Start another.")
        if not isinstance(text, str):
            raise UserError(f"An action is one step as text, or `{DONE}`, not a {type(text).__name__}.")
        step: Step | str = text
        try:
            action = text if self._legal and text in self._legal else _action_in(text)
            if self._ask(action):
                return None
            step = self._read(action)
            if step == DONE:
                self.said_done = True
                return None
            self._episode.step(step)
        except StepError as error:
            self.history.append((on_one_line(str(step)), on_one_line(str(error))))
            return self.history[-1][1]
        self.history.append((str(step), None))
        self._legal = None
        return None

    def _ask(self, text: str) -> bool:
        """If `text` is a question, the person answers it. Returns whether it was."""
        thing = self._person.thing_asked_about(_last_words(text)) if self._person else None
        if self._person and thing:
            self._person.answer(thing)
            self.history.append((f"{ASK} {thing}", None))
        return bool(thing)

    def _legal_by_text(self) -> dict[str, Step]:
        if self._legal is None:
            self._legal = {str(step): step for step in legal_steps(self._episode.world)}
        return self._legal

    def _read(self, text: str) -> Step | str:
        if self._legal and text in self._legal:
            return self._legal[text]
        steps = read_plan_for(self._scene, text)
        if not any(isinstance(step, Step) for step in steps) and _SAYS_DONE.fullmatch(_last_words(text)):
            return DONE
        if len(steps) != 1:
            raise StepError(_NOT_ONE_STEP)
        return steps[0]


def on_one_line(text: str) -> str:
    """A model's own words go back into its prompt, so they are kept short and printable."""
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text[:QUOTED_CHARACTERS]).split())


def _action_in(text: str) -> str:
    """Returns the text without its reasoning, and without the tags or the tool call around the action."""
    answer = without_reasoning(text)
    if len(answer) > MAX_ACTION_CHARACTERS:
        raise StepError(f"an action may have at most {MAX_ACTION_CHARACTERS:,} characters")
    action, *others = dict.fromkeys(actions_in(answer))
    if others:
        raise StepError(_NOT_ONE_STEP)
    return action


def _last_words(answer: str) -> str:
    """Those of the last line that has any, however they are dressed."""
    return next(filter(None, map(words_of, reversed(answer.splitlines()))), "")


def words_of(line: str) -> str:
    """Returns a line in lower case, with one space for whatever stands between its letters and digits."""
    return " ".join(re.findall(r"[a-z0-9]+", line.lower()))


def lines_of(reply: str) -> list[str]:
    """Returns the lines of a reply without its reasoning, tags and tool calls. One that is too long has none."""
    answer = without_reasoning(reply)
    return [] if len(answer) > MAX_ACTION_CHARACTERS else "\n".join(actions_in(answer)).splitlines()
