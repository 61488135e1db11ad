"""The grammar of the 17 primitives."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

AMOUNTS = ("quarter", "half", "full")
SHELF_LEVELS = ("top", "middle", "bottom")
TABLE_SPOTS = ("centre", "edge", "corner")
PIECES = ("halves", "quarters", "slices", "cubes")
MANNERS = ("quickly", "carefully")
DONENESS = ("warm", "rare", "medium", "well done", "runny", "firm", "light", "golden", "dark")
TAP_WATER = "water"


class Form(NamedTuple):
    """What may follow a verb: `verb X [link Y] [lead qualifier]`, as in `place X on Y at top`."""

    links: tuple[str, ...] = ()
    lead: str = ""
    qualifiers: tuple[str, ...] = ()


FORMS = {
    "move to": Form(("with",)),
    "rotate to": Form(),
    "pick up": Form(),
    "place": Form(("on", "in", "next to"), "at ", SHELF_LEVELS + TABLE_SPOTS),
    "fill": Form(("with",), "to ", AMOUNTS),
    "pour": Form(("into",), "to ", AMOUNTS),
    "open": Form(),
    "close": Form(),
    "cut": Form((), "into ", PIECES),
    "cook": Form((), "until ", DONENESS),
    "wash": Form((), "", MANNERS),
    "clean": Form(),
    "cover": Form(("with",)),
    "uncover": Form(),
    "toggle on": Form(),
    "toggle off": Form(),
    "wait": Form(),
}


class Step(NamedTuple):
    """One action with its arguments. `str` gives it as a plan spells it, such as `place cup_1 on shelf_1 at top`.

    Attributes:
        verb: One of the 17 actions, such as `place`.
        target: The thing that it acts on, such as `cup_1`. That of `wait` is its seconds.
        link: The word before a second thing, such as `on`.
        other: That second thing, such as `shelf_1`.
        qualifier: An amount, spot, cut, doneness or manner, such as `top`.
    """

    verb: str
    target: str
    link: str = ""
    other: str = ""
    qualifier: str = ""

    def __str__(self) -> str:
        text = f"{self.verb} {self.target}"
        if self.link:
            text += f" {self.link} {self.other}"
        return f"{text} {FORMS[self.verb].lead}{self.qualifier}" if self.qualifier else text


class Grammar:
    """A reader of lower-case, single-spaced steps, in which things are named as the pattern `name` allows."""

    def __init__(self, name: str) -> None:
        self._verb = re.compile(f"({'|'.join(FORMS)}) ")
        self._arguments = {verb: re.compile(self._pattern(form, name)) for verb, form in FORMS.items()}
        self._arguments["wait"] = re.compile(r"([1-9][0-9]{0,5})()()()")

    @staticmethod
    def _pattern(form: Form, name: str) -> str:
        """It always has four groups: target, link, other and qualifier. Those that the form lacks are empty."""
        link = f"(?: ({'|'.join(form.links)}) ({name}))?" if form.links else "()()"
        qualifier = f"(?: {form.lead}({'|'.join(form.qualifiers)}))?" if form.qualifiers else "()"
        return f"({name}){link}{qualifier}"

    def read(self, text: str) -> Step | None:
        verb = self._verb.match(text)
        arguments = verb and self._arguments[verb[1]].fullmatch(text, verb.end())
        if not verb or not arguments:
            return None
        target, link, other, qualifier = arguments.groups("")
        return Step(verb[1], target.replace(" ", "_"), link, other.replace(" ", "_"), qualifier)


_EXACT = Grammar(r"[a-z0-9]+(?:_[a-z0-9]+)*")


@lru_cache(maxsize=1 << 16)
def parse_step(text: str) -> Step | None:
    """Returns the `Step` that prints as exactly `text`, or `None`. Unlike the metric, it forgives no spelling."""
    return _EXACT.read(text)


def why_unreadable(text: str) -> str:
    """Says why `text` is no step. If only its qualifier is wrong, that is named, with those that are allowed."""
    for verb, form in FORMS.items():
        if form.qualifiers:
            # The qualifier follows its own little word or, failing that, the step's last id or substance.
            lead = rf".+ {form.lead}|" if form.lead else ""
            found = re.search(rf"\b{verb} (?:{lead}.*(?:\w_\d+|\bwith \w+) )(.+)", text)
            if found and found[1] not in form.qualifiers and not re.search(r"_\d", found[1]):
                return f"`{verb}` does not take `{found[1][:40]}`; {choose_from(form.qualifiers)}"
    return "this is not one of the primitives"


def choose_from(qualifiers: Collection[str]) -> str:
    return f"choose from {', '.join(qualifiers)}"


def spots_of(traits: Collection[str]) -> tuple[str, ...]:
    """The spots that a fixture with these traits offers."""
    levels = SHELF_LEVELS if "levels" in traits else ()
    return levels + (TABLE_SPOTS if "spots" in traits else ())


def kind_of(thing_id: str) -> str:
    """Returns the kind of thing that an id names, such as `coffee_table` for `coffee_table_2`."""
    return thing_id.rpartition("_")[0]


def spoken(kind: str) -> str:
    return kind.replace("_", " ")
