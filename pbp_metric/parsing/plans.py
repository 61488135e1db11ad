"""Finding the steps of a plan in a reply."""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from pbp_core.world.steps import FORMS, Step
from pbp_metric.parsing.replies import answer_of, is_too_long
from pbp_metric.parsing.steps import Token, read_step

_VERB = "|".join(dict.fromkeys(verb.split()[0] for verb in FORMS))
_FENCE = re.compile(r"```(?:[a-z0-9]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_TAG = re.compile(r"</?(?:answer|plan|actions?|steps?|ol|ul|li|br|p)\s?/?>|\\n")
_NUMBER = r"(?:(?:step|action) ?#?\d+[*_]{0,2}[.:)]?|\(?\[?\d+[*_]{0,2}[.:)\]]|\(?[a-z][.)] )"
_MARKER = re.compile(rf"[\s>#*_`\"']{{0,12}}?(?:(?:{_NUMBER}|\d+\s|[-+•\u2013\u2014]|\* |\[[ x]\])[ \t*_]*)+")
_SEPARATOR = re.compile(rf"[\n,;|→⟶➔➜⇒]|[-=]>|[.!?] | (?:and )?then |['\"] ['\"]| (?:and|-|>|/) (?=(?:{_VERB})\b)")
_FIRST_NUMBER = re.compile(r"(?:^|: )1[.)] ")
_LATER_NUMBER = re.compile(r" (\d{1,3})[.)] (?!\d)")
_REMARK = re.compile(r":| [-\u2013\u2014]+ | \(| #| //")
_CHAT = re.compile(
    r"\W*(?:sure|certainly|ok|okay|of course|alright|here|below|based on|given|i|to|the|this|these|that|as|since|"
    r"let|note|hope|done|plan|answer|final|actions?|steps?|your|my|we|you|following|preference|please let|feel free)\b"
)
_NOT_A_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
_PLAN_KEYS = ("actions", "plan", "steps", "action_sequence")


class _Line(NamedTuple):
    text: str
    listed: bool
    tokens: list[Token]

    @property
    def readable(self) -> bool:
        return _any_step(self.tokens)


def read_plan(reply: str | Sequence[str | None] | None) -> list[Token]:
    """The reply's steps. One that cannot be read stays in its place, as a string."""
    if reply is None or is_too_long(reply):
        return []
    if isinstance(reply, str):
        return _from_text(answer_of(reply))
    items = [item or "" for item in reply]
    text = "\n".join(items)
    if "think" in text.lower():  # a reply that was split into lines, reasoning and all
        items = answer_of(text).splitlines()
    return [token for item in items for token in _from_item(item)]


@lru_cache(maxsize=1 << 16)
def _from_item(item: str) -> tuple[Token, ...]:
    line = _line(answer_of(item))
    return tuple(line.tokens if line.readable else _as_one(line))


def _from_text(text: str) -> list[Token]:
    blocks = [block for block in map(_from_block, _FENCE.findall(text)) if _any_step(block)]
    if blocks:
        return [token for block, _ in groupby(blocks) for token in block]  # the same plan in two forms counts once
    return _from_block(_FENCE.sub(r"\n\1\n", text))


def _from_block(text: str) -> list[Token]:
    wrapped = [token for item in _items(_literal(text)) for token in _from_item(item)]
    if _any_step(wrapped):
        return wrapped
    lines = [line for line in map(_line, _TAG.sub("\n", text).splitlines()) if line.tokens]
    if len(lines) == 1:
        return list(lines[0].tokens)
    readable = [index for index, line in enumerate(lines) if line.readable]
    is_list = bool(readable) and all(lines[index].listed for index in readable)
    plan: list[Token] = []
    for index, line in enumerate(lines):
        outside = bool(readable) and not readable[0] < index < readable[-1]
        if line.readable:
            plan += line.tokens
        elif not (_heading(line.text) or (not line.listed and (is_list or (outside and _chat(line.text))))):
            plan += _as_one(line)
    return plan


@lru_cache(maxsize=1 << 16)
def _line(text: str) -> _Line:
    text = text.strip()
    if (first := _FIRST_NUMBER.search(text)) and not _any_step(_split(text[: first.start()])):
        text = text[first.start() :].removeprefix(": ")  # a lead-in on the line of the first step
    marker = _MARKER.match(text)
    body = text[marker.end() :] if marker else text
    return _Line(text, bool(marker), _split(_without_numbers(body) if _FIRST_NUMBER.search(text) else body))


def _without_numbers(text: str) -> str:
    """For a list on one line. Only 2, 3, 4 in turn are numbering: any other number belongs to its step."""
    expected = 2

    def replace(found: re.Match[str]) -> str:
        nonlocal expected
        if found[1] != str(expected):
            return found[0]
        expected += 1
        return "; "

    return _LATER_NUMBER.sub(replace, text)


@lru_cache(maxsize=1 << 16)
def _split(text: str) -> list[Token]:
    """The steps of one line, less a lead-in before them or a remark after."""
    pieces = [piece for part in _SEPARATOR.split(text) for piece in _cells(part) if any(map(str.isalpha, piece))]
    tokens = [_piece(piece) for piece in pieces]
    found = [index for index, token in enumerate(tokens) if isinstance(token, Step)]
    if not found:
        return tokens
    first, last = found[0], found[-1]
    before, colon, _ = pieces[first].partition(":")
    led_in = _chat(text) or (colon and isinstance(read_step(_bare(before)), str))
    explained = _REMARK.search(pieces[last]) and not (led_in and first == last)
    remarked = last + 1 < len(pieces) and (explained or _chat(pieces[last + 1]))
    return tokens[first if led_in else 0 : last + 1 if remarked else None]


def _cells(text: str) -> list[str]:
    """A tab is spacing, unless it stands between steps."""
    cells = text.split("\t")
    return cells if len(cells) > 1 and sum(isinstance(_piece(cell), Step) for cell in cells) > 1 else [text]


def _piece(text: str) -> Token:
    whole = read_step(_bare(text))
    if isinstance(whole, Step):
        return whole
    for part in (_REMARK.split(text, maxsplit=1)[0], text.rpartition(":")[2]):
        if isinstance(step := read_step(_bare(part)), Step):
            return step
    return whole


def _bare(text: str) -> str:
    marker = _MARKER.match(text)
    return (text[marker.end() :] if marker else text).strip(" \t*`\"'.")


def _as_one(line: _Line) -> list[Token]:
    return [" ".join(map(str, line.tokens))] if line.tokens else []


def _any_step(tokens: Iterable[Token]) -> bool:
    return any(isinstance(token, Step) for token in tokens)


def _heading(text: str) -> bool:
    return text.startswith("#") or text.rstrip("*_ [").endswith((":", "="))


def _chat(text: str) -> bool:
    return bool(_CHAT.match(text)) or text.endswith(("!", "?")) or (text.startswith("**") and text.endswith("**"))


def _literal(text: str) -> Any:
    """The JSON or Python value that the text wraps, if any."""
    start, end = re.search(r"[\[{]", text), max(text.rfind("]"), text.rfind("}"))
    if not start or _any_step(_split(text[: start.start()].replace("\n", ";"))):
        return None
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(*_NOT_A_LITERAL), warnings.catch_warnings(action="ignore"):
            return parse(text[start.start() : end + 1])
    return None


def _items(value: Any) -> list[str]:
    if isinstance(value, dict):
        lists = [inner for inner in value.values() if isinstance(inner, list)]
        value = next((value[key] for key in _PLAN_KEYS if key in value), lists[0] if lists else list(value.values()))
    if isinstance(value, str):
        return value.splitlines()
    return [_item(item) for item in value] if isinstance(value, list | tuple) else []


def _item(value: Any) -> str:
    """`{"step": 1, "action": "pick up", "object": "apple_1"}` is the step `pick up apple_1`."""
    if isinstance(value, dict):
        value = [part for key, part in value.items() if not (key in ("step", "id") and str(part).isdigit())]
    return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
