"""Stage two for a plan: which passages are the final plan, and which are drafts, quotations or summaries.

Passages are parts of one plan unless the words before them, or their repeating it in another style, say otherwise.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.blocks import Form, Line, Style
from pbp_metric.parsing.passages import Passage
from pbp_metric.parsing.revisions import RETRACTION, revises
from pbp_metric.parsing.steps import Token, has_id, has_step, unreadable

_PLAN = r"(?:plan|answer|steps|actions|sequence|output|solution|version|response|list)"
_FINAL = re.compile(
    r"\b(?:final|correct(?:ed)?|revised|updated|fixed|improved|better|actual|complete|full|whole) (?:action )?"
    r"(?:plan|answer|sequence|output|solution|version|response|list)\b|^(?:final|corrected|revised|answer)$"
    r"|\b(?:corrected|revised) (?:steps|actions)|\bputting it (?:all )?together"
)
# `Plan` and `So here is my plan` announce all of it. `Plum steps` does not.
_WHOLE_PLAN = re.compile(
    rf"^(?:(?:so|the|my|our|robot|s|action|execution|step by step|proposed|new|resulting) )*{_PLAN}$"
    rf"|\b(?:here (?:is|s|are)|below is|so|therefore)\b.*\b{_PLAN}\b|\b{_PLAN} (?:is|are|(?:sh|w)ould be)\b"
    r"|\bnew request\b"
)
_PART = re.compile(
    r"\b(?:part|phase|stage|continu\w+|rest|remaining|next|then|also|more|further|additional|add|forgot|(?<!is )again"
    r"|second|third|afterwards?|finally|finish|repeat|(?:final|last|closing) (?:steps?|actions?)"
    rf"|{_PLAN} (?:for|to) (?!(?:the |this |your )?(?:new |request)))\b"
)
_ADDITION = re.compile(r"\b(?:also|add|append|forgot|one more|continu\w+|after that)\b")
_DRAFT = re.compile(
    r"\b(?:draft|tentative|rough|(?:first|initial) (?:attempt|try|idea|thought|guess|plan)|attempt 1)\b"
)
_QUOTATION = re.compile(
    r"^(?:(?:in|from|for|the|an|one|recall|first|second|third|related) )*"
    r"(?:earlier|previous(?:ly)?|past|demo|demonstrations?|recordings?|examples?|last time|reference)\b"
    r"|^in request \d|\bhad it done|\b(?:user|robot|they) (?:did|used|earlier|previously)\b"
    r"|\b(?:demonstration|example|recording|(?:earlier|previous) \w+)(?: \d+)? (?:was|show|went)"
)
_OWN_PLAN = re.compile(
    r"\b(?:here (?:is|s|are)|my plan|new request|so|therefore|now|i (?:will|would|ll)|(?:and|the) plan$"
    r"|(?:show|suggest|indicate)s? that|example plan)\b"
)
_ASIDE = re.compile(
    r"^(?:(?:a|my|the|brief|short|quick|step by step|plan|detailed|key|some|final) )*"
    r"(?:summary|recap|explanation|reasoning|rationale|analysis|notes?|breakdown|justification|verification|points"
    r"|thoughts?|thinking|observations?|approach|overview|assumptions?|strategy|goal|state|tl dr)"
    r"(?:$| (?:of|on|for|and|behind|process)\b)|^why\b|^this plan\b"
    r"|\b(?:in (?:short|summary|brief|other words)|to (?:summari[sz]e|recap|sum up))"
    r"|\blet (?:me|s) (?:verify|check|double)|\b(?:available|allowed|possible|your) actions\b"
)
_REJECTED = re.compile(r"\b(?:(?:wrong|incorrect|bad) (?:plan|way|approach)|not (?:to )?do|don t do)\b")
_ALTERNATIVE = re.compile(
    r"^(?:or|otherwise|if)\b|\balternative(?:ly|s)?\b|\b(?:option|plan) (?:[2-9b-d]|two)\b"
    r"|\banother (?:\w+ )?(?:option|way|plan)|\bcould (?:also|instead)\b"
)
_NEW_PROMPT = re.compile(r"you are (?:now in|a household)|(?:new request|question|user|human)\W*:")
_LONGEST_TITLE = 3  # in words; more make a sentence
_HEADING_LINES = 2  # as in `Earlier request 1: ...` and `How the user had it done:`


class _Role(Enum):
    """What a passage is, going by the words before it."""

    PART = auto()
    PLAN = auto()
    FINAL = auto()
    DRAFT = auto()
    ALTERNATIVE = auto()
    ASIDE = auto()
    QUOTATION = auto()


class _Plan:
    """The plan as it stands after some of the passages."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self.has_step = False
        self._distinct: set[Token] = set()
        self._role = _Role.PART
        self._style: Style | None = None

    def take(self, passage: Passage, role: _Role) -> None:
        if not self.tokens or self._is_replaced_by(passage, role):
            # A correction that begins at step 3 leaves the first two.
            kept = (passage.lines[0].number or 1) - 1
            self.tokens = self.tokens[: max(kept, 0)]
            self._distinct = set(self.tokens)
            self._role = role
        elif role is _Role.ALTERNATIVE:  # two plans and no choice, so neither may run to its end
            self.tokens.append("or")
        elif self._is_restated_by(passage):
            return
        self.tokens += passage.tokens
        self._distinct.update(passage.tokens)
        self.has_step = self.has_step or has_step(passage.tokens)
        self._style = passage.style

    def _is_replaced_by(self, passage: Passage, role: _Role) -> bool:
        if role is _Role.FINAL:
            return True
        starts_again = passage.tokens[0] == self.tokens[0]
        if role in (_Role.PLAN, _Role.DRAFT):
            return starts_again or self._role in (_Role.PART, _Role.DRAFT)
        if role is _Role.ALTERNATIVE:
            return False
        says_more = self._distinct < set(passage.tokens) and self._is_other_style(passage)
        return says_more or (self._role is _Role.DRAFT and starts_again)

    def _is_restated_by(self, passage: Passage) -> bool:
        is_one_line = len(passage.lines) == 1 and len(passage.tokens) > 1 and bool(passage.introduction)
        is_set_apart = self._is_other_style(passage) or is_one_line or passage.is_sentence
        is_announced_part = any(_PART.search(heading) for heading in _headings(passage))
        is_next_line = not passage.introduction and len(passage.tokens) == 1
        if is_announced_part or is_next_line:
            return False
        is_introduced = any(len(heading.split()) > _LONGEST_TITLE for heading in _headings(passage))
        if is_introduced and passage.tokens == self.tokens:
            return True
        return is_set_apart and self._distinct.issuperset(passage.tokens)

    def _is_other_style(self, passage: Passage) -> bool:
        return self._style is not None and passage.style != self._style and passage.style.depth == self._style.depth


