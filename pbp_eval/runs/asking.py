"""Getting one stage's answers from an agent, and into the journal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pbp_core import Observation
from pbp_core.support.errors import UserError
from pbp_core.support.progress import progress
from pbp_core.tasks.task import Task, is_imported
from pbp_eval.protocol.answering import Answer, Baseline
from pbp_eval.protocol.settings import Observer, Row, Setting
from pbp_eval.runs.folder import Prediction
from pbp_metric.parsing.labels import LabelReader
from pbp_metric.parsing.naming import read_named_plan
from pbp_metric.parsing.replies import without_reasoning

METHODS = {"preference": "predict_preference", "actions": "plan"}
FAILURES_IN_A_ROW = 12


@dataclass
class Stages:
    """`done` is what the journal holds, and `note` adds to that."""

    agent: Any
    setting: Setting
    observer: Observer
    reader: LabelReader
    done: dict[str, Prediction]
    note: Callable[[Prediction], None]
    last_failure: str | None = None

    def answer(self, rows: Sequence[Row]) -> None:
        for key in self.setting.answers:
            todo = [row for row in rows if key not in self.done.get(row["id"], {})]
            if key == "actions" and self.setting.predicts:
                todo = [row for row in todo if row["id"] in self.done]
            if todo:
                self._stage(key, todo)

    def _stage(self, key: str, rows: Sequence[Row]) -> None:
        failures = 0
        with progress(METHODS[key], len(rows)) as advance:
            for index, answer in self._answers(key, [self._observation(key, row) for row in rows]):
                failures = failures + 1 if answer.failure else 0
                if answer.failure:
                    self.last_failure = answer.failure
                else:
                    self._keep(rows[index], key, answer)
                if failures == FAILURES_IN_A_ROW:
                    return
                advance(1)

    def _observation(self, key: str, row: Row) -> Observation:
        if key == "preference":
            return self.observer.for_label(row, self.setting)
        told = row if self.setting.label == "true" else self.done.get(row["id"], {})
        return self.observer.for_plan(row, told.get("preference"))

    def _answers(self, key: str, observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        if isinstance(self.agent, Baseline):
            return self.agent.answers(observations)
        # Not `map`, which would take an agent's own StopIteration for the end of the work.
        return enumerate(Answer(getattr(self.agent, METHODS[key])(observation)) for observation in observations)

    def _keep(self, row: Row, key: str, answer: Answer) -> None:
        row_id = row["id"]
        before = self.done.get(row_id, {"id": row_id})
        prediction = before | {
            key: self._parsed(row, key, answer.reply),
            "reply": before.get("reply", {}) | {key: answer.reply},
        }
        if answer.usage:
            prediction["usage"] = before.get("usage", {}) | {key: answer.usage}
        self.done[row_id] = prediction
        self.note(prediction)

    def _parsed(self, row: Row, key: str, reply: Any) -> Any:
        if key == "preference":
            if not isinstance(reply, str | None):
                raise UserError(f"`predict_preference` returned a {type(reply).__name__}. Return text or None.")
            return parsed_label(reply, self.observer, self.reader)
        is_steps = isinstance(reply, list | tuple) and all(isinstance(step, str) for step in reply)
        if not is_steps and not isinstance(reply, str | None):
            raise UserError(f"`plan` returned {str(reply)[:60]!r}. Return text, a list of text, or None.")
        names = Task.from_json(row["world"]).names if is_imported(row["world"]) else {}
        return [str(step) for step in read_named_plan(reply, names)]


def parsed_label(reply: str | None, observer: Observer, reader: LabelReader) -> str | None:
    """Where there is no list of labels, the reply is a summary, and is passed on as it is."""
    return reader.read(reply) if observer.choices else without_reasoning(reply or "") or None
