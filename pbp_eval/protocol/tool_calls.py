"""An action without the tags and tool calls that agents wrap it in."""

import json
import re
from typing import Any

from pbp_core.world.steps import FORMS

_TAGGED = re.compile(r"<(action|answer|tool_call)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*|```\Z")
# Some families write a call in XML: Qwen3.5 as `<function=NAME><parameter=KEY>`, and GLM as `NAME<arg_key>KEY`.
_XML_NAME = re.compile(r"<function=(\w+)>|(\w+)\s*<arg_key>")
_XML_ARGUMENT = re.compile(r"<(?:parameter=|arg_key>)(\w+)(?:>|</arg_key>\s*<arg_value>)([^<]*)")
_VERBS = tuple(verb.split()[0] for verb in FORMS)
_ENDINGS = ("done", "stop", "end")


def actions_in(answer: str) -> list[str]:
    """Returns the text of each tagged action or call in an answer, or else the whole answer as one."""
    tagged = [text for _, text in _TAGGED.findall(answer)]
    return [_without_call(text.strip()) for text in tagged or [answer]]


def _without_call(text: str) -> str:
    call = _call_in(text)
    if call is None:
        return text
    name, arguments = call
    values = list(map(str, arguments.values()))
    if name.startswith(_VERBS):
        return json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)
    if name in _ENDINGS:
        return name
    if name in ("ask", "ask_about"):
        return " ".join(["ask about", *values])
    # A tool such as `act` takes the whole step as its one argument.
    return values[0] if len(values) == 1 else " ".join([name, *values])


def _call_in(text: str) -> tuple[str, dict[str, Any]] | None:
    """Returns the name and the arguments, if the text is one tool call."""
    if name := _XML_NAME.match(text):
        return (name[1] or name[2]).lower(), {key: value.strip() for key, value in _XML_ARGUMENT.findall(text)}
    try:
        call = json.loads(_FENCE.sub("", text))
        call = call.get("function", call)
        arguments = call["arguments"] if "arguments" in call else call["parameters"]
        if isinstance(arguments, str):  # as OpenAI's API gives them
            arguments = json.loads(arguments or "{}")
        return call["name"].lower(), dict(arguments or {})
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
