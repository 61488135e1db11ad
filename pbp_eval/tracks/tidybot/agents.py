"""Agents for TidyBot's scenarios."""

from pbp_core import Observation
from pbp_core.world.things import World
from pbp_core.world.tidying import Tidying
from pbp_eval.tracks.reference import COMMON_AGENTS, Chance, Reference


class TidyingChance(Chance):
    """The agent that gives well-formed steps on random things of the scenario."""

    def read_scene(self, description: str) -> World:
        return Tidying.read(description).world()


class TidyingGuess(Reference):
    """The agent that puts each object in a random receptacle."""

    def predict_preference(self, observation: Observation) -> None:
        return None

    def plan(self, observation: Observation) -> list[str]:
        scene, rng = Tidying.read(observation.scene_description or ""), self.rng(observation)
        return scene.plan({name: rng.choice(scene.receptacles) for name in scene.objects})


AGENTS = COMMON_AGENTS | {"random": TidyingChance, "guess": TidyingGuess}
