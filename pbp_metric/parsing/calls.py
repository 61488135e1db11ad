"""A step that is written as a call, such as `robot.place("pear_1", on="desk_2")`, put into words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pbp_core.world.steps import FORMS, Step
from pbp_metric.parsing.steps import VERBS, read_step

_CALL = re.compile(
    r"(?<![\w.])(?:await )?(?:(?:\w+\.){0,3}(?P<receiver>\w+)\.)?"
    r"(?P<name>(?:pick|move|rotate|toggle) (?:up|to|on|off)|\w+)\((?P<arguments>[^()]*)\)"
)
_ARGUMENT = re.compile(r"(?:(\w+) ?[=:])?(.*)", re.DOTALL)
_ID = re.compile(r"\w+_\d+")
_LINKS = {"on": "on", "onto": "on", "in": "in", "into": "into", "inside": "in", "next to": "next to", "with": "with"}
_CARRYING_KEYS = ("carrying", "holding", "with object", "with item", "with obj")
_QUALIFIER_KEYS = ("amount", "level", "spot", "at", "position", "pieces", "doneness", "until", "manner")
_DESTINATION_KEYS = ("target", "destination", "dest", "to", "location", "receptacle", "container", "surface")


class Argument(NamedTuple):
    """One argument of a call, or one field of a JSON step. `key` is empty if it has none."""

    key: str
    value: str


def with_calls_as_words(text: str) -> str:
    return _CALL.sub(_call_as_words, text)


def call_as_words(name: str, arguments: Sequence[Argument]) -> str:
    """No argument is left out but where a thing is picked from, so one that does not fit makes the step unreadable."""
    verb = _verb(name)
    if verb is None and isinstance(read_step(name), Step):  # the name is a whole step, which the rest may qualify
        return " ".join([name, *(f"({argument.value})" for argument in arguments if argument.value not in name)])
    if verb is None:
        return " ".join([name, *(argument.value for argument in arguments)])
    form = FORMS[verb]
    link = form.links[0] if len(form.links) == 1 else ""
    things: list[str] = []
    destinations: list[str] = []
    others: list[str] = []
    qualifiers: list[str] = []
    for argument in arguments:
        key = argument.key.replace("_", " ").strip()
        value = argument.value.replace("_", " ")
        if value in _LINKS:
            link = _LINKS[value]
        elif value in form.qualifiers or key in _QUALIFIER_KEYS:
            qualifiers.append(form.lead + value)
        elif key in _LINKS or key in _CARRYING_KEYS:
            link = _LINKS.get(key, "with")
            others.append(argument.value)
        elif verb == "pick up" and key in ("from", "source", "location"):
            continue
        elif key in _DESTINATION_KEYS:
            destinations.append(argument.value)
        else:
            things.append(argument.value)
    named = [*destinations, *things, *others] if verb == "move to" else [*things, *destinations, *others]
    if len(named) > 1:
        named.insert(1, link or "and")
    return " ".join([verb, *named, *qualifiers])


def _verb(name: str) -> str | None:
    """The primitive that `pick_up`, `pickup` or `pick` names."""
    letters = re.sub(r"[\W_]", "", name)
    spelt_out = {"pick": "pickup", "move": "moveto", "rotate": "rotateto"}.get(letters, letters)
    return next((verb for verb in FORMS if verb.replace(" ", "") == spelt_out), None)


def _call_as_words(call: re.Match[str]) -> str:
    name = call["name"]
    arguments = [_argument(text) for text in call["arguments"].split(",") if text.strip()]
    arguments = [argument for argument in arguments if argument.value not in ("none", "robot")]
    if not name.startswith(VERBS):
        wraps_a_step = name in ("append", "do", "execute", "print", "step", "act", "run")
        if wraps_a_step and isinstance(read_step(call["arguments"]), Step):
            return call["arguments"]
        return call[0]
    if _ID.fullmatch(call["receiver"] or "") and not call["receiver"].startswith("robot"):
        arguments.insert(0, Argument("", call["receiver"]))
    if linked := re.fullmatch(r"(place|pour|fill|cover)_(on|onto|in|into|next_to|with)", name):
        return call_as_words(linked[1], [*arguments, Argument("", linked[2])])
    return call_as_words(name, arguments)


def _argument(text: str) -> Argument:
    found = _ARGUMENT.fullmatch(text.strip())
    assert found, "the pattern fits any text"
    return Argument(found[1] or "", found[2].strip(" \"'"))
