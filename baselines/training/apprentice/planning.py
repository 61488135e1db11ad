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
from baselines.training.apprentice.workshop import Workshop
from pbp_core import Observation, progress

DONE = "done"
STATES_A_LESSON = 4
LESSONS_A_BATCH = 16
RATE = 4e-3


class Lesson(NamedTuple):
    """Some states of one training row, each with the place of the reference's step among the legal ones."""

    wish: Any
    choices: Sequence[Choice]
    answers: Sequence[int]


class Planner(Network):
    """The second of the two stages: it is told the request and a preference."""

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
        """It takes the best step that it has not yet taken in the same state, until that is `done`."""
        simulator = row.simulator()
        reader = SceneReader(self.vocabulary, simulator.state, row.instruction, self.told(row))
        wish_vector = self.wish_vectors([wish])
        plan: list[str] = []
        tried = {(simulator.state, DONE)}  # a plan has at least one step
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

    def imitate(self, lessons: Sequence[Lesson], workshop: Workshop, slow: Sequence[Any] = ()) -> None:
        def loss_of(batch: list[Lesson]) -> Any:
            counts = torch.tensor([len(lesson.choices) for lesson in batch], device=self.device)
            wishes = self.wish_vectors([lesson.wish for lesson in batch]).repeat_interleave(counts, dim=0)
            scores = self.policy([choice for lesson in batch for choice in lesson.choices], wishes)
            answers = [answer for lesson in batch for answer in lesson.answers]
            return nn.functional.cross_entropy(scores, torch.tensor(answers, device=self.device))

        workshop.train(self, lessons, loss_of, LESSONS_A_BATCH, RATE, slow=slow)

    @classmethod
    def trained(cls, rows: Sequence[Observation], plans: Sequence[Sequence[str]], workshop: Workshop) -> "Planner":
        vocabulary = Vocabulary()
        lessons = cls.lessons(rows, plans, [cls.wish_of(row, vocabulary) for row in rows], vocabulary)
        planner = cls(symbols=vocabulary.symbols)
        planner.imitate(lessons, workshop)
        return planner

    @classmethod
    def lessons(
        cls, rows: Sequence[Observation], plans: Sequence[Sequence[str]], wishes: Sequence[Any], vocabulary: Vocabulary
    ) -> list[Lesson]:
        """Each plan's states are dealt among several lessons, so that a batch draws on many rows."""
        lessons = []
        with progress("Replaying the plans", len(rows)) as advance:
            for row, plan, wish in zip(rows, plans, wishes, strict=True):
                simulator = row.simulator()
                reader = SceneReader(vocabulary, simulator.state, row.instruction, cls.told(row))
                choices, answers = _replay(simulator, reader, plan)
                count = math.ceil(len(choices) / STATES_A_LESSON)
                lessons += [Lesson(wish, choices[first::count], answers[first::count]) for first in range(count)]
                advance(1)
        return lessons


def _replay(simulator: Any, reader: SceneReader, plan: Sequence[str]) -> tuple[list[Choice], list[int]]:
    choices, answers = [], []
    for number, step in enumerate([*plan, DONE]):
        legal = simulator.legal
        choices.append(reader.choice(simulator.state, legal, plan[:number]))
        answers.append(legal.index(step))
        simulator.step(step)
    return choices, answers
