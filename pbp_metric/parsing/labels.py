"""Finding the label that a reply gives as its answer."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pbp_metric.parsing.replies import answer_of

_TOKEN = re.compile(r"[^\W_]+|[.,;:!?\n]")
_RESPELT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\n|\r", "\n"),
        (r"<answer>|\\boxed", " answer: "),
        (r"</answer>", "."),
        (r"</?\w+>", " "),
        (r"[-=]?>|[→⟶➔➜⇒]", " then "),
        (r"n['\u2019]t\b|\bcannot\b|\b(?:rather than|instead of|other than)\b", " not "),
        (r"pick[\W_]*(?:and|&)[\W_]*place", "rearrange"),
        (r"center", "centre"),
        (r"(?m)^[ \t]*(?:step )?\d+[.):]", ""),
    ]
]
_ARTICLES = {"a", "an", "the"}
_SENTENCE_ENDS = set(".!?\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | {",", ";", ":", "but", "so"}
_NEGATIONS = {"not", "no", "never", "neither", "nor", "unlike", "except"}
_DENIED = re.compile(r"(?:(?:is|was|doe|would|seem) (?:\w+ly )?(?:not|wrong|incorrect|unlikely)|[?:] no)\b")
_ORDERING = {"then", "before", "followed", "next", "finally", "lastly"}
_NOT_ORDERING = {"and", "after"}
_LINKS = _ORDERING | _NOT_ORDERING | {",", ";", "\n", "by", "first", "second", "third"}


class _Mention(NamedTuple):
    start: int
    end: int
    label: str


def _tokens(text: str) -> list[str]:
    for pattern, replacement in _RESPELT:
        text = pattern.sub(replacement, text)
    words = (word for word in _TOKEN.findall(text) if word not in _ARTICLES)
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]


class LabelReader:
    def __init__(self, labels: Iterable[str]) -> None:
        self.labels = frozenset(labels)
        self._by_words = {tuple(_tokens(answer_of(label))): label for label in sorted(self.labels)}
        orders = [words for words in self._by_words if len(words) > 2 and set(words[1::2]) == {"then"}]
        self._chores = {chore for words in orders for chore in words[::2]}
        self._phrases = self._by_words.keys() - orders
        self._lengths: dict[str, set[int]] = {}
        for words in filter(None, self._phrases):
            self._lengths.setdefault(words[0], set()).add(len(words))

    def read(self, reply: str | None) -> str | None:
        """`None` if the reply names no label, negates it, or names several with no final answer."""
        if reply is None or reply in self.labels:
            return reply
        words = _tokens(answer_of(reply))
        mentions = list(self._mentions(words))
        meant: dict[str, bool] = {}
        for mention in _final(words, mentions):
            meant[mention.label] = not _negated(words, mention)
        affirmed = [label for label, yes in meant.items() if yes]
        return affirmed[0] if len(affirmed) == 1 else None

    def exactly(self, text: str) -> str | None:
        """The label that `text` spells, with nothing around it."""
        if text in self.labels:
            return text
        words = _tokens(answer_of(text))
        return next((m.label for m in self._mentions(words) if (m.start, m.end) == (0, len(words))), None)

    def _mentions(self, words: Sequence[str]) -> Iterator[_Mention]:
        covered = 0
        for start, word in enumerate(words):
            lengths = sorted(self._lengths.get(word, ()), reverse=True)
            phrase = next((p for n in lengths if (p := tuple(words[start : start + n])) in self._phrases), None)
            if phrase and start + len(phrase) > covered:
                covered = start + len(phrase)
                yield _Mention(start, covered, self._by_words[phrase])
            elif word in self._chores and start >= covered:
                order, covered = self._order(words, start)
                if order in self._by_words:
                    yield _Mention(start, covered, self._by_words[order])

    def _order(self, words: Sequence[str], start: int) -> tuple[tuple[str, ...], int]:
        """The whole run of chores from `start`, so that a longer order never passes for a part of it."""
        order, end, explicit = [words[start]], start + 1, False
        while True:
            following = self._next_chore(words, end)
            if following is None:
                return tuple(order), end
            link = set(words[end:following])
            if explicit and not link & _ORDERING and ("\n" in link or words[following + 1 : following + 2] == ["then"]):
                return tuple(order), end
            explicit = explicit or bool(link & _ORDERING)
            order += ["then" if link & _ORDERING or not link & _NOT_ORDERING else "and", words[following]]
            end = following + 1

    def _next_chore(self, words: Sequence[str], position: int) -> int | None:
        while position < len(words) and (words[position] in _LINKS or words[position : position + 2] == [".", "then"]):
            position += 1
        return position if position < len(words) and words[position] in self._chores else None


def _final(words: Sequence[str], mentions: Sequence[_Mention]) -> Sequence[_Mention]:
    """The mentions in the sentence that gives the final answer; all of them if none does."""
    headings = [i + 2 for i, pair in enumerate(pairwise(words)) if pair[1] in ":\n"]
    answers = [start for start in headings if words[start - 2] in ("answer", "conclusion") and start < len(words)]
    # A model that carries on the prompt's pattern writes `preference:` again and again, which settles nothing.
    keyed = [start for start in headings if words[start - 2] == "preference" and words[start - 1] == ":"]
    if answers:
        return _sentence(words, mentions, answers[-1])
    hints = [i + 1 for i, word in enumerate(words) if word in ("answer", "therefore", "final")]
    for start in hints[-1:] + (keyed if len(keyed) == 1 else []):
        if found := _sentence(words, mentions, start):
            return found
    return mentions


def _sentence(words: Sequence[str], mentions: Sequence[_Mention], start: int) -> list[_Mention]:
    while start < len(words) and words[start] in ("is", ":", "\n"):
        start += 1
    end = start
    while end < len(words) and words[end] not in _SENTENCE_ENDS:
        end += 1
    found = [mention for mention in mentions if start <= mention.start < end]
    # A list of labels, one a line, is several answers.
    for mention in mentions:
        if found and mention.start == found[-1].end + 1 and mention.start > end and words[found[-1].end] == "\n":
            found.append(mention)
    return found


def _negated(words: Sequence[str], mention: _Mention) -> bool:
    if _DENIED.match(" ".join(words[mention.end : mention.end + 4])):
        return True
    before = list(words[max(0, mention.start - 16) : mention.start])
    if before[-2:] == ["not", ":"]:
        return True
    for word in reversed(before):
        if word in _NEGATIONS or word in _CLAUSE_ENDS:
            return word in _NEGATIONS
    return False


@lru_cache(maxsize=64)
def reader_of(labels: frozenset[str]) -> LabelReader:
    return LabelReader(labels)


def confusable(labels: Collection[str]) -> Iterator[tuple[str, str | None]]:
    """Each label that a plain reply would not be read as, with what it would be read as."""
    reader = reader_of(frozenset(labels))
    return ((label, read) for label in labels if (read := reader.read(f"{label}.")) != label)
