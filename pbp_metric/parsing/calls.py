"""A step that is written as a call, such as `robot.place("pear_1", on="desk_2")`, put into words."""

import re
from collections.abc import Sequence

from pbp_core.world.steps import FORMS
from pbp_metric.parsing.steps import VERB, is_step

Argument = tuple[str, str]  # the key, which is empty if there is none, and the value

_CALL = re.compile(
    r"(?<![\w.])(?:await |print\()?(?:(?:\w+\.){0,3}(?:(?P<thing>(?!robot)\w+_\d+)|\w+)\.)?"
    r"(?P<name>(?:pick|move|rotate|toggle) (?:up|to|on|off)|\w+)\((?P<arguments>[^()]*)\)"
)
_ARGUMENT = re.compile(r" *+(?:(\w++) ?[=:])?[ \"']*+([^,\"']*)")
_VERBS = {verb.replace(" ", ""): verb for verb in FORMS} | {"pick": "pick up", "move": "move to", "rotate": "rotate to"}
_LINKS = {"on": "on", "onto": "on", "in": "in", "into": "into", "inside": "in", "next to": "next to", "with": "with"}
_CARRYING_KEYS = ("carrying", "holding", "with object", "with item", "with obj")
_QUALIFIER_KEYS = ("amount", "level", "spot", "at", "position", "pieces", "doneness", "until", "manner")
_DESTINATION_KEYS = ("target", "destination", "dest", "to", "location", "receptacle", "container", "surface")


def with_calls_as_words(text: str) -> str:
    """Rewrites each call in a line."""
    return _CALL.sub(_written_call_as_words, text) if re.search(r"\((?<=\w\()", text) else text


def call_as_words(name: str, arguments: Sequence[Argument]) -> str:
    """Leaves out no argument but where a thing is picked from, so one that does not fit makes the step unreadable."""
    if linked := re.fullmatch(r"(place|pour|fill|cover)_(on|onto|in|into|next_to|with)", name):
        name, arguments = linked[1], [*arguments, ("", linked[2])]
    verb = _VERBS.get(re.sub(r"[\W_]", "", name))
    if verb is None and is_step(name):  # the name is a whole step, which the rest may qualify
        return " ".join([name, *(f"({value})" for _, value in arguments if value not in name)])
    if verb is None:
        return " ".join([name, *(value for _, value in arguments)])
    form = FORMS[verb]
    link = form.links[0] if len(form.links) == 1 else "on" if form.links else "and"
    things, destinations, others, qualifiers = (list[str]() for _ in range(4))
    for written_key, value in arguments:
        key, words = written_key.replace("_", " ").strip(), value.replace("_", " ")
        if words in _LINKS:
            link = _LINKS[words]
        elif words in form.qualifiers or key in _QUALIFIER_KEYS:
            qualifiers.append(form.lead + words)
        elif key in _LINKS or key in _CARRYING_KEYS:
            link = _LINKS.get(key, "with")
            others.append(value)
        elif verb != "pick up" or key not in ("from", "source", "location"):
            (destinations if key in _DESTINATION_KEYS else things).append(value)
    named = [*destinations, *things, *others] if verb == "move to" else [*things, *destinations, *others]
    return " ".join([verb, f" {link} ".join(named), *qualifiers])


def _written_call_as_words(call: re.Match[str]) -> str:
    found = [("", call["thing"] or ""), *_ARGUMENT.findall(call["arguments"])]
    arguments = [(key, value.strip()) for key, value in found if value.strip() not in ("", "none", "robot")]
    if re.match(VERB, call["name"]):
        return call_as_words(call["name"], arguments)
    wraps_a_step = re.search("append|^do|execute|perform|print|step|act|run", call["name"]) and len(arguments) == 1
    return arguments[0][1] if wraps_a_step and is_step(arguments[0][1]) else call[0]
