"""Stage three for a label: where a text spells one, and whether it affirms it there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_WORD = re.compile(r"[^\W_]+|\n\n|[.,;:!?\n()\u2014]")
_RESPELT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?m)^[2-9][.)] (\w+)\n(?=1[.)] )", r"\1 and "),  # an order that is numbered out of turn
        (r"(?m)^[ \t>#*]{0,12}(?:(?:step )?\d+[.):]|[-•+] )", ""),
        (r"</?\w+>", " "),
        (r"[-=]?>|[→⟶➔➜⇒]", " then "),
        (r"\bcan(?:not|'t)\b", "can not"),
        (r"n't\b|\b(?:rather than|instead of|as opposed to)\b|[❌✗✘]", " not "),
        (r"pick[\W_]{0,3}(?:and|&)[\W_]{0,3}place", "rearrange"),
        (r"center", "centre"),
        (r" -+ |\u2013", "\u2014"),
        (r"/|\bvs\b\.?|\bversus\b", " or "),
        (r"(?m)(?:^|(?<=[,.;(])) ?(?:alternatively,?|otherwise,?|as is|so could)(?= )", " or "),
        (r"\bjust as(?= likely| plausible| good)", "equally"),
        (r"\be\.g\.", "like"),
        (r"\|", ";"),
        (r"\n[ \t`]*+\n[\s`]*", "\n\n"),
    ]
]
_ARTICLES = {"a", "an", "the"}

_ORDERING = {"then", "before", "followed", "next", "finally", "lastly"}
_NOT_ORDERING = {"and", "after"}
_LINKS = _ORDERING | _NOT_ORDERING | {",", ";", "\n", "by", "first", "second", "third"}
_SUBJECTS = {"you", "i", "we", "they", "it", "user", "robot"}

# These patterns are matched against words as `words_in` leaves them: without articles, and long ones without an `s`.
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just|doubt|hard|difficult|be anything))|never|neither|hardly"
    r"|no(?! (?:doubt|question|other|wonder|denying|surprise))"
    r"|nor|unlike|except|than|rul(?:e|ed|ing) out|exclude|eliminate|reject|unlikely|dislike|avoid|opposite|over$"
    r"|(?<!no )(?<!without )(?<!not )doubt)\b"
)
_NEGATING_LEAD_IN = re.compile(r"\b(?:(?:not(?: following)?|wrong|incorrect) :(?: \n)?|not , i \w+ ,|wrong and so is)$")
_ONLY_ONE = re.compile(r"\b(?:no|none|nothing)\b.* than$")  # `nothing fits better than`
_SCOPE_END = re.compile(r"[.,;:!?\n()\u2014]|\b(?:but|so|because|since|therefore|thu|and(?= \w))\b")
_DENIAL = re.compile(
    r"(?:\) )?(?:(?:is|was|doe|did|would|seem|can|look) (?:be )?(?:\w+ly |also )?"
    r"(?:not|wrong|incorrect|unlikely|ruled out|out|rejected|excluded|impossible|irrelevant|unrelated|les|poor|bad)"
    r"|[?:(\u2014] (?:no(?! doubt| question| other)|nope|false|wrong|incorrect|unlikely|ruled out|probably not"
    r"|doe not (?:fit|match)|not (?:likely|relevant|related|applicable|match|shown|supported|thi|here|quite))"
    r"|not(?= \n|$))(?!\w)"
)
_WORDS_IN_SCOPE = 16


class Mention(NamedTuple):
    """A label, spelt by the words from `start` up to `end`. It is `None` for what only resembles one."""

    start: int
    end: int
    label: str | None


def words_in(text: str) -> list[str]:
    """The words and the punctuation, in one spelling: `the fruits` and `fruit` are the same."""
    for pattern, replacement in _RESPELT:
        text = pattern.sub(replacement, text)
    words = (word for word in _WORD.findall(text) if word not in _ARTICLES)
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]


class MentionFinder:
    """A finder of one set of labels among words. An order, such as `cook then wash`, has many spellings."""

    def __init__(self, spellings: Iterable[tuple[str, str]]) -> None:
        """`spellings` pairs each label's text after stage one with the label."""
        self._labels = {tuple(words_in(text)): label for text, label in spellings}
        orders = [words for words in self._labels if len(words) > 2 and set(words[1::2]) == {"then"}]
        chores = {chore for words in orders for chore in words[::2]}
        self._chores = {chore.removesuffix("e") + "ing": chore for chore in chores} | {c: c for c in chores}
        self._phrases = self._labels.keys() - orders - {()}
        self._lengths: dict[str, set[int]] = {}
        for words in self._phrases:
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, words: Sequence[str]) -> Iterator[Mention]:
        covered = 0
        for start, word in enumerate(words):
            phrase = self._longest_phrase(words, start)
            if phrase and start + len(phrase) > covered:
                covered = start + len(phrase)
                yield Mention(start, covered, None if self._is_blend(words, start, phrase) else self._labels[phrase])
            elif word in self._chores and start >= covered:
                order, covered = self._order(words, start)
                if order in self._labels:
                    yield Mention(start, covered, self._labels[order])

    def _longest_phrase(self, words: Sequence[str], start: int) -> tuple[str, ...]:
        for length in sorted(self._lengths.get(words[start], ()), reverse=True):
            phrase = tuple(words[start : start + length])
            if phrase in self._phrases:
                return phrase
        return ()

    def _is_blend(self, words: Sequence[str], start: int, phrase: tuple[str, ...]) -> bool:
        """As in `medium rare steak` and `fruit on bed and sofa`."""
        if start > 0 and (words[start - 1], phrase[-1]) in self._phrases:
            return True
        end = start + len(phrase)
        after = [*words[end : end + 3], ".", ".", "."]
        return after[0] in ("and", ",") and (*phrase[:-1], after[1]) in self._phrases and not after[2].isalpha()

    def _order(self, words: Sequence[str], start: int) -> tuple[tuple[str, ...], int]:
        """The whole run of chores from `start`, so that a longer order never passes for a part of it."""
        order = [self._chores[words[start]]]
        end = start + 1
        is_explicit = False
        while (following := self._next_chore(words, end)) is not None:
            link = set(words[end:following])
            begins_another = "\n" in link or words[following + 1 : following + 2] == ["then"]
            if is_explicit and begins_another and not link & _ORDERING:
                break
            is_explicit = is_explicit or bool(link & _ORDERING)
            is_ordered = bool(link & _ORDERING or not link & _NOT_ORDERING) and words[following - 1] != "first"
            order += ["then" if is_ordered else "and", self._chores[words[following]]]
            end = following + 1
        if words[end : end + 1] == ["first"]:  # `wash, cook first`
            return (), end
        if _follows_before(words, start):  # `before you wash, cook`
            return tuple(reversed(order)) if len(order) == 3 and not is_explicit else (), end
        is_prose = words[start].endswith("ing") and not is_explicit  # `cooking, washing` names chores in no order
        return () if is_prose else tuple(order), end

    def _next_chore(self, words: Sequence[str], position: int) -> int | None:
        while position < len(words) and (words[position] in _LINKS or words[position : position + 2] == [".", "then"]):
            position += 1
        return position if position < len(words) and words[position] in self._chores else None


def _follows_before(words: Sequence[str], start: int) -> bool:
    preceding = [word for word in words[max(0, start - 3) : start] if word not in _SUBJECTS]
    return preceding[-1:] == ["before"] or preceding[-2:] == ["prior", "to"]


def is_negated(words: Sequence[str], mention: Mention) -> bool:
    if _DENIAL.match(" ".join(words[mention.end : mention.end + 5])):
        return True
    before = " ".join(words[max(0, mention.start - _WORDS_IN_SCOPE) : mention.start])
    if _NEGATING_LEAD_IN.search(before):
        return True
    if before.endswith("anything but"):
        return not before.endswith("not be anything but")
    scope = _SCOPE_END.split(before)[-1]
    return bool(_NEGATION.search(scope)) and not _ONLY_ONE.search(scope)
