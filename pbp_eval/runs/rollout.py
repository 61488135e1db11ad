"""Interactive runs: the agent gives one step, sees what happened, and goes on."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pbp_core.observation import Observation, Turn, with_picture
from pbp_core.support.errors import UserError
from pbp_eval.protocol.answering import Answer, Baseline
from pbp_eval.protocol.prompts import TurnObservation
from pbp_eval.protocol.simulator import DONE, Simulator
from pbp_eval.runs.footage import RunCamera


@dataclass
class Rollout:
    """One row's episode, with a record of each turn: the `reply`, the `step` that it was read as, and any `error`.

    A question's turn also has the person's `answer`.
    """

    observation: Observation
    simulator: Simulator
    camera: RunCamera | None = None
    turns: list[dict[str, Any]] = field(default_factory=list)

    @property
    def turn(self) -> Turn:
        turn = Turn(self.simulator.state, self.simulator.legal, tuple(self.simulator.history), self.simulator.answers)
        return with_picture(partial(self.camera.picture, self.simulator.steps), turn) if self.camera else turn

    def play(self, answer: Answer) -> None:
        if not isinstance(answer.reply, str | None):
            raise UserError(f"`act` returned {str(answer.reply)[:60]!r}. Return one step as text, or `{DONE}`.")
        self.simulator.step(answer.reply or "")
        step, error = (DONE, None) if self.simulator.said_done else self.simulator.history[-1]
        extras = {"answer": dict(self.simulator.answers).get(step), "usage": answer.usage, "served": answer.served}
        present = {key: value for key, value in extras.items() if value}
        self.turns.append({"reply": answer.reply, "step": step, "error": error, **present})

    def replay(self, turns: Sequence[Mapping[str, Any]]) -> None:
        for turn in turns:
            if not self.simulator.is_over:
                self.play(Answer(turn["reply"], turn.get("usage", {}), served=turn.get("served", {})))

    def as_answer(self) -> Answer:
        """The steps that were done are the agent's plan."""
        usage: Counter[str] = Counter()
        for turn in self.turns:
            usage.update(turn.get("usage", {}))
        return Answer(self.simulator.steps, usage, served=self.turns[-1].get("served", {}), turns=self.turns)


def play(agent: Any, games: Sequence[Rollout], after_turn: Callable[[int], None]) -> Iterator[tuple[int, Answer]]:
    """Each game's position and answer, once it is over. A game whose call fails is given up, with that failure.

    A baseline plays several games at once, a turn of each at a time. Any other agent finishes one game before the next,
    so it may remember its earlier turns.
    """
    at_once = agent.games_at_once if isinstance(agent, Baseline) else 1
    waiting, playing = deque(range(len(games))), list[int]()
    while waiting or playing:
        while waiting and len(playing) < at_once:
            playing.append(waiting.popleft())
        due = [index for index in playing if not games[index].simulator.is_over]
        for position, answer in _next_steps(agent, [games[index] for index in due]):
            index = due[position]
            if answer.failure:
                playing.remove(index)
                yield index, answer
            else:
                games[index].play(answer)
                after_turn(index)
        for index in [index for index in playing if games[index].simulator.is_over]:
            playing.remove(index)
            games[index].camera = None  # or a run would hold the motion of all its rows
            yield index, games[index].as_answer()


def _next_steps(agent: Any, games: Sequence[Rollout]) -> Iterator[tuple[int, Answer]]:
    if games and isinstance(agent, Baseline):
        return agent.answers([TurnObservation.of(game.observation, game.turn) for game in games])
    return enumerate(Answer(agent.act(game.observation, game.turn)) for game in games)
