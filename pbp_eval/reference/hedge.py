"""The best that can be done without looking at the demonstrations: the floor that a score must beat."""

from dataclasses import replace

from generation.setup.hosts import hosts_of
from pbp_core import Observation
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Put, PutInRoom
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.world.scenes import home_of
from pbp_core.world.things import World
from pbp_eval.reference.paper import Guess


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
