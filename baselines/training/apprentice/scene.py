"""A simulator's text as symbols: what is true of each thing, of the situation, and of each legal step.

Nothing here knows what a request or a preference calls for. It notes only where their words name a thing.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from baselines.training.apprentice.symbols import Bags, Vocabulary, without_numbers, words_of
from pbp_core import Step, kind_of, parse_step

NOTHING = 0  # the place of no thing. Things are numbered from 1
WORDS_BEFORE_A_MENTION = 3
_MENTION = re.compile(r"(\w+)(?: \(([^)]*)\))?")
_OBJECT = re.compile(rf"{_MENTION.pattern} is (\w+) (.+)\.")
_ROBOT = re.compile(r"The robot is near (\w+)(?: in (\w+))?(?:, faces (\w+))? and holds (\w+)\.")


class Described(NamedTuple):
    """A thing, as a line of the text has it. A fixture is held by its room."""

    role: str
    states: tuple[str, ...]
    relation: str = ""
    holder: str = ""


class Choice(NamedTuple):
    """One state, with its legal steps, as the planner takes it."""

    situation: Bags
    things: Bags
    links: Any  # for each thing, the places of its holder, of its fixture, and of the first of its kind
    steps: Bags
    arguments: Any  # for each step, the places of the two things that it names


def read_state(text: str) -> tuple[dict[str, Described], tuple[str, ...]]:
    """The things by id; and the fixture at which the robot stands, its room, what it faces and what it holds."""
    *lines, last_line = text.splitlines()
    robot = _ROBOT.fullmatch(last_line)
    assert robot, last_line
    return dict(thing for line in lines for thing in _read_line(line)), robot.groups("")


@lru_cache(maxsize=1024)
def _read_line(line: str) -> list[tuple[str, Described]]:
    if found := _OBJECT.fullmatch(line):
        name, states, relation, holder = found.groups("")
        return [(name, Described("object", _states(states), relation, holder))]
    room, _, fixtures = line.partition(": ")
    furniture = [
        (name, Described("fixture", _states(states), "in", room)) for name, states in _MENTION.findall(fixtures)
    ]
    return [(room, Described("room", ())), *furniture]


def _states(text: str) -> tuple[str, ...]:
    return tuple(filter(None, without_numbers(text).split(", ")))


def _kind(name: str) -> str:
    return kind_of(name) or name


def _mentions(name: str, text: str, source: str) -> list[str]:
    """Whether `text` names the thing, by id or by kind, and with which words before and after."""
    kind = re.escape(_kind(name).replace("_", " "))
    symbols = []
    for found in re.finditer(rf"\b(?:({re.escape(name)})|{kind}(?:e?s)?)\b", text.lower()):
        how = f"{source} by id" if found[1] else source
        before = words_of(text[: found.start()])[::-1][:WORDS_BEFORE_A_MENTION]
        symbols.append(how)
        symbols += [f"{how} {distance} after {word}" for distance, word in enumerate(before)]
        symbols += [f"{how} before {word}" for word in words_of(text[found.end() :])[:1]]
    return symbols


def step_symbols(step: Step | None) -> list[str]:
    """`None` is `done`."""
    if step is None:
        return ["done"]
    form = f"{step.verb} {step.link}"
    return [form, f"{form} {_kind(step.target)}", f"{form} to {_kind(step.other)}", f"{step.verb} {step.qualifier}"]


class SceneReader:
    """A reader of one episode's states, which it compares with the first."""

    def __init__(self, vocabulary: Vocabulary, start: str, request: str | None, preference: str | None) -> None:
        self._vocabulary = vocabulary
        self._preference = preference or ""
        self._start, _ = read_state(start)
        self._places = {name: place for place, name in enumerate(self._start, start=1)}
        self._first_of_kind: dict[str, int] = {}
        self._lasting: dict[str, list[str]] = {}
        seen: Counter[str] = Counter()
        for name, thing in self._start.items():
            kind = _kind(name)
            self._first_of_kind.setdefault(kind, self._places[name])
            seen[kind] += 1
            mentions = _mentions(name, request or "", "asked") + _mentions(name, self._preference, "wished")
            self._lasting[name] = [thing.role, f"a {kind}", f"{thing.role} {seen[kind]} of its kind", *mentions]
            if thing.role == "fixture":
                self._lasting[name] += _mentions(thing.holder, self._preference, "room wished")

    def choice(self, state: str, legal: Sequence[str], history: Sequence[str]) -> Choice:
        things, robot = read_state(state)
        done = list(filter(None, map(parse_step, history)))
        steps = list(map(parse_step, legal))
        fixtures = {name: _fixture_of(name, things) for name in self._start}
        symbols = self._thing_symbols(things, fixtures, robot, done)
        links = [
            (self._place(things[name].holder), self._place(fixtures[name]), self._first_of_kind[_kind(name)])
            for name in self._start
        ]
        arguments = [(self._place(step.target), self._place(step.other)) if step else (NOTHING,) * 2 for step in steps]
        return Choice(
            situation=self._vocabulary.bags([self._situation(things, robot, done)]),
            things=self._vocabulary.bags(symbols.values()),
            links=np.array(links, np.int16),
            steps=self._vocabulary.bags(map(self._step_symbols, steps)),
            arguments=np.array(arguments, np.int16),
        )

    def _step_symbols(self, step: Step | None) -> list[str]:
        is_wished = step and step.qualifier and step.qualifier in self._preference
        return [*step_symbols(step), "qualifier wished"] if is_wished else step_symbols(step)

    def _place(self, name: str) -> int:
        return self._places.get(name, NOTHING)

    def _thing_symbols(
        self, things: dict[str, Described], fixtures: dict[str, str], robot: Sequence[str], done: Sequence[Step]
    ) -> dict[str, list[str]]:
        station, room, facing, held = robot
        symbols = {name: list(lasting) for name, lasting in self._lasting.items()}

        def note(name: str, symbol: str) -> None:
            if name in symbols:
                symbols[name].append(symbol)

        for name, at_start in self._start.items():
            thing = things[name]
            symbols[name] += [f"is {state}" for state in thing.states]
            symbols[name] += [f"was {state}" for state in at_start.states if state not in thing.states]
            note(name, f"{thing.relation} {_kind(thing.holder)}")
            note(name, "as found" if thing == at_start else "changed")
            if thing.holder != at_start.holder:
                note(name, "moved")
                note(thing.holder, "was given something")
            if thing.role == "object":
                note(thing.holder, f"has {_kind(name)}")
            if fixtures[name] == station:
                note(name, "near")
            if fixtures[name] and things[fixtures[name]].holder == room:
                note(name, "in this room")
        note(room, "this room")
        note(facing, "faced")
        if held in self._start:
            note(self._start[held].holder, "had what is held")
        for name, symbol in dict.fromkeys((step.target, f"got {step.verb}") for step in done if step.verb != "move to"):
            note(name, symbol)
        for step in done[-1:]:
            note(step.target, f"just got {step.verb}")
            note(step.other, f"just served {step.verb}")
        return symbols

    def _situation(self, things: dict[str, Described], robot: Sequence[str], done: Sequence[Step]) -> list[str]:
        station, _, _, held = robot
        symbols = [f"stands at {_kind(station)}", f"holds {_kind(held)}"]
        for name, role in ((station, "station"), (held, "load")):
            symbols += [f"{role} is {state}" for state in things[name].states] if name in things else []
        for distance, step in enumerate(done[:-3:-1]):
            symbols += [f"{distance} ago {symbol}" for symbol in step_symbols(step)]
        return symbols + list(dict.fromkeys(f"did {step.verb}" for step in done))


def _fixture_of(name: str, things: dict[str, Described]) -> str:
    """Empty for a room, and for what the robot carries."""
    while name in things and things[name].role == "object":
        name = things[name].holder
    return name if name in things and things[name].role == "fixture" else ""
