"""Agents for the continual track that plan perfectly, and differ in what they learn from the person.

None keeps a memory: each reads the observation's `events` afresh.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from generation.planning.planner import feasible
from generation.tracks.household.instances import plan_in_ways
from pbp_core.observation import Answers, Event, Feedback, Observation, Turn
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Window
from pbp_core.preferences.recognition import shown_for_each_kind
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.continual.prior import prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.occasions import OCCASIONS
from pbp_core.tracks.household.requests import jobs_asked, topics_asked
from pbp_core.world.description import read_description
from pbp_eval.protocol.person import ASK, wishes_stated
from pbp_eval.protocol.simulator import DONE
from pbp_eval.tracks.continual.beliefs import Beliefs, Clue, Moment
from pbp_eval.tracks.household.agents import HouseholdChance, subject_of
from pbp_eval.tracks.reference import Empty, Reference


class Choice(NamedTuple):
    """The way in which an agent would do a job, and how much it wishes to ask first. At 0 or less it does not ask."""

    way: Preference
    doubt: float


class Guess(Reference):
    """The agent that learns nothing. It asks about each job of the shortest requests, where questions gain most."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(household_catalogue().catalogue)
        self._reply = lru_cache(maxsize=1)(self._question_or_plan)  # an episode needs the same plan at every step

    def plan(self, observation: Observation) -> str | list[str]:
        return self._reply(observation)

    def act(self, observation: Observation, turn: Turn) -> str:
        """Asks its questions first, and then plays its plan."""
        reply = self._reply(observation)
        return reply if isinstance(reply, str) else [*reply, DONE][len(turn.history) - len(turn.answers)]

    def choose(
        self, possible: Mapping[Topic, Sequence[Preference]], clues: Sequence[Clue], now: Moment, rng: Random
    ) -> list[Choice]:
        """Returns a choice for each topic of the request, among the ways that are possible in the home."""
        return [Choice(rng.choice(ways), len(possible) == min(prior().jobs)) for ways in possible.values()]

    def _question_or_plan(self, observation: Observation) -> str | list[str]:
        world = read_description(self.catalogue, observation.scene_description or "")
        topics = topics_asked(observation.instruction or "")
        possible = {topic: [way for way in topic.preferences if feasible(world, way)] for topic in topics}
        now = Moment(observation.position or 0, OCCASIONS[observation.occasion or ""])
        told = _ways_told(observation.answers)
        clues = [*clues_in(observation.events), Clue(now, told, wanted=True)]
        choices = self.choose(possible, clues, now, self.rng(observation))
        by_topic = {choice.way.topic: choice for choice in choices} | {way.topic: Choice(way, 0) for way in told}
        least_sure = max(by_topic.values(), key=lambda choice: choice.doubt)
        if observation.questions_left and least_sure.doubt > 0:
            return f"{ASK} {subject_of(least_sure.way.topic, world)}"
        # Steps name a window's room only on entering it. Windows come first, so that the way can be read later.
        ways = sorted((choice.way for choice in by_topic.values()), key=lambda way: not isinstance(way.goal, Window))
        return [str(step) for step in plan_in_ways(world, list(map(Way, ways)))]


class Latest(Guess):
    """The agent that does what last pleased, and tries another way after a complaint about that job.

    It learns nothing from a complaint that could be about several. It asks about jobs that it has never had right.
    """

    def choose(
        self, possible: Mapping[Topic, Sequence[Preference]], clues: Sequence[Clue], now: Moment, rng: Random
    ) -> list[Choice]:
        choices = []
        for ways in possible.values():
            in_turn, ever_right = rng.sample(ways, len(ways)), False
            for clue in clues:
                for way in [] if clue.is_vague else set(clue.ways).intersection(ways):
                    in_turn.remove(way)
                    in_turn.insert(0 if clue.wanted else len(in_turn), way)
                    ever_right |= clue.wanted
            choices.append(Choice(in_turn[0], not ever_right))
        return choices


class Bayes(Guess):
    """The agent that follows the likeliest way under the declared prior. It asks where even that is unlikely."""

    SURE_ENOUGH = 0.5

    def choose(
        self, possible: Mapping[Topic, Sequence[Preference]], clues: Sequence[Clue], now: Moment, rng: Random
    ) -> list[Choice]:
        beliefs, choices = Beliefs(clues, possible), []
        for ways in possible.values():
            # Equal chances must stay equal, whatever order a platform adds them up in.
            chances = {way: round(beliefs.chance(way, now), 6) for way in ways}
            likeliest = max(ways, key=chances.__getitem__)
            choices.append(Choice(likeliest, self.SURE_ENOUGH - chances[likeliest]))
        return choices


def clues_in(events: Sequence[Event]) -> Iterator[Clue]:
    """Yields what the events tell of the person's ways, in order of time. A recording follows its feedback."""
    for event in events:
        if isinstance(event, Feedback):
            moment = Moment(event.position, OCCASIONS[event.occasion])
            yield from _clues_in_feedback(event, moment)
        else:
            yield Clue(moment, tuple(_ways_followed(event.instruction or "", event.actions or ()).values()), True)


def _clues_in_feedback(feedback: Feedback, moment: Moment) -> Iterator[Clue]:
    told = _ways_told(feedback.answers)
    yield Clue(moment, told, True)
    followed = _ways_followed(feedback.instruction, feedback.actions)
    if feedback.anything_wrong and not feedback.wrong:
        yield Clue(moment, tuple(way for way in followed.values() if way not in told), False)
    else:
        yield from (Clue(moment, (way,), job not in feedback.wrong) for job, way in followed.items())


def _ways_told(answers: Answers) -> tuple[Preference, ...]:
    return tuple(household_catalogue().catalogue.preferences[label] for label in wishes_stated(answers))


@lru_cache(maxsize=1 << 12)
def _ways_followed(instruction: str, actions: tuple[str, ...]) -> dict[str, Preference]:
    """Returns the way in which the steps do each job of the request. They must finish every job."""
    followed = {}
    for job, topic in zip(jobs_asked(instruction), topics_asked(instruction), strict=True):
        [followed[job]] = set(shown_for_each_kind(household_catalogue().catalogue, topic, actions).values())
    return followed


AGENTS: dict[str, type[Reference]] = {
    "empty": Empty,
    "random": HouseholdChance,
    "guess": Guess,
    "latest": Latest,
    "bayes": Bayes,
}
