"""Stage two for a label: which of the labels that a reply mentions is its final answer.

The reply is cut into clauses, and each is given a weight by its wording. The weightiest clauses give the answer,
unless the model takes it back. If they name several labels, there is none.

The patterns here are matched against words as `words_in` leaves them: without articles, and long ones without a last
`s`. A `#` stands for a label.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from pbp_metric.parsing.patterns import rewriter
from pbp_metric.parsing.wording import RETRACTION, SECOND_THOUGHT

# These phrases are found by their punctuation, so each is marked with a word before the text is cut into words.
with_revisions_marked = rewriter((SECOND_THOUGHT, r" \g<0> xrethinkx, "), (RETRACTION, " xretractx, "))

_START = r"(?:^|(?<=[.!?\n¶] ))"
_TURN = r"(?:but|so|therefore|thu|hence|however)\b"
_REASON = r"(?:because|since|as|given|while|wherea|although|though|which|similar|despite)\b"
_CLAUSE = re.compile(rf"(?P<opener>[.!?\n¶,;()\u2014 ]*+)(?P<text>\S*+(?: (?!(?:{_TURN}|{_REASON})(?! #))[\w#:&]+)*+)")
_joined = rewriter(
    (rf"({_START}(?:\w+ ){{1,3}}|: |\bis )[\n¶] (?=#)", r"\1: "),  # a heading and its label
    (r"#(?: \( [\w ]+\))? [,;\n] (?=#(?! (?!or |and )\w))", "# & "),  # a list of labels
    (rf"{_START}(?:given|since|because|as) [\w ]++, (?=#)", "so "),  # a reason and its conclusion
    (rf"{_START}(?:so|therefore|thu|hence|overall|in conclusion) , ", "so "),
)

_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just|doubt|hard|difficult|be anything))|never|neither|hardly|used to|once \w+ed|formerly"
    r"|no(?! (?:doubt|question|other|wonder|denying|surprise))(?!.* than $)"
    r"|nor|unlike|except|rul(?:e|ed|ing) out|exclude|eliminate|reject|unlikely|dislike|avoid|opposite"
    r"|(?<!no )(?<!without )(?<!not )doubt)\b|^(?!.*\b(?:no|none|nothing)\b).*\bthan\b|\bover $"
)
_NEGATING_LEAD_IN = re.compile(
    r"\b(?:(?:not(?: following)?|wrong|incorrect)(?: :)+|not , i \w+ ,|wrong and so is|(?<!not be )anything but) $"
)
_SCOPE_END = re.compile(r"[.,;:!?\n¶()\u2014]|\b(?:but|so|because|since|therefore|thu|and(?= \w))\b")
_DENIAL = re.compile(
    r"(?<=from )# to #|(?<=would be )# (?:only )?if|# (?:[&a-z]+ # (?=are|were|do )|\) )?"
    r"(?:(?:is|are|was|were|do|doe|did|would|seem|can|look) (?:be )?(?:\w+ly |also )?"
    r"(?:not|no longer|wrong|incorrect|unlikely|ruled out|out|rejected|excluded|impossible|irrelevant|unrelated|les"
    r"|poor|bad)|[?:(\u2014] (?:no(?! doubt| question| other)|nope|false|wrong|incorrect|unlikely|ruled out"
    r"|probably not|doe not (?:fit|match)|not (?:likely|relevant|related|applicable|match|shown|supported|thi|here"
    r"|quite))|no longer|not(?= [\n¶]|$))(?!\w)"
)
_UNNAMED_RIVAL = re.compile(r"(?<=\bor )#|# (?:[,(] )?or\b")  # as in `fruit on bed or sofa`
_SCOPE = 100  # characters before a label

_STATED = re.compile(
    r"\b(?:answer|verdict)(?: \w+){0,4}? ?(?::|\bis\b|\bbe\b|#)|\bfinal (?:choice|label|preference|:)"
    r"|# is (?:\w+ )?answer"
)
_STATED_OUTRIGHT = re.compile(r"(?:my )?(?:final )?answer :|(?:my )?final answer is")
_TENTATIVE = re.compile(
    r"\b(?:initial(?:ly)?|draft|tentative|at first|first (?:gues|thought|instinct)|tempting|close second|technically)\b"
    r"|^(?:reason|reasoning|explanation|why|rationale|thought|note|justification|evidence|analysi) :"
    r"|\bwas #.*\b(?:before|earlier|previously|last time)\b"
    r"|^# (?:was|is|appear\w*) .*\b(?:recording|request|demo\w*) \d"
)
_KEYED = re.compile(r"\b(?:preference|label|choice|prediction|output|result|response) :")
_CONCLUDED = re.compile(
    r"^(?:so|therefore|thu|hence|overall)\b|\bconclu(?:sion|de)\b|\b(?:preference|label|choice|option|match|fit)"
    r"(?: \w+){0,7}? (?:is|be)\b|\bfit : #"
    r"|\bi (?:\w+ ){0,2}(?:choose|pick|select|say|go with|going with)\b"
    r"|\b(?:best|closest|most likely|correct|applie|clearly|definitely)\b|\bleave #|\bmust be\b"
    r"|# is preference$|\bright one\b"
)
_CONDITION = re.compile(r"(?:but |only )?(?:if|had|unles)\b(?! i (?:had|have|must))")
_ABOUT_QUERY = re.compile(
    r"\b(?:(?:last|final|new|current|thi|query) (?:recording|one|request|video|scene|task|case)"
    r"|thi time|last show|here)\b"
)
_REASONED = re.compile(rf"(?!which (?:point|suggest|indicate|mean)){_REASON}(?!.*{_ABOUT_QUERY.pattern})")
# What follows is said of a demonstration or of rivals. `Based on recording 2` only gives a source.
_REVIEW = re.compile(
    r"(?!based|from|judging|looking|according|following|like|as|given|since|because)[^#]*?\b"
    r"(?:(?:recording|request|demonstration|demo|example|video) \d+|earlier|previou(?:sly)?|last time"
    r"|(?:first|second|third) (?:two )?(?:recording|request|demonstration|demo|example|video|one)"
    r"|other|alternative|candidate|rival|considered|rejected|ruled out|runner up|second (?:best|choice)|why not"
    r"|possible preference|(?:option|choice|possibilitie) (?:are|were|include))\b"
)
_MERE_LABELS = re.compile(r"(?:(?:[#&:]|or|and|it is|it s|likely|probably|\w\b) ?)++")
_HEDGE = re.compile(r"^(?:maybe|perhap|possibly)\b|\b(?:also|as well|too$)\b")
_REFUSAL = re.compile(
    r"\b(?:not|unable to|impossible to) (?:be )?(?:tell|determine|determined|decide|choose|know|say$)\b"
    r"(?! (?:whether|if|for|why|how))"
    r"|\bnone of (?:them|these|those|above|option|label|preference|listed)\b(?! other| else)"
)
# The label that was named last is not the answer after all.
_DISOWNED = re.compile(
    r"\b(?:not|no) (?:\w+ ){0,2}(?:now|any ?more|longer|thi time|today)$"
    r"|^(?:but|though) no(?:t here|t (?:in|to|for) (?:thi|last|new)| longer)"
    r"|\b(?:it|that|thi|which|preference) (?:ha[sve]+ (?:since |now )?changed|(?:is )?no longer"
    r"|(?:doe|is) not (?:apply|fit|match|hold|case))"
    r"|\b(?:it|last \w+|new \w+) (?:is (?:something else|different)|differ)\b"
)
_NEW_PROMPT = re.compile(r"you are household|(?:question|user|human) :|which preference (?:doe|applie)")


class _Weight(IntEnum):
    """How much a clause says that its labels are the answer."""

    CITED = auto()  # in a reason, a question, a list of rivals, or the review of a demonstration
    MENTIONED = auto()
    ALONE = auto()  # with nothing else in its sentence, or after `Preference:`
    CONCLUDED = auto()  # `Thus ...`, `the best match is ...`
    STATED = auto()  # `Answer: ...`


class _Clause(NamedTuple):
    """Part of a sentence, with its labels. `None` among them is an unknown rival."""

    text: str
    weight: _Weight
    begins_sentence: bool
    affirmed: set[str | None]
    negated: set[str | None]


def final_label(text: str, labels: Iterable[str | None]) -> str | None:
    """Returns the one label that the reply ends up with. `labels` are what each `#` in `text` stands for."""
    answer: set[str | None] = set()
    last_named: set[str | None] = set()
    weight = _Weight.CITED
    is_in_doubt = was_just_given = False
    for clause in _clauses(_joined(text), iter(labels)):
        is_settled = weight >= _Weight.ALONE
        if is_settled and len(answer) == 1 and _NEW_PROMPT.match(clause.text):
            break  # the model has gone on to set itself another task
        is_in_doubt = is_in_doubt or "xrethinkx" in clause.text
        if clause.weight > _Weight.CITED or weight is _Weight.CITED:
            answer -= clause.negated
        if not clause.affirmed:
            may_disown = is_in_doubt or not is_settled or (was_just_given and not clause.begins_sentence)
            if _withdraws(clause.text, may_disown, is_of_answer=bool(answer & (clause.negated or last_named))):
                answer, weight = set(), _Weight.MENTIONED
        elif _is_rival(clause, weight, is_in_doubt, was_just_given):
            answer |= clause.affirmed
        elif clause.weight >= weight or (clause.weight > _Weight.CITED and (is_in_doubt or not answer)):
            answer, weight = set(clause.affirmed), max(clause.weight, weight) if is_in_doubt else clause.weight
            is_in_doubt = False
        elif clause.weight is _Weight.ALONE and weight is _Weight.CONCLUDED:
            answer, weight = set(clause.affirmed), clause.weight
        last_named = clause.affirmed | clause.negated or last_named
        was_just_given = clause.weight >= weight if clause.affirmed else was_just_given and clause.text == "or"
    return answer.pop() if len(answer) == 1 else None


def _withdraws(text: str, may_disown: bool, is_of_answer: bool) -> bool:
    """Judges a clause that affirms no label. A retraction may be said of a rival that was just raised."""
    if "xretractx" in text or (may_disown and _DISOWNED.search(text)):
        return is_of_answer
    if _STATED_OUTRIGHT.match(text):  # what it states is no label
        return not text.endswith((":", " is"))
    return may_disown and bool(_REFUSAL.search(text))


def _is_rival(clause: _Clause, weight: _Weight, is_in_doubt: bool, was_just_given: bool) -> bool:
    """Tells whether the clause names labels beside the answer so far, which has `weight`, without choosing."""
    if "equally" in clause.text:
        return weight < _Weight.STATED
    if clause.text.startswith("or "):
        return clause.weight > _Weight.CITED or was_just_given
    if clause.weight is _Weight.MENTIONED and _HEDGE.search(clause.text):
        return weight > _Weight.CITED and (is_in_doubt or weight < _Weight.STATED)
    is_listed_with_it = was_just_given and clause.weight in (weight, _Weight.ALONE) and weight >= _Weight.ALONE
    is_equal = clause.weight is weight and weight <= _Weight.ALONE
    return not is_in_doubt and (is_equal or (is_listed_with_it and not re.search(r"^so |final", clause.text)))


def _clauses(text: str, labels: Iterator[str | None]) -> Iterator[_Clause]:
    in_review = in_condition = False
    for found in _CLAUSE.finditer(text):
        words, opener = found["text"], found["opener"].strip(" ")
        begins_sentence = not found.start() or bool(re.search(r"[.!?\n¶]", opener))
        # As in the prompt, a recording's label may be on the line below it.
        if begins_sentence and not (opener == "\n" and words.startswith(("its", "preference :"))):
            in_review = in_condition = False
        in_condition = in_condition or bool(_CONDITION.match(words))
        is_own = _ABOUT_QUERY.search(words) or re.match(_TURN, words)
        in_review = not is_own and (in_review or bool(_REVIEW.match(words)))
        is_aside = in_review or text.startswith(" ?", found.end()) or ("(" in opener and words.startswith("# also"))
        weight = _Weight.CITED if in_condition else _weight(words, begins_sentence, is_aside)
        clause = _Clause(words, weight, begins_sentence, set(), set())
        for at in (found.start("text") + offset for offset, sign in enumerate(words) if sign == "#"):
            if _is_negated(text, at):
                clause.negated.add(next(labels))
            else:
                clause.affirmed.update([next(labels), None] if _UNNAMED_RIVAL.match(text, at) else [next(labels)])
        yield clause


def _weight(text: str, begins_sentence: bool, is_aside: bool) -> _Weight:
    if _STATED_OUTRIGHT.match(text):
        return _Weight.STATED
    if is_aside or _TENTATIVE.search(text[:200]) or _REASONED.match(text):
        return _Weight.CITED
    if re.search(r"\b(?:could|might|may) be #", text):
        return _Weight.MENTIONED
    if _STATED.search(text):
        return _Weight.STATED
    if _KEYED.search(text) or (begins_sentence and _MERE_LABELS.fullmatch(text)):
        return _Weight.ALONE
    return _Weight.CONCLUDED if _CONCLUDED.search(text) or _ABOUT_QUERY.search(text) else _Weight.MENTIONED


def _is_negated(text: str, at: int) -> bool:
    before = text[max(0, at - _SCOPE) : at]
    return bool(
        _DENIAL.match(text, at) or _NEGATING_LEAD_IN.search(before) or _NEGATION.search(_SCOPE_END.split(before)[-1])
    )
