"""Stage three for one line: its steps, apart from a lead-in before them and from remarks between and after."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pbp_metric.parsing import wording
from pbp_metric.parsing.calls import with_calls_as_words
from pbp_metric.parsing.patterns import rewriter
from pbp_metric.parsing.remarks import with_qualifier, with_remark
from pbp_metric.parsing.steps import (
    HAS_VERB,
    UNREADABLE,
    VERB,
    Token,
    exact_step,
    has_id,
    is_step,
    read_step,
    unreadable,
)

_PURPOSE = (
    rf"(?:{wording.ACTION_VERB}|reach|access|prepare|start|begin|keep|make|avoid|save|free|finish|complete|let|be"
    r"|[a-z]+(?= (?:the|it|them)\b))"
)
_SEPARATOR = re.compile(
    rf"(?=\W)(?:(?P<comment>(?<!\S)(?:#(?!\d)|//|/\*|% ).*)"
    rf"|(?P<step>[;|→⟶➔➜⇒]|[-=]>| (?:and )?then |['\"],? ?['\"]"
    rf"| (?:and|>|/) (?=(?:finally )?{VERB}(?:e?s)?(?![^\W_])))"
    rf"|(?P<pause>,|[.!](?= )|[)\]])"
    rf"|(?P<remark>[:(\[\u2013\u2014]| -+ | <- | (?=(?:because|since|so|as|in order to|to {_PURPOSE}) )))"
)
_BEFORE_NAME = rf"(?<![^\W_])((?!wait[,:] \D){VERB}(?:[ _](?:to|up|on|off))?|on|in|into|with|next to)"
_tidied = rewriter(
    (rf"\t(?:(?<=\d\t)|(?={VERB}))", "; "),
    (r"\*", ""),
    (r"\b([a-z]++)(?: ([a-z]++))? \(`?(\1(?:_\2)?_\d+)`?\)", r"\3"),  # the pear (pear_1)
    (rf"{_BEFORE_NAME}(?: +\((\w+)\)|[ _]*\[([\w ]+)\]|[,:;] ++(?!{VERB}\b))", r"\1 \2\3"),  # move to: pear_1
)
_GOES_ON = re.compile(rf"and |{wording.SEQUEL.pattern}")
_CONDITION = re.compile(
    r"[\W_]*+(?:if|unless|optional(?:ly)?|maybe|perhaps|either|do not|don't|never|avoid|skip|not)\b"
)


class Reading(NamedTuple):
    """What one line says. It has no tokens if none of it is a readable step."""

    tokens: tuple[Token, ...] = ()
    lead_in: str = ""
    has_id: bool = False
    is_sentence: bool = False  # the steps are told, as in `I will open box_1, and close box_1`


class _Piece(NamedTuple):
    """The text between two separators. `kind` is the group of `_SEPARATOR` that came before it."""

    text: str
    separator: str
    kind: str


def read_line(text: str) -> Reading:
    """Reads a line that is without its bullet or number."""
    if step := exact_step(text):
        return Reading((step,), has_id=has_id([step]))
    is_question = text.rstrip("*_` ").endswith("?")
    if not HAS_VERB.search(text) or is_question or wording.NOTE.match(text) or text.startswith(UNREADABLE):
        return Reading()
    written = list(_pieces(text))
    told = [_Piece(wording.as_command(piece.text), piece.separator, piece.kind) for piece in written]
    first = next((index for index, piece in enumerate(told) if _is_step(piece)), None)
    if first is None or any(_CONDITION.match(piece.text) for piece in written[: first + 1]):
        return Reading()
    is_told = not _is_step(written[first])
    # After a command, a sentence about the robot is a comment. After another such sentence, it is the next step.
    pieces = [new if is_told and _is_step(new) else old for old, new in zip(written, told, strict=True)]
    lead_in, attempts = _opening(pieces[: first + 1])
    steps = _steps(pieces[first:])
    runs_on = pieces[first].separator != ":" and len(lead_in.split()) > 2
    is_in_words = bool(wording.ARTICLE.search(pieces[first].text)) and not has_id(steps[:1])
    if runs_on and pieces[first].separator == "(" and not wording.is_command(lead_in):
        return Reading()  # the step is only cited
    is_sentence = is_told or runs_on or (bool(lead_in) and is_in_words)
    return Reading((*attempts, *steps), lead_in, has_id(steps), is_sentence)


def _is_step(piece: _Piece) -> bool:
    return piece.kind != "comment" and is_step(piece.text)


def _pieces(text: str) -> Iterator[_Piece]:
    text = " ".join(_tidied(with_calls_as_words(text)).split())
    start, separator, kind = 0, "", "step"
    for found in _SEPARATOR.finditer(f"{text};"):
        words = text[start : found.start()].strip()
        start = found.end()
        # A number between steps is numbering. In brackets or after a comma it may be an argument.
        has_words = any(map(str.isalpha if kind == "step" else str.isalnum, words))
        if has_words:
            yield _Piece(words, separator, kind)
        if found["comment"]:
            yield _Piece(found[0], "", "comment")
        elif has_words or not (found["pause"] or separator == ":"):  # the stronger of two separators counts
            separator, kind = found[0].strip(), str(found.lastgroup)


def _opening(pieces: Sequence[_Piece]) -> tuple[str, list[Token]]:
    """Returns the lead-in and the attempted steps before the last piece, which is the line's first readable step."""
    lead_in: list[str] = []
    attempts: list[Token] = []
    for piece, following in pairwise(pieces):
        if following.separator == ":" and not wording.is_terse_command(piece.text):
            lead_in += [*map(str, attempts), piece.text]
            attempts.clear()
        elif following is pieces[-1] and following.kind == "remark" and not wording.ID.search(piece.text):
            lead_in.append(piece.text)  # get the pear (pick up pear_1)
        elif _is_attempt(piece.text):
            attempts.append(unreadable(piece.text))
        else:
            lead_in.append(piece.text)
    return ", ".join(lead_in), attempts


