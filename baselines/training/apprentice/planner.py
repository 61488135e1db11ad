"""Planning: a policy that imitates the reference plans, and then plays in the simulator."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import nn

from baselines.training.apprentice.layers import Network
from baselines.training.apprentice.policy import Policy
from baselines.training.apprentice.scene import Choice, SceneReader
from baselines.training.apprentice.symbols import Bags, Vocabulary, preference_symbols, request_symbols
from baselines.training.apprentice.trainer import Trainer
from pbp_core import Observation, progress

DONE = "done"
STATES_A_LESSON = 4
LESSONS_A_BATCH = 16
RATE = 4e-3


class Trajectory(NamedTuple):
    """Some states of one training row, each with the place of the reference's step among the legal ones."""

    wish: Any
    choices: Sequence[Choice]
    answers: Sequence[int]


class Planner(Network):
    """The second of the two stages: it is told the request and a preference."""

    stored_name = "planner"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.policy = Policy(len(arguments["symbols"]))

    @staticmethod
    def told(row: Observation) -> str | None:
        return row.preference

    @staticmethod
    def wish_of(row: Observation, vocabulary: Vocabulary) -> Bags:
        return vocabulary.bags([request_symbols(row.instruction) + preference_symbols(row.preference)])

    def wish_vectors(self, wishes: Sequence[Any]) -> Any:
        return self.policy.embed(Bags.joined(wishes))

    def play(self, row: Observation, wish: Any) -> list[str]:
        simulator = row.simulator()
        reader = SceneReader(self.vocabulary, simulator.state, row.instruction, self.told(row))
        return self.carry_out(simulator, reader, wish, may_be_empty=False)

    def carry_out(self, simulator: Any, reader: SceneReader, wish: Any, *, may_be_empty: bool = True) -> list[str]:
        """It takes the best step that it has not yet taken in the same state, until that is `done`."""
        wish_vector = self.wish_vectors([wish])
        plan: list[str] = []
        tried = set() if may_be_empty else {(simulator.state, DONE)}
        while legal := simulator.legal:
            state = simulator.state
            scores = self.policy([reader.choice(state, legal, plan)], wish_vector)[0]
            ranked = (legal[place] for place in scores.argsort(descending=True, stable=True).tolist())
            step = next(step for step in ranked if (state, step) not in tried)
            if step == DONE:
                break
            tried.add((state, step))
            simulator.step(step)
            plan.append(step)
        return plan

    def imitate(self, trajectories: Sequence[Trajectory], trainer: Trainer, slow: Sequence[Any] = ()) -> None:
        def loss_of(batch: list[Trajectory]) -> Any:
            counts = torch.tensor([len(trajectory.choices) for trajectory in batch], device=self.device)
            wishes = self.wish_vectors([trajectory.wish for trajectory in batch]).repeat_interleave(counts, dim=0)
            scores = self.policy([choice for trajectory in batch for choice in trajectory.choices], wishes)
            answers = [answer for trajectory in batch for answer in trajectory.answers]
            return nn.functional.cross_entropy(scores, torch.tensor(answers, device=self.device))

        trainer.train(self, trajectories, loss_of, LESSONS_A_BATCH, RATE, slow=slow)

    @classmethod
    def trained(cls, rows: Sequence[Observation], plans: Sequence[Sequence[str]], trainer: Trainer) -> "Planner":
        vocabulary = Vocabulary()
        trajectories = cls.trajectories(rows, plans, [cls.wish_of(row, vocabulary) for row in rows], vocabulary)
        planner = cls(symbols=vocabulary.symbols)
        planner.imitate(trajectories, trainer)
        return planner

    @classmethod
    def trajectories(
        cls, rows: Sequence[Observation], plans: Sequence[Sequence[str]], wishes: Sequence[Any], vocabulary: Vocabulary
    ) -> list[Trajectory]:
        trajectories = []
        with progress("Replaying the plans", len(rows)) as advance:
            for row, plan, wish in zip(rows, plans, wishes, strict=True):
                simulator = row.simulator()
                reader = SceneReader(vocabulary, simulator.state, row.instruction, cls.told(row))
                trajectories += trajectories_of(simulator, reader, wish, plan)
                advance(1)
        return trajectories


def trajectories_of(simulator: Any, reader: SceneReader, wish: Any, plan: Sequence[str]) -> list[Trajectory]:
    """Plays the plan. Its states are dealt among several trajectories, so that a batch draws on many rows."""
    choices, answers = [], []
    for number, step in enumerate([*plan, DONE]):
        legal = simulator.legal
        choices.append(reader.choice(simulator.state, legal, plan[:number]))
        answers.append(legal.index(step))
        if step != DONE:
            simulator.step(step)
    count = math.ceil(len(choices) / STATES_A_LESSON)
    return [Trajectory(wish, choices[first::count], answers[first::count]) for first in range(count)]
