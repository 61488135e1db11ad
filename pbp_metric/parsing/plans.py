"""Reading a reply as a plan."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.blocks import lines_of
from pbp_metric.parsing.final_plan import final_plan
from pbp_metric.parsing.lines import read_line
from pbp_metric.parsing.markup import answer_as_markdown
from pbp_metric.parsing.passages import passages_of
from pbp_metric.parsing.replies import MAX_CHARACTERS, Reply, is_too_long, text_of, visible_text
from pbp_metric.parsing.steps import LONGEST_STEP, UNREADABLE, Token, exact_step, unreadable

# Gives the token that prints as a text, if that text is what a run would store for it.
StoredReader = Callable[[str], Token | None]

_LIST_MARKERS = [re.compile(marker, re.MULTILINE) for marker in (r"^\d{1,6}[.)] ", r"^[-*] ")]


def read_plan(reply: Reply) -> list[Token]:
    """The reply's steps. One that cannot be read stays in its place, as a string.

    Reading `[str(token) for token in read_plan(reply)]` gives the same tokens again.
    """
    tidy = tidy_plan(reply, stored_token)
    if tidy is not None:
        return tidy
    return storable(plan_in(visible_text(text_of(reply))), stored_token)


def plan_in(text: str) -> list[Token]:
    """Stages two and three, for a reply that has been through stage one."""
    return final_plan(passages_of(lines_of(answer_as_markdown(text))))


def tidy_plan(reply: Reply, read_stored: StoredReader) -> list[Token] | None:
    """The direct path, for a stored plan or a text of nothing but exact steps, listed alike. Else `None`."""
    if is_too_long(reply):
        return []
    is_text = isinstance(reply, str)
    tokens = []
    for line in _unlisted_lines(reply) if isinstance(reply, str) else reply or ():
        token = read_stored(line) if line and len(line) <= 2 * LONGEST_STEP else None
        if token is None or (is_text and not isinstance(token, Step)):
            return None
        tokens.append(token)
    return tokens


@lru_cache(maxsize=1 << 16)
def stored_token(text: str) -> Token | None:
    if text.startswith(UNREADABLE):
        return text
    if text != text.lower():
        return None
    if step := exact_step(text):
        return step
    is_attempt = text == unreadable(text) and wording.is_command(text) and not read_line(text).tokens
    return text if is_attempt and not text[0].isdigit() else None


def storable(tokens: Iterable[Token], read_stored: StoredReader) -> list[Token]:
    """`tokens`, with a mark on each that would not be read back as itself."""
    plan = [token if read_stored(str(token)) == token else UNREADABLE + unreadable(str(token)) for token in tokens]
    stored_length = sum(len(str(token)) + 1 for token in plan) - 1
    return plan if stored_length <= MAX_CHARACTERS else []


def _unlisted_lines(text: str) -> list[str]:
    text = text.strip()
    lines = text.split("\n")
    for marker in _LIST_MARKERS:
        if marker.match(text):
            unlisted, count = marker.subn("", text)
            return unlisted.split("\n") if count == len(lines) else lines
    return lines
