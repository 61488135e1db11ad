"""JSON, Python and YAML values in a reply, rewritten as Markdown: keys become headings and lists become bullets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pbp_core.world.steps import Step
from pbp_metric.parsing.calls import Argument, call_as_words
from pbp_metric.parsing.steps import read_step
from pbp_metric.parsing.wording import is_note

_NUMPY_STRING = re.compile(r"""\b(?:np|numpy)\.str_\(('[^'\n]*'|"[^"\n]*")\)""")
_NUMPY_ARRAY = re.compile(r"\b(?:np\.)?array\((?=\[)|,\s{0,20}dtype=[^()\n]{1,20}\)")
_START = re.compile(
    r"""(?:^|[:=`]|\breturn|\bis)[ \t]{0,40}(?P<value>(?:[\[{(]\s{0,40}){1,4}(?:#.{0,200}\s{1,40})?["'])""",
    re.MULTILINE,
)
_PART = re.compile(
    r"""\s*+(?:(?P<comment>(?:\#|//).*)
    |"(?P<double>(?:[^"\\]|\\.)*+)(?:"|\Z)|'(?P<single>(?:[^'\\\n]|\\.)*+)(?:'|\Z)
    |(?P<opens>[\[{(])|(?P<closes>[\]})])|(?P<colon>:)|(?P<bare>-?\d+(?:\.\d+)?|true|false|null|none)|,)""",
    re.VERBOSE,
)
_YAML_STEP = re.compile(r"^([ \t]{0,12}- )(?:action|step): .*(?:\n {2,16}\w+: .*)+", re.MULTILINE)
_YAML_FIELD = re.compile(r"\b(\w+): (.*)")
_DEEPEST = 12
_PLAN_KEYS = ("actions", "steps", "plan")
_VERB_KEYS = ("action", "verb", "command", "primitive", "function", "tool", "skill", "name", "type", "step")
_COUNTING_KEYS = ("step", "id", "index", "number", "order", "n", "step_number", "step_id")


def with_literals_as_markdown(text: str) -> str:
    text = _NUMPY_ARRAY.sub("", _NUMPY_STRING.sub(r"\1", text))
    text = _YAML_STEP.sub(_yaml_step, text)
    rewritten = []
    copied = 0
    searched = 0
    while start := _START.search(text, searched):
        source, searched = _as_json(text, start.start("value"))
        try:
            value = json.loads(source, strict=False, parse_int=str, parse_float=str)
        except ValueError:
            continue
        rewritten += [text[copied : start.start("value")], *_lines(value)]
        copied = searched
    return "\n".join([*rewritten, text[copied:]])


def _as_json(text: str, position: int) -> tuple[str, int]:
    """The value at `position` in JSON's spelling, and where it ends. One that was cut off is closed."""
    parts: list[str] = []
    closers: list[str] = []
    while (part := _PART.match(text, position)) and len(closers) <= _DEEPEST:
        position = part.end()
        if part["closes"]:
            parts.append(closers.pop())
            if not closers:
                return "".join(parts), position
        elif part["colon"]:
            parts.append(":")
        elif part.lastgroup not in (None, "comment"):
            # Commas are supplied here, since Python allows one too many and NumPy prints none.
            if parts and parts[-1] not in ("[", "{", ":"):
                parts.append(",")
            parts.append(_spelt(part))
            if part["opens"]:
                closers.append("}" if part["opens"] == "{" else "]")
    is_cut_off = not text[position : position + 80].strip(" \n`")
    return "".join([*parts, *reversed(closers)]) if is_cut_off else "", position


def _spelt(part: re.Match[str]) -> str:
    if part["opens"]:
        return "{" if part["opens"] == "{" else "["
    if part["bare"]:
        return part["bare"].replace("none", "null")
    if part["double"] is not None:
        return f'"{part["double"]}"'
    return '"' + part["single"].replace("\\'", "'").replace('"', "'") + '"'


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for entry in value:
            yield from _lines(_words_as_step(entry) or entry)
    elif isinstance(value, dict):
        step = _as_step(value)
        yield from _entries(value) if step is None else _lines(step)
    elif value is not None:
        yield from (f"- {line}" for line in str(value).lower().splitlines())


def _entries(value: dict[str, Any]) -> Iterator[str]:
    for key, inner in value.items():
        heading = key.replace("_", " ")
        is_one_line = isinstance(inner, str) and "\n" not in inner
        if is_one_line or (isinstance(inner, str) and is_note(f"{heading}: {inner}")):
            yield f"{heading}: {' '.join(inner.lower().split())}"
        elif isinstance(inner, str | list | dict):
            yield from ("", f"{heading}:", *_lines(inner), "")


def _words_as_step(value: Any) -> str | None:
    """`["pick up", "apple_1"]` is the step `pick up apple_1`."""
    if not value or not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        return None
    if _is_step(" ".join(value)):
        return " ".join(value)
    are_steps = _is_step(value[0]) or any(" " in word and word != "next to" for word in value[1:])
    return None if are_steps else call_as_words(value[0], _arguments(value[1:]))


def _as_step(value: dict[str, Any]) -> str | None:
    """`{"step": 1, "action": "pick up", "object": "apple_1"}` is the step `pick up apple_1`."""
    fields = {key: inner for key, inner in value.items() if not (key in _COUNTING_KEYS and str(inner).isdigit())}
    if _holds_plan(fields) or "preference" in fields:
        return None
    texts = {key: inner for key, inner in fields.items() if isinstance(inner, str)}
    verb_key = next((key for key in _VERB_KEYS if key in texts and texts[key] not in ("action", "function")), None)
    if verb_key is None:
        return texts.get("text") or texts.get("description")
    del fields[verb_key]
    return call_as_words(texts[verb_key], _arguments(fields))


def _holds_plan(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return any(isinstance(value.get(key), list) for key in _PLAN_KEYS) or any(map(_holds_plan, value.values()))


def _is_step(text: str) -> bool:
    return isinstance(read_step(text), Step)


def _yaml_step(found: re.Match[str]) -> str:
    fields = {key: value.strip(" \"'") for key, value in _YAML_FIELD.findall(found[0])}
    return f"{found[1]}{_as_step(fields)}" if _as_step(fields) else found[0]


def _arguments(value: Any, key: str = "") -> list[Argument]:
    if is_note(f"{key}: text"):
        return []
    if isinstance(value, dict):
        return [argument for name, inner in value.items() for argument in _arguments(inner, name)]
    if isinstance(value, list):
        return [argument for inner in value for argument in _arguments(inner)]
    return [Argument(key, str(value))] if value else []
