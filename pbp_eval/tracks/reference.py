"""Agents without a model, and those of them that every track has: they answer nothing, answer at random, or copy."""

import re
from collections.abc import Sequence
from random import Random

from pbp_core import Demonstration, Observation
from pbp_core.observation import Stage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.recognition import read_preference
from pbp_core.world.description import read_description
from pbp_core.world.steps import FORMS, Step
from pbp_core.world.things import World

RANDOM_PLAN_STEPS = 15  # where no demonstration suggests a length


class Reference:
    """An agent without a model. It knows the catalogue, and of a test point only what the observation says."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def rng(self, observation: Observation) -> Random:
        """Seeded by the test point, so that both blind stages, and a resumed run, draw alike."""
        shown = [demonstration.actions for demonstration in observation.demonstrations]
        query = observation.query.actions if observation.query else None
        return Random(repr([observation.instruction, observation.scene_description, *shown, query]))


class Empty(Reference):
    """The agent that answers nothing."""

    def predict_preference(self, observation: Observation) -> None:
        return None

    def plan(self, observation: Observation) -> list[str]:
        return []


class Chance(Reference):
    """The agent that gives any of the level's labels, and well-formed steps on random things of the scene."""

    def predict_preference(self, observation: Observation) -> str | None:
        return self.rng(observation).choice(observation.choices) if observation.choices else None

    def plan(self, observation: Observation) -> list[str]:
        rng = self.rng(observation)
        things = list(self.read_scene(observation.scene_description or "").things)
        length = len(observation.demonstrations[0].actions or ()) if observation.demonstrations else RANDOM_PLAN_STEPS
        return [str(_random_step(rng, things)) for _ in range(length)]

    def read_scene(self, description: str) -> World:
        return read_description(self.catalogue, description)


class Copy(Reference):
    """The agent that gives a random demonstration's label or plan."""

    def choose(self, observation: Observation) -> Demonstration:
        return self.rng(observation).choice(observation.demonstrations)

    def predict_preference(self, observation: Observation) -> str | None:
        if not observation.demonstrations or observation.stage is Stage.SUMMARY:
            return None
        chosen = self.choose(observation)
        if observation.stage is Stage.WATCHED:
            return chosen.preference
        shown = read_preference(self.catalogue, chosen.actions or (), observation.choices)
        return shown.label if shown else None

    def plan(self, observation: Observation) -> Sequence[str] | None:
        return self.choose(observation).actions if observation.demonstrations else None


class Nearest(Copy):
    """The agent that copies the demonstration with most words in common with the query: what a shortcut earns."""

    def choose(self, observation: Observation) -> Demonstration:
        query_steps = observation.query.actions if observation.query else None
        target = _words(observation.instruction, observation.scene_description, *(query_steps or ()))

        def overlap(demonstration: Demonstration) -> float:
            words = _words(demonstration.instruction, *(demonstration.actions or ()))
            return len(words & target) / len(words | target)

        return max(observation.demonstrations, key=overlap)


def _random_step(rng: Random, things: Sequence[str]) -> Step:
    verb = rng.choice(list(FORMS))
    if verb == "wait":
        return Step(verb, str(rng.randint(1, 60)))
    form = FORMS[verb]
    link = rng.choice(form.links or [""])
    target = rng.choice(things)
    other = rng.choice(things) if link else ""
    return Step(verb, target, link, other, rng.choice(form.qualifiers or [""]))


def _words(*texts: str | None) -> set[str]:
    return set(re.findall("[a-z]+", " ".join(filter(None, texts)).lower()))


COMMON_AGENTS: dict[str, type[Reference]] = {"empty": Empty, "random": Chance, "copy": Copy, "nearest": Nearest}
