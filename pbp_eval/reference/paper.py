"""Agents without a model: the floors and the ceiling that a score is read against.

They know the catalogue, and of a test point only what the observation says.
"""

import re
from collections.abc import Sequence
from random import Random

from generation.planning.planner import feasible, plan_for
from pbp_core import Demonstration, Observation
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.recognition import read_preference
from pbp_core.preferences.requests import Request, read_request
from pbp_core.preferences.topics import Preference
from pbp_core.world.description import read_description
from pbp_core.world.steps import FORMS, Step
from pbp_core.world.things import World
from pbp_core.world.tidying import Tidying

RANDOM_PLAN_STEPS = 15


class Reference:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def rng(self, observation: Observation) -> Random:
        """Seeded by the test point, so that both blind stages, and a resumed run, draw alike."""
        recordings = (*observation.demonstrations, observation.query)
        return Random(
            repr([observation.instruction, observation.scene_description, *(r and r.actions for r in recordings)])
        )

    def shown_in(self, demonstration: Demonstration, observation: Observation) -> Preference | None:
        if demonstration.preference:
            return self.catalogue.preferences[demonstration.preference]
        actions = demonstration.actions or ()
        return read_preference(self.catalogue, actions, observation.choices)

    def asked(self, observation: Observation) -> tuple[Request, World]:
        request = read_request(self.catalogue, observation.instruction or "")
        assert request, "every instruction of a build comes from its catalogue"
        return request, read_description(self.catalogue, observation.scene_description or "")

    def planned(self, observation: Observation, preference: Preference) -> list[str]:
        request, world = self.asked(observation)
        return [str(step) for step in plan_for(world, preference, request.place)]


class Empty(Reference):
    """Answers nothing."""

    def predict_preference(self, observation: Observation) -> None:
        return None

    def plan(self, observation: Observation) -> list[str]:
        return []


class Chance(Reference):
    """Any of the level's labels; well-formed steps on random things of the scene."""

    def predict_preference(self, observation: Observation) -> str | None:
        return self.rng(observation).choice(observation.choices) if observation.choices else None

    def plan(self, observation: Observation) -> list[str]:
        rng, imported = self.rng(observation), Tidying.read(observation.scene_description or "")
        things = list((imported.world() if imported else self.asked(observation)[1]).things)
        length = len(observation.demonstrations[0].actions or ()) if observation.demonstrations else RANDOM_PLAN_STEPS
        return [str(self._step(rng, things)) for _ in range(length)]

    def _step(self, rng: Random, things: Sequence[str]) -> Step:
        verb = rng.choice(list(FORMS))
        if verb == "wait":
            return Step(verb, str(rng.randint(1, 60)))
        form = FORMS[verb]
        link = rng.choice(form.links or [""])
        return Step(verb, rng.choice(things), link, link and rng.choice(things), rng.choice(form.qualifiers or [""]))


class Copy(Reference):
    """A random demonstration's label or plan."""

    def choose(self, observation: Observation) -> Demonstration:
        return self.rng(observation).choice(observation.demonstrations)

    def predict_preference(self, observation: Observation) -> str | None:
        if not observation.demonstrations or not observation.choices:
            return None
        shown = self.shown_in(self.choose(observation), observation)
        return shown.label if shown else None

    def plan(self, observation: Observation) -> Sequence[str] | None:
        return self.choose(observation).actions if observation.demonstrations else None


class Nearest(Copy):
    """The label or plan of the demonstration that shares most words with the query: what a shortcut earns."""

    def choose(self, observation: Observation) -> Demonstration:
        query = observation.query.actions if observation.query else None
        target = _words(*(query or [observation.instruction, observation.scene_description]))

        def overlap(demonstration: Demonstration) -> float:
            words = _words(demonstration.instruction, *(demonstration.actions or ()))
            return len(words & target) / len(words | target)

        return max(observation.demonstrations, key=overlap)


class Guess(Reference):
    """A random feasible rival, planned perfectly: what knowing nothing of the user earns. It ignores a given label."""

    def believed(self, observation: Observation) -> Preference:
        return self.rng(observation).choice(self.rivals(observation))

    def rivals(self, observation: Observation) -> list[Preference]:
        if observation.query:  # no scene is described, so the query shows the topic and all its rivals count
            shown = self.shown_in(observation.query, observation)
            assert shown, "every recording of a build is readable"
            return shown.topic.preferences
        request, world = self.asked(observation)
        return [rival for rival in request.topic.preferences if feasible(world, rival)]

    def predict_preference(self, observation: Observation) -> str | None:
        return self.believed(observation).label if observation.choices else None

    def plan(self, observation: Observation) -> list[str]:
        if imported := Tidying.read(observation.scene_description or ""):
            rng = self.rng(observation)
            return imported.plan({name: rng.choice(imported.receptacles) for name in imported.objects})
        return self.planned(observation, self.believed(observation))


class Induction(Guess):
    """Reads the preference off the recordings by rule, then plans. With nothing to read, it guesses."""

    def believed(self, observation: Observation) -> Preference:
        rivals = self.rivals(observation)
        evidence = [observation.query] if observation.query else observation.demonstrations
        told = self.catalogue.preferences.get(observation.preference or "")
        labels = [rival.label for rival in rivals]
        shown = (read_preference(self.catalogue, recording.actions or (), labels) for recording in evidence)
        return told if told in rivals else next((p for p in shown if p in rivals), super().believed(observation))


def _words(*texts: str | None) -> set[str]:
    return set(re.findall("[a-z]+", " ".join(filter(None, texts)).lower()))
