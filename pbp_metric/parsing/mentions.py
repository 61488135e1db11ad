"""Stage three for a label: where a text spells one."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from pbp_metric.parsing.patterns import rewriter

_WORD = re.compile(r"[^\W_]+|[.,;:!?\n¶()\u2014]")
_respelt = rewriter(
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
    (r"\n[ \t`]*+\n[\s`]*", "¶"),
)

_ORDERING = {"then", "before", "followed", "next", "finally", "lastly"}
_NOT_ORDERING = {"and", "after"}
_LINKS = _ORDERING | _NOT_ORDERING | {",", ";", "\n", "by", "first", "second", "third"}
_BEFORE = re.compile(r"\b(?:before|prior to)(?: (?:you|i|we|they|it|user|robot))*$")


def words_in(text: str) -> list[str]:
    """Returns the words and the punctuation, in one spelling: `the fruits` and `fruit` are the same."""
    words = (word for word in _WORD.findall(_respelt(text)) if word not in ("a", "an", "the"))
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
        self._beginnings = {words[:length] for words in self._phrases for length in range(1, len(words) + 1)}

    def find(self, words: Sequence[str]) -> tuple[str, list[str | None]]:
        """Returns the words with `#` for each label, and those labels. What only resembles a label is `None`."""
        kept: list[str] = []
        labels: list[str | None] = []
        hidden = scanned = 0
        for start, word in enumerate(words):
            phrase = self._longest_phrase(words, start)
            if phrase and start + len(phrase) > scanned:
                hidden = scanned = start + len(phrase)
                labels.append(None if self._is_blend(words, start, phrase) else self._labels[phrase])
                word = "#"
            elif word in self._chores and start >= scanned:
                order, scanned = self._order(words, start)
                if order in self._labels:
                    labels.append(self._labels[order])
                    word, hidden = "#", scanned
            if word == "#" or start >= hidden:
                kept.append(word)
        return " ".join(kept), labels

    def _longest_phrase(self, words: Sequence[str], start: int) -> tuple[str, ...]:
        beginnings = (tuple(words[start:end]) for end in range(start + 1, len(words) + 1))
        phrases = self._phrases.intersection(takewhile(self._beginnings.__contains__, beginnings))
        return max(phrases, key=len, default=())

    def _is_blend(self, words: Sequence[str], start: int, phrase: tuple[str, ...]) -> bool:
        """Tells whether two labels are run together, as in `medium rare steak` and `fruit on bed and sofa`."""
        if start > 0 and (words[start - 1], phrase[-1]) in self._phrases:
            return True
        end = start + len(phrase)
        after = [*words[end : end + 3], ".", ".", "."]
        return after[0] in ("and", ",") and (*phrase[:-1], after[1]) in self._phrases and not after[2].isalpha()

    def _order(self, words: Sequence[str], start: int) -> tuple[tuple[str, ...], int]:
        """Returns the whole run of chores from `start`, so that a longer order never passes for a part of it."""
        order = [self._chores[words[start]]]
        end = start + 1
        is_explicit = False
        while (following := self._next_chore(words, end)) is not None:
            link = set(words[end:following])
            begins_another = "\n" in link or words[following + 1 : following + 2] == ["then"]
            begins_another = begins_another or bool(self._longest_phrase(words, following))
            if is_explicit and begins_another and not link & _ORDERING:
                break
            is_explicit = is_explicit or bool(link & _ORDERING)
            is_ordered = bool(link & _ORDERING or not link & _NOT_ORDERING) and words[following - 1] != "first"
            order += ["then" if is_ordered else "and", self._chores[words[following]]]
            end = following + 1
        if words[end : end + 1] == ["first"]:  # `wash, cook first`
            return (), end
        if _BEFORE.search(" ".join(words[max(0, start - 3) : start])):  # `before you wash, cook`
            return tuple(reversed(order)) if len(order) == 3 and not is_explicit else (), end
        is_prose = words[start].endswith("ing") and not is_explicit  # `cooking, washing` names chores in no order
        return () if is_prose else tuple(order), end

    def _next_chore(self, words: Sequence[str], position: int) -> int | None:
        while position < len(words) and (words[position] in _LINKS or words[position : position + 2] == [".", "then"]):
            position += 1
        return position if position < len(words) and words[position] in self._chores else None
