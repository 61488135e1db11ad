"""Sorting an answer's lines into passages of steps, and the prose that introduces each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.blocks import Form, Line, Style
from pbp_metric.parsing.lines import read_line
from pbp_metric.parsing.remarks import with_qualifier
from pbp_metric.parsing.steps import UNREADABLE, Token, exact_step, has_id, unreadable

_QUALIFIER_LINE = re.compile(r"[\W_]*+(?:(?:to|until|into|at) |(?:amount|spot|level|pieces|doneness|manner)\W*:)")
_CHECK = re.compile(r"(?:ensure|make sure|check|verify|confirm) ")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]'\"]*\]")
_LONGEST_QUALIFIER_LINE = 4  # in words
_LINES_UNDER_TITLE = 12  # as far as a title's steps are looked for
_LINES_BEFORE_STEPS = 2


@dataclass
class Passage:
    """Steps that stand together in one style. It has none if it is the prose at the end of the answer."""

    introduction: list[Line]
    lines: list[Line] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    @property
    def style(self) -> Style:
        return self.lines[0].style

    @property
    def is_sentence(self) -> bool:
        return _is_sentence(self.lines[0])

    @property
    def is_in_words(self) -> bool:
        """Whether it says `pick up the pear`, and nowhere `pear_1`."""
        if any(wording.mentions_id(line.text) or exact_step(line.text) for line in self.lines):
            return False
        return not has_id(self.tokens) and any(wording.has_article(line.text) for line in self.lines)


def passages_of(lines: Sequence[Line]) -> list[Passage]:
    layout = _Layout(lines)
    passages: list[Passage] = []
    prose: list[Line] = []
    for index, line in enumerate(lines):
        if passages and not prose and _took_as_qualifier(passages[-1], line):
            continue
        tokens = layout.tokens_at(index)
        if not tokens:
            prose.append(line)
            continue
        lead_in = read_line(line.text).lead_in
        if lead_in and not lead_in.startswith("action:"):
            prose.append(line._replace(text=lead_in))
        if not passages or not _continues(passages[-1], prose, line):
            passages.append(Passage(prose))
        passages[-1].lines.append(line)
        passages[-1].tokens += tokens
        prose = []
    return [*passages, Passage(prose)]


class _Layout:
    """Where an answer's readable steps are, which tells what the lines around them are."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._read = [() if line.style.form is Form.COMMENT else read_line(line.text).tokens for line in lines]
        self._id_styles = {line.style for line, tokens in zip(lines, self._read, strict=True) if has_id(tokens)}
        self._titles = {index for index in range(len(lines)) if self._is_title(index)}
        self._steps = {index for index, tokens in enumerate(self._read) if tokens} - self._titles
        self._styles = {lines[index].style for index in self._steps}
        self._blocks = {(lines[index].block, lines[index].style) for index in self._steps}
        self._first_step = min(self._steps, default=0)
        self._last_step = max(self._steps, default=0)
        self._has_full_stops = any(lines[index].text.endswith(".") for index in self._steps)

    def tokens_at(self, index: int) -> tuple[Token, ...]:
        """Nothing if the line is prose."""
        text = self._lines[index].text
        if text.startswith(UNREADABLE):
            return (UNREADABLE + unreadable(text.removeprefix(UNREADABLE)),)
        if index in self._steps:
            return self._read[index]
        return (unreadable(text) or "blank",) if index not in self._titles and self._is_attempt(index) else ()

    def _is_title(self, index: int) -> bool:
        """As `Wash the pear` is, above the steps that do so."""
        line = self._lines[index]
        ends_in_colon = _ends_in_colon(line)
        if line.style.form is Form.PLAIN and not ends_in_colon:
            return False
        under = self._steps_under(index)
        if not under:
            return False
        steps_under = [token for below in under for token in self._read[below]]
        is_bold_over_list = line.style.form is Form.BOLD and self._lines[under[0]].style.is_listed
        is_announced = ends_in_colon or line.style.form is Form.HEADING or is_bold_over_list
        is_above = line.style.form is Form.BOLD or self._lines[under[0]].style.depth > line.style.depth
        if has_id(self._read[index]):
            is_said_again = self._read[index][0] in steps_under
            return has_id(steps_under) and (is_announced or (is_above and is_said_again))
        is_unlike_steps = has_id(steps_under) and line.style not in self._id_styles
        return is_announced or is_above or (is_unlike_steps and not wording.mentions_id(line.text))

    def _steps_under(self, index: int) -> list[int]:
        """The lines with steps that follow closely, before the next line that is set like this one."""
        title = self._lines[index]
        under: list[int] = []
        for below in range(index + 1, min(index + _LINES_UNDER_TITLE, len(self._lines))):
            line = self._lines[below]
            is_alike = line.style == title.style and (title.style.form is not Form.PLAIN or _ends_in_colon(line))
            is_far = not under and below - index > _LINES_BEFORE_STEPS + 1
            if is_alike or is_far or line.style.depth < title.style.depth:
                break
            if self._read[below]:
                under.append(below)
        return under

    def _is_attempt(self, index: int) -> bool:
        """Whether a line with no readable step was meant as one."""
        line = self._lines[index]
        text = line.text
        if line.style.form is Form.COMMENT or wording.is_note(text):
            return False
        if wording.is_stop(text):
            return self._has_step_beside(index, +1) and (line.style.is_listed or self._has_step_beside(index, -1))
        is_among_steps = (line.block, line.style) in self._blocks
        if line.style.is_listed and (is_among_steps or self._is_numbered_with_step(index)):
            return self._is_attempt_in_list(index)
        if _ends_in_colon(line) or text.endswith(("=", "[", "{", "(")):
            return False
        if line.style.form in (Form.BOLD, Form.HEADING):
            is_last_step = index > self._last_step and wording.is_terse_command(text)
            return is_last_step or (line.style in self._styles and wording.is_command(text))
        if _IN_BRACKETS.fullmatch(text) and not wording.mentions_id(text):
            return False
        return self._is_attempt_among_steps(index) if is_among_steps else self._is_attempt_apart(index)

    def _is_attempt_in_list(self, index: int) -> bool:
        """For an item of a list that has readable steps. Markdown joins a list of observations to the next list."""
        line = self._lines[index]
        if wording.is_command(line.text):
            return True
        if wording.is_state(line.text) or _ends_in_colon(line):
            return False
        is_observation = index < self._first_step and wording.is_sentence(line.text)
        return not is_observation or self._is_numbered_with_step(index)

    def _is_attempt_among_steps(self, index: int) -> bool:
        """For a plain line in the same paragraph or code block as readable steps."""
        text = self._lines[index].text
        if wording.is_command(text) or wording.is_shaped_like_step(text) or _is_hedged_step(text) or _CHECK.match(text):
            return True
        is_between = self._has_step_beside(index, -1) and self._has_step_beside(index, +1)
        if is_between and wording.is_shaped_like_step(text.replace(":", "")):
            return True
        is_punctuated_alike = self._has_full_stops or not text.endswith(".")
        is_like_a_step = is_between or wording.mentions_id(text) or not wording.has_article(text)
        return wording.is_narration(text) and is_punctuated_alike and is_like_a_step

    def _is_attempt_apart(self, index: int) -> bool:
        """For a line in a block with no readable step, where advice and restated requests are commands too."""
        line = self._lines[index]
        text = line.text
        if not self._steps:
            return wording.is_command(text)
        is_punctuated_alike = self._has_full_stops or not text.endswith(".")
        if wording.is_terse_command(text):
            return is_punctuated_alike or index > self._first_step
        # If the step before had no line of this kind under it, this one is no explanation of the last.
        trails_plan = index == self._last_step + 1 and index - 2 in self._steps and line.style.depth == 0
        if trails_plan and is_punctuated_alike and not text.endswith(".") and wording.is_command(text):
            return True
        if index > self._first_step and line.style.depth == 0 and wording.is_next_command(text):
            return True
        if line.style not in self._styles:
            return False
        if line.style.is_listed:
            return wording.begins_with_action(text) or wording.is_command_about_id(text)
        is_spaced_out = len(self._blocks) == len(self._steps) > 1
        is_action = (is_spaced_out or index > self._first_step) and wording.begins_with_action(text)
        return wording.is_command(text) and (is_punctuated_alike or is_action or wording.mentions_id(text))

    def _has_step_beside(self, index: int, side: int) -> bool:
        return index + side in self._steps and self._lines[index + side].block == self._lines[index].block

    def _is_numbered_with_step(self, index: int) -> bool:
        """As `Step 2: ...` is with `Step 1: ...`, in paragraphs of their own."""
        line = self._lines[index]
        for side in (-1, +1):
            if line.number is not None and index + side in self._steps:
                neighbour = self._lines[index + side]
                if neighbour.style == line.style and neighbour.number == line.number + side:
                    return True
        return False


