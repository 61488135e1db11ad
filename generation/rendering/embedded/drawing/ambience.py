"""The light and colours of one recording. They are applied while drawing, so a room is baked only once."""

from random import Random
from typing import NamedTuple

Tint = tuple[float, float, float]  # what red, green and blue are multiplied by

# Narrow enough that a lit room never looks dark, and that food keeps the colour of its doneness.
BRIGHTNESS = (0.88, 1.06)
WARMTH = (-0.05, 0.07)  # from daylight to a light bulb


class Ambience(NamedTuple):
    """What sets one recording's look apart from another's in the same home."""

    seed: str
    light: Tint


def ambience_for(seed: str) -> Ambience:
    rng = Random(f"ambience/{seed}")
    brightness = rng.uniform(*BRIGHTNESS)
    warmth = rng.uniform(*WARMTH)
    return Ambience(seed, (brightness * (1 + warmth / 2), brightness, brightness * (1 - warmth)))
