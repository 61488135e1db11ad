"""A person's history, as a text agent reads it, and what follows from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pbp_core.preferences.recognition import shown_for_each_kind
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import LEAST_SHOWINGS, Explanation, Kind, Sighting, Way, explanations
from pbp_core.tracks.household.occasions import OCCASIONS, Occasion
from pbp_core.tracks.household.requests import topics_asked

# A recording's occasion, request and steps.
Told = tuple[str, str, Sequence[str]]


class History:
    """Recordings, oldest first. A topic's steps are read only when it is asked about."""

    def __init__(self, recordings: Iterable[Told]) -> None:
        self._by_topic: dict[Topic, list[Told]] = {}
        for recording in recordings:
            _, instruction, _ = recording
            for topic in topics_asked(instruction):
                self._by_topic.setdefault(topic, []).append(recording)

    @property
    def topics(self) -> list[Topic]:
        return list(self._by_topic)

    def sightings(self, topic: Topic) -> list[Sighting]:
        told = self._by_topic.get(topic, ())
        return [Sighting(OCCASIONS[occasion], _done(topic, tuple(actions))) for occasion, _, actions in told]

    def explanations(self, topic: Topic, now: Occasion) -> list[Explanation]:
        """Every habit that fits. Siblings count only where the topic itself was never seen."""
        if topic in self._by_topic:
            return explanations(self.sightings(topic), now)
        household = household_catalogue()
        shown = {sibling: self._ways(sibling) for sibling in household.siblings_of(topic) if sibling in self._by_topic}
        if len(shown) < LEAST_SHOWINGS:
            return []
        return [
            Explanation(Kind.ANALOGY, Way(manner[topic]))
            for manner in household.manners_of(topic)
            if all(set(ways) == {manner[sibling]} for sibling, ways in shown.items())
        ]

    def implied(self, topic: Topic, now: Occasion) -> Way | None:
        """The way on which all explanations agree, if there is one."""
        ways = {explanation.way for explanation in self.explanations(topic, now)}
        return ways.pop() if len(ways) == 1 else None

    def latest(self, topic: Topic) -> Way | None:
        ways = self._ways(topic)
        return Way(ways[-1]) if ways else None

    def most_frequent(self, topic: Topic) -> Way | None:
        """Of equals, the later."""
        counts = Counter(reversed(self._ways(topic)))
        return next((Way(way) for way, _ in counts.most_common(1)), None)

    def _ways(self, topic: Topic) -> list[Preference]:
        return [sighting.main_way for sighting in self.sightings(topic)]


@lru_cache(maxsize=1 << 15)  # people share recordings
def _done(topic: Topic, actions: tuple[str, ...]) -> dict[str, Preference]:
    return shown_for_each_kind(household_catalogue().catalogue, topic, actions)