def _is_sentence(line: Line) -> bool:
    return line.style.form is Form.PLAIN and read_line(line.text).is_sentence


def _ends_in_colon(line: Line) -> bool:
    return line.text.rstrip("*_` ").endswith(":")


def _is_hedged_step(text: str) -> bool:
    """As in `maybe open fridge_1`."""
    hedged = re.match(r"[\W_]*+(?:or|maybe|perhaps|optional(?:ly)?|if [^,]*,|do not|don't)\W*(.*)", text)
    return hedged is not None and wording.begins_with_action(hedged[1])


def _took_as_qualifier(passage: Passage, line: Line) -> bool:
    """Give the last step a qualifier that is on a line of its own, if `line` is one."""
    step = passage.tokens[-1]
    is_attached = _QUALIFIER_LINE.match(line.text) or line.style.depth > passage.style.depth
    is_brief = len(line.text.split()) <= _LONGEST_QUALIFIER_LINE and not _ends_in_colon(line)
    if not isinstance(step, Step) or not is_attached or not is_brief:
        return False
    if read_line(line.text).tokens or wording.is_state(line.text):
        return False
    qualified = with_qualifier(step, line.text)
    if qualified:
        passage.tokens[-1] = qualified
    return qualified is not None


def _continues(passage: Passage, prose: Sequence[Line], line: Line) -> bool:
    last = passage.lines[-1]
    if line.style != last.style or _is_sentence(line) != _is_sentence(last):
        return False
    previous = read_line(last.text)
    if previous.lead_in and len(previous.tokens) > 1:  # a lead-in speaks for the list on its own line, and no further
        return False
    if line.number is not None and last.number is not None and line.number != last.number:
        return line.number > last.number
    if not all(wording.is_note(between.text) or between.style.depth > line.style.depth for between in prose):
        return False
    # With a blank line after every step, each is a block.
    is_spaced_out = len(passage.lines) == 1 or passage.lines[-2].block != last.block
    has_one_step_a_line = len(passage.tokens) == len(passage.lines) and len(read_line(line.text).tokens) <= 1
    is_worded_alike = wording.has_article(line.text) == wording.has_article(last.text)
    is_alike = is_worded_alike or line.text.endswith(".") == last.text.endswith(".")
    return line.block == last.block or (is_spaced_out and has_one_step_a_line and is_alike)
