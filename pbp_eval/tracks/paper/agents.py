"""Agents for the paper's levels that plan perfectly, and differ in what they know of the user."""

from dataclasses import replace

from generation.planning.planner import feasible, plan_for
from generation.setup.hosts import hosts_of
from pbp_core import Observation
from pbp_core.observation import Stage
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Put, PutInRoom
from pbp_core.preferences.recognition import read_preference
from pbp_core.preferences.requests import Request, read_request
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.world.description import read_description
from pbp_core.world.scenes import home_of
from pbp_core.world.things import World
from pbp_eval.tracks.reference import COMMON_AGENTS, Reference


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


class Hedge(Guess):
    """The agent that bets on the likeliest rival, and on places that please two rivals at once.

    Every label has equally many rows, spread evenly over the homes that can host it. So in any one home, a rival is the
    likelier the fewer other homes it has. It ignores a given label.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        super().__init__(catalogue)
        self._weights: dict[Topic, dict[Preference, float]] = {}

    def predict_preference(self, observation: Observation) -> str:
        return max(self._shuffled_rivals(observation), key=self._weight).label

    def believed(self, observation: Observation) -> Preference:
        rivals = self._shuffled_rivals(observation)
        _, world = self.asked(observation)

        def chance_of_success(followed: Preference) -> float:
            return sum(self._weight(rival) for rival in rivals if _also_satisfies(followed, rival, world))

        return max(rivals, key=chance_of_success)

    def _shuffled_rivals(self, observation: Observation) -> list[Preference]:
        """So that a tie is broken at random, and alike whatever the demonstrations."""
        rivals = self.rivals(observation)
        return self.rng(replace(observation, demonstrations=())).sample(rivals, len(rivals))

    def _weight(self, preference: Preference) -> float:
        topic = preference.topic
        if topic not in self._weights:
            hosts = hosts_of(self.catalogue, topic)
            self._weights[topic] = {
                rival: 1 / len({home_of(host.scene) for host in hosts if rival in host.rivals})
                for rival in topic.preferences
            }
        return self._weights[topic][preference]


def _also_satisfies(followed: Preference, rival: Preference, world: World) -> bool:
    """To put the fruit in the kitchen's cabinet is also to put it in the kitchen."""
    if isinstance(followed.goal, Put) and isinstance(rival.goal, PutInRoom):
        room = world.room_of(world.of_kind(followed.goal.receptacle)[0])
        return room is not None and room.kind == rival.goal.room
    return followed is rival


AGENTS = COMMON_AGENTS | {"guess": Guess, "hedge": Hedge, "induction": Induction}