def _steps(pieces: Sequence[_Piece]) -> list[Token]:
    """Reads the pieces from the first readable step on."""
    tokens = [read_step(pieces[0].text)]
    dashes_separate = any(piece.separator == "-" and has_id([read_step(piece.text)]) for piece in pieces[1:])
    in_remark = False
    for piece in pieces[1:]:
        token, last = read_step(piece.text), tokens[-1]
        if piece.kind != "pause" or piece.separator in (")", "]"):
            in_remark = piece.kind in ("remark", "comment") and not (dashes_separate and piece.separator == "-")
        # A step in a remark's place may just say the last one again, in words.
        is_new = token != last and (has_id([token]) or exact_step(piece.text))
        deed = wording.deed_in(piece.text)
        if deed and piece.separator == "." and has_id([last]) and not wording.ID.search(piece.text):
            # A sentence may describe the step before it: `move to pear_1. approach the pear`.
            in_remark |= str(last).startswith(f"{deed.primitive} ") or (deed.is_told and piece is pieces[-1])
        if _is_step(piece) and (is_new or not in_remark):
            if in_remark and len(tokens) == 1 and not has_id([last]) and wording.ARTICLE.search(pieces[0].text):
                tokens.clear()  # `wash the pear: move to sink_1` begins with a title
            tokens.append(token)
            in_remark = False
        elif in_remark and not (_GOES_ON.match(piece.text) and _is_attempt(piece.text)):
            tokens[-1] = with_remark(last, piece.text)
        elif not (deed and not deed.is_told) and (qualified := with_qualifier(last, piece.text)):
            tokens[-1] = qualified
        elif wording.STOP.match(piece.text):
            tokens += [] if piece is pieces[-1] else [token]
        elif _is_attempt(piece.text) or (piece.separator.endswith("then") and not wording.STATE.search(piece.text)):
            tokens.append(token)
    return tokens


def _is_attempt(text: str) -> bool:
    """Judges a piece that is no readable step."""
    deed = wording.deed_in(text)
    return bool(deed and deed.is_foreign) or (any(map(str.isalpha, text)) and wording.is_command(text))
