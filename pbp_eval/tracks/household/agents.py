"""Agents for the household track that plan perfectly, and differ in what they make of the history."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from generation.planning.planner import feasible
from generation.tracks.household.instances import plan_in_ways
from pbp_core import Observation, Turn
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.chores import chore_subjects
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.history import History
from pbp_core.tracks.household.occasions import OCCASIONS, Occasion
from pbp_core.tracks.household.requests import topics_asked
from pbp_core.world.description import read_description
from pbp_core.world.things import World
from pbp_eval.protocol.person import ASK, wishes_stated
from pbp_eval.protocol.simulator import DONE
from pbp_eval.tracks.reference import COMMON_AGENTS, Chance, Reference


class HouseholdChance(Chance):
    """The agent that gives well-formed steps on random things of the scene."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(household_catalogue().catalogue)


class HouseholdGuess(Reference):
    """The agent that does each job in a random way. It ignores what it is told of the preference."""

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(household_catalogue().catalogue)
        self._game: tuple[Observation, tuple[str, ...], list[str]] | None = None

    def predict_preference(self, observation: Observation) -> str:
        return "; ".join(way.label for way in self._ways(observation, told=()))

    def plan(self, observation: Observation) -> list[str]:
        return self._plan(observation, told=(observation.preference or "").split("; "))

    def act(self, observation: Observation, turn: Turn) -> str:
        """It asks all its questions first, and then plays its plan."""
        told = (*(observation.preference or "").split("; "), *wishes_stated(turn.answers))
        if len(turn.history) == len(turn.answers):
            for question in self._questions(observation, told):
                if question in turn.legal:
                    return question
        if not self._game or self._game[:2] != (observation, told):
            self._game = observation, told, self._plan(observation, told)
        _, _, plan = self._game
        return [*plan, DONE][len(turn.history) - len(turn.answers)]

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        """The way that the history calls for, if this agent sees one."""
        return None

    def heeded(self, topic: Topic, told: Sequence[str]) -> Way | None:
        """The way that the agent was told, if it listens."""
        return None

    def asks_about(self, topic: Topic, history: History, now: Occasion) -> bool:
        return False

    def guessed(self, rivals: Sequence[Preference], observation: Observation) -> Preference:
        return Random(f"{self.rng(observation).random()}/{rivals[0].topic.name}").choice(rivals)

    def _plan(self, observation: Observation, told: Sequence[str]) -> list[str]:
        return [str(step) for step in plan_in_ways(self._world(observation), self._ways(observation, told))]

    def _ways(self, observation: Observation, told: Sequence[str]) -> list[Way]:
        world, history, now = self._world(observation), _history(observation), OCCASIONS[observation.occasion or ""]
        ways = []
        for topic in topics_asked(observation.instruction or ""):
            way = self.heeded(topic, told) or self.believed(topic, history, now)
            rivals = [rival for rival in topic.preferences if feasible(world, rival)]
            ways.append(way or Way(self.guessed(rivals, observation)))
        return ways

    def _questions(self, observation: Observation, told: Sequence[str]) -> list[str]:
        world, history, now = self._world(observation), _history(observation), OCCASIONS[observation.occasion or ""]
        topics = topics_asked(observation.instruction or "")
        open_topics = [
            topic for topic in topics if not self.heeded(topic, told) and self.asks_about(topic, history, now)
        ]
        return [f"{ASK} {subject_of(topic, world)}" for topic in open_topics]

    def _world(self, observation: Observation) -> World:
        return read_description(self.catalogue, observation.scene_description or "")


class HouseholdHedge(HouseholdGuess):
    """The agent that ignores the history, and bets on a way that is also a manner, since analogies favour those.

    It treats twins alike, so it never gets a pair.
    """

    def guessed(self, rivals: Sequence[Preference], observation: Observation) -> Preference:
        topic = rivals[0].topic
        manners = [manner[topic] for manner in household_catalogue().manners_of(topic)]
        likeliest = [rival for rival in rivals if rival in manners] or rivals
        return super().guessed(likeliest, replace(observation, demonstrations=()))


class Latest(HouseholdHedge):
    """The agent that follows the most recent way on each topic."""

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        return history.latest(topic)


class Majority(HouseholdHedge):
    """The agent that follows the most frequent way on each topic."""

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        return history.most_frequent(topic)


class Heuristic(HouseholdHedge):
    """The agent that stacks the best cheap rules, but never reads an occasion.

    For each kind of object it ignores lone lapses and follows the latest way. Where the topic was never shown, it
    follows the siblings' manner.
    """

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        sightings = history.sightings(topic)
        if not sightings:
            return siblings_manner(history, topic)
        handled = [pair for sighting in sightings for pair in sighting.done.items()]
        for odd_one in dict.fromkeys(kind for kind, _ in handled):
            own = [way for kind, way in handled if kind == odd_one]
            rest = [way for kind, way in handled if kind != odd_one]
            if len(own) > 1 and len(set(rest)) == 1 and len(rest) > 1 and rest[0] not in own:
                return Way(rest[0], odd_one, _latest_but_for_lapses(own))
        return Way(_latest_but_for_lapses([sighting.main_way for sighting in sightings]))


class HouseholdInduction(HouseholdHedge):
    """The agent that works each habit out by rule. It asks only what the history cannot tell."""

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        return history.implied(topic, now)

    def heeded(self, topic: Topic, told: Sequence[str]) -> Way | None:
        ways = household_catalogue().ways_of(topic.name)
        return next((ways[label] for label in told if label in ways), None)

    def asks_about(self, topic: Topic, history: History, now: Occasion) -> bool:
        return not history.implied(topic, now)


class Asker(HouseholdInduction):
    """The agent that never looks at the history, and asks about every job. Where it cannot ask, it hedges."""

    def believed(self, topic: Topic, history: History, now: Occasion) -> Way | None:
        return None

    def asks_about(self, topic: Topic, history: History, now: Occasion) -> bool:
        return True


def siblings_manner(history: History, topic: Topic) -> Way | None:
    """Returns the topic's way in a manner that is the most frequent on one of its siblings."""
    household = household_catalogue()
    shown = {way.rule for sibling in household.siblings_of(topic) if (way := history.most_frequent(sibling))}
    return next((Way(manner[topic]) for manner in household.manners_of(topic) if shown & set(manner.values())), None)


def _latest_but_for_lapses(ways: Sequence[Preference]) -> Preference:
    """Returns the latest way that was shown twice in a row, or else the latest of all."""
    return next((way for way, before in pairwise(reversed(ways)) if way is before), ways[-1])


def _history(observation: Observation) -> History:
    return History(
        (shown.occasion or "", shown.instruction or "", shown.actions or ()) for shown in observation.demonstrations
    )


def subject_of(topic: Topic, world: World) -> str:
    """A thing that the job is about, whichever way it is done."""
    if topic.chores:
        subjects = [thing for name, chore in topic.chores.items() for thing in chore_subjects(name, chore, world)]
    else:
        subjects = [thing for rival in topic.preferences for thing in rival.subjects(world)]
    return subjects[0].id


AGENTS = COMMON_AGENTS | {
    "random": HouseholdChance,
    "guess": HouseholdGuess,
    "hedge": HouseholdHedge,
    "latest": Latest,
    "majority": Majority,
    "heuristic": Heuristic,
    "asker": Asker,
    "induction": HouseholdInduction,
}
