"""Stage two for a label: which of the labels that a reply mentions is its final answer.

The reply is cut into clauses, and each is given a weight by its wording. The weightiest clauses give the answer,
unless the model takes it back. If they name several labels, there is none.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from pbp_metric.parsing.mentions import Mention, is_negated, words_in
from pbp_metric.parsing.revisions import RETRACTION, SECOND_THOUGHT

# Words that stand for the phrases of `revisions`, which are found before the text is cut into words.
_RETRACTS = "xretractx"
_RETHINKS = "xrethinkx"

_SENTENCE_ENDS = {".", "!", "?", "\n", "\n\n"}
_PAUSES = {",", ";", "(", ")", "\u2014"}
_REASONS = {"because", "since", "as", "given", "while", "wherea", "although", "though", "which", "similar", "despite"}
_TURNS = {"but", "so", "therefore", "thu", "hence", "however"}

# These patterns are matched against words as `words_in` leaves them: without articles, and long ones without an `s`.
# `#` stands for a label.
_STATED = re.compile(
    r"\b(?:answer|verdict)(?: \w+){0,4}? ?(?::|\bis\b|\bbe\b|#|$)|\bfinal (?:choice|label|preference|:)"
    r"|# is (?:\w+ )?answer"
)
_STATED_OUTRIGHT = re.compile(r"(?:my )?(?:final )?answer :|(?:my )?final answer is")
_TENTATIVE = re.compile(r"\b(?:initial(?:ly)?|draft|tentative|at first|first (?:gues|thought|instinct)|tempting)\b")
_KEYED = re.compile(r"\b(?:preference|label|choice|prediction|output|result|response) (?::|$)")
_CONCLUDED = re.compile(
    r"^(?:so|therefore|thu|hence|overall)\b|\bconclu(?:sion|de)\b|\b(?:preference|label|choice|option|match|fit)"
    r"(?: \w+){0,7}? (?:is|be)\b|\bi (?:\w+ ){0,2}(?:choose|pick|select|say|go with|going with)\b"
    r"|\b(?:best|closest|most likely|correct|applie|clearly|definitely)\b|\bleave #|\bmust be\b"
    r"|# is preference$|\bright one\b"
)
_POSSIBLE = re.compile(r"\b(?:could|might|may) be #")
_CONDITION = re.compile(r"(?:but |only )?(?:if|had|unles)\b(?! i (?:had|have|must))")
_ABOUT_QUERY = re.compile(
    r"\b(?:(?:last|final|new|current|thi|query) (?:recording|one|request|video|scene|task|case)"
    r"|thi time|last show|here)\b"
)
_ABOUT_DEMONSTRATION = re.compile(
    r"\b(?:recording|request|demonstration|demo|example|video) \d|\b(?:earlier|previou(?:sly)?|last time)\b"
    r"|\b(?:first|second|third|other) (?:two )?(?:recording|request|demonstration|demo|example|video|one)\b"
)
_ABOUT_RIVALS = re.compile(
    r"\b(?:other|alternative|candidate|rival|considered|rejected|ruled out|runner up|second best|why not"
    r"|possible preference)\b"
    r"|\b(?:option|choice|possibilitie) (?:are|were|include)\b"
)
_NOTE = re.compile(r"(?:reason|reasoning|explanation|why|rationale|thought|note|justification|evidence|analysi) :")
_HEDGE = re.compile(r"^(?:or|maybe|perhap|possibly|alternatively)\b|\b(?:also|equally|as well|too$)\b")
_REFUSAL = re.compile(
    r"\b(?:not|unable to|impossible to) (?:be )?(?:tell|determine|determined|decide|choose|know)\b"
    r"|\bnone of (?:them|these|those|above|option|label|preference|listed)\b(?! other| else)"
    r"|\b(?:last|new) \w+ (?:is different|differ)\b"
)
_NEW_PROMPT = re.compile(r"you are household|(?:question|user|human) :|which preference (?:doe|applie)")
_MERE_LABELS = re.compile(r"(?:(?:#|or|and|,|:|it is|it s|likely|probably|\w\b) ?)++")


class _Weight(IntEnum):
    """How much a clause says that its labels are the answer."""

    NONE = 0
    CITED = 1  # in a reason, a question, a list of rivals, or the review of a demonstration
    MENTIONED = 2
    ALONE = 3  # with nothing else in its sentence, or after `Preference:`
    CONCLUDED = 4  # `Thus ...`, `the best match is ...`
    STATED = 5  # `Answer: ...`


@dataclass
class _Clause:
    """Part of a sentence. `opener` is the punctuation before it and `closer` that after it."""

    opener: str
    closer: str = "."
    words: list[str] = field(default_factory=list)
    affirmed: set[str | None] = field(default_factory=set)
    negated: set[str | None] = field(default_factory=set)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def begins_sentence(self) -> bool:
        return self.opener in _SENTENCE_ENDS

    @property
    def has_label(self) -> bool:
        return bool(self.affirmed or self.negated)


def marked_words(text: str) -> list[str]:
    """The words that `final_label` takes."""
    text = SECOND_THOUGHT.sub(rf" \g<0> {_RETHINKS}, ", text)
    return words_in(RETRACTION.sub(f" {_RETRACTS}, ", text))


def final_label(words: Sequence[str], mentions: Sequence[Mention]) -> str | None:
    answer = _Answer()
    context = _Context()
    for clause in _clauses(words, mentions):
        if answer.weight >= _Weight.ALONE and len(answer.labels) == 1 and _NEW_PROMPT.match(clause.text):
            break  # the model has gone on to set itself another task
        answer.take(clause, context.weigh(clause))
    return next(iter(answer.labels)) if len(answer.labels) == 1 else None


class _Answer:
    """The labels that stand as the answer after some of the clauses. `None` among them is an unknown rival."""

    def __init__(self) -> None:
        self.labels: set[str | None] = set()
        self.weight = _Weight.NONE
        self._is_in_doubt = False
        self._was_just_given = False
        self._last_named: set[str | None] = set()

    def take(self, clause: _Clause, weight: _Weight) -> None:
        if _RETHINKS in clause.words:
            self._is_in_doubt = True
        if self._is_withdrawn_by(clause):
            self.labels = set()
            self.weight = _Weight.MENTIONED
        if weight > _Weight.CITED or self.weight <= _Weight.CITED:
            self.labels -= clause.negated
        if clause.has_label:
            self._last_named = clause.affirmed | clause.negated
        if not clause.affirmed:
            is_inside_list = clause.text == "or" or clause.text.isdigit()  # as in `(60%)`
            self._was_just_given = self._was_just_given and is_inside_list
            return
        if self._is_extended_by(clause, weight):
            self.labels |= clause.affirmed
        elif self._is_replaced_by(weight):
            self.labels = set(clause.affirmed)
            self.weight = max(weight, self.weight) if self._is_in_doubt else weight
            self._is_in_doubt = False
        self._was_just_given = weight >= self.weight or (self._was_just_given and weight is _Weight.ALONE)

    def _is_withdrawn_by(self, clause: _Clause) -> bool:
        if clause.affirmed:
            return False
        if _RETRACTS in clause.words:  # it may be said of a rival that was just raised
            return not self.labels.isdisjoint(self._last_named)
        if _STATED_OUTRIGHT.match(clause.text):  # what it states is no label
            return not clause.text.endswith((":", " is"))
        is_unsettled = self._is_in_doubt or self.weight < _Weight.ALONE
        return is_unsettled and bool(_REFUSAL.search(clause.text))

    def _is_extended_by(self, clause: _Clause, weight: _Weight) -> bool:
        """Whether the clause names rivals beside the answer so far, without choosing."""
        if "equally" in clause.words:
            return self.weight < _Weight.STATED
        if clause.words[0] == "or":
            return weight > _Weight.CITED or weight >= self.weight or self._was_just_given
        if self._is_in_doubt and self.weight >= _Weight.ALONE:
            return weight is _Weight.MENTIONED and bool(_HEDGE.search(clause.text))
        if _HEDGE.search(clause.text) and weight is _Weight.MENTIONED:
            return _Weight.MENTIONED <= self.weight < _Weight.STATED
        is_listed_with_it = self._was_just_given and self.weight >= _Weight.ALONE and "final" not in clause.words
        if is_listed_with_it and (weight is self.weight or weight is _Weight.ALONE):
            return True
        return weight is self.weight and weight <= _Weight.ALONE and not self._is_in_doubt

    def _is_replaced_by(self, weight: _Weight) -> bool:
        if weight >= self.weight or (weight > _Weight.CITED and (self._is_in_doubt or not self.labels)):
            return True
        return weight is _Weight.ALONE and self.weight is _Weight.CONCLUDED


def _clauses(words: Sequence[str], mentions: Sequence[Mention]) -> list[_Clause]:
    starting = {mention.start: mention for mention in mentions}
    ends = {mention.end for mention in mentions}
    clauses = [_Clause(opener="\n\n")]
    covered = 0
    for position, word in enumerate(words):
        clause = clauses[-1]
        if mention := starting.get(position):
            covered = mention.end
            clause.words.append("#")
            (clause.negated if is_negated(words, mention) else clause.affirmed).add(mention.label)
            if mention.label in clause.affirmed and _has_unnamed_rival(words, mention):
                clause.affirmed.add(None)
        elif position < covered:
            continue
        elif word == "," and position in ends and position + 1 in starting:  # a list of labels
            clause.words.append(word)
        elif word in _SENTENCE_ENDS or word in _PAUSES:
            if clause.words:
                clause.closer = word
                clauses.append(_Clause(opener=word))
            elif word in _SENTENCE_ENDS:
                clause.opener = word
        elif clause.words and (word in _TURNS or word in _REASONS) and position + 1 not in starting:
            clause.closer = ""
            clauses.append(_Clause(opener="", words=[word]))
        else:
            clause.words.append(word)
    return [clause for clause in clauses if clause.words]


def _has_unnamed_rival(words: Sequence[str], mention: Mention) -> bool:
    """As in `fruit on bed or sofa` and `rare or medium steak`."""
    before = words[max(0, mention.start - 1) : mention.start]
    after = [word for word in words[mention.end : mention.end + 2] if word not in (",", "(")]
    return "or" in before or after[:1] == ["or"]


class _Context:
    """What earlier clauses lend to the next: a heading's weight, a condition, or being part of a review."""

    def __init__(self) -> None:
        self._announced = _Weight.NONE
        self._of_sentence = _Weight.NONE
        self._in_review = False
        self._in_condition = False
        self._follows_reason = False

    def weigh(self, clause: _Clause) -> _Weight:
        """Call it for each clause in turn."""
        self._enter(clause)
        own = _Weight.CITED if self._in_condition else _own_weight(clause, self._in_review)
        weight = own
        if clause.has_label and self._announced and own in (_Weight.MENTIONED, _Weight.ALONE):
            weight = self._announced
        elif clause.text in ("#", "and #") and own is _Weight.MENTIONED and self._of_sentence:
            weight = self._of_sentence  # one more in a list
        elif clause.text == "#" and clause.opener == "," and self._follows_reason:
            weight = _Weight.CONCLUDED  # `Given the ending, ...`
        self._follows_reason = clause.begins_sentence and clause.words[0] in _REASONS
        if clause.affirmed or (own is _Weight.CITED and not self._follows_reason):
            self._of_sentence = weight
        elif not clause.text.isdigit():
            self._of_sentence = _Weight.NONE
        self._announce(clause, own)
        return weight

    def _enter(self, clause: _Clause) -> None:
        text = clause.text
        if clause.begins_sentence:
            self._of_sentence = _Weight.NONE
            self._in_condition = False
            # As in the prompt, where a recording's label is on the line below it.
            is_its_label = clause.opener == "\n" and (text.startswith(("its", "preference :")) or text == "#")
            self._in_review = self._in_review and (is_its_label or bool(self._announced))
        if _CONDITION.match(text):
            self._in_condition = True
        if _ABOUT_QUERY.search(text) or clause.words[0] in _TURNS:
            self._in_review = False
        elif _is_review(text):
            self._in_review = True

    def _announce(self, clause: _Clause, own: _Weight) -> None:
        is_heading = clause.text.endswith((":", " is")) or (len(clause.words) <= 3 and "\n" in clause.closer)
        is_opening_phrase = clause.closer == "," and clause.words[0] not in _REASONS
        continues_list_of_rivals = self._announced is _Weight.CITED and clause.has_label and clause.closer == "\n"
        if not clause.has_label and (is_heading or is_opening_phrase) and own is not _Weight.MENTIONED:
            self._announced = own
        elif not continues_list_of_rivals:
            self._announced = _Weight.NONE


