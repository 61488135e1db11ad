"""Stage two for a plan, first half: finding the blocks of steps in an answer, and the prose that introduces each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise, takewhile

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.layout import Form, Line
from pbp_metric.parsing.remarks import with_qualifier
from pbp_metric.parsing.steps import UNREADABLE, Token, exact_step, unreadable

_QUALIFIER_LINE = re.compile(r"[\W_]*+(?:(?:to|until|into|at) |(?:amount|spot|level|pieces|doneness|manner)\W*:)")
_IN_BRACKETS = re.compile(r"\([^()_]*\)|\[[^\[\]'\"_]*\]")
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
        if blocks and not prose and not line.reading.tokens and (qualified := _qualified_by(line, blocks[-1])):
            blocks[-1].tokens[-1] = qualified
        elif not sorter.is_step(index):
            prose.append(line)
        else:
            if line.reading.lead_in not in ("", "action"):
                prose.append(line._replace(text=f"{line.reading.lead_in}:"))
            if not blocks or not _continues(blocks[-1].lines[-1], prose, line):
                blocks.append(Block(prose))
            blocks[-1].lines.append(line)
            blocks[-1].tokens += line.reading.tokens or [_attempt(line.text)]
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
    return line.number != last.number or all(between.is_note or between.style.depth for between in prose)


class _Sorter:
    """It tells steps from prose. The surest steps are found first, and each other line is judged by its place."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._titles = set(_titles(lines))
        read = {index: line for index, line in enumerate(lines) if line.reading.tokens and index not in self._titles}
        self._sure = (
            {index: line for index, line in read.items() if _is_formal(line)}
            or {index: line for index, line in read.items() if line.style.is_listed or not line.reading.is_sentence}
            or read
        )
        self._groups = {line.group for line in self._sure.values()}
        self._styles = {line.style for line in self._sure.values()}
        self._steps = {token for line in self._sure.values() for token in line.reading.tokens}
        self._first, self._last = min(self._sure, default=0), max(self._sure, default=0)
        self._has_full_stops = any(line.text.endswith(".") for line in self._sure.values())
        # A line under a step explains it, if it is indented or if most steps have such a line.
        followed = sum(index + 1 not in self._sure for index in self._sure) - (self._last == len(lines) - 1)
        self._is_explained = followed > max(1, len(self._sure) / 2)

    @cached_property
    def _deeds(self) -> set[tuple[str, str]]:
        """The first word of each step with each word of its target, which `the pear` and `pear_1` share."""
        steps = (step for step in self._steps if isinstance(step, Step))
        return {(step.verb.split()[0], word) for step in steps for word in step.target.split("_")}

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
        if line.group in self._groups and line.style.is_listed:
            return bool(line.reading.tokens) or self._is_attempt_in_list(index)
        is_opening = line.ends_in_colon or line.text.endswith(("=", "[", "{", "("))
        if not line.reading.tokens and (is_opening or _IN_BRACKETS.fullmatch(line.text)):
            return False
        if (line.group in self._groups and self._is_worded_as_step(line)) or not self._sure:
            return bool(self._sure) or wording.is_command(line.text)
        return self._is_step_apart(index)

    def _is_attempt_in_list(self, index: int) -> bool:
        line = self._lines[index]
        if wording.is_command(line.text) or wording.narrated_action(line.text) or _STEP_SHAPED.fullmatch(line.text):
            return True
        is_observation = index < self._first and line.number is None
        return not (is_observation or wording.STATE.search(line.text) or line.ends_in_colon)

    def _is_worded_as_step(self, line: Line) -> bool:
        """Judges a line that is in one paragraph with steps."""
        is_punctuated_alike = self._has_full_stops or not line.text.endswith(".")
        if line.reading.is_sentence or wording.narrated_action(line.text):
            return is_punctuated_alike and not line.reading.lead_in
        is_command = line.reading.tokens or wording.is_command(line.text) or _STEP_SHAPED.fullmatch(line.text)
        return bool(is_command) and (is_punctuated_alike or not self._is_explained)

    def _is_step_apart(self, index: int) -> bool:
        """Judges a line that is away from the steps, where a command may be advice or the request said again."""
        line = self._lines[index]
        text, reading = line.text, line.reading
        is_after = index > self._last
        if (reading.has_id and not reading.is_sentence) or (line.style in self._styles and exact_step(text)):
            return True
        if wording.is_terse_command(text):
            return index > self._first or self._has_full_stops or not text.endswith(".")
        if line.style.depth or (self._is_explained and self._first - 1 <= index <= self._last + 1):
            return False
        if line.style.form is not Form.PLAIN:
            is_with_steps = index == self._last + 1 or (index > self._first and line.style in self._styles)
            return is_with_steps and wording.is_physical(text)
        action = (is_after and wording.narrated_action(text)) or text
        if is_after and (wording.adds_an_action(text) or (wording.SEQUEL.match(text) and wording.is_physical(action))):
            return True
        if reading.has_id:
            return is_after and not self._steps.issuperset(reading.tokens)
        verb = wording.primitive_described(action)
        if not wording.is_physical(action) or any((verb, word) in self._deeds for word in re.findall("[a-z]+", action)):
            return False
        return (is_after and action == text) or not wording.may_be_summary(action)


def _titles(lines: Sequence[Line]) -> Iterator[int]:
    """Yields the index of each line that names what the steps under it do, as `**Wash the pear**` does."""
    id_styles = {line.style for line in lines if line.reading.has_id and not line.reading.is_sentence}
    for index, (title, following) in enumerate(pairwise(lines)):
        is_over = title.ends_in_colon or title.style.form in _TITLE_FORMS or following.style.depth > title.style.depth
        if not is_over and (title.style in id_styles or title.style.form is Form.PLAIN):
            continue
        under = list(takewhile(partial(_is_under, title), lines[index + 1 : index + _LINES_UNDER_TITLE]))
        if title.reading.has_id:  # it is a step, unless its verb and target come again
            said = (token[:2] for line in under if not line.reading.is_sentence for token in line.reading.tokens)
            is_title = is_over and title.reading.tokens[-1][:2] in said
        else:
            is_title = any(line.reading.has_id or (is_over and line.reading.tokens) for line in under)
        if is_title:
            yield index


def _is_under(title: Line, line: Line) -> bool:
    is_alike = line.style == title.style and (title.style.form is not Form.PLAIN or line.ends_in_colon)
    return not is_alike and line.style.depth >= title.style.depth


def _is_formal(line: Line) -> bool:
    return line.reading.has_id and not line.reading.is_sentence and (not line.reading.lead_in or line.style.is_listed)
