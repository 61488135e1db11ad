"""What the templates are given of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

# A column with a longer cell holds names or sentences. It may wrap, and on a phone it gets a line of its own.
LONGEST_SHORT_CELL = 28
# On a phone, a table with more columns shows each row as a block.
MOST_COLUMNS_ON_A_PHONE = 4
# A table of details with more rows is folded, until the reader asks for it.
MOST_DETAILS_SHOWN = 30


class Column(NamedTuple):
    """A column as the page shows it. Its longest cell has so many `letters`."""

    position: int
    title: str
    letters: int
    is_long: bool


@dataclass(frozen=True)
class Table:
    """One table of the report. `name` is its anchor in the page.

    On the page, the cells of the columns `grouped_by` stand once, above each stretch of rows that shares them.
    """

    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    grouped_by: Sequence[str] = ()
    is_detail: bool = False

    @property
    def is_folded(self) -> bool:
        return self.is_detail and len(self.rows) > MOST_DETAILS_SHOWN

    @property
    def is_wide(self) -> bool:
        return len(self.page_columns) > MOST_COLUMNS_ON_A_PHONE

    @property
    def page_columns(self) -> list[Column]:
        columns = []
        for position, title in enumerate(self.header):
            longest = max(len(row[position]) for row in self.rows)
            if longest and title not in self.grouped_by:
                is_long = title == "agent" or longest > LONGEST_SHORT_CELL
                columns.append(Column(position, title, longest, is_long))
        return columns

    @property
    def groups(self) -> list[tuple[str, list[Sequence[str]]]]:
        """Each heading, with its rows."""
        return [(heading, list(rows)) for heading, rows in groupby(self.rows, self._heading_of)]

    def _heading_of(self, row: Sequence[str]) -> str:
        return " · ".join(row[self.header.index(title)] for title in self.grouped_by)
