"""The lines of an answer, each with its place in the Markdown: in a list, a code block, a table or a paragraph."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from pbp_metric.parsing import wording
from pbp_metric.parsing.lines import Reading, read_line
from pbp_metric.parsing.steps import LONGEST_STEP

_NUMBER = (
    r"(?:step|action)[ _]?#?(?P<named>\d{1,6})[*_]{0,2}(?: ?[.:)\u2013\u2014-])?"
    r"|[(\[#]?(?P<counted>\d{1,6})(?:(?:\.\d{1,3})+\.?|[*_]{0,2}[.:)\]]|(?=\s))"
)
_BULLET = r"->|[-+•◦▪●→\u2013\u2014]|\*(?=\s)|\[[ x]\]|\(?(?:[a-z]|[ivx]{2,4})[.)](?= )"
_LINE = re.compile(
    r"(?P<indent>\s*+)(?P<quote>>[> ]*+)?(?P<heading>#++(?!\d) *+)?(?P<bold>(?=\*\*[^*]++\*\*:?$|__.*__$))?"
    rf"(?P<markers>(?:[\s*_`\"']{{0,12}}?(?:{_NUMBER}|{_BULLET})\s*+){{0,4}})(?P<text>.*)"
)
_CODE_COMMENT = ("#", "//", "/*", "-- ", "% ", '"""')
_NEW_LINE = re.compile(r" (?:(?<=[.!?] )(?=action ?\d*:)|(?:(?<=: )|(?<=:\*\* ))(?=1[.)] ))")
_LATER_NUMBER = re.compile(r"(?<!wait)(?<!wait for) (?:step )?\(?(\d{1,3})[.):] (?!\d)")
_TABLE = re.compile(r"^([^|\n]*+\|.*+)\n(?=.*-)[|: -]++$((?:\n[^|\n]*+\|.*+)*+)", re.MULTILINE)
_REMARK_COLUMN = re.compile(
    r"reason|why|note|explan|descri|comment|purpose|rationale|result|effect|state|detail|hold|gripper|condition"
)


class Form(IntEnum):
    """How a line is set."""

    PLAIN = auto()
    BOLD = auto()
    HEADING = auto()
    NUMBERED = auto()
    BULLETED = auto()
    COMMENT = auto()


class Style(NamedTuple):
    """What the steps of one plan usually have in common. `depth` counts the list items around the line."""

    form: Form
    depth: int
    in_code: bool
    in_quote: bool

    @property
    def is_listed(self) -> bool:
        return self.form in (Form.NUMBERED, Form.BULLETED)


class Line(NamedTuple):
    """One line that has words, without its bullet or number. `group` is the same for one list, paragraph or fence."""

    text: str
    number: int | None
    ends_in_colon: bool
    reading: Reading
    style: Style
    group: int

    @property
    def is_note(self) -> bool:
        return not self.reading.tokens and bool(wording.NOTE.match(self.text))


def lines_of(markdown: str) -> list[Line]:
    """Splits an answer into its lines, and reads each."""
    markdown = _TABLE.sub(_table_as_list, markdown) if "|" in markdown else markdown
    source = ["", *_NEW_LINE.sub("\n", markdown).split("\n"), ""]
    lines: list[Line] = []
    last_in: dict[Style, tuple[Line, int]] = {}  # the last line in each style, with its index in `source`
    indents: list[int] = []  # of the list items that are open
    paragraph = 0  # the index at which it began
    in_code = False
    for index, written in enumerate(source):
        is_fence = written.lstrip().startswith(("```", "~~~"))
        in_code ^= is_fence
        if is_fence or not (in_code or written.strip()):
            paragraph = index
            continue
        indent, is_item, line = (_cached_line if len(written) <= LONGEST_STEP else _line)(written, in_code)
        while indents and indent < indents[-1] + 2:
            indents.pop()
        style = line.style._replace(depth=len(indents)) if indents else line.style
        if is_item:
            indents.append(indent)
        if not line.text:
            continue
        last, last_index = last_in.get(style, (None, 0))
        if last is None:
            goes_on = False
        elif line.number is not None and last.number is not None and line.number != last.number:
            goes_on = line.number > last.number
        elif style.is_listed:
            goes_on = lines[-1] is last or lines[-1].is_note or lines[-1].style.depth > style.depth
        else:  # one paragraph, or a blank line around every line
            is_spaced_out = lines[-1] is last and not (source[last_index - 1] + source[index + 1]).strip()
            goes_on = last_index > paragraph or (is_spaced_out and line.text.endswith(".") == last.text.endswith("."))
        lines.append(Line._make((*line[:4], style, last.group if last and goes_on else index)))
        last_in[style] = lines[-1], index
    return lines


def _line(written: str, in_code: bool) -> tuple[int, bool, Line]:
    """Returns the indent, whether the line begins a list item, and the line as it would be on its own."""
    found = _LINE.match(written.rstrip())
    assert found, "the pattern fits any line"
    text, digits = found["text"], found["named"] or found["counted"]
    if not any(map(str.isalpha, text)) and not (digits and text.startswith(("?", "..."))):
        text = ""
    if digits == "1":
        text = _without_later_numbers(text)
    form = Form.COMMENT if written.lstrip().startswith(_CODE_COMMENT if in_code else "//") else _form(found)
    reading = Reading() if form is Form.COMMENT else read_line(text)
    style = Style(form, 0, in_code, bool(found["quote"]))
    line = Line(text, int(digits) if digits else None, text.rstrip("*_` ").endswith(":"), reading, style, 0)
    return len(found["indent"].expandtabs(4)), bool(found["markers"]), line


_cached_line = lru_cache(maxsize=1 << 16)(_line)


def _form(line: re.Match[str]) -> Form:
    if line["heading"]:
        return Form.HEADING
    if line["bold"] is not None:
        return Form.BOLD
    if line["named"] or line["counted"]:
        return Form.NUMBERED
    return Form.BULLETED if line["markers"] else Form.PLAIN


def _without_later_numbers(text: str) -> str:
    """Takes 2, 3, 4 and so on out of a list that is on one line."""
    parts = _LATER_NUMBER.split(text)
    is_list = all(int(digits) == number for number, digits in enumerate(parts[1::2], 2))
    return "; ".join(parts[::2]) if is_list else text


def _table_as_list(table: re.Match[str]) -> str:
    """Keeps the cells of each row that are not its number or a comment. They may hold a step's parts."""
    header, *rows = ([cell.strip() for cell in row.strip("| ").split("|")] for row in (table[1] + table[2]).split("\n"))
    remarks = {index for index, title in enumerate(header) if _REMARK_COLUMN.search(title)}
    items = []
    for row in rows:
        cells = {
            index: cell for index, cell in enumerate(row) if any(map(str.isalpha if index == 0 else str.isalnum, cell))
        }
        parts = [cell for index, cell in cells.items() if index not in remarks] or list(cells.values())
        items.append(" ".join(parts) if read_line(" ".join(parts)).tokens else " - ".join(parts))
    return "".join(f"\n- {item}" for item in items)