def _is_review(text: str) -> bool:
    """Whether what follows is said of a demonstration or of rivals. `Based on recording 2` only gives a source."""
    before_label = text.partition("#")[0]
    if re.match(r"based|from|judging|looking|according|following|like|as|given|since|because", before_label):
        return False
    return bool(_ABOUT_DEMONSTRATION.search(before_label) or _ABOUT_RIVALS.search(before_label))


def _own_weight(clause: _Clause, in_review: bool) -> _Weight:
    text = clause.text
    if _TENTATIVE.search(text) or clause.closer == "?":
        return _Weight.CITED if not _STATED_OUTRIGHT.match(text) else _Weight.STATED
    if _NOTE.match(text) or (clause.words[0] in _REASONS and not _ABOUT_QUERY.search(text)):
        return _Weight.CITED
    if _POSSIBLE.search(text) and not in_review and not _STATED_OUTRIGHT.match(text):
        return _Weight.MENTIONED
    if _STATED.search(text) and (not in_review or _STATED_OUTRIGHT.match(text)):
        return _Weight.STATED
    if in_review or (_ABOUT_DEMONSTRATION.search(text) and re.match(r"# (?:was|is|appear\w*) ", text)):
        return _Weight.CITED
    if _KEYED.search(text):
        return _Weight.ALONE
    if _CONCLUDED.search(text) or (_ABOUT_QUERY.search(text) and "#" in text):
        return _Weight.CONCLUDED
    if clause.begins_sentence and _MERE_LABELS.fullmatch(text[:200]):
        return _Weight.ALONE
    return _Weight.MENTIONED
