"""Agents for the paper's levels that plan perfectly, and differ in what they know of the user."""

from generation.planning.planner import feasible, plan_for
from pbp_core import Observation
from pbp_core.observation import Stage
from pbp_core.preferences.recognition import read_preference
from pbp_core.preferences.requests import Request, read_request
from pbp_core.preferences.topics import Preference
from pbp_core.world.description import read_description
from pbp_core.world.things import World
from pbp_eval.reference.base import Reference


class Guess(Reference):
    """The agent that follows a random feasible rival. It ignores a given label."""

    def predict_preference(self, observation: Observation) -> str:
        return self.believed(observation).label

    def plan(self, observation: Observation) -> list[str]:
        request, world = self.asked(observation)
        return [str(step) for step in plan_for(world, self.believed(observation), request.place)]

    def believed(self, observation: Observation) -> Preference:
        return self.rng(observation).choice(self.rivals(observation))

    def asked(self, observation: Observation) -> tuple[Request, World]:
        request = read_request(self.catalogue, observation.instruction or "")
        assert request, "every instruction of a build comes from its catalogue"
        return request, read_description(self.catalogue, observation.scene_description or "")

    def rivals(self, observation: Observation) -> list[Preference]:
        if observation.stage is Stage.WATCHED:
            # No scene is described, so the query shows the topic and all its rivals count.
            assert observation.query
            shown = read_preference(self.catalogue, observation.query.actions or (), observation.choices)
            assert shown, "every recording of a build is readable"
            return shown.topic.preferences
        request, world = self.asked(observation)
        return [rival for rival in request.topic.preferences if feasible(world, rival)]


class Induction(Guess):
    """The agent that reads the preference off the recordings by rule. With nothing to read, it guesses."""

    def believed(self, observation: Observation) -> Preference:
        rivals = {rival.label: rival for rival in self.rivals(observation)}
        if observation.preference in rivals:
            return rivals[observation.preference]
        for recording in [observation.query] if observation.query else observation.demonstrations:
            shown = read_preference(self.catalogue, recording.actions or (), list(rivals))
            if shown and shown.label in rivals:
                return shown
        return super().believed(observation)
