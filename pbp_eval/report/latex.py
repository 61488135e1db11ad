"""Any text as LaTeX, and the layout that fits a table into a paper at 8 points.

It all compiles with pdflatex and `booktabs` alone. Widths are in points, and are a little above those of Computer
Modern, which is wider than the other fonts that papers are set in.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

from pbp_eval.report.naming import code_point, one_line, wrapped
from pbp_eval.report.tables.table import Column, Line, Number, Section, Table

# The narrowest column of the usual two-column styles, and the narrowest page of the one-column ones.
COLUMN_WIDTH = 215
PAGE_WIDTH = 390
COLUMN_GAP = 6
# A column of text gets at least this, and a longer word may be broken anywhere.
NARROWEST_TEXT = 64
# It is worth a wider layout to give long names this much.
ROOMY_TEXT = 130
TITLE_LETTERS = 10  # after which a column's title goes on in a new line
LINES_PER_FLOAT = 40

# ruff: noqa: RUF001
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega mu epsilon phi"
)
_SIGNS = (
    "geq leq neq approx sim equiv propto pm times div cdot ast infty surd partial nabla ell in cup cap wedge vee neg "
    "rightarrow leftarrow leftrightarrow Rightarrow uparrow downarrow ll gg dagger bullet star mathdollar"
)
_MATHS = {
    **dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩµϵϕ", _GREEK.split(), strict=True)),
    **dict(zip("≥≤≠≈∼≡∝±×÷·∗∞√∂∇ℓ∈∪∩∧∨¬→←↔⇒↑↓≪≫†•⋆$", _SIGNS.split(), strict=True)),
}
_COMMANDS = "textbackslash textasciitilde textasciicircum textless textgreater textbar dots ss o O l L ae AE oe OE i"
_SPELLINGS = {
    **{letter: f"\\{letter}" for letter in "&%#_{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*"},  # which would be arguments after the end of a line
    **{letter: f"\\{name}{{}}" for letter, name in zip("\\~^<>|…ßøØłŁæÆœŒı", _COMMANDS.split(), strict=True)},
    **{letter: f"$\\{name}$" for letter, name in _MATHS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "–": "--",
    "—": "---",
    "−": "$-$",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "°": r"$^\circ$",
    "²": "$^2$",
    "³": "$^3$",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escaped(text: str) -> str:
    """Returns LaTeX that prints the text. A letter that the fonts lack, such as an emoji, is given by its number."""
    words = unicodedata.normalize("NFC", one_line(text)).split(" ")
    return " ".join(r"\allowbreak{}".join(map(_spelt, _pieces(word))) for word in words)


def _spelt(word: str) -> str:
    # Two hyphens would become a dash.
    return "".join(_spelling(letter) + "{}" * (word[place : place + 2] == "--") for place, letter in enumerate(word))


def _spelling(letter: str) -> str:
    if letter in _SPELLINGS or letter.isascii():
        return _SPELLINGS.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{{code_point(letter)}}}"


def _pieces(word: str) -> Iterator[str]:
    """Yields the word in pieces between which a line may end: whole if it fits, or else parted at its punctuation."""
    for part in re.findall(r"[^/_=:,-]+[/_=:,-]?|.", word) if width(word) > NARROWEST_TEXT else [word]:
        piece = ""
        for letter in part:
            if width(piece + letter) > NARROWEST_TEXT:
                yield piece
                piece = ""
            piece += letter
        yield piece


def width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if not letter.isascii():
        return width(code_point(letter)) if code_point(letter) in _spelling(letter) else 12
    if letter.isdigit():
        return 4.3
    if letter in "fijlrst.,:;()[]!' ":
        return 3.4
    if letter in "mwMW%@&#":
        return 8.8
    return 4.8 if letter.islower() else 6.8


@dataclass(frozen=True)
class Layout:
    """How a table is set: in one column or across the page, and with each interval beside its value or under it."""

    table: Table
    spans_page: bool
    is_stacked: bool

    @classmethod
    def of(cls, table: Table) -> "Layout":
        """Returns the most compact layout that fits."""
        layouts = [cls(table, spans_page, is_stacked) for spans_page in (False, True) for is_stacked in (False, True)]
        return next((layout for layout in layouts if layout._fits), layouts[-1])

    def title_lines(self, column: Column) -> list[str]:
        return wrapped(column.title, max(TITLE_LETTERS, *map(len, column.title.split()))).splitlines()

    @cached_property
    def interval_width(self) -> int:
        cells = [cell for line in self.table.lines for cell in line.cells.values()]
        return ceil(max((width(cell.interval) for cell in cells if isinstance(cell, Number)), default=0))

    @cached_property
    def wrapping(self) -> list[Column]:
        """The columns of text that share what the others leave of the line. There are none if all fits unbroken."""
        if sum(self._widths.values()) <= self._room:
            return []
        return [column for column, own in self._widths.items() if not column.is_numeric and own > NARROWEST_TEXT]

    @cached_property
    def fixed_width(self) -> int:
        """All that is not for the `wrapping` columns."""
        gaps = COLUMN_GAP * (len(self._widths) - 1)
        return ceil(gaps + sum(own for column, own in self._widths.items() if column not in self.wrapping))

    @property
    def unstacked_width(self) -> int:
        """The line that the table needs for no cell to take two lines. A paper that has it need not stack."""
        widths = replace(self, is_stacked=False)._widths
        return ceil(sum(widths.values()) + COLUMN_GAP * (len(widths) - 1))

    @cached_property
    def floats(self) -> list[list[Section]]:
        """The sections on each page. One that fits on a page is not parted."""
        floats: list[list[Section]] = [[]]
        used = 0
        for section in self.table.sections:
            heading = ceil(width(section.heading) / self._line_width)
            for lines in self._pages(section.lines, LINES_PER_FLOAT - heading):
                height = heading + 1 + sum(map(self._height, lines))
                if used and used + height > LINES_PER_FLOAT:
                    floats.append([])
                    used = 0
                floats[-1].append(Section(section.heading, lines))
                used += height
        return floats

    def _pages(self, lines: Sequence[Line], room: int) -> Iterator[list[Line]]:
        page: list[Line] = []
        for line in lines:
            if page and sum(map(self._height, [*page, line])) > room:
                yield page
                page = []
            page.append(line)
        yield page

    def _height(self, line: Line) -> int:
        share = (self._line_width - self.fixed_width) / max(1, len(self.wrapping))
        of_text = [ceil(width(str(line.cells.get(column.key, ""))) / max(share, 1)) for column in self.wrapping]
        return max([1 + (self.is_stacked and not line.is_reference), *of_text])

    @property
    def _line_width(self) -> int:
        return PAGE_WIDTH if self.spans_page else COLUMN_WIDTH

    @property
    def _room(self) -> int:
        return self._line_width - COLUMN_GAP * (len(self._widths) - 1)

    @property
    def _fits(self) -> bool:
        """Whether each text has the room to take about two lines."""
        longest = max((self._widths[column] for column in self.wrapping), default=0)
        wanted = min(max(longest / 2, NARROWEST_TEXT), ROOMY_TEXT)
        return self.fixed_width + wanted * len(self.wrapping) <= self._line_width

    @cached_property
    def _widths(self) -> dict[Column, float]:
        widths = {}
        for column in self.table.columns:
            cells = [line.cells.get(column.key, "") for line in self.table.lines]
            # Bold digits are a seventh wider.
            own = max(width(cell.value) * 8 / 7 if isinstance(cell, Number) else width(cell) for cell in cells)
            if column.has_intervals:
                own = max(own, self.interval_width) if self.is_stacked else own + width(" ") + self.interval_width
            widths[column] = max(own, *map(width, self.title_lines(column)))
        return widths
