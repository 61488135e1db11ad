"""Planning several wishes: the policy does one job at a time, and its `done` moves on to the next."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple

from baselines.training.apprentice.habits.notes import manner_of, steps_in
from baselines.training.apprentice.habits.requests import Job
from baselines.training.apprentice.planner import Planner, Trajectory, trajectories_of
from baselines.training.apprentice.scene import Choice, Described, SceneReader
from baselines.training.apprentice.symbols import Bags, Vocabulary, words_of
from baselines.training.apprentice.trainer import Trainer
from pbp_core import Observation, Step, kind_of, progress

# In this share of the training jobs it is not told which kinds of thing the way names. So it learns to follow what is
# pointed at, and can follow a way that is new.
NAMES_HIDDEN = 0.5
NO_THING = ""


class Wish(NamedTuple):
    """A job, with the way for each kind of thing that it puts away. Any other job has one way, for `NO_THING`."""

    job: Job
    ways: dict[str, str]


class _Hiding(Vocabulary):
    """Another vocabulary, less the symbols that name one of `kinds`."""

    def __init__(self, whole: Vocabulary, kinds: set[str]) -> None:
        self._whole = whole
        self._is_shown = cache(lambda symbol: kinds.isdisjoint(symbol.split()))

    def bags(self, bags: Iterable[Sequence[str]]) -> Bags:
        return self._whole.bags(list(filter(self._is_shown, bag)) for bag in bags)


class JobReader(SceneReader):
    """A reader that notes which things and steps the wish in hand points at."""

    def __init__(
        self, vocabulary: Vocabulary, start: str, wishes: Sequence[Wish], number: int, plan: Sequence[str]
    ) -> None:
        super().__init__(vocabulary, start, None, None)
        self._wish = wishes[number]
        self.hide(self._wish.ways)  # a thing is put away alike, whatever it is
        self._pending: list[tuple[str, str]] = []
        named_earlier = {word for wish in wishes[:number] for word in wish.ways.get(NO_THING, "").split()}
        handled_earlier = {step.target for step in steps_in(plan)}
        job = self._wish.job
        for name, symbols in self._lasting.items():
            kind = kind_of(name)
            facts = {
                "asked for": re.search(rf"\b{kind.replace('_', ' ')}", job.words),
                "seen in this job": job.topic.share_with(kind) > 0,
                "usual in this job": job.topic.share_with(kind) > 0.9,
                "to be put away": kind in self._wish.ways,
                "named earlier": kind in named_earlier,
                "handled earlier": name in handled_earlier,
            }
            symbols += [fact for fact, holds in facts.items() if holds]

    def hide(self, words: Iterable[str]) -> None:
        """From now on, those of the words that are kinds of thing are left out of what it reads."""
        self._vocabulary = _Hiding(self._vocabulary, set(words).intersection(self._first_of_kind))

    def choice(self, state: str, legal: Sequence[str], history: Sequence[str]) -> Choice:
        placed = {kind_of(step.target) for step in steps_in(history) if step.verb == "place"}
        self._pending = [(kind, way) for kind, way in self._wish.ways.items() if kind not in placed]
        return super().choice(state, legal, history)

    @property
    def _way(self) -> list[str]:
        return self._pending[0][1].split() if self._pending else []

    def _thing_symbols(
        self, things: dict[str, Described], fixtures: dict[str, str], robot: Sequence[str], done: Sequence[Step]
    ) -> dict[str, list[str]]:
        symbols = super()._thing_symbols(things, fixtures, robot, done)
        for name, own in symbols.items():
            own += ["wished"] * (kind_of(name) in self._way)
            own += ["its room is wished"] * (
                kind_of(things[name].holder) in self._way and things[name].role == "fixture"
            )
            own += ["comes next"] * any(kind == kind_of(name) for kind, _ in self._pending[:1])
        return symbols

    def _step_symbols(self, step: Step | None) -> list[str]:
        symbols = super()._step_symbols(step)
        if step:
            symbols += [f"{step.verb} in the manner wished"] * (manner_of(step) in self._way)
            symbols += ["qualifier wished"] * (manner_of(step) in self._way)
            symbols += ["link wished"] * (step.link in self._way)
        return symbols

    def _situation(self, things: dict[str, Described], robot: Sequence[str], done: Sequence[Step]) -> list[str]:
        used = {word for step in done for word in (step.verb, manner_of(step), kind_of(step.other))}
        unused = [f"yet to use {word}" for word in self._way if word not in used]
        left = f"{min(len(self._pending), 2)} left of {len(self._wish.ways) > 1}, {len(self._way)} words"
        return [*super()._situation(things, robot, done), left, *unused[:1]]


class JobPlanner(Planner):
    """A planner that is told one wish at a time."""

    stored_name = "job_planner"

    def fulfil(self, row: Observation, wishes: Sequence[Wish]) -> list[str]:
        simulator = row.simulator()
        plan: list[str] = []
        for reader, wish in _in_turn(simulator, wishes, plan, self.vocabulary):
            plan += self.carry_out(simulator, reader, wish)
        return plan

    @classmethod
    def trained_on(
        cls, rows: Sequence[Observation], stated: Sequence[tuple[list[Wish], list[tuple[str, ...]]]], trainer: Trainer
    ) -> "JobPlanner":
        """`stated` has each row's wishes, and the steps that fulfil each."""
        vocabulary, rng = Vocabulary(), Random(trainer.seed)
        trajectories: list[Trajectory] = []
        with progress("Replaying the plans", len(rows)) as advance:
            for row, (wishes, parts) in zip(rows, stated, strict=True):
                simulator = row.simulator()
                plan: list[str] = []
                in_turn = _in_turn(simulator, wishes, plan, vocabulary)
                for (reader, wish), (_, ways), part in zip(in_turn, wishes, parts, strict=True):
                    if rng.random() < NAMES_HIDDEN:
                        reader.hide(word for way in ways.values() for word in way.split())
                    trajectories += trajectories_of(simulator, reader, wish, part)
                    plan += part
                advance(1)
        planner = cls(symbols=vocabulary.symbols)
        planner.imitate(trajectories, trainer)
        return planner


def _in_turn(
    simulator: Any, wishes: Sequence[Wish], plan: Sequence[str], vocabulary: Vocabulary
) -> Iterator[tuple[JobReader, Bags]]:
    """Yields a reader and the symbols of each wish. The caller does the job, and adds its steps to `plan`."""
    for number, (job, ways) in enumerate(wishes):
        symbols = [f"job {job.topic.name}", f"way in {job.topic.note}"] if NO_THING in ways else ["job of putting away"]
        following = [later.job for later in wishes[number + 1 : number + 2]]
        symbols += [f"then it, in {later.topic.name}" for later in following if "it" in words_of(later.words)]
        symbols += ["then it" for later in following if "it" in words_of(later.words)]
        yield JobReader(vocabulary, simulator.state, wishes, number, plan), vocabulary.bags([symbols])
