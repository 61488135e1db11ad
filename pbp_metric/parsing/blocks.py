"""Stage two for a plan, first half: finding the blocks of steps in an answer, and the prose that introduces each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise, takewhile

from pbp_core.world.steps import Step, kind_of
from pbp_metric.parsing import wording
from pbp_metric.parsing.layout import Form, Line
from pbp_metric.parsing.remarks import with_qualifier
from pbp_metric.parsing.steps import UNREADABLE, Token, exact_step, unreadable

_QUALIFIER_LINE = re.compile(r"[\W_]*+(?:(?:to|until|into|at) |(?:amount|spot|level|pieces|doneness|manner)\W*:)")
_NO_STEP = re.compile(r"\([^()_]*\)|\[[^\[\]'\"_]*\]|.*[=\[{(]")  # it is in brackets, or opens a value
# Beside steps these are attempts too, though they are not worded as plain commands.
_STEP_SHAPED = re.compile(
    r"action: .*|(?:ensure|make sure|check|verify|confirm) .*"
    rf"|[\W_]*+(?:optional|if [^,]*,|do not|don't)\W*{wording.ACTION_VERB}\b.*"
    r"|(?!(?:for|and|with|now|only|just|using|handling) )[a-z]+ (?:[a-z]+ )?\w+_\d+(?: [a-z]+ \w+_\d+)?"
)
_TITLE_FORMS = (Form.BOLD, Form.HEADING)
_LONGEST_QUALIFIER_LINE = 4  # in words
_LINES_UNDER_TITLE = 20  # as far as a title's steps are looked for


@dataclass
class Block:
    """Steps that stand together. The last block has none: its introduction is the prose that ends the answer."""

    introduction: list[Line]
    lines: list[Line] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    """Sorts an answer's lines into blocks."""
    sorter = _Sorter(lines)
    blocks: list[Block] = []
    prose: list[Line] = []
    for index, line in enumerate(lines):
        tokens, lead_in = line.reading.tokens, line.reading.lead_in
        if not tokens and blocks and not prose and (qualified := _qualified_by(line, blocks[-1])):
            blocks[-1].tokens[-1] = qualified
        elif not sorter.is_step(index):
            prose.append(line)
        else:
            if lead_in and lead_in != "action":
                prose.append(line._replace(text=f"{lead_in}:"))
            if not blocks or not _continues(blocks[-1].lines[-1], prose, line):
                blocks.append(Block(prose))
            blocks[-1].lines.append(line)
            blocks[-1].tokens += tokens or [_attempt(line.text)]
            prose = []
    return [*blocks, Block(prose)]


def _attempt(text: str) -> str:
    mark = UNREADABLE if text.startswith(UNREADABLE) else ""
    return mark + unreadable(text.removeprefix(mark)) or "blank"


def _qualified_by(line: Line, block: Block) -> Token | None:
    """Returns the block's last step with its qualifier, if `line` is that qualifier."""
    if line.ends_in_colon or len(line.text.split()) > _LONGEST_QUALIFIER_LINE:
        return None
    is_attached = _QUALIFIER_LINE.match(line.text) or line.style.depth > block.lines[-1].style.depth
    return with_qualifier(block.tokens[-1], line.text) if is_attached and not wording.STATE.search(line.text) else None


def _continues(last: Line, prose: Sequence[Line], line: Line) -> bool:
    is_whole = last.reading.lead_in and len(last.reading.tokens) > 1  # a lead-in speaks for its own line's list only
    if line.group != last.group or is_whole:
        return False
    return not prose or line.number != last.number or all(between.is_note or between.style.depth for between in prose)


