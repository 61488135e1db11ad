"""What is believed of one recording: its topic, and the way in which it was done."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from baselines.training.apprentice.habits.notes import FIRST_THING, LAST_PLACE, LAST_THING, notes_on
from baselines.training.apprentice.habits.topics import Topic

Chances = Mapping[str, float]  # of a note's values. Those that are left out are unlikely


class Sighting(NamedTuple):
    """A recording, supposing that it is of some topic, which it is with this `chance`.

    Where it puts several things away, `ways` and `things` are about the first, and the other two about the last.
    """

    chance: float
    ways: Chances
    things: Chances
    last_ways: Chances
    last_things: Chances


Belief = Mapping[str, Sighting]  # by the name of the topic
History = Sequence[tuple[str, Belief]]  # oldest first, each with its occasion


def sighting_of(topic: Topic, chance: float, chances: Callable[[str], Chances]) -> Sighting:
    """`chances` gives those of any note."""
    if topic.things:
        return Sighting(chance, *map(chances, (topic.note, FIRST_THING, LAST_PLACE, LAST_THING)))
    return Sighting(chance, chances(topic.note), {}, {}, {})


def read_from(actions: tuple[str, ...], topic: Topic) -> Belief:
    """Returns the belief of an agent that can read the steps, which is certain."""
    return {topic.name: sighting_of(topic, 1.0, lambda note: {notes_on(actions)[note]: 1.0})}


def one_of(ways: Chances, topic: Topic) -> Belief:
    """Returns the belief that all of the job was done in one of these ways."""
    return {topic.name: Sighting(1.0, ways, {}, ways if topic.things else {}, {})}
