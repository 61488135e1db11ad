"""The household track's topics, siblings and chains, read from household.yaml."""

from functools import cache, cached_property
from importlib.resources import files
from itertools import permutations
from typing import Annotated

import yaml
from pydantic import Field

from pbp_core.preferences.catalogue import Catalogue, TopicEntry, default_catalogue
from pbp_core.preferences.chores import CHORE_PROPS, Chore, ChoreName
from pbp_core.preferences.goals import Choose, Cut, Put, Serve
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.household.habits import Kind, Way
from pbp_core.world.kinds import Entry


class OwnTopicEntry(TopicEntry):
    """A topic that only this track has."""

    preferences: dict[str, Annotated[Choose | Serve | Cut | Put, Field(discriminator="do")]]  # type: ignore[assignment]


class HabitEntry(Entry):
    """A topic on which people have habits. The comment in household.yaml explains the fields."""

    only: tuple[str, ...] = ()
    area: str = "kitchen"
    when: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    unseen: str = ""


class Mix(Entry):
    """The kinds of one request's wishes, and whether they are a chain on one object."""

    kinds: tuple[Kind, ...]
    chain: bool = False


class Chain(Entry):
    """Topics that one request can ask of one object. The first chooses the object."""

    topics: tuple[str, ...]
    openings: tuple[str, ...]


class HouseholdCatalogue(Entry):
    """All that the household track knows. It draws on the built-in catalogue, never on a user's."""

    test_homes: tuple[str, ...]
    train_homes: tuple[str, ...]
    areas: dict[str, tuple[str, ...]]
    showings: dict[Kind, tuple[int, int]]
    mixes: tuple[Mix, ...]
    own_topics: dict[str, OwnTopicEntry]
    chores: dict[ChoreName, Chore]
    habits: dict[str, HabitEntry]
    siblings: dict[str, dict[str, tuple[str, ...]]]
    chains: tuple[Chain, ...]
    follow_ups: dict[str, tuple[str, ...]]
    chore_lists: tuple[str, ...]
    unseen_frames: tuple[str, ...]

    @cached_property
    def catalogue(self) -> Catalogue:
        """The built-in kinds of thing, with this track's topics and chores."""
        built_in = default_catalogue()
        entries = {}
        for name, entry in (built_in.topics | self.own_topics).items():
            if name in self.habits:
                labels = self.habits[name].only or entry.preferences
                entries[name] = entry.model_copy(
                    update={"preferences": {key: entry.preferences[key] for key in labels}}
                )
        shared = {name: getattr(built_in, name) for name in Catalogue.model_fields}
        return Catalogue.model_validate(shared | {"topics": entries, "chores": self.chores})

    @cached_property
    def topics(self) -> dict[str, Topic]:
        return {name: self.catalogue.all_topics[name] for name in self.habits}

    def ways_of(self, topic: str) -> dict[str, Way]:
        """All that a person might have, by label."""
        return self._ways[topic]

    def rooms_of(self, topic: Topic) -> tuple[str, ...]:
        return self.areas[self.habits[topic.name].area]

    def manners_of(self, topic: Topic) -> list[dict[Topic, Preference]]:
        """Each manner that the topic shares with its siblings, as the preference that it means for each of them."""
        return self._manners.get(topic, [])

    def siblings_of(self, topic: Topic) -> list[Topic]:
        return [sibling for manner in self.manners_of(topic)[:1] for sibling in manner if sibling is not topic]

    def evidence_topics(self, topic: str, kind: str) -> list[str]:
        """The topics whose recordings bear on a wish."""
        if kind == Kind.ANALOGY:
            return [sibling.name for sibling in self.siblings_of(self.topics[topic])]
        return [topic]

    def chain_of(self, topic: Topic) -> Chain | None:
        return next((chain for chain in self.chains if topic.name in chain.topics), None)

    def chain_subjects(self, chain: Chain) -> list[str]:
        goals = [preference.goal for preference in self.topics[chain.topics[0]].preferences]
        return [goal.object for goal in goals if isinstance(goal, Choose)]

    @cached_property
    def objects_of(self) -> dict[Topic, frozenset[str]]:
        """The kinds of object that each topic may handle. Separate jobs of one request share none."""
        return {topic: frozenset(_objects_of(topic)) for topic in self.topics.values()}

    @cached_property
    def _ways(self) -> dict[str, dict[str, Way]]:
        ways = {}
        for name, topic in self.topics.items():
            of_topic = list(map(Way, topic.preferences))
            for rule, exception in permutations(topic.preferences, 2):
                of_topic += [Way(rule, odd_one, exception) for odd_one in self.habits[name].exceptions]
            ways[name] = {way.label: way for way in of_topic}
        return ways

    @cached_property
    def _manners(self) -> dict[Topic, list[dict[Topic, Preference]]]:
        manners: dict[Topic, list[dict[Topic, Preference]]] = {}
        for group in self.siblings.values():
            for labels in group.values():
                preferences = [self.catalogue.preferences[label] for label in labels]
                manner = {preference.topic: preference for preference in preferences}
                for topic in manner:
                    manners.setdefault(topic, []).append(manner)
        return manners


def _objects_of(topic: Topic) -> list[str]:
    kinds = list(topic.subjects)
    for preference in topic.preferences:
        kinds += preference.goal.props if preference.goal else ()
    for name, chore in topic.chores.items():
        kinds += [*chore.subjects, *CHORE_PROPS[name]]
    if "cook" in topic.chores:
        kinds.append("pan")
    return kinds


@cache
def household_catalogue() -> HouseholdCatalogue:
    text = (files(__package__) / "household.yaml").read_bytes()
    return HouseholdCatalogue.model_validate(yaml.load(text, yaml.CBaseLoader))
