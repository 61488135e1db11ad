"""What all reference agents share. They know the catalogue, and of a test point only what the observation says."""

from random import Random

from pbp_core import Observation
from pbp_core.preferences.catalogue import Catalogue


class Reference:
    """An agent without a model."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue

    def rng(self, observation: Observation) -> Random:
        """Seeded by the test point, so that both blind stages, and a resumed run, draw alike."""
        shown = [demonstration.actions for demonstration in observation.demonstrations]
        query = observation.query.actions if observation.query else None
        return Random(repr([observation.instruction, observation.scene_description, *shown, query]))
