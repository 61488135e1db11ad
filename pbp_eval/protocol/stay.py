"""One person's requests in order: what the agent has been told so far, and how many questions it has left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from pbp_core.observation import Answers, Event, Feedback, Observation
from pbp_core.rows import Row
from pbp_core.tasks.task import Task
from pbp_core.tracks import track_of
from pbp_core.world.preconditions import StepError
from pbp_core.world.steps import Step
from pbp_eval.protocol.examiner import Prediction
from pbp_eval.protocol.observer import Observer
from pbp_eval.protocol.person import Person
from pbp_eval.protocol.simulator import lines_of, on_one_line, words_of
from pbp_eval.tracks import eval_track
from pbp_eval.tracks.base import StayRules
from pbp_metric.row_score import read_plan_for

Recordings = Callable[[str], Row]
_FEEDBACK = TypeAdapter(Feedback)


def units_of(rows: Sequence[Row]) -> list[list[Row]]:
    """Returns the rows in lists that must each be asked in order: a stay in one of its repeats, or else one row."""
    units: dict[object, list[Row]] = {}
    for number, row in enumerate(rows):
        track = track_of(row["level"])
        units.setdefault((track.unit_of(row), row.get("repeat")) if track.sequential else number, []).append(row)
    return list(units.values())


def with_feedback(prediction: Prediction, feedback: Feedback) -> Prediction:
    """Returns the prediction with all that the agent was told of it, questions and answers included."""
    return prediction | {"feedback": _FEEDBACK.dump_python(feedback, mode="json")}


def feedback_in(prediction: Prediction) -> Feedback:
    return _FEEDBACK.validate_python(prediction["feedback"])


@dataclass
class Stay:
    """A stay as far as it has gone. It holds no row, so it knows nothing of the requests to come."""

    rules: StayRules
    observer: Observer
    recordings: Recordings
    events: list[Event] = field(default_factory=list)

    @classmethod
    def begin(cls, config: str, observer: Observer, recordings: Recordings | None) -> "Stay | None":
        """Returns a new stay, or `None` if the config's rows do not follow one another."""
        rules = eval_track(track_of(config)).stay_rules
        if not rules:
            return None
        assert recordings, "a stay needs the recordings that its person shows"
        return cls(rules, observer, recordings)

    @property
    def reactions(self) -> list[Feedback]:
        return [event for event in self.events if isinstance(event, Feedback)]

    @property
    def questions_left(self) -> int:
        """How many questions were left when the request in hand began."""
        return self.rules.questions - sum(len(feedback.answers) for feedback in self.reactions)

    def show(self, observation: Observation, answers: Answers = (), *, with_events: bool = True) -> Observation:
        """Returns the observation of the request in hand, after the questions in `answers` were asked about it."""
        return replace(
            observation,
            position=len(self.reactions),
            events=tuple(self.events) if with_events else (),
            answers=answers,
            questions_left=self.questions_left - len(answers),
        )

    def answer(self, row: Row, reply: Any, answers: Answers) -> Answers:
        """Returns the answers to a reply that has questions and no step, while any are left. Any other is a plan.

        A question about no thing of the scene is spent too, so that a request is never put again without end.
        """
        text = "\n".join(map(str, reply)) if isinstance(reply, list | tuple) else reply
        left = self.questions_left - len(answers)
        if not left or not isinstance(text, str) or "ask" not in text.lower():
            return ()
        task = Task.from_json(row["world"])
        person, others = Person(task), []
        for line in dict.fromkeys(lines_of(text)):
            try:
                if thing := person.thing_asked_about(words_of(line)):
                    person.answer(thing)
                else:
                    others.append(line)
            except StepError as error:
                person.answers.append((on_one_line(line), f"Please {on_one_line(str(error))}."))
        has_steps = any(isinstance(step, Step) for step in read_plan_for(task, "\n".join(others)))
        return () if has_steps else tuple(dict.fromkeys(person.answers))[:left]

    def react(self, row: Row, reply: Any, answers: Answers) -> Feedback:
        """Returns what the person says of a plan, which is read as the metric reads it."""
        task = Task.from_json(row["world"])
        plan = [on_one_line(step) if isinstance(step, str) else step for step in read_plan_for(task, reply)]
        return replace(self.rules.feedback(row, task.execute(plan)), answers=answers)

    def add(self, row: Row, feedback: Feedback) -> list[Event]:
        """Ends the request in hand. Returns the new events: the feedback, and then each recording that it shows."""
        shown = [self.observer.demonstration(row, self.recordings(name), feedback.occasion) for name in feedback.shown]
        self.events += [feedback, *shown]
        return [feedback, *shown]