def final_plan(passages: Sequence[Passage]) -> list[Token]:
    *with_steps, ending = passages
    plan = _Plan()
    in_ids = [passage for passage in with_steps if has_id(passage.tokens) and not passage.is_sentence]
    steps_in_ids = {token for passage in in_ids for token in passage.tokens}
    verbs_in_ids = {verb for passage in in_ids for verb in _verbs(passage)}
    set_aside: list[Passage] = []
    for passage in with_steps:
        if plan.has_step and any(_NEW_PROMPT.match(line.text) for line in passage.introduction):
            return plan.tokens  # the model has gone on to set itself another task
        role = _role(passage)
        if role is _Role.QUOTATION:
            continue
        is_aside = role is _Role.ASIDE or passage.style.in_quote
        is_preview = not plan.tokens and _is_preview(passage, role, steps_in_ids)
        if is_aside or is_preview or _is_paraphrase(passage, role, verbs_in_ids):
            set_aside.append(passage)
        else:
            plan.take(passage, role)
    if not plan.tokens:  # then what looked like a summary is all the plan that there is
        for passage in set_aside:
            plan.take(passage, _Role.PART)
    retraction = RETRACTION.search(_text(ending.introduction))
    return [*plan.tokens, retraction[0]] if retraction and plan.tokens else plan.tokens


def _verbs(passage: Passage) -> set[str]:
    return {token.verb for token in passage.tokens if isinstance(token, Step)}


def _is_preview(passage: Passage, role: _Role, steps_in_ids: set[Token]) -> bool:
    """Whether it is a sentence that tells of steps which are then listed."""
    if not passage.is_sentence or not steps_in_ids or role is _Role.FINAL:
        return False
    return len(passage.tokens) > 1 or passage.tokens[0] in steps_in_ids


def _is_paraphrase(passage: Passage, role: _Role, verbs_in_ids: set[str]) -> bool:
    """Whether it puts into words what another passage says in ids."""
    goes_on = wording.is_next_command(passage.lines[0].text) and not passage.lines[0].text.startswith("first")
    if passage.is_sentence:
        says_the_same = bool(verbs_in_ids) and not has_id(passage.tokens)
    else:
        says_the_same = passage.is_in_words and bool(_verbs(passage) & verbs_in_ids)
    return says_the_same and role is not _Role.FINAL and not goes_on


def _role(passage: Passage) -> _Role:
    # `Thought:` lines and indented reasons speak of one step, not of the plan.
    prose = [line for line in passage.introduction if not wording.is_note(line.text) and line.style.depth == 0]
    headings = _headings(passage)
    nearest = headings[-1] if headings else ""
    if _REJECTED.search(nearest) or (_QUOTATION.search(nearest) and not _OWN_PLAN.search(nearest)):
        return _Role.QUOTATION
    if _FINAL.search(nearest) and not _PART.search(nearest):
        return _Role.FINAL
    is_code_comment = bool(prose) and prose[-1].style.form is Form.COMMENT
    if _ASIDE.search(nearest) and not _OWN_PLAN.search(nearest) and not is_code_comment:
        return _Role.ASIDE
    if any(_FINAL.search(heading) and not _PART.search(heading) for heading in headings):
        return _Role.FINAL
    if revises(_text(prose)) and not _ADDITION.search(_text(prose)):
        return _Role.FINAL
    if _ALTERNATIVE.search(nearest) or (prose and unreadable(prose[-1].text) == "or"):
        return _Role.ALTERNATIVE
    if any(_DRAFT.search(heading) for heading in headings):
        return _Role.DRAFT
    is_under_other_title = len(headings) > 1 and not _WHOLE_PLAN.search(headings[0]) and nearest in ("steps", "actions")
    if _WHOLE_PLAN.search(nearest) and not _PART.search(nearest) and not is_under_other_title:
        return _Role.PLAN
    return _Role.PART


def _headings(passage: Passage) -> list[str]:
    """The words of the last lines before the passage that announce something: of each, its last sentence."""
    headings = []
    for line in passage.introduction[-_HEADING_LINES:]:
        text = line.text.rstrip("*_` ")
        is_titled = line.style.form in (Form.HEADING, Form.BOLD, Form.COMMENT)
        if is_titled or text.endswith((":", "=")) or _FINAL.search(text) or len(text.split()) <= 2:
            last_sentence = re.split(r"[.!?] ", text)[-1]
            headings.append(unreadable(last_sentence.replace("_", " ")))
    return headings


def _text(lines: Sequence[Line]) -> str:
    return "\n".join(line.text for line in lines)
