"""The columns of a dataset's rows, as types."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict


class DemonstrationRow(TypedDict):
    """One entry of a test point's `demonstrations`: a recording, without the description of its scene."""

    id: str
    scene: str
    instruction: str
    actions: Sequence[str]
    preference: str
    video: str | None


class Row(DemonstrationRow):
    """A test point or, without `demonstrations` and `related`, a recording of the pool."""

    level: str
    topic: str
    scene_description: str
    world: str
    demonstrations: NotRequired[Sequence[DemonstrationRow]]
    related: NotRequired[Sequence[bool]]
