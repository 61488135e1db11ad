"""Reading one step, however it is spelt."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pbp_core.world.steps import Grammar, Step, parse_step
from pbp_core.world.things import World

Token = Step | str  # a string is a step that could not be read

LONGEST_STEP = 300
# Such words are no part of a name, so that a sentence that begins with a verb is not taken for a step.
_NOT_NAMES = "on|in|to|with|at|into|until|next|from|and|then|or|is|it|for|quickly|carefully"
_WORD = rf"(?!(?:{_NOT_NAMES})\b)[^\W\d]+"
_LOOSE = Grammar(rf"{_WORD}(?: {_WORD}){{0,3}}?(?: \d+)?")
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_FILLER = re.compile(r"^(?:(?:first|next|then|finally|lastly|and|now) )+|\b(?:the|a|an) (?=[^\W\d])")
_RESPELT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^pick ?(?:up )?", "pick up "),
        (r"^(move|rotate|toggle)(to|on|off) ", r"\1 \2 "),
        (r"^wait (?:for )?(\d+)(?: s| secs?| seconds?)?$", r"wait \1"),
        (r" center$", " centre"),
    ]
]


@lru_cache(maxsize=1 << 16)
def read_step(text: str) -> Token:
    """`text` is in lower case, and without numbering."""
    if len(text) > LONGEST_STEP:
        return text
    exact = parse_step(text)
    if exact and not any(name[-1:].isdigit() and "_" not in name for name in (exact.target, exact.other)):
        return exact
    words = " ".join(_WORDS.findall(text))
    tidied = _FILLER.sub("", words)
    for pattern, replacement in _RESPELT:
        tidied = pattern.sub(replacement, tidied)
    return _LOOSE.read(tidied) or words


def with_ids(plan: Iterable[Token], world: World) -> list[Token]:
    """`apple` means `apple_1` where there is just one apple."""
    only: dict[str, str] = {}
    for thing in world.things.values():
        only[thing.kind] = thing.kind if thing.kind in only else thing.id
    return [
        step._replace(target=only.get(step.target, step.target), other=only.get(step.other, step.other))
        if isinstance(step, Step) and (step.target in only or step.other in only)
        else step
        for step in plan
    ]
