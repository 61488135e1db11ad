"""Getting an agent's answers to many rows, a stage at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pbp_core.observation import Observation, Stage
from pbp_core.rows import Row
from pbp_core.support.progress import progress
from pbp_eval.protocol.answering import Answer, Baseline
from pbp_eval.protocol.examiner import Examiner, Prediction
from pbp_eval.protocol.settings import AnswerProtocol
from pbp_eval.protocol.simulator import Simulator
from pbp_eval.runs.footage import RunCamera
from pbp_eval.runs.rollout import Rollout, play

MAX_FAILURES_IN_A_ROW = 12


@dataclass
class Inference:
    """An agent being asked. `predictions` are its answers so far, by id, and `save` is called with each new one."""

    agent: Any
    examiner: Examiner
    predictions: dict[str, Prediction] = field(default_factory=dict)
    save: Callable[[Prediction], None] = lambda prediction: None
    camera_for: Callable[[Row], RunCamera | None] = lambda row: None
    last_failure: str | None = None

    def ask(self, rows: Sequence[Row]) -> None:
        """Ask all that is not yet answered. A row whose call fails is left as it was."""
        for stage in self.examiner.stages:
            due = [row for row in rows if self.examiner.next_stage(self._answered_so_far(row)) is stage]
            if due:
                self._ask_stage(stage, due)

    def _answered_so_far(self, row: Row) -> Prediction:
        return self.predictions.get(row["id"], {})

    def _ask_stage(self, stage: Stage, rows: Sequence[Row]) -> None:
        observations = [self.examiner.question(row, self._answered_so_far(row)) for row in rows]
        failures_in_a_row = 0
        with progress(stage.method, len(rows)) as advance:
            for index, answer in self._answers(stage, rows, observations):
                if answer.failure:
                    self.last_failure = answer.failure
                    failures_in_a_row += 1
                else:
                    self._keep(rows[index], stage, answer)
                    failures_in_a_row = 0
                if failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                    return
                advance(1)

    def _answers(
        self, stage: Stage, rows: Sequence[Row], observations: Sequence[Observation]
    ) -> Iterator[tuple[int, Answer]]:
        if stage is Stage.ACT:
            return self._play(rows, observations)
        if isinstance(self.agent, Baseline):
            return self.agent.answers(observations)
        method = getattr(self.agent, stage.method)
        # Not `map`, which would take an agent's own StopIteration for the end of the work.
        return enumerate(Answer(method(observation)) for observation in observations)

    def _play(self, rows: Sequence[Row], observations: Sequence[Observation]) -> Iterator[tuple[int, Answer]]:
        """A baseline remembers nothing between turns, so it can resume in mid-game. Any other agent starts it anew."""
        games = [
            Rollout(observation, Simulator.for_playing(row), self.camera_for(row))
            for row, observation in zip(rows, observations, strict=True)
        ]
        if not isinstance(self.agent, Baseline):
            return play(self.agent, games, after_turn=lambda index: None)
        for row, game in zip(rows, games, strict=True):
            game.replay(self._answered_so_far(row).get("turns", ()))

        def save_turns(index: int) -> None:
            row = rows[index]
            self.save({"id": row["id"], "reply": {}} | self._answered_so_far(row) | {"turns": games[index].turns})

        return play(self.agent, games, save_turns)

    def _keep(self, row: Row, stage: Stage, answer: Answer) -> None:
        prediction = self.examiner.with_reply(row, self._answered_so_far(row), answer.reply)
        if answer.usage:
            prediction["usage"] = prediction.get("usage", {}) | {stage.answer: answer.usage}
        if answer.served:
            prediction["served"] = prediction.get("served", {}) | {stage.answer: answer.served}
        if answer.turns:
            prediction["turns"] = answer.turns
        if self.examiner.protocol is not AnswerProtocol.FREE:
            prediction["protocol"] = self.examiner.protocol
        self.predictions[row["id"]] = prediction
        self.save(prediction)
