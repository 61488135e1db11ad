"""Getting an agent's answers to many rows. Every agent takes this one path."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pbp_core.observation import Observation, Stage
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.progress import progress
from pbp_eval.models.base import INTERRUPTED, CallFailedError, CallLog, Model, Reply, Request, parts_of
from pbp_eval.protocol.examiner import Examiner, Prediction, unanswered
from pbp_eval.protocol.simulator import DONE, Simulator
from pbp_eval.runs.record import checksum
from pbp_metric.inputs import key_of

MAX_FAILURES_IN_A_ROW = 12


class _StopError(BaseException):
    """Ends an agent's work on a row. It is no `Exception`, which the agent might catch."""


@dataclass
class Inference:
    """An agent being asked.

    Attributes:
        predictions: Its answers so far, by `key_of`. A row that was interrupted has the `calls` that were paid for.
        save: Is called with each new state of a row.
        save_prompt: Is called with the row, the stage and a record of the first call that was made for them.
    """

    agent: Any
    examiner: Examiner
    predictions: dict[str, Prediction] = field(default_factory=dict)
    save: Callable[[Prediction], None] = lambda prediction: None
    save_prompt: Callable[[Row, Stage, dict[str, Any]], None] = lambda row, stage, prompt: None
    new_log: Callable[[Row, Stage], CallLog] = lambda row, stage: CallLog()
    in_threads: bool = True
    last_failure: str | None = None
    _failures_in_a_row: int = 0
    _stopping: threading.Event = field(default_factory=threading.Event)

    def ask(self, rows: Sequence[Row]) -> None:
        """Asks all that is not yet answered, a stage at a time. A row whose call fails stays unanswered."""
        for stage in self.examiner.stages:
            due = [row for row in rows if self.examiner.next_stage(self._so_far(row)) is stage]
            self._stopping.clear()
            with progress(stage.method, len(due)) as advance:
                self._for_each(partial(self._ask_row, stage, advance), due)

    def first_prompt(self, row: Row, stage: Stage) -> str | None:
        """Returns the checksum of what the agent would now send a model for that row and stage. Nothing is sent."""

        def stop(model: Model, request: Request) -> Reply:
            raise _StopError

        log = CallLog(complete=stop)
        later = self.examiner.stages[self.examiner.stages.index(stage) :]
        earlier = {key: value for key, value in self._so_far(row).items() if key not in [it.answer for it in later]}
        with suppress(_StopError):
            self._answer(row, stage, self.examiner.question(row, earlier), log, lambda: None)
        return _prompt_checksum(log)

    def _so_far(self, row: Row) -> Prediction:
        return self.predictions.get(key_of(row), unanswered(row))

    def _for_each(self, work: Callable[[Row], None], rows: Sequence[Row]) -> None:
        concurrency = getattr(self.agent, "concurrency", 1)
        if type(concurrency) is not int or concurrency < 1:
            raise UserError(f"The agent's `concurrency` is {concurrency!r}. Make it a whole number from 1.")
        if (
            concurrency == 1 or not self.in_threads
        ):  # in this thread, where the agent's connections and its debugger are
            for row in rows:
                work(row)
            return
        try:
            with ThreadPoolExecutor(concurrency) as pool:
                try:
                    # After an error the rows in hand are finished, since they are paid for.
                    futures = [pool.submit(work, row) for row in rows]
                    wait(futures)
                except KeyboardInterrupt:
                    self._stopping.set()
                    INTERRUPTED.set()
                    raise
        finally:
            INTERRUPTED.clear()
        for future in futures:
            future.result()

    def _ask_row(self, stage: Stage, advance: Callable[[int], None], row: Row) -> None:
        if self._stopping.is_set():
            return
        so_far = self._so_far(row)
        log = self.new_log(row, stage)
        log.paid, log.repeat = so_far.get("calls", ()), so_far.get("repeat", 0)

        def save_calls() -> None:
            if len(log.calls) > len(log.paid):
                self.save(so_far | {"calls": list(log.calls)})

        def between_turns() -> None:
            save_calls()
            if self._stopping.is_set():
                raise _StopError

        try:
            reply, turns = self._answer(row, stage, self.examiner.question(row, so_far), log, between_turns)
            self._keep(row, stage, reply, turns, log)
            self._failures_in_a_row = 0
        except _StopError:
            pass
        except CallFailedError as error:
            save_calls()
            self.last_failure = str(error)
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self._stopping.set()
        except BaseException:
            self._stopping.set()
            save_calls()
            raise
        advance(1)

    def _answer(
        self, row: Row, stage: Stage, observation: Observation, log: CallLog, between_turns: Callable[[], None]
    ) -> tuple[Any, list[dict[str, Any]]]:
        """Returns the reply and the record of each turn. Of an episode, the steps that were done are the reply."""
        method = partial(getattr(self.agent, stage.method), observation)
        with log.opened():
            if stage is not Stage.ACT:
                return log.text_of(method), []
            simulator, turns = Simulator.for_playing(row), []
            present_turn = self.examiner.observer.turns(row, simulator)
            while not simulator.is_over:
                between_turns()
                turns.append(play_turn(simulator, log.text_of(partial(method, present_turn()))))
            return simulator.steps, turns

    def _keep(self, row: Row, stage: Stage, reply: Any, turns: list[dict[str, Any]], log: CallLog) -> None:
        prediction = self.examiner.with_reply(row, self._so_far(row), reply)
        prediction.pop("calls", None)
        if turns:
            prediction["turns"] = turns
        usage = dict(log.usage) | ({"frames": sum(log.frames.values())} if log.frames else {})
        served = log.calls[-1]["reply"]["served"] if log.calls else None
        for key, value in {"usage": usage, "served": served, "prompts": _prompt_checksum(log)}.items():
            if value:
                prediction[key] = prediction.get(key, {}) | {stage.answer: value}
        if log.first_call:
            self.save_prompt(row, stage, _describe_call(*log.first_call))
        self.predictions[key_of(row)] = prediction
        self.save(prediction)


def play_turn(simulator: Simulator, reply: Any) -> dict[str, Any]:
    """Returns the turn's record: the `reply`, the `step` that it was read as, any `error`, and any `answer`."""
    if not isinstance(reply, str | None):
        raise UserError(f"`act` returned {str(reply)[:60]!r}. Return one step as text, or `{DONE}`.")
    simulator.step(reply or "")
    step, error = (DONE, None) if simulator.said_done else simulator.history[-1]
    answer = dict(simulator.answers).get(step)
    return {"reply": reply, "step": step, "error": error} | ({"answer": answer} if answer else {})


def _prompt_checksum(log: CallLog) -> str | None:
    if not log.first_call:
        return None
    model, request = log.first_call
    return checksum([model.settings, request.checksum])


def _describe_call(model: Model, request: Request) -> dict[str, Any]:
    messages = [
        {"role": message["role"], "content": "".join(part.get("text", "<image>") for part in parts_of(message))}
        for message in request.messages
    ]
    return {"model": dict(model.settings), "messages": messages}
