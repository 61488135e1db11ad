"""What a table is, in any format: lines of cells, in sections, under a caption that has all that they share."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from pbp_eval.report.measures import merit, value_text
from pbp_eval.report.naming import slug
from pbp_eval.runs.estimates import Estimate


class Number(NamedTuple):
    """A cell that is aligned as a number. Those that have a `merit` compete for the mark of the best."""

    value: str
    interval: str = ""
    merit: float | None = None
    is_best: bool = False

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".strip()


Cell = str | Number


def score_cell(measure: str, estimate: Estimate) -> Number:
    mean, low, high = (value_text(measure, value) for value in estimate)
    return Number(mean, f"({low} to {high})", merit(measure, estimate.mean))


class Line(NamedTuple):
    """One line of a table.

    Attributes:
        cells: By the titles of their columns, in order.
        terms: Phrases that say what was measured. Those that all lines of a table share go into its caption, and the
            others head the line's section.
        table: Words that tell the line's table from others of the same title, and that end its file's name.
        is_reference: Whether it only gives the scale, as a floor does, for the lines above it.
        notes: Sentences for the caption.
    """

    cells: Mapping[str, Cell]
    terms: Sequence[str] = ()
    table: str = ""
    is_reference: bool = False
    notes: Sequence[str] = ()


def best_first(lines: Iterable[Line]) -> list[Line]:
    """Sorts rivals by their first column of scores, and marks the best of each column that has several.

    If some lack the first column, they are sorted by their mean over the columns that all have.
    """
    lines = list(lines)
    merits = [
        {title: cell.merit for title, cell in line.cells.items() if isinstance(cell, Number) and cell.merit is not None}
        for line in lines
    ]
    firsts = {next(iter(own)) for own in merits}
    deciding = firsts if len(firsts) == 1 else set.intersection(*map(set, merits))
    marked = []
    for line, own in zip(lines, merits, strict=True):
        cells = dict(line.cells)
        for title, cell in line.cells.items():
            rivals = [(it[title], other.cells[title]) for other, it in zip(lines, merits, strict=True) if title in it]
            if isinstance(cell, Number) and title in own and len(rivals) > 1:
                _, best = max(rivals, key=lambda rival: rival[0])
                cells[title] = cell._replace(is_best=isinstance(best, Number) and cell.value == best.value)
        marked.append((fmean(own[title] for title in deciding or own), line._replace(cells=cells)))
    return [line for _, line in sorted(marked, key=lambda pair: -pair[0])]


class Column(NamedTuple):
    """A column that is not empty."""

    key: str
    is_numeric: bool
    has_intervals: bool

    @property
    def title(self) -> str:
        return self.key[0].upper() + self.key[1:]


class Section(NamedTuple):
    """Lines that were measured on the same terms. The `heading` has those terms that the caption lacks."""

    heading: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Table:
    """One table, as it is printed. `name` is its label and its file's stem."""

    name: str
    lines: Sequence[Line]

    @cached_property
    def terms(self) -> list[str]:
        """Those that hold for every line."""
        return [term for term in self.lines[0].terms if all(term in line.terms for line in self.lines)]

    @cached_property
    def columns(self) -> list[Column]:
        columns = []
        for key in dict.fromkeys(key for line in self.lines for key in line.cells):
            if cells := [line.cells[key] for line in self.lines if line.cells.get(key)]:
                numbers = [cell for cell in cells if isinstance(cell, Number)]
                columns.append(Column(key, bool(numbers), any(number.interval for number in numbers)))
        return columns

    @cached_property
    def sections(self) -> list[Section]:
        shown = [line for line in self.lines if not (line.is_reference and _name(line) in self._constants)]
        return [
            Section("; ".join(term for term in terms if term not in self.terms), list(lines))
            for terms, lines in groupby(shown, lambda line: line.terms)
        ]

    @property
    def note(self) -> str:
        """What a reader needs to know beside the terms."""
        numbers = [cell for line in self.lines for cell in line.cells.values() if isinstance(cell, Number)]
        sentences = []
        if any(number.interval for number in numbers):
            sentences.append("Brackets give 95% intervals.")
        if any(number.is_best for number in numbers):
            sentences.append(f"The best agent{' under each heading' * (len(self.sections) > 1)} is in bold.")
        sentences += [f"The {name} is {value} throughout." for name, value in self._constants.items()]
        return " ".join([*sentences, *dict.fromkeys(note for line in self.lines for note in line.notes)])

    @cached_property
    def _constants(self) -> dict[str, str]:
        """The references that several sections would repeat with the same value in every column, and that value."""
        references = defaultdict(list)
        for line in self.lines:
            if line.is_reference:
                references[_name(line)].append(line)
        sections = len({tuple(line.terms) for line in self.lines})
        constants = {}
        for name, lines in references.items():
            values = [cell.value for line in lines for cell in line.cells.values() if isinstance(cell, Number)]
            if len(set(values)) == 1 and len(values) > len(lines) == sections > 1:
                constants[name] = values[0]
        return constants


def _name(reference: Line) -> str:
    return str(reference.cells["agent"])


@dataclass(frozen=True)
class ReportTables:
    """A part of the report: the tables of one title. `name` is its anchor in the page.

    Without lines it is left out, and the page says what it `needs`. `is_detail` folds it there, if it is long.
    """

    name: str
    title: str
    note: str
    needs: str
    lines: Sequence[Line]
    is_detail: bool = False

    def __bool__(self) -> bool:
        return bool(self.lines)

    @cached_property
    def tables(self) -> list[Table]:
        return [
            Table(slug(f"{self.name} {words}"), [line for line in self.lines if line.table == words])
            for words in dict.fromkeys(line.table for line in self.lines)
        ]
