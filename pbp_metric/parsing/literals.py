"""JSON, Python and YAML values in a reply, rewritten as Markdown: keys become headings and lists become bullets."""

import re
from collections.abc import Iterator
from typing import Any

from pbp_metric.parsing.calls import Argument, call_as_words
from pbp_metric.parsing.steps import is_step
from pbp_metric.parsing.wording import NOTE

_START = re.compile(r"""[\[{(](?:\s{0,40}[\[{(]){0,3}\s{0,40}(?:#.{0,200}\s{1,40})?["']""")
_BEFORE_START = re.compile(r"(?:^|[:;=`>]|\breturn|\bis)[ \t]*\Z", re.MULTILINE)
_PART = re.compile(
    r"""(?P<gap>[\s,]+|(?:\#|//).*)|(?P<opens>[\[{(])|(?P<closes>[\]})])|null|none
    |"(?P<double>(?:[^"\\]|\\.)*+)(?:"|\Z)|'(?P<single>(?:[^'\\\n]|\\.)*+)(?:'|\Z)
    |(?P<bare>:|-?\d+(?:\.\d+)?|true|false)""",
    re.VERBOSE,
)
_YAML_STEP = re.compile(r"^([ \t]{0,12}- )(?:action|step): .*(?:\n {2,16}\w+: .*)+", re.MULTILINE)
_DEEPEST = 12
_VERB_KEYS = ("action", "verb", "command", "primitive", "function", "tool", "skill", "name", "type", "step")
_COUNTING_KEYS = ("step", "id", "index", "number", "order", "n", "step_number", "step_id")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")


def with_literals_as_markdown(text: str) -> str:
    """Rewrites each value that begins a line or follows a sign such as `=`."""
    text = _YAML_STEP.sub(_yaml_step, text)
    rewritten = []
    copied = searched = 0
    while found := _START.search(text, searched):
        start = found.start()
        is_apart = _BEFORE_START.search(text, max(0, start - 40), start)
        value, searched = _value_at(text, start) if is_apart else (None, found.end())
        if value is not None:
            rewritten += [text[copied:start], *_lines(value)]
            copied = searched
    return "\n".join([*rewritten, text[copied:]])


def _value_at(text: str, position: int) -> tuple[Any, int]:
    """Returns the value at `position`, or `None`, and where reading ended. One that was cut off is closed.

    Commas are skipped, since Python allows one too many and NumPy prints none.
    """
    nested: list[list[Any]] = [[]]
    while not nested[0] and len(nested) <= _DEEPEST:
        part = _PART.match(text, position)
        if not part and text[position : position + 80].strip(" ,\n`"):
            break
        position = part.end() if part else position
        if not part or part["closes"]:
            items = nested.pop()
            is_dict = items[1:2] == [":"]
            nested[-1].append(dict(zip(map(str, items[::3]), items[2::3], strict=False)) if is_dict else items)
        elif part["opens"]:
            nested.append([])
        elif not part["gap"]:
            written = part[part.lastgroup] if part.lastgroup else ""
            nested[-1].append(re.sub(r"\\([\"'/\\])", r"\1", written.replace("\\n", "\n").replace("\\t", " ")))
    return nested[0][0] if nested[0] else None, position


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from (f"- {line}" for line in value.splitlines())
    elif isinstance(value, list):
        for entry in value:
            yield from _lines(_words_as_step(entry) or entry)
    elif unwrapped := _unwrapped(value):
        yield from _lines(unwrapped)
    else:
        for key, inner in value.items():
            heading = key.replace("_", " ")
            if isinstance(inner, str) and ("\n" not in inner or NOTE.match(f"{heading}: text")):
                yield f"{heading}: {' '.join(inner.split())}"
            else:
                yield from ("", f"{heading}:", *_lines(inner), "")


def _words_as_step(value: Any) -> str | None:
    """Returns `pick up apple_1` for `["pick up", "apple_1"]`."""
    if not value or not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        return None
    if is_step(" ".join(value)):
        return " ".join(value)
    are_steps = is_step(value[0]) or any(" " in word and word != "next to" for word in value[1:])
    return None if are_steps else call_as_words(value[0], _arguments(value[1:]))


def _unwrapped(value: dict[str, Any]) -> Any:
    """Returns the step that an object describes, or what a tool call holds. It is `None` for any other object."""
    if isinstance(value.get("function"), dict):
        return value["function"]
    fields = {key: inner for key, inner in value.items() if not (key in _COUNTING_KEYS and str(inner).isdigit())}
    if "preference" in fields or any(isinstance(fields.get(key), list) for key in ("actions", "steps", "plan")):
        return None
    texts = {key: inner for key, inner in fields.items() if isinstance(inner, str)}
    verb_key = next((key for key in _VERB_KEYS if key in texts and texts[key] not in ("action", "function")), None)
    if verb_key is None:
        return texts.get("text") or texts.get("description")
    name = fields.pop(verb_key)
    arguments = next((fields[key] for key in _ARGUMENT_KEYS if key in fields), None) if verb_key == "name" else None
    if isinstance(arguments, str) and arguments.startswith("{"):  # OpenAI's API sends them as JSON within JSON
        arguments = _value_at(arguments, 0)[0]
    if arguments and re.search("act|step|plan|exec|perform|submit|answer|robot|command|^do$|^run", name):
        return arguments
    return call_as_words(name, _arguments(fields if arguments is None else arguments))


def _yaml_step(found: re.Match[str]) -> str:
    step = _unwrapped({key: value.strip(" \"'") for key, value in re.findall(r"\b(\w+): (.*)", found[0])})
    return f"{found[1]}{step}" if step else found[0]


def _arguments(value: Any, key: str = "") -> list[Argument]:
    if not value or NOTE.match(f"{key}: text"):
        return []
    if isinstance(value, str):
        return [(key, value)]
    entries = value.items() if isinstance(value, dict) else (("", inner) for inner in value)
    return [argument for name, inner in entries for argument in _arguments(inner, name)]
