"""The light and colours of one recording. They are applied while drawing, so a room is baked only once."""

from colorsys import hsv_to_rgb, rgb_to_hsv
from functools import lru_cache
from heapq import nlargest
from math import dist
from random import Random
from typing import NamedTuple

from generation.rendering.assets.props import LOOKS
from generation.rendering.assets.shapes import colour

Tint = tuple[float, float, float]  # what red, green and blue are multiplied by
WHITE = (1.0, 1.0, 1.0)
OWN_COLOUR = ""  # the role of a part that is never recoloured
ROLES = (OWN_COLOUR, *LOOKS["palettes"])
COLOURED_BY_ROOM = ("wall", "fabric")  # the other roles have one colour in the whole home

# Narrow enough that a lit room never looks dark, and that food keeps the colour of its doneness.
BRIGHTNESS = (0.9, 1.04)
WARMTH = (-0.05, 0.07)  # from daylight to a light bulb
TEXTURE_SCALE = (0.75, 1.3)
# How far a colour strays from its palette's.
HUE_SHIFT = (-0.012, 0.006)  # any further, and wood turns green
SATURATION_FACTOR = (0.75, 1.15)
VALUE_FACTOR = (0.9, 1.0)


class Ambience(NamedTuple):
    """What sets one recording's look apart from another's in the same home."""

    seed: str
    light: Tint
    texture_scale: float


def ambience_for(seed: str) -> Ambience:
    rng = Random(f"ambience/{seed}")
    brightness = rng.uniform(*BRIGHTNESS)
    warmth = rng.uniform(*WARMTH)
    light = brightness * (1 + warmth / 2), brightness, brightness * (1 - warmth)
    return Ambience(seed, light, rng.uniform(*TEXTURE_SCALE))


@lru_cache(maxsize=200)
def colours_in(room: str, ambience: Ambience) -> tuple[Tint, ...]:
    """One for each of `ROLES`."""
    return WHITE, *(_colour_of(role, room, ambience.seed) for role in LOOKS["palettes"])


def _colour_of(role: str, room: str, seed: str) -> Tint:
    scope = room if role in COLOURED_BY_ROOM else "home"
    rng = Random(f"{seed}/{scope}/{role}")
    palette = [_tint(name) for name in LOOKS["palettes"][role]]
    if role == "boards":  # wooden furniture must not vanish into the floor
        wood = _colour_of("wood", room, seed)
        palette = nlargest(2, palette, key=lambda boards: dist(boards, wood))
    hue, saturation, value = rgb_to_hsv(*rng.choice(palette))
    hue = (hue + rng.uniform(*HUE_SHIFT)) % 1
    saturation = min(1.0, saturation * rng.uniform(*SATURATION_FACTOR))
    return hsv_to_rgb(hue, saturation, value * rng.uniform(*VALUE_FACTOR))


def _tint(name: str) -> Tint:
    red, green, blue, _ = colour(name)
    return red / 255, green / 255, blue / 255


FIRST_COLOURS = (WHITE, *(_tint(palette[0]) for palette in LOOKS["palettes"].values()))
