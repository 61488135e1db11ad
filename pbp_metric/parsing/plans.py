"""Reading a reply as a plan."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from pbp_metric.parsing import wording
from pbp_metric.parsing.blocks import blocks_of
from pbp_metric.parsing.final_plan import final_plan
from pbp_metric.parsing.layout import lines_of
from pbp_metric.parsing.lines import read_line
from pbp_metric.parsing.markup import answer_as_markdown
from pbp_metric.parsing.replies import Reply, is_too_long, text_of, visible_text
from pbp_metric.parsing.steps import LONGEST_STEP, UNREADABLE, Token, exact_step, unreadable


def read_plan(reply: Reply) -> list[Token]:
    """Returns the reply's steps. One that cannot be read stays in its place, as a string.

    Reading `[str(token) for token in read_plan(reply)]` gives the same tokens again.
    """
    return read_with(reply, plan_in, stored_token)


def read_with(
    reply: Reply, read_text: Callable[[str], Iterable[Token]], read_stored: Callable[[str], Token | None]
) -> list[Token]:
    """Reads a stored plan line by line with `read_stored`, and any other reply as a whole with `read_text`."""
    if not isinstance(reply, str) and not is_too_long(reply):
        stored = [read_stored(line) if line and len(line) <= 2 * LONGEST_STEP else None for line in reply or ()]
        if all(stored):
            return list(filter(None, stored))
    plan = [_storable(token, read_stored) for token in read_text(visible_text(text_of(reply)))]
    return [] if is_too_long(list(map(str, plan))) else plan


@lru_cache(maxsize=1 << 16)
def _storable(token: Token, read_stored: Callable[[str], Token | None]) -> Token:
    """Marks a token that would not be read back as itself."""
    return token if read_stored(str(token)) == token else UNREADABLE + unreadable(str(token))


def plan_in(text: str) -> list[Token]:
    """Runs stages two and three on a reply that has been through stage one."""
    return final_plan(blocks_of(lines_of(answer_as_markdown(text))))


@lru_cache(maxsize=1 << 16)
def stored_token(text: str) -> Token | None:
    """Returns the token that prints as `text`, if `text` is what a run would store for it."""
    if text.startswith(UNREADABLE):
        return text
    if text != text.lower():
        return None
    if step := exact_step(text):
        return step
    is_attempt = text == unreadable(text) and wording.is_command(text) and not read_line(text).tokens
    return text if is_attempt and not text[0].isdigit() else None
