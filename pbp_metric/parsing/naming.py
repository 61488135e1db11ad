"""Reading a plan in which things go by their ids or by their own names, such as `Rubik's cube`.

Names may hold digits, commas and the grammar's words. So each is swapped for a stand-in that looks like an id, the
plan is read as any other, and the stand-ins are swapped for the ids.
"""

import re
from collections.abc import Mapping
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
_JOINED = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_STAND_IN = re.compile(r"qzq_\d+")


def read_named_plan(reply: Reply, names: Mapping[str, str]) -> list[Token]:
    """As `read_plan`, where `names` gives each id's name."""
    if not names:
        return read_plan(reply)
    return _reader(tuple(names.items())).read(reply)


class _NamedPlanReader:
    """A reader of plans about the things of one scene."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._stand_ins = {thing: f"qzq_{number}" for number, thing in enumerate(names)}
        self._things = {stand_in: thing for thing, stand_in in self._stand_ins.items()}

    def read(self, reply: Reply) -> list[Token]:
        return read_with(
            reply, lambda text: map(self._with_ids, plan_in(self._with_stand_ins(text))), self._stored_token
        )

    def _stored_token(self, text: str) -> Token | None:
        if text.startswith(UNREADABLE):
            return text
        step = parse_step(text)
        if step and self._are_ids(step.target, step.other):
            return step
        hidden = stored_token(self._with_stand_ins(text))
        token = None if hidden is None else self._with_ids(hidden)
        return token if str(token) == text else None

    def _are_ids(self, target: str, other: str) -> bool:
        return target in self._names and (not other or other in self._names)

    def _with_stand_ins(self, text: str) -> str:
        text = _BY_ID.sub(self._step_with_stand_ins, text)
        text = _JOINED.sub(self._id_as_stand_in, text)
        return self._any_name.sub(self._name_as_stand_in, text)

    def _step_with_stand_ins(self, found: re.Match[str]) -> str:
        verb, target, link, other = found.groups("")
        if not self._are_ids(target, other):
            return found[0]
        return f"{verb}{self._stand_ins[target]}{link}{self._stand_ins.get(other, '')}"

    def _id_as_stand_in(self, found: re.Match[str]) -> str:
        """An id of one word may be part of a longer name, so it waits for the names."""
        return self._stand_ins.get(found[0], found[0]) if "_" in found[0] else found[0]

    def _name_as_stand_in(self, found: re.Match[str]) -> str:
        if found.lastindex is None:  # it is a stand-in already
            return found[0]
        _, thing = self._spellings[found.lastindex - 1]
        return self._stand_ins[thing]

    def _with_ids(self, token: Token) -> Token:
        def swapped(text: str) -> str:
            return _STAND_IN.sub(lambda found: self._things.get(found[0], found[0]), text)

        return Step(*map(swapped, token)) if isinstance(token, Step) else swapped(token)

    @cached_property
    def _spellings(self) -> tuple[tuple[tuple[str, ...], str], ...]:
        """The words of each name and id, with the thing that they mean. The longest come first."""
        meant = {tuple(words_of(name)): thing for thing, name in reversed(list(self._names.items()))}
        # An id always means its own thing, whatever another is called.
        meant |= {tuple(thing.split("_")): thing for thing in self._names}
        distinct = [words for words in meant if is_distinct(list(words))]
        longest_first = sorted(distinct, key=lambda words: -len(" ".join(words)))
        return tuple((words, meant[words]) for words in longest_first)

    @cached_property
    def _any_name(self) -> re.Pattern[str]:
        """It has a group for each of `_spellings`."""
        names = (_GAP.join(_APOSTROPHE.join(map(re.escape, word)) for word in words) for words, _ in self._spellings)
        groups = "|".join(f"({name})" for name in names) or "(?!)"
        return re.compile(rf"{_STAND_IN.pattern}|(?<![^\W_])(?:{groups})(?:_1)?(?![^\W_])")


@lru_cache(maxsize=256)
def _reader(names: tuple[tuple[str, str], ...]) -> _NamedPlanReader:
    return _NamedPlanReader(dict(names))
