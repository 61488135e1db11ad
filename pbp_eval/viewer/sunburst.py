"""The catalogue as the paper's three sunbursts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import cos, degrees, sin, tau
from typing import NamedTuple

from pbp_core.preferences.goals import Put, PutInRoom
from pbp_core.preferences.topics import Preference

RADII = (46, 132, 232, 400)  # where each ring begins, and the last ends
LETTER_WIDTH = 0.56  # of the font's size


class Wedge(NamedTuple):
    """`outline` is an SVG path, and `place` the transform of its text."""

    text: str
    hint: str
    labels: Sequence[str]
    outline: str
    place: str
    size: float
    colour: str


def _branch(preference: Preference) -> tuple[str, str, str]:
    """From the centre outwards."""
    topic, goal, label = preference.topic, preference.goal, preference.label
    if preference.order:
        return f"{preference.order[0]} first", f"then {preference.order[1]}", label
    if topic.level == "action":
        return topic.family, topic.name, label
    if isinstance(goal, Put):
        return topic.name, "shelf level" if goal.spot else "receptacle", label
    return topic.name, "room" if isinstance(goal, PutInRoom) else "next to", label


def wedges(preferences: Sequence[Preference]) -> list[Wedge]:
    return list(_ring(preferences, 0, 0.0, tau / len(preferences), None))


def _ring(preferences: Sequence[Preference], ring: int, start: float, step: float, hue: int | None) -> Iterator[Wedge]:
    groups = defaultdict(list)
    for preference in preferences:
        groups[_branch(preference)[ring]].append(preference)
    outermost = ring == len(RADII) - 2
    for number, (text, members) in enumerate(groups.items()):
        end, own_hue = start + step * len(members), 360 * number // len(groups) if hue is None else hue
        inner, outer = RADII[ring : ring + 2]
        middle, radius = degrees(start + end) / 2, (inner + outer) / 2
        place = f"rotate({middle - 90:.2f}) translate({radius}) rotate({180 * (middle > 180)})"
        size = min(14, 0.9 * (end - start) * inner + 3, (outer - inner - 8) / (LETTER_WIDTH * len(text)))
        hint = members[0].description if outermost else f"{text}: {len(members)} preferences"
        colour = f"hsl({own_hue} 55% {68 + 10 * ring}%)"
        yield Wedge(text, hint, [m.label for m in members], _outline(start, end, inner, outer), place, size, colour)
        if not outermost:
            yield from _ring(members, ring + 1, start, step, own_hue)
        start = end


def _outline(start: float, end: float, inner: float, outer: float) -> str:
    """Each arc is drawn in halves, so that a whole ring works too."""

    def at(radius: float, angle: float) -> str:
        return f"{radius * sin(angle):.1f} {-radius * cos(angle):.1f}"

    middle = (start + end) / 2
    forth = " ".join(f"A{outer} {outer} 0 0 1 {at(outer, angle)}" for angle in (middle, end))
    back = " ".join(f"A{inner} {inner} 0 0 0 {at(inner, angle)}" for angle in (middle, start))
    return f"M{at(outer, start)} {forth} L{at(inner, end)} {back}Z"