class _Sorter:
    """It tells steps from prose. The surest steps are found first, and each other line is judged by its place."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._titles = set(_titles(lines))
        read = {index: line for index, line in enumerate(lines) if line.reading.tokens and index not in self._titles}
        self._sure = _surest(read)
        self._groups = {line.group for line in self._sure.values()}
        self._styles = {line.style for line in self._sure.values()}
        self._first, self._last = min(self._sure, default=0), max(self._sure, default=0)
        self._has_full_stops = any(line.text.endswith(".") for line in self._sure.values())
        # If most steps have a line of something else after them, such lines are explanations.
        followed = sum(index + 1 not in self._sure for index in self._sure) - (self._last == len(lines) - 1)
        self._is_explained = followed > max(1, len(self._sure) / 2)

    @cached_property
    def _steps(self) -> set[Step]:
        return {token for line in self._sure.values() for token in line.reading.tokens if isinstance(token, Step)}

    @cached_property
    def _deeds(self) -> set[tuple[str, str]]:
        return {(step.verb.split()[0], kind_of(step.target)) for step in self._steps}

    def is_step(self, index: int) -> bool:
        """Tells whether the line was meant as a step, be it readable or not."""
        line = self._lines[index]
        if index in self._sure or line.text.startswith(UNREADABLE):
            return True
        if line.is_note or line.style.form is Form.COMMENT or index in self._titles:
            return False
        is_between = all(near in self._sure and self._sure[near].group == line.group for near in (index - 1, index + 1))
        if wording.STOP.match(line.text) or (is_between and _STEP_SHAPED.fullmatch(line.text.replace(":", ""))):
            return is_between
        is_in_list = line.group in self._groups and line.style.is_listed
        if not (is_in_list or line.reading.tokens) and (line.ends_in_colon or _NO_STEP.fullmatch(line.text)):
            return False
        deed = wording.deed_in(line.text)
        is_told = line.reading.is_sentence or bool(deed and deed.is_told)
        is_command = bool(line.reading.tokens or wording.is_command(line.text) or _STEP_SHAPED.fullmatch(line.text))
        if is_in_list:
            if index < self._first and line.number is None:  # a list of observations may run into the plan
                return (is_command or is_told) and not re.match(r"\w+_\d+(?![\w.])", line.text)
            return is_command or is_told or not (wording.STATE.search(line.text) or line.ends_in_colon)
        is_punctuated_alike = self._has_full_stops or not line.text.endswith(".")
        if is_told:
            is_like_its_neighbours = is_punctuated_alike and not line.reading.lead_in
        else:
            is_like_its_neighbours = is_command and (is_punctuated_alike or not self._is_explained)
        if is_like_its_neighbours and (line.group in self._groups or not self._sure):
            return True
        if wording.is_terse_command(line.text) and not line.reading.tokens:
            is_outline = line.style.is_listed and deed and not deed.is_foreign
            return index > self._first or (is_punctuated_alike and not is_outline)
        return self._is_step_apart(index, deed)

    def _is_step_apart(self, index: int, deed: wording.Deed | None) -> bool:
        """Judges a line that is away from the steps, where a command may be advice or the request said again."""
        line = self._lines[index]
        is_after = index > self._last
        is_set_alike = line.style in self._styles
        if (line.reading.has_id and not line.reading.is_sentence) or (is_set_alike and exact_step(line.text)):
            return True
        if line.style.depth or (self._is_explained and self._first - 1 <= index <= self._last + 1):
            return False
        if line.style.form is not Form.PLAIN:
            return bool(deed) and (index == self._last + 1 or (index > self._first and is_set_alike))
        if is_after and ((deed and wording.SEQUEL.match(line.text)) or _goes_on_to_foreign_deed(line.text)):
            return True
        if line.reading.has_id:
            return is_after and not self._steps.issuperset(line.reading.tokens)
        if not deed or (deed.is_told and not is_after) or wording.ABOUT_PLAN.search(line.text):
            return False
        words = re.findall("[a-z]+", line.text)
        is_retold = any((deed.primitive, kind) in self._deeds for kind in [*words, *map("_".join, pairwise(words))])
        return not is_retold and (not deed.may_be_summary or (is_after and not deed.is_told))


def _goes_on_to_foreign_deed(text: str) -> bool:
    deeds = (wording.deed_in(sentence) for sentence in re.split(r"[.!;] ", text) if wording.SEQUEL.match(sentence))
    return any(deed and deed.is_foreign for deed in deeds)


def _titles(lines: Sequence[Line]) -> Iterator[int]:
    """Yields the index of each line that names what the steps under it do, as `**Wash the pear**` does."""
    id_styles = {line.style for line in lines if line.reading.has_id and not line.reading.is_sentence}
    for index, (title, following) in enumerate(pairwise(lines)):
        is_over = title.ends_in_colon or title.style.form in _TITLE_FORMS or following.style.depth > title.style.depth
        if not is_over and (title.style in id_styles or title.style.form is Form.PLAIN):
            continue
        under = list(takewhile(partial(_is_under, title), lines[index + 1 : index + _LINES_UNDER_TITLE]))
        last = title.reading.tokens[-1] if title.reading.tokens else ""
        if re.search(r"\d", str(last)):  # it is a step, unless its verb and target come again
            said = (token[:2] for line in under if not line.reading.is_sentence for token in line.reading.tokens)
            is_title = is_over and last[:2] in said
        else:
            is_title = any(line.reading.has_id or (is_over and line.reading.tokens) for line in under)
        if is_title:
            yield index


def _is_under(title: Line, line: Line) -> bool:
    is_alike = line.style == title.style and (title.style.form is not Form.PLAIN or line.ends_in_colon)
    return not is_alike and line.style.depth >= title.style.depth


def _surest(read: dict[int, Line]) -> dict[int, Line]:
    """Picks the readable lines that are written most as steps are: with ids, and not inside a sentence."""
    listed = {index: line for index, line in read.items() if not line.reading.is_sentence or line.style.is_listed}
    formal = {
        index: line
        for index, line in listed.items()
        if (line.reading.has_id or line.text.startswith("wait"))
        and not (line.reading.is_sentence or (line.reading.lead_in and not line.style.is_listed))
    }
    return formal if any(line.reading.has_id for line in formal.values()) else listed or read
