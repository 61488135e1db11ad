"""The columns of a dataset's rows, as types."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict


class RecordingRow(TypedDict):
    """What every mention of a recording has."""

    id: str
    scene: str
    instruction: str
    actions: Sequence[str]
    preference: str
    video: str | None
    occasion: NotRequired[str]  # in a household's test points and histories


class DemonstrationRow(RecordingRow):
    """One entry of a test point's `demonstrations`. Only those of a household's history state their topic."""

    topic: NotRequired[str]


class WishRow(TypedDict):
    """One entry of a household point's `wishes`."""

    topic: str
    preference: str
    kind: str
    held_out: bool


class Row(RecordingRow):
    """A test point or, without `demonstrations` and `related`, a recording of the pool."""

    level: str
    topic: str
    scene_description: str
    world: str
    demonstrations: NotRequired[Sequence[DemonstrationRow]]
    related: NotRequired[Sequence[bool]]
    # In a household's test points.
    person: NotRequired[str]
    twin: NotRequired[str]
    wishes: NotRequired[Sequence[WishRow]]
