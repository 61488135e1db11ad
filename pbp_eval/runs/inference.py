"""Getting an agent's answers to many rows. Every agent takes this one path."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue
from typing import Any

from pbp_core.observation import Answers, Observation, Stage
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.progress import progress
from pbp_core.tracks import track_of
from pbp_eval.models.base import INTERRUPTED, CallFailedError, CallLog, Model, Reply, Request, parts_of
from pbp_eval.protocol.examiner import Examiner, Prediction, unanswered
from pbp_eval.protocol.simulator import DONE, Simulator
from pbp_eval.protocol.stay import Recordings, Stay, feedback_in, units_of, with_feedback
from pbp_eval.runs import agent_memory
from pbp_eval.runs.record import checksum, recorded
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
        recordings: Gives the row of a recording that the person shows during a stay.
        units: The run's rows by `units_of`, from which `first_prompt` learns what went before a row.
    """

    agent: Any
    examiner: Examiner
    predictions: dict[str, Prediction] = field(default_factory=dict)
    save: Callable[[Prediction], None] = lambda prediction: None
    save_prompt: Callable[[Row, Stage, dict[str, Any]], None] = lambda row, stage, prompt: None
    new_log: Callable[[Row, Stage], CallLog] = lambda row, stage: CallLog()
    recordings: Recordings | None = None
    units: Sequence[Sequence[Row]] = ()
    in_threads: bool = True
    last_failure: str | None = None
    _failures_in_a_row: int = 0
    _stopping: threading.Event = field(default_factory=threading.Event)

    def ask(self, rows: Sequence[Row]) -> None:
        """Asks all that is not yet answered, a stage at a time. Stays go side by side, and each in its order.

        A row whose call fails stays unanswered, and so does the rest of its stay.
        """
        for stage in self.examiner.stages:
            due = {key_of(row) for row in rows if self.examiner.next_stage(self._so_far(row)) is stage}
            units = [unit for unit in units_of(rows) if due.intersection(map(key_of, unit))]
            self._stopping.clear()
            with progress(stage.method, len(due)) as advance:
                self._for_each(partial(self._ask_unit, stage, advance), units)

    def first_prompt(self, row: Row, stage: Stage) -> str | None:
        """Returns the checksum of what the agent would now send a model for that row and stage. Nothing is sent."""

        def stop(model: Model, request: Request) -> Reply:
            raise _StopError

        unit = next((unit for unit in self.units if row in unit), [row])
        stay = self._resume(self.agent, unit, unit.index(row))
        log = CallLog(complete=stop)
        later = self.examiner.stages[self.examiner.stages.index(stage) :]
        earlier = {key: value for key, value in self._so_far(row).items() if key not in [it.answer for it in later]}
        with suppress(_StopError):
            self._answer(self.agent, row, stay, self.examiner.question(row, earlier), log, lambda: None)
        return _prompt_checksum(log)

    def _so_far(self, row: Row) -> Prediction:
        return self.predictions.get(key_of(row), unanswered(row))

    def _for_each(self, work: Callable[[Any, Sequence[Row]], None], units: Sequence[Sequence[Row]]) -> None:
        """Calls `work` with an agent and each unit. An agent with a memory never has two units in hand."""
        concurrency = getattr(self.agent, "concurrency", 1)
        if type(concurrency) is not int or concurrency < 1:
            raise UserError(f"The agent's `concurrency` is {concurrency!r}. Make it a whole number from 1.")
        threads = min(concurrency, len(units)) if self.in_threads else 1
        if threads <= 1:  # in this thread, where the agent's connections and its debugger are
            for unit in units:
                work(self.agent, unit)
            return
        remembers = agent_memory.needs_reset(self.agent, track_of(units[0][0]["level"]))
        idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(threads):
            idle.put(agent_memory.copy_of(self.agent) if remembers else self.agent)

        def with_an_agent(unit: Sequence[Row]) -> None:
            agent = idle.get()
            try:
                work(agent, unit)
            finally:
                idle.put(agent)

        try:
            with ThreadPoolExecutor(threads) as pool:
                try:
                    # After an error the rows in hand are finished, since they are paid for.
                    futures = [pool.submit(with_an_agent, unit) for unit in units]
                    wait(futures)
                except KeyboardInterrupt:
                    self._stopping.set()
                    INTERRUPTED.set()
                    raise
        finally:
            INTERRUPTED.clear()
        for future in futures:
            future.result()

    def _ask_unit(self, stage: Stage, advance: Callable[[int], None], agent: Any, unit: Sequence[Row]) -> None:
        if self._stopping.is_set():
            return
        finished = sum(stage.answer in self._so_far(row) for row in unit)
        try:
            stay = self._resume(agent, unit, finished)
            for row in unit[finished:]:
                self._ask_row(agent, row, stay, stage)
                self._failures_in_a_row = 0
                advance(1)
        except _StopError:
            pass
        except CallFailedError as error:
            self.last_failure = str(error)
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                self._stopping.set()
            advance(sum(stage.answer not in self._so_far(row) for row in unit))
        except BaseException:
            self._stopping.set()
            raise

    def _resume(self, agent: Any, unit: Sequence[Row], finished: int) -> Stay | None:
        """Brings the agent's memory, and the stay if this is one, to where they were after `finished` rows."""
        config = unit[0]["level"]
        if agent_memory.needs_reset(agent, track_of(config)):
            agent.reset()
        stay = Stay.begin(config, self.examiner.observer, self.recordings)
        for row in unit[:finished]:
            prediction = self._so_far(row)
            assert stay, "only a stay has several rows"
            if "feedback" not in prediction:
                raise UserError(f"The stored answers of a stay have a gap at {row['id']}. Use another --out.")
            agent_memory.tell_again(agent, stay.add(row, feedback_in(prediction)), prediction)
        return stay

    def _ask_row(self, agent: Any, row: Row, stay: Stay | None, stage: Stage) -> None:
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
            between_turns()
            observation = self.examiner.question(row, so_far)
            reply, turns, answers = self._answer(agent, row, stay, observation, log, between_turns)
            prediction = self.examiner.with_reply(row, so_far, reply) | ({"turns": turns} if turns else {})
            if log.first_call:
                self.save_prompt(row, stage, _describe_call(*log.first_call))
            prompt = _prompt_checksum(log)
            if stay:
                feedback, asked = stay.react(row, reply, answers), len(log.calls)
                prediction = with_feedback(prediction, feedback)
                agent_memory.tell(agent, stay.add(row, feedback), log, save_calls)
                prediction |= {"memory_calls": log.calls[asked:]} if log.calls[asked:] else {}
        except BaseException:
            save_calls()
            raise
        self._keep(row, stage, prediction, prompt, log)

    def _answer(
        self,
        agent: Any,
        row: Row,
        stay: Stay | None,
        observation: Observation,
        log: CallLog,
        between_turns: Callable[[], None],
    ) -> tuple[Any, list[dict[str, Any]], Answers]:
        """Returns the reply, the record of each turn and the person's answers. An episode's reply is its steps."""
        observes = agent_memory.observes(agent)
        if observes:
            agent_memory.tell(agent, observation.demonstrations, log, between_turns)
            observation = replace(observation, demonstrations=())

        def call(answers: Answers, *turn: Any) -> Any:
            shown = stay.show(observation, answers, with_events=not observes) if stay else observation
            return log.text_of(partial(getattr(agent, observation.stage.method), shown, *turn))

        with log.opened():
            if observation.stage is not Stage.ACT:
                answers: Answers = ()
                reply = call(answers)
                while stay and (more := stay.answer(row, reply, answers)):
                    between_turns()
                    answers += more
                    reply = call(answers)
                return reply, [], answers
            simulator, turns = Simulator.for_playing(row, stay.questions_left if stay else None), []
            present_turn = self.examiner.observer.turns(row, simulator)
            while not simulator.is_over:
                between_turns()
                turns.append(play_turn(simulator, call(simulator.answers, present_turn())))
            return simulator.steps, turns, simulator.answers

    def _keep(self, row: Row, stage: Stage, prediction: Prediction, prompt: str | None, log: CallLog) -> None:
        prediction.pop("calls", None)
        usage = dict(log.usage) | ({"frames": sum(log.frames.values())} if log.frames else {})
        served = log.calls[-1]["reply"]["served"] if log.calls else None
        for key, value in {"usage": usage, "served": served, "prompts": prompt}.items():
            if value:
                prediction[key] = prediction.get(key, {}) | {stage.answer: value}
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
    return checksum([recorded(model.settings), request.checksum])


def _describe_call(model: Model, request: Request) -> dict[str, Any]:
    messages = [
        {"role": message["role"], "content": "".join(part.get("text", "<image>") for part in parts_of(message))}
        for message in request.messages
    ]
    return {"model": recorded(model.settings), "messages": messages}
