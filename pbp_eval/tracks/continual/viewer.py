"""Stays in the viewer: a person's requests in order, with a run's questions and plans, and the reactions to them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pbp_core.rows import Row
from pbp_core.tracks.household.habits import Kind
from pbp_eval.tracks.household.viewer import HouseholdViewer
from pbp_eval.viewer.index import Listing
from pbp_eval.viewer.review import Review


class Change(NamedTuple):
    """A habit that changed for good, some time after the request `since`, which is counted from 1."""

    old: str
    new: str
    since: int


class StayEntry(NamedTuple):
    """One request, with the habits that it is the first to show changed, and a run's answer to it."""

    row: Row
    changes: Sequence[Change]
    review: Review | None

    @property
    def feedback(self) -> Mapping[str, Any]:
        """The fields of the `Feedback` that the agent was given. A run that was scored from a file has none."""
        return self.review.prediction.get("feedback", {}) if self.review else {}

    @property
    def answers(self) -> Sequence[Sequence[str]]:
        """Each question that the agent asked, with what the person said."""
        return list(self.feedback.get("answers", ()))


class ContinualViewer(HouseholdViewer):
    """The part of the viewer that knows of stays. Its list is filtered by wish, as that of households is."""

    habits: ClassVar = {
        Kind.PLAIN: "the same way always",
        Kind.OCCASION: "two ways, decided by the occasion",
        Kind.CHANGE: "one way, and from some request on another",
    }

    def stay(self, listing: Listing, row: Row) -> list[StayEntry]:
        """Returns all requests of the person who made this one, in order."""
        rows = [other for other in listing.rows if other["person"] == row["person"]]
        return [
            StayEntry(other, changes, listing.reviews.get(other["id"]))
            for other, changes in zip(rows, _changes(rows), strict=True)
        ]


PART = ContinualViewer()


def _changes(rows: Sequence[Row]) -> Iterator[list[Change]]:
    """Yields those of each request. No row states a habit, so a change shows only when its topic next comes up."""
    last_seen: dict[str, tuple[str, int]] = {}
    for number, row in enumerate(rows, 1):
        changes = []
        for wish in row["wishes"]:
            old, since = last_seen.get(wish["topic"], (wish["preference"], number))
            if wish["kind"] == Kind.CHANGE and old != wish["preference"]:
                changes.append(Change(old, wish["preference"], since))
            last_seen[wish["topic"]] = wish["preference"], number
        yield changes
