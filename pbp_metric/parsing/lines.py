"""Stage three for one line: its steps, apart from a lead-in before them and from remarks between and after."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pbp_core.world.steps import Step
from pbp_metric.parsing import wording
from pbp_metric.parsing.calls import with_calls_as_words
from pbp_metric.parsing.remarks import with_qualifier, with_remark
from pbp_metric.parsing.steps import LONGEST_STEP, UNREADABLE, VERBS, Token, exact_step, has_id, read_step, unreadable

_VERB = "|".join(VERBS)
_PURPOSE = rf"{wording.ACTION_VERB}|reach|access|prepare|start|begin|keep|make|avoid|save|free|finish|complete|let|be"
_SEPARATOR = re.compile(
    rf"(?P<comment>(?<!\S)(?:#(?!\d)|//|/\*|% ))"
    rf"|(?P<step>[;|→⟶➔➜⇒]|[-=]>| (?:and )?then |['\"],? ?['\"]| (?:and|>|/) (?=(?:{_VERB})(?![^\W_])))"
    rf"|(?P<pause>,|[.!](?= )|[)\]])"
    rf"|(?P<remark>[:(\[\u2013\u2014]| -+ | <- | (?=(?:because|since|so|as|in order to|to (?:{_PURPOSE})) ))"
)
_NAME_THEN_ID = re.compile(r"\b([a-z]+)(?: ([a-z]+))? \(`?(\1(?:_\2)?_\d+)`?\)")
_FIRST_NUMBER = re.compile(r"(?:^|(?<=: ))(?:step )?\(?1[.):] ")
_LATER_NUMBER = re.compile(r" (?:step )?\(?(\d{1,3})[.):] (?!\d)")
_UNFINISHED = re.compile(rf"(?:{_VERB})(?:[ _](?:to|up|on|off))?|(?:{_VERB})\b.* (?:on|in|into|with|to|at|until)")
_LINK = re.compile(r"on|in|into|with|next to|to|at|until")
_ANNOUNCEMENT = re.compile(
    r".*\b(?:(?:i|we|you|robot)(?: will| would| should| needs? to|'ll|'d)|plan is(?: to)?|steps are) "
)
_CONDITION = re.compile(
    r"[\W_]*+(?:if|unless|optional(?:ly)?|maybe|perhaps|either|do not|don't|never|avoid|skip|not)\b"
)


class Reading(NamedTuple):
    """What one line says. It has no tokens if none of it is a readable step."""

    lead_in: str = ""
    tokens: tuple[Token, ...] = ()
    is_sentence: bool = False  # the steps are told in passing, as in `I will open box_1, and close box_1`


class _Piece(NamedTuple):
    """The text between two separators. `kind` is the group of `_SEPARATOR` that came before it."""

    text: str
    separator: str
    kind: str


def read_line(text: str) -> Reading:
    """`text` is without its bullet or number."""
    return _read_short_line(text) if len(text) <= LONGEST_STEP else _read_line(text)


def _read_line(text: str) -> Reading:
    if step := exact_step(text):
        return Reading(tokens=(step,))
    if wording.is_note(text) or text.startswith(UNREADABLE):
        return Reading()
    pieces = _rejoined(_pieces(_tidied(text)))
    first = next((n for n, piece in enumerate(pieces) if isinstance(read_step(piece.text), Step)), None)
    if first is None or pieces[first].kind == "comment" or text.rstrip("*_` ").endswith("?"):
        return Reading()
    opening = _opening(pieces[:first], pieces[first])
    if opening is None:
        return Reading()
    return opening._replace(tokens=(*opening.tokens, *_steps(pieces[first:])))


_read_short_line = lru_cache(maxsize=1 << 16)(_read_line)


def _tidied(text: str) -> str:
    text = "; ".join(_cells(text))
    text = _NAME_THEN_ID.sub(r"\3", " ".join(text.replace("*", "").split()))
    return _without_numbers(with_calls_as_words(text))


def _cells(text: str) -> list[str]:
    """A tab is spacing, unless it stands between steps."""
    cells = text.split("\t")
    steps = [cell for cell in cells if isinstance(read_step(cell), Step)]
    return cells if len(steps) > 1 else [text]


def _without_numbers(text: str) -> str:
    """For a list on one line. Only 2, 3, 4 in turn are numbering: any other number belongs to its step."""
    expected = 2

    def replace(found: re.Match[str]) -> str:
        nonlocal expected
        is_seconds = found.string.endswith(("wait", "wait for"), 0, found.start())
        if found[1] != str(expected) or is_seconds:
            return found[0]
        expected += 1
        return "; "

    is_numbered = _FIRST_NUMBER.search(text)
    return _LATER_NUMBER.sub(replace, _FIRST_NUMBER.sub("", text, count=1)) if is_numbered else text


def _pieces(text: str) -> Iterator[_Piece]:
    start = 0
    separator = ""
    kind = "step"
    for found in _SEPARATOR.finditer(text):
        if kind == "comment":  # it runs to the end of the line
            break
        before = text[start : found.start()].strip()
        start = found.end()
        if _has_words(before, kind):
            yield _Piece(before, separator, kind)
        elif found.lastgroup == "pause" or (separator == ":" and found.lastgroup != "comment"):
            continue  # the stronger of two separators counts
        separator = found[0].strip()
        kind = str(found.lastgroup)
    if _has_words(text[start:], kind):
        yield _Piece(text[start:].strip(), separator, kind)


def _has_words(text: str, kind: str) -> bool:
    """A number between steps is numbering. In brackets or after a comma it may be an argument."""
    return any(map(str.isalpha if kind == "step" else str.isalnum, text))


def _rejoined(pieces: Iterator[_Piece]) -> list[_Piece]:
    """`move to, apple_1` is one step."""
    joined: list[_Piece] = []
    for piece in pieces:
        if joined and piece.kind != "comment" and _continues(joined[-1].text, piece.text):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {piece.text}")
        else:
            joined.append(piece)
    return joined


def _continues(before: str, after: str) -> bool:
    if len(before) > LONGEST_STEP or isinstance(read_step(after), Step):
        return False
    if _LINK.fullmatch(unreadable(after)):
        return True
    is_unfinished = _UNFINISHED.fullmatch(unreadable(before).strip("_"))
    return bool(is_unfinished) and isinstance(read_step(f"{before} {after}"), Step)


def _opening(pieces: Sequence[_Piece], first_step: _Piece) -> Reading | None:
    """What comes before the first readable step. `None` if that step is only a few words of a sentence."""
    lead_in: list[str] = []
    tokens: list[Token] = []
    is_announced = False
    for piece, following in zip(pieces, [*pieces[1:], first_step], strict=False):
        announced = read_step(_ANNOUNCEMENT.sub("", piece.text, count=1))
        if _CONDITION.match(piece.text):
            return None
        if isinstance(announced, Step):
            tokens.append(announced)
            is_announced = True
        elif following.separator == ":" and not wording.is_terse_command(piece.text):
            lead_in += [*map(str, tokens), piece.text]
            tokens.clear()
        elif following is first_step and following.kind == "remark" and not wording.mentions_id(piece.text):
            lead_in.append(piece.text)  # `get the pear (pick up pear_1)`
        elif wording.is_command(piece.text) or wording.is_narration(piece.text):
            tokens.append(unreadable(piece.text))
        elif any(map(str.isalpha, piece.text)):
            lead_in.append(piece.text)
    runs_on = first_step.separator != ":" and len(" ".join(lead_in).split()) > 2
    is_in_words = wording.has_article(first_step.text) and not has_id([read_step(first_step.text)])
    is_cited = first_step.separator == "(" and not wording.is_command(" ".join(lead_in))
    if runs_on and (is_in_words or is_cited):
        return None
    is_sentence = is_announced or runs_on or (bool(lead_in) and is_in_words)
    return Reading(", ".join(lead_in) + ":" if lead_in else "", tuple(tokens), is_sentence)


def _steps(pieces: Sequence[_Piece]) -> list[Token]:
    """The first of `pieces` is a readable step."""
    tokens = [read_step(pieces[0].text)]
    dashes_separate = any(piece.separator == "-" and has_id([read_step(piece.text)]) for piece in pieces[1:])
    in_remark = False
    for piece in pieces[1:]:
        token = read_step(piece.text)
        last = tokens[-1]
        if piece.kind == "step" or (dashes_separate and piece.separator == "-") or piece.separator in (")", "]"):
            in_remark = False
        elif piece.kind != "pause":
            in_remark = True

        if isinstance(token, Step) and not in_remark:
            tokens.append(token)
        elif isinstance(token, Step) and piece.kind != "comment" and _is_further_step(token, last, piece):
            if len(tokens) == 1 and not has_id([last]) and wording.has_article(pieces[0].text):
                tokens.clear()  # `wash the pear: move to sink_1` begins with a title
            tokens.append(token)
            in_remark = False
        elif in_remark and not wording.is_next_command(piece.text):
            tokens[-1] = with_remark(last, piece.text) if isinstance(last, Step) else last
        elif qualified := _qualified(last, piece):
            tokens[-1] = qualified
        elif _is_attempt(piece, is_last=piece is pieces[-1]):
            tokens.append(token)
    return tokens


def _is_further_step(step: Step, last: Token, piece: _Piece) -> bool:
    """Whether a step in a remark's place is one, and does not just say the last again in words."""
    return step != last and (has_id([step]) or exact_step(piece.text) is not None)


def _qualified(last: Token, piece: _Piece) -> Token | None:
    if not isinstance(last, Step) or wording.begins_with_action(piece.text):
        return None
    return with_qualifier(last, piece.text)


def _is_attempt(piece: _Piece, is_last: bool) -> bool:
    if wording.is_stop(piece.text):
        return not is_last
    if piece.separator.endswith("then"):
        return not wording.is_state(piece.text)
    has_letters = any(map(str.isalpha, piece.text))
    return has_letters and (wording.is_command(piece.text) or wording.is_narration(piece.text))
