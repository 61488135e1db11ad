"""The occasion of a request."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple


class Occasion(NamedTuple):
    """Four features, each with two values. No two features share a value, so a value can stand for its feature."""

    day: str
    time: str
    season: str
    company: str

    def __str__(self) -> str:
        return f"{self.day} {self.time} in {self.season}, {self.company}"


FEATURES = (("weekday", "weekend"), ("morning", "evening"), ("summer", "winter"), ("alone", "with guests"))
OCCASIONS = {str(occasion): occasion for occasion in map(Occasion._make, product(*FEATURES))}


def occasions_with(values: Sequence[str]) -> list[Occasion]:
    return [occasion for occasion in OCCASIONS.values() if set(values) <= set(occasion)]


def cues_that_pick(chosen: Sequence[bool], occasions: Sequence[Occasion]) -> list[str]:
    """The values, such as `evening`, that the chosen occasions have and no others."""
    return [
        cue
        for cue in occasions[chosen.index(True)]
        if all((cue in occasion) == is_chosen for occasion, is_chosen in zip(occasions, chosen, strict=True))
    ]


def likeness(first: Occasion, second: Occasion) -> int:
    return len(set(first) & set(second))
