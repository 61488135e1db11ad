"""Stage three for one step: reading it, however it is spelt."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pbp_core.world.steps import FORMS, Grammar, Step, parse_step
from pbp_core.world.things import World
from pbp_metric.parsing.patterns import rewriter

Token = Step | str  # a string is a step that could not be read

VERB = f"(?:{'|'.join(dict.fromkeys(verb.split()[0] for verb in FORMS))})"
HAS_VERB = re.compile(VERB)
LONGEST_STEP = 300
# Put before an unreadable step whose words alone would be read as something else the next time.
UNREADABLE = "(unreadable) "

# Such words are no part of a name, so that a sentence that begins with a verb is not taken for a step.
_NOT_NAMES = (
    "on|in|to|with|at|into|until|next|from|and|then|or|is|are|it|them|for|not|if|as|of|up|everything"
    "|quickly|carefully|gently|slowly|thoroughly"
)
_WORD = rf"(?!(?:{_NOT_NAMES})\b)[^\W\d]+"
_NAME = rf"{_WORD}(?: {_WORD}){{0,3}}?(?: \d+)?"
_LOOSE = Grammar(_NAME)
_WORDS = re.compile(r"[^\W\d_]+|\d+")
_respelt = rewriter(
    (r"^(?:(?:first|next|then|finally|lastly|and|now|after that) )+|\b(?:the|a|an) (?=[^\W\d])", ""),
    (r"^pick ?(?:up )?", "pick up "),
    (rf"^(pick up {_NAME}) (?:up|(?:up )?(?:from|out of) {_NAME})$", r"\1"),
    (r"^(move|rotate|toggle)(to|on|off) ", r"\1 \2 "),
    (r"^(place .+) (?:onto|on to|on top of) ", r"\1 on "),
    (r"^(place .+) (?:into|inside(?: of)?) ", r"\1 in "),
    (r"^wait (?:for )?(\d+)(?: s| secs?| seconds?)?$", r"wait \1"),
    (r" center$", " centre"),
)


def read_step(text: str) -> Token:
    """Reads a text that is in lower case, and without numbering."""
    return _read_short_step(text) if len(text) <= LONGEST_STEP and HAS_VERB.search(text) else unreadable(text)


def exact_step(text: str) -> Step | None:
    """Returns the step that is read from `text` and prints as `text`, if there is one."""
    step = HAS_VERB.match(text) and read_step(text)
    return step if isinstance(step, Step) and str(step) == text else None


def unreadable(text: str) -> str:
    """Returns the token for an attempted step: its first words, without punctuation."""
    return " ".join(re.findall(r"\w+", text[:LONGEST_STEP]))


def is_step(text: str) -> bool:
    """Tells whether all of `text` is one readable step."""
    return bool(HAS_VERB.search(text)) and isinstance(read_step(text), Step)


def has_id(tokens: Iterable[Token]) -> bool:
    """Tells whether a step names `pear_1`, where prose would say `the pear`."""
    return any(isinstance(token, Step) and re.search(r"_\d", f"{token.target} {token.other}") for token in tokens)


@lru_cache(maxsize=1 << 16)
def _read_short_step(text: str) -> Token:
    exact = parse_step(text)
    if exact and not re.search(r" [a-z]+\d+\b", text):  # `apple1` lacks its underscore
        return exact
    return _LOOSE.read(_respelt(" ".join(_WORDS.findall(text)))) or unreadable(text)


def with_ids(plan: Iterable[Token], world: World) -> list[Token]:
    """Replaces `apple` with `apple_1` where there is just one apple."""
    only: dict[str, str] = {}
    for thing in world.things.values():
        only[thing.kind] = thing.kind if thing.kind in only else thing.id
    return [
        step._replace(target=only.get(step.target, step.target), other=only.get(step.other, step.other))
        if isinstance(step, Step) and (step.target in only or step.other in only)
        else step
        for step in plan
    ]
