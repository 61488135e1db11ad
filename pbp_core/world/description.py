"""A world in words, and back."""

import re

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.world.things import Thing, World

ROBOT = "The robot is near nothing and holds nothing."
_STATE_OF_WORD = {"open": "door", "closed": "door", "on": "power", "off": "power", "dirty": "dirt"}
_MENTION = re.compile(r"(\w+)(?: \(([^)]*)\))?")
_OBJECT = re.compile(rf"{_MENTION.pattern} is (on|in|over) (\w+)\.")
_FILLED = re.compile(r"(?:(\w+) )?full of (\w+)")


def describe(world: World) -> str:
    rooms = [f"{room.id}: {', '.join(map(_mention, world.held_by(room, 'in')))}." for room in world.with_trait("room")]
    objects = [f"{_mention(t)} is {t.relation} {t.holder}." for t in world.things.values() if t.portable]
    return "\n".join([*rooms, *objects, ROBOT])


def _mention(thing: Thing) -> str:
    words = [value for key, value in thing.state.items() if _STATE_OF_WORD.get(value) == key]
    if thing.contents:
        level = thing.state["level"]
        words.append(f"{'' if level == 'full' else f'{level} '}full of {thing.state['contents']}")
    return f"{thing.id} ({', '.join(words)})" if words else thing.id


def read_description(catalogue: Catalogue, text: str) -> World:
    """The world that `describe` gave this text for."""
    rooms, others = [], []
    for line in text.splitlines():
        if found := _OBJECT.fullmatch(line):
            name, states, relation, holder = found.groups("")
            others.append(_with_states(catalogue.thing(name, relation, holder), states))
        elif line != ROBOT:
            room, _, fixtures = line.partition(": ")
            rooms.append(catalogue.thing(room))
            others += [_with_states(catalogue.thing(n, "in", room), states) for n, states in _MENTION.findall(fixtures)]
    world = World(rooms + others)
    for thing in others:
        if thing.relation == "over":
            world[thing.holder].state["cover"] = thing.kind
    return world


def _with_states(thing: Thing, states: str) -> Thing:
    for word in filter(None, states.split(", ")):
        if filled := _FILLED.fullmatch(word):
            thing.state.update(contents=filled[2], level=filled[1] or "full")
        else:
            thing.state[_STATE_OF_WORD[word]] = word
    return thing
