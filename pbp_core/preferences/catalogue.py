"""The catalogue: furniture, objects and preferences, read from data files."""

from collections.abc import Iterator
from functools import cache, cached_property
from importlib.resources import files
from itertools import combinations, permutations
from typing import Any, Literal

import yaml

from pbp_core.preferences.chores import Chore, ChoreName
from pbp_core.preferences.goals import Goal, Put, PutInRoom
from pbp_core.preferences.topics import LEVELS, Preference, Topic
from pbp_core.world.kinds import Entry, Kinds

# Each data file, with the part of pbp_core that it belongs to.
DATA_FILES = {
    "furniture": "world",
    "objects": "world",
    "wording": "preferences",
    "action": "preferences",
    "option": "preferences",
    "sequence": "preferences",
}


class TopicEntry(Entry):
    """One topic as action.yaml or option.yaml declares it."""

    level: Literal["action", "option"]
    family: str
    subjects: tuple[str, ...] = ()
    category: str = ""
    start: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    avoid: tuple[str, ...] = ()
    requests: tuple[str, ...]
    preferences: dict[str, Goal]


class Catalogue(Kinds):
    """All that the benchmark knows: the data files' content, and the topics and preferences that follow from it."""

    frames: tuple[str, ...]
    chore_frames: tuple[str, ...]
    errands: tuple[str, ...]
    topics: dict[str, TopicEntry]
    chores: dict[ChoreName, Chore]
    chores_per_request: tuple[int, ...]

    def __hash__(self) -> int:
        return id(self)

    @cached_property
    def all_topics(self) -> dict[str, Topic]:
        topics = [self._topic(name, entry) for name, entry in self.topics.items()] + list(self._sequence_topics())
        return {topic.name: topic for topic in topics}

    @cached_property
    def preferences(self) -> dict[str, Preference]:
        return {rival.label: rival for topic in self.all_topics.values() for rival in topic.preferences}

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """A user's catalogue need not have all three."""
        return tuple(level for level in LEVELS if self.topics_of(level))

    def topics_of(self, level: str) -> list[Topic]:
        return [topic for topic in self.all_topics.values() if topic.level == level]

    def preferences_of(self, level: str) -> list[Preference]:
        return [preference for topic in self.topics_of(level) for preference in topic.preferences]

    def implies(self, narrow: Preference, wide: Preference) -> bool:
        """`clothes on bed` implies `clothes in bedroom`."""
        return (
            narrow.topic is wide.topic
            and isinstance(narrow.goal, Put)
            and isinstance(wide.goal, PutInRoom)
            and self.furniture[narrow.goal.receptacle].room == wide.goal.room
        )

    def _topic(self, name: str, entry: TopicEntry) -> Topic:
        subjects = self.members(entry.category) if entry.category else entry.subjects
        topic = Topic(
            name, entry.level, entry.family, subjects, entry.requests, entry.start, entry.category, entry.avoid
        )
        topic.preferences.extend(Preference(label, topic, goal) for label, goal in entry.preferences.items())
        return topic

    def _sequence_topics(self) -> Iterator[Topic]:
        for count in self.chores_per_request:
            for names in combinations(sorted(self.chores), count):
                name = f"{', '.join(names[:-1])} and {names[-1]}"
                chores: dict[str, Chore] = {chore: self.chores[chore] for chore in names}
                topic = Topic(name, "sequence", f"{count} chores", chores=chores)
                for order in permutations(names):
                    topic.preferences.append(Preference(" then ".join(order), topic, order=order))
                yield topic


@cache
def default_catalogue() -> Catalogue:
    merged: dict[str, Any] = {"topics": {}}
    for name, folder in DATA_FILES.items():
        # The base loader keeps every scalar a string: other loaders read `on` and `off` as booleans.
        data = yaml.load((files("pbp_core") / folder / "data" / f"{name}.yaml").read_bytes(), yaml.CBaseLoader)
        merged["topics"].update(data.pop("topics", {}))
        merged.update(data)
    return Catalogue.model_validate(merged)
