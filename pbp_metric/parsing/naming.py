"""Reading a plan in which things go by their ids or by their own names, such as `Rubik's cube`."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_lowercase

from pbp_core.world.names import is_distinct, words_of
from pbp_core.world.steps import Step
from pbp_metric.parsing.plans import read_plan
from pbp_metric.parsing.replies import answer_of
from pbp_metric.parsing.steps import Token

_GAP = r"(?:[^\w\n]|_){0,3}"
_APOSTROPHE = r"(?:\\?['\u2019])?"
# What is plainly written in ids is never searched for names.
_BY_ID = re.compile(r"\b(move to |pick up |place )(\w+)(?:( with | in | on )(\w+))?$", re.MULTILINE)
_JOINED = re.compile(r"[^\W_]+(?:_[^\W_]+)+")
_STAND_IN = re.compile(r"qzq[a-z]{2}")


def read_named_plan(reply: str | Sequence[str | None] | None, names: Mapping[str, str]) -> list[Token]:
    """`names` gives each id's name. Names may hold digits, commas and the grammar's words, so they are read first."""
    if not names or reply is None:
        return read_plan(reply)
    # An id always means its own thing, whatever another is called.
    spellings = {tuple(words_of(name)): key for key, name in reversed(list(names.items()))}
    spellings |= {tuple(key.split("_")): key for key in names}
    known = sorted((words for words in spellings if is_distinct(list(words))), key=lambda words: -len(" ".join(words)))
    patterns = (_GAP.join(_APOSTROPHE.join(map(re.escape, word)) for word in words) for words in known)
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(f'({one})' for one in patterns)})(?:_1)?(?![^\W_])")
    stand_ins = {key: f"qzq{ascii_lowercase[n // 26]}{ascii_lowercase[n % 26]}" for n, key in enumerate(names)}
    meant = {stand_in: key for key, stand_in in stand_ins.items()}

    def by_id(found: re.Match[str]) -> str:
        verb, target, link, other = found.groups("")
        exact = target in names and other in (*names, "")
        return f"{verb}{stand_ins[target]}{link}{stand_ins.get(other, '')}" if exact else found[0]

    def hide(text: str) -> str:
        unescaped = re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), text)
        lower = _JOINED.sub(lambda found: stand_ins.get(found[0], found[0]), _BY_ID.sub(by_id, answer_of(unescaped)))
        return pattern.sub(lambda found: stand_ins[spellings[known[(found.lastindex or 1) - 1]]], lower)

    def restore(text: str) -> str:
        return _STAND_IN.sub(lambda found: meant.get(found[0], found[0]), text)

    hidden = hide(reply) if isinstance(reply, str) else hide("\n".join(item or "" for item in reply)).splitlines()
    return [Step(*map(restore, token)) if isinstance(token, Step) else restore(token) for token in read_plan(hidden)]
