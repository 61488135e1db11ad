"""Households in the viewer: a point's wishes, and its history with the evidence for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import DemonstrationRow, Row, WishRow
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Kind
from pbp_eval.viewer.index import SplitRef, ViewerIndex
from pbp_eval.viewer.track_viewer import TrackViewer

WHAT_THE_HISTORY_SHOWS = {
    Kind.PLAIN: "the same way every time",
    Kind.OCCASION: "two ways, decided by the occasion",
    Kind.EXCEPTION: "one kind of object is treated differently",
    Kind.CHANGE: "an old way, then a new one",
    Kind.SLIP: "one way, with lone lapses",
    Kind.ANALOGY: "only similar topics, all in one manner",
    Kind.UNKNOWN: "nothing, so the agent must ask",
}


class HistoryEntry(NamedTuple):
    """One recording of a history, and the wishes, numbered from 1, for which it is evidence."""

    recording: DemonstrationRow
    wish_numbers: Sequence[int]


class ShownWish(NamedTuple):
    """A wish, with what its kind means, its count of evidence, and what the twin wants instead."""

    row: WishRow
    meaning: str
    evidence: int
    twins_preference: str


@dataclass(frozen=True)
class Household:
    """A household point and its twin, as the page shows them."""

    row: Row
    twin: Row

    @cached_property
    def timeline(self) -> list[HistoryEntry]:
        """Oldest first."""
        catalogue = household_catalogue()
        topics_of_wishes = [catalogue.evidence_topics(wish["topic"], wish["kind"]) for wish in self.row["wishes"]]
        events = []
        for recording in self.row["demonstrations"]:
            numbers = [number for number, topics in enumerate(topics_of_wishes, 1) if recording["topic"] in topics]
            events.append(HistoryEntry(recording, numbers))
        return events

    @property
    def wishes(self) -> list[ShownWish]:
        evidence = Counter(number for event in self.timeline for number in event.wish_numbers)
        of_twin = {wish["topic"]: wish["preference"] for wish in self.twin["wishes"]}
        return [
            ShownWish(wish, WHAT_THE_HISTORY_SHOWS[Kind(wish["kind"])], evidence[number], of_twin[wish["topic"]])
            for number, wish in enumerate(self.row["wishes"], 1)
        ]

    @property
    def topics(self) -> list[tuple[str, int]]:
        """Each with its number of recordings."""
        return sorted(Counter(recording["topic"] for recording in self.row["demonstrations"]).items())


class HouseholdViewer(TrackViewer):
    """The part of the viewer that knows of wishes and twins."""

    filters = ("kind",)

    def facets(self, row: Row) -> list[dict[str, str]]:
        """Each wish is a facet, so that the filters meet in one wish."""
        return [
            {"topic": wish["topic"], "label": wish["preference"], "kind": wish["kind"], "scene": row["scene"]}
            for wish in row["wishes"]
        ]

    def search_texts(self, row: Row) -> list[str]:
        return [*super().search_texts(row), row["occasion"], row["person"]]

    def rule(self, catalogue: Catalogue, label: str) -> str:
        """Households have topics of their own, and none from a user's catalogue."""
        return super().rule(household_catalogue().catalogue, label)

    def household(self, index: ViewerIndex, split_ref: SplitRef, row: Row) -> Household:
        return Household(row, index.whole_row(split_ref, row["twin"]))


PART = HouseholdViewer()
