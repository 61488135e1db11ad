"""The lines of an answer, each with its place in the Markdown: in a list, a code block, a table or a paragraph."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from markdown_it import MarkdownIt

from pbp_metric.parsing.lines import read_line

# Only blocks are wanted. The rules for quotes, tables and links take quadratic time on some texts, and models indent
# lines and draw rules under them without meaning code or headings.
_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "blockquote", "reference", "html_block", "code", "lheading"])
_MARKDOWN.parse("- a\n\nb")  # its first use fills tables, which is not safe in threads

_NUMBER = (
    r"(?:step|action)[ _]?#?(?P<named>\d{1,6})[*_]{0,2}(?: ?[.:)\u2013\u2014-])?"
    r"|[(\[#]?(?P<counted>\d{1,6})(?:(?:\.\d{1,3})+\.?|[*_]{0,2}[.:)\]]|(?=\s))"
    r"|\(?(?:[a-z]|[ivx]{2,4})[.)](?= )"
)
_BULLET = r"[-+•◦▪●\u2013\u2014]|\*(?=\s)|\[[ x]\]"
_MARKER = re.compile(rf"[\s*_`\"']{{0,12}}?(?:(?P<number>{_NUMBER})|{_BULLET})\s*")
_SECOND_NUMBER = re.compile(r" (?:step )?\(?2[.):] ")
_BOLD = re.compile(r"(\*\*|__)[^*]+\1:?")
_TABLE_RULE = re.compile(r"[|:\s-]*-[|:\s-]*")
_REMARK_COLUMN = re.compile(r"reason|why|note|explan|descri|comment|purpose|rationale|result|effect|state|detail")
_ACTION_AFTER_THOUGHT = re.compile(r"(?<=[.!?]) (?=action ?\d*:)")
_LEAD_IN_TO_LIST = re.compile(r"^([^:\n]+):[* ]{1,4}(?=1[.)] )", re.MULTILINE)
_MOST_MARKERS = 4  # as in `- [ ] 1. step 1:`


class Form(Enum):
    """How a line is set."""

    PLAIN = auto()
    BOLD = auto()
    HEADING = auto()
    NUMBERED = auto()
    BULLETED = auto()
    TABLE_ROW = auto()
    COMMENT = auto()


class Style(NamedTuple):
    """What the steps of one plan usually have in common. `depth` counts the list items around a line's own."""

    form: Form
    depth: int = 0
    in_code: bool = False
    in_quote: bool = False

    @property
    def is_listed(self) -> bool:
        return self.form in (Form.NUMBERED, Form.BULLETED, Form.TABLE_ROW)


class Line(NamedTuple):
    """One line that has words, without its bullet or number. `block` is the same for one list, paragraph or fence."""

    text: str
    style: Style
    block: int
    number: int | None = None


class _Place(NamedTuple):
    """Where the Markdown parser puts a line of the source."""

    block: int = -1
    depth: int = 0
    in_code: bool = False


def lines_of(markdown: str) -> list[Line]:
    markdown = _LEAD_IN_TO_LIST.sub(_on_its_own_line, markdown)
    source = _ACTION_AFTER_THOUGHT.sub("\n", markdown).split("\n")
    places = _places(source)
    rows = _table_rows(source)
    lines = []
    for index, (text, place) in enumerate(zip(source, places, strict=True)):
        line = _line(text, place)
        if index in rows:
            line = Line(rows[index], Style(Form.TABLE_ROW), place.block)
        is_left_blank = line.number is not None and line.text.startswith(("?", "..."))
        if is_left_blank or any(map(str.isalpha, line.text)):
            lines.append(line)
    return lines


def _on_its_own_line(lead_in: re.Match[str]) -> str:
    return lead_in[0] if read_line(lead_in[1]).tokens else f"{lead_in[1]}:\n"


def _places(source: Sequence[str]) -> list[_Place]:
    places = [_Place()] * len(source)
    for token in _MARKDOWN.parse("\n".join(source)):
        if token.map is None:
            continue
        first, end = token.map
        for index in range(first, min(end, len(source))):
            place = places[index]
            if token.level == 0:
                places[index] = _Place(block=first, in_code=token.type == "fence")
            elif token.type == "list_item_open" and index > first and source[index].startswith((" ", "\t")):
                places[index] = place._replace(depth=place.depth + 1)
    return places


def _line(source: str, place: _Place) -> Line:
    in_quote = source.lstrip().startswith(">")
    text = source.lstrip("> \t").rstrip()
    form = Form.BOLD if _BOLD.fullmatch(text) else Form.PLAIN
    if (place.in_code and text.startswith(("#", "//", "/*", "-- ", "% ", '"""'))) or text.startswith("//"):
        return Line(text, Style(Form.COMMENT, place.depth, place.in_code), place.block)
    if re.match(r"#+(?!\d)", text):
        form = Form.HEADING
        text = text.lstrip("# ")

    unmarked = text
    number = None
    for _ in range(_MOST_MARKERS):
        marker = _MARKER.match(unmarked)
        if not marker:
            break
        if digits := marker["named"] or marker["counted"]:
            number = int(digits)
        if form in (Form.PLAIN, Form.BOLD):
            form = Form.NUMBERED if marker["number"] else Form.BULLETED
        unmarked = unmarked[marker.end() :]
    if number == 1 and _SECOND_NUMBER.search(unmarked):  # a whole list on one line
        unmarked = f"1. {unmarked}"
    return Line(unmarked, Style(form, place.depth, place.in_code, in_quote), place.block, number)


def _table_rows(source: Sequence[str]) -> dict[int, str]:
    """The text of each line of a table, by its index: nothing for the header, and the step for a row."""
    rows: dict[int, str] = {}
    header: list[str] = []
    for index, text in enumerate(source):
        if "|" not in text:
            header = []
        elif index > 0 and "|" in source[index - 1] and _TABLE_RULE.fullmatch(text.strip()[:200]):
            header = _cells(source[index - 1])
            rows[index - 1] = ""
        elif header:
            rows[index] = _step_in_row(_cells(text), header)
    return rows


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().strip("|").split("|")]


def _step_in_row(cells: Sequence[str], header: Sequence[str]) -> str:
    """The cells that are not the row's number or a comment on it. They may hold a step's parts."""
    if cells[0].strip("*. ").isdigit():
        cells, header = cells[1:], header[1:]
    remarks = {index for index, title in enumerate(header[: len(cells)]) if _REMARK_COLUMN.search(title)}
    parts = [cell for index, cell in enumerate(cells) if index not in remarks and cell.strip("-\u2013\u2014 ")]
    whole = " ".join(parts or cells)
    return whole if read_line(whole).tokens else " - ".join(parts or cells)
