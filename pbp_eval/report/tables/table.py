"""What the templates are given of a table."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    """One table of the report. `name` is its anchor in the page."""

    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
