"""Reading a plan in which things go by their ids or by their own names, such as `Rubik's cube`.

Names may hold digits, commas and the grammar's words. So each is swapped for a stand-in that looks like an id, the
plan is read as any other, and the stand-ins are swapped for the ids.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

from pbp_core.world.names import is_distinct, words_of
from pbp_core.world.steps import Step, parse_step
from pbp_metric.parsing.plans import plan_in, read_plan, read_with, stored_token
from pbp_metric.parsing.replies import Reply
from pbp_metric.parsing.steps import UNREADABLE, Token

_GAP = r"(?:[^\w\n]|_){0,3}"
_APOSTROPHE = r"(?:\\?')?"
# What is plainly written in ids is never searched for names.
_BY_ID = re.compile(r"\b(move to |pick up |place )(\w+)(?:( with | in | on )(\w+))?$", re.MULTILINE)
# An id of one word may be part of a longer name, so only ids of several words are swapped before the names.
_JOINED = re.compile(r"(?<![^\W_])[^\W_]++(?:_[^\W_]++)++")
_STAND_IN = re.compile(r"qzq_\d+")


def read_named_plan(reply: Reply, names: Mapping[str, str]) -> list[Token]:
    """Reads a plan as `read_plan` does, where `names` gives each id's name."""
    if not names:
        return read_plan(reply)
    reader = _reader(tuple(names.items()))
    return read_with(reply, reader.plan_in, reader.stored_token)


class _NamedPlanReader:
    """A reader of plans about the things of one scene."""

    def __init__(self, names: tuple[tuple[str, str], ...]) -> None:
        self._stand_ins = {thing: f"qzq_{number}" for number, (thing, _) in enumerate(names)}
        self._things = {stand_in: thing for thing, stand_in in self._stand_ins.items()}
        # An id always means its own thing, whatever another is called.
        self._meant = {tuple(words_of(name)): thing for thing, name in reversed(names)}
        self._meant |= {tuple(thing.split("_")): thing for thing, _ in names}
        distinct = (words for words in self._meant if is_distinct(list(words)))
        self._spellings = sorted(distinct, key=lambda words: -len(" ".join(words)))

    def plan_in(self, text: str) -> Iterable[Token]:
        return map(self._with_ids, plan_in(self._with_stand_ins(text)))

    def stored_token(self, text: str) -> Token | None:
        step = parse_step(text)
        if step and self._are_ids(step.target, step.other):
            return step
        hidden = stored_token(self._with_stand_ins(text))
        token = text if text.startswith(UNREADABLE) else hidden and self._with_ids(hidden)
        return token if str(token) == text else None

    def _are_ids(self, target: str, other: str | None) -> bool:
        return target in self._stand_ins and (not other or other in self._stand_ins)

    def _with_stand_ins(self, text: str) -> str:
        def swap_step(found: re.Match[str]) -> str:
            swapped = "".join(self._stand_ins.get(part, part) for part in found.groups(""))
            return swapped if self._are_ids(found[2], found[4]) else found[0]

        def swap_name(found: re.Match[str]) -> str:
            return self._stand_ins[self._meant[self._spellings[found.lastindex - 1]]] if found.lastindex else found[0]

        text = _JOINED.sub(lambda found: self._stand_ins.get(found[0], found[0]), _BY_ID.sub(swap_step, text))
        return self._any_name.sub(swap_name, text)

    def _with_ids(self, token: Token) -> Token:
        def swapped(text: str) -> str:
            return _STAND_IN.sub(lambda found: self._things.get(found[0], found[0]), text)

        return Step(*map(swapped, token)) if isinstance(token, Step) else swapped(token)

    @cached_property
    def _any_name(self) -> re.Pattern[str]:
        """A pattern with a group for each spelling, the longest first. It passes over stand-ins."""
        names = (_GAP.join(_APOSTROPHE.join(map(re.escape, word)) for word in words) for words in self._spellings)
        groups = "|".join(f"({name})" for name in names) or "(?!)"
        return re.compile(rf"{_STAND_IN.pattern}|(?<![^\W_])(?:{groups})(?:_1)?(?![^\W_])")


_reader = lru_cache(maxsize=256)(_NamedPlanReader)
