"""The catalogue as the paper's three sunbursts. Angles are in radians, clockwise from the top."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import cos, degrees, sin, tau
from typing import NamedTuple

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.goals import Put, PutInRoom
from pbp_core.preferences.topics import LEVELS, Preference
from pbp_eval.viewer.track_viewer import TrackViewer

RINGS = ((46, 132), (132, 232), (232, 400))  # each one's inner and outer radius
LARGEST_FONT = 14
LETTER_WIDTH = 0.56  # of the font's size
TEXT_MARGIN = 8


class Sector(NamedTuple):
    """The part of a ring between two angles."""

    start: float
    end: float
    inner: float
    outer: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def outline(self) -> str:
        """An SVG path. Each arc is drawn in halves, so that a whole ring works too."""
        start, end, inner, outer = self
        forth = " ".join(f"A{outer} {outer} 0 0 1 {_point(outer, angle)}" for angle in (self.middle, end))
        back = " ".join(f"A{inner} {inner} 0 0 0 {_point(inner, angle)}" for angle in (self.middle, start))
        return f"M{_point(outer, start)} {forth} L{_point(inner, end)} {back}Z"

    @property
    def text_transform(self) -> str:
        """An SVG transform that lays text along the radius, and never upside down."""
        angle = degrees(self.middle)
        flip = 180 if angle > 180 else 0
        return f"rotate({angle - 90:.2f}) translate({(self.inner + self.outer) / 2}) rotate({flip})"

    def font_size(self, text: str) -> float:
        # The text stands where the sector is wider than at its inner arc.
        to_fit_across = 0.9 * (self.end - self.start) * self.inner + 3
        to_fit_along = (self.outer - self.inner - TEXT_MARGIN) / (LETTER_WIDTH * len(text))
        return min(LARGEST_FONT, to_fit_across, to_fit_along)


class Wedge(NamedTuple):
    """A sector that stands for one preference or a group of them, whose `labels` it links to.

    Its `parts` are the wedges of the next ring. A single preference has none, and its `tooltip` is its rule.
    """

    text: str
    tooltip: str
    labels: Sequence[str]
    sector: Sector
    colour: str
    parts: Sequence["Wedge"]


class PaperViewer(TrackViewer):
    """The part of the viewer that shows the catalogue on the first page."""

    def sunbursts(self, catalogue: Catalogue) -> Iterator[tuple[str, int, list[Wedge]]]:
        """Yields each level that has preferences, with their number and the wedges of the innermost ring."""
        for level in LEVELS:
            if preferences := catalogue.preferences_of(level):
                wedges = _wedges(preferences, ring=0, start=0.0, angle_each=tau / len(preferences), parent_hue=None)
                yield level, len(preferences), list(wedges)


PART = PaperViewer()


def _wedges(
    preferences: Sequence[Preference], ring: int, start: float, angle_each: float, parent_hue: int | None
) -> Iterator[Wedge]:
    """Yields the wedges of `preferences` in this ring."""
    groups = defaultdict(list)
    for preference in preferences:
        groups[_texts_outwards(preference)[ring]].append(preference)
    is_outermost = ring == len(RINGS) - 1
    for number, (text, members) in enumerate(groups.items()):
        end = start + angle_each * len(members)
        hue = 360 * number // len(groups) if parent_hue is None else parent_hue
        yield Wedge(
            text=text,
            tooltip=members[0].description if is_outermost else f"{text}: {len(members)} preferences",
            labels=[member.label for member in members],
            sector=Sector(start, end, *RINGS[ring]),
            colour=f"hsl({hue} 55% {68 + 10 * ring}%)",
            parts=[] if is_outermost else list(_wedges(members, ring + 1, start, angle_each, hue)),
        )
        start = end


def _texts_outwards(preference: Preference) -> tuple[str, str, str]:
    """What the preference comes under in each ring."""
    topic = preference.topic
    if preference.order:
        first, second, *_ = preference.order
        return f"{first} first", f"then {second}", preference.label
    if topic.level == "action":
        return topic.family, topic.name, preference.label
    return topic.name, _kind_of_destination(preference), preference.label


def _kind_of_destination(preference: Preference) -> str:
    goal = preference.goal
    if isinstance(goal, Put):
        return "shelf level" if goal.spot else "receptacle"
    return "room" if isinstance(goal, PutInRoom) else "next to"


def _point(radius: float, angle: float) -> str:
    return f"{radius * sin(angle):.1f} {-radius * cos(angle):.1f}"
