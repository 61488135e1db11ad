"""Stage two for a plan, second half: which blocks are the final plan, and which are drafts, quotations or summaries.

Blocks are parts of one plan unless the words before them, or their repeating it in another style, say otherwise.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.blocks import Block
from pbp_metric.parsing.layout import Form
from pbp_metric.parsing.steps import Token, exact_step, has_id, unreadable

_PLAN = r"(?:plan|answer|steps|actions|sequence|output|solution|version|response|list)"
_FINAL = re.compile(
    r"\b(?:final|correct(?:ed)?|revised|updated|fixed|improved|better|actual|complete|full|whole) (?:action )?"
    r"(?:plan|answer|sequence|output|solution|version|response|list)\b|^(?:final|corrected|revised|answer)$"
    r"|\b(?:corrected|revised) (?:steps|actions)|\bputting it (?:all )?together"
)
# `Plan` and `So here is my plan` announce all of it. `Plum steps` does not.
_WHOLE_PLAN = re.compile(
    rf"^(?:(?:so|the|my|our|robot|s|action|execution|step by step|proposed|new|resulting|{_PLAN} of) )*{_PLAN}$"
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
_DEMONSTRATION = r"(?:earlier|previous(?:ly)?|past|demo|demonstrations?|recordings?|examples?|last time|reference)\b"
_DID = r"(?:user|robot|they) (?:did|used|earlier|previously)\b"
_QUOTATION = re.compile(
    rf"^(?:in |the )*(?:{_DEMONSTRATION} ?)+(?:requests?|plan)? ?\d*$|^in request \d|\bhad it done"
    rf"|^(?!\w+ing |like |as |based ).*\b{_DID}|\b{_DEMONSTRATION}(?: \w+)? (?:was|show|went)"
    r"|\b(?:(?:wrong|incorrect|bad) (?:plan|way|approach)|not (?:to )?do|don t do)\b"
)
_ASIDE = re.compile(
    r"^(?:(?:a|my|the|brief|short|quick|step by step|plan|detailed|key|some|final) )*"
    r"(?:summary|recap|explanation|reasoning|rationale|analysis|notes?|breakdown|justification|verification|points"
    r"|thoughts?|thinking|observations?|approach|overview|assumptions?|strategy|goal|state|tips|tl dr)"
    r"(?:$| (?:of|on|for|and|behind|process)\b)|^why\b|^this plan\b"
    r"|\b(?:in (?:short|summary|brief|other words)|to (?:summari[sz]e|recap|sum up))"
    r"|\blet (?:me|s) (?:verify|check|double)|\b(?:available|allowed|possible|your) actions\b"
    rf"|^(?:(?:in|from|for|the|an|one|recall|first|second|third|related) )*{_DEMONSTRATION}|\b{_DID}"
)
_OWN_PLAN = re.compile(
    r"\b(?:here (?:is|s|are)|my plan|new request|so|therefore|now|i (?:will|would|ll)|should|(?:and|the) plan$"
    r"|(?:show|suggest|indicate)s? that|example plan)\b"
)
_ALTERNATIVE = re.compile(
    r"^(?:or|otherwise|if)\b|\balternative(?:ly|s)?\b|\b(?:option|plan) (?:[2-9b-d]|two)\b"
    r"|\banother (?:\w+ )?(?:option|way|plan)|\bcould (?:also|instead)\b"
)
_NEW_PROMPT = re.compile(r"you are (?:now in|a household)|(?:new request|question|user|human)\W*:")
_HEADING_LINES = 2  # as in `Earlier request 1: ...` and `How the user had it done:`


class _Role(Enum):
    """What a block is, going by the words before it."""

    PART = auto()
    PLAN = auto()
    FINAL = auto()
    DRAFT = auto()
    ALTERNATIVE = auto()
    ASIDE = auto()  # it is the plan only where there is no other
    QUOTATION = auto()


def final_plan(blocks: Sequence[Block]) -> list[Token]:
    """Returns the plan that the answer ends up with. A plan that is hedged or withdrawn gets an unreadable step."""
    plan: list[Token] = []
    seen: set[Token] = set()
    last, plan_role = blocks[0], _Role.PART
    for block, role in _own_blocks(blocks):
        if not block.tokens:  # it is the prose at the end
            retraction = wording.RETRACTION.search("\n".join(line.text for line in block.introduction))
            return [*plan, retraction[0]] if retraction and plan else plan
        style, last_style = block.lines[0].style, last.lines[0].style
        is_restyled = style != last_style and style.depth == last_style.depth
        starts_again = block.tokens[:1] == plan[:1]
        if role in (_Role.PLAN, _Role.DRAFT):
            replaces = starts_again or plan_role in (_Role.PART, _Role.DRAFT)
        else:
            says_more = is_restyled and seen < set(block.tokens)
            replaces = role is _Role.PART and (says_more or (plan_role is _Role.DRAFT and starts_again))
        if not plan or replaces or role is _Role.FINAL:
            del plan[(block.lines[0].number or 1) - 1 :]  # a correction that begins at step 3 leaves the first two
            seen = seen if plan else set()
            plan_role = role
        elif role is _Role.ALTERNATIVE and block.tokens != plan:
            plan.append("or")
        elif seen.issuperset(block.tokens) and _is_repetition(block, last, plan, is_restyled):
            continue
        plan += block.tokens
        seen.update(block.tokens)
        last = block
    return plan


def _own_blocks(blocks: Sequence[Block]) -> Iterator[tuple[Block, _Role]]:
    """Leaves out quotations and asides, and all from where the model sets itself another task."""
    *with_steps, ending = blocks
    verbs_in_ids = {verb for block in with_steps if has_id(block.tokens) for verb in _verbs(block)}
    asides = []
    has_plan = False
    for block in with_steps:
        if has_plan and any(_NEW_PROMPT.match(line.text) for line in block.introduction):
            return
        role = _role(block, is_only=len(with_steps) == 1)
        is_in_words = not any(line.reading.has_id or exact_step(line.text) for line in block.lines)
        is_paraphrase = (
            is_in_words and block.lines[0].style.is_listed and role is not _Role.FINAL and _verbs(block) & verbs_in_ids
        )
        if role is _Role.ASIDE or (role is not _Role.QUOTATION and (is_paraphrase or block.lines[0].style.in_quote)):
            asides.append(block)
        elif role is not _Role.QUOTATION:
            has_plan = has_plan or any(isinstance(token, Step) for token in block.tokens)
            yield block, role
    yield from ((block, _Role.PART) for block in asides if not has_plan)
    yield ending, _Role.PART


def _verbs(block: Block) -> set[str]:
    return {token.verb for token in block.tokens if isinstance(token, Step)}


def _is_repetition(block: Block, last: Block, plan: Sequence[Token], is_restyled: bool) -> bool:
    """Judges a block whose steps are all in the plan already."""
    is_next_line = not block.introduction and len(block.tokens) == 1
    if is_next_line or any(_PART.search(heading) for heading in _headings(block)):
        return False
    is_one_line = len(block.lines) == 1 and len(block.tokens) > 1
    is_set_apart = bool(block.introduction) or block.lines[-1].text != last.lines[-1].text
    return is_restyled or (is_set_apart and block.tokens == plan) or (is_one_line and bool(block.introduction))


def _role(block: Block, is_only: bool) -> _Role:
    headings = _headings(block)
    nearest = headings[-1] if headings else ""
    if _QUOTATION.search(nearest) and not _OWN_PLAN.search(nearest):
        return _Role.QUOTATION
    if is_only:
        return _Role.PLAN
    # `Thought:` lines and indented reasons speak of one step, not of the plan.
    lines = [line for line in block.introduction if not line.is_note and not line.style.depth]
    prose = "\n".join(line.text for line in lines)
    final = [heading for heading in headings if _FINAL.search(heading) and not _PART.search(heading)]
    is_code_comment = bool(lines) and lines[-1].style.form is Form.COMMENT
    if _ASIDE.search(nearest) and not (_OWN_PLAN.search(nearest) or nearest in final or is_code_comment):
        return _Role.ASIDE
    if final or (wording.revises(prose) and not _ADDITION.search(prose)):
        return _Role.FINAL
    if _ALTERNATIVE.search(nearest):
        return _Role.ALTERNATIVE
    if any(_DRAFT.search(heading) for heading in headings):
        return _Role.DRAFT
    is_under_title = nearest in ("steps", "actions") and not _WHOLE_PLAN.search(headings[0])
    return _Role.PLAN if _WHOLE_PLAN.search(nearest) and not (_PART.search(nearest) or is_under_title) else _Role.PART


def _headings(block: Block) -> list[str]:
    """Returns the last sentence of each of the lines just before the block that announce something."""
    headings = []
    for line in block.introduction[-_HEADING_LINES:]:
        text = line.text.rstrip("*_` ")
        is_titled = line.style.form in (Form.HEADING, Form.BOLD, Form.COMMENT)
        if is_titled or text.endswith((":", "=")) or len(text.split()) <= 2 or _FINAL.search(text):
            headings.append(unreadable(re.split(r"[.!?] ", text)[-1].replace("_", " ")))
    return headings
