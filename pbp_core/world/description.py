"""A world in words, and back."""

import re

from pbp_core.world.kinds import Kinds
from pbp_core.world.things import Thing, World

ROBOT_AT_START = "The robot is near nothing and holds nothing."
# The states that a thing can have at the start, by the word that stands for them.
_STATE_OF_WORD = {"open": "door", "closed": "door", "on": "power", "off": "power", "dirty": "dirt"}
# The states that only steps bring about, each with its wording.
_WORK_DONE = {
    "washed": "washed {}",
    "cut": "cut into {}",
    "cooked": "cooked until {}",
    "steeped": "steeped for {} seconds",
    "spot": "at {}",
    "beside": "next to {}",
}
_MENTION = re.compile(r"(\w+)(?: \(([^)]*)\))?")
_OBJECT = re.compile(rf"{_MENTION.pattern} is (on|in|over) (\w+)\.")
_FILLED = re.compile(r"(?:(\w+) )?full of (\w+)")


def describe(world: World) -> str:
    """A line for each room with its fixtures, one for each object, and one for the robot."""
    rooms = [_room_line(world, room) for room in world.with_trait("room")]
    objects = [_object_line(thing) for thing in world.things.values() if thing.portable]
    return "\n".join([*rooms, *objects, _robot_line(world)])


def _room_line(world: World, room: Thing) -> str:
    fixtures = ", ".join(map(_mention, world.held_by(room, "in")))
    return f"{room.id}: {fixtures}."


def _object_line(thing: Thing) -> str:
    place = f"{thing.relation} {thing.holder}" if thing.holder else "in the gripper"
    return f"{_mention(thing)} is {place}."


def _robot_line(world: World) -> str:
    place = f"near {world.station.id if world.station else 'nothing'}"
    if world.room:
        place += f" in {world.room}"
    if world.facing and world.facing is not world.station:
        place += f", faces {world.facing.id}"
    return f"The robot is {place} and holds {world.held.id if world.held else 'nothing'}."


def _mention(thing: Thing) -> str:
    """Its id, with its states in brackets."""
    if not thing.state:
        return thing.id
    words = []
    for state, value in thing.state.items():
        if _STATE_OF_WORD.get(value) == state:
            words.append(value)
        elif state in _WORK_DONE:
            words.append(_WORK_DONE[state].format(value))
    if thing.contents:
        level = "full" if thing.state["level"] == "full" else f"{thing.state['level']} full"
        words.append(f"{level} of {' and '.join(thing.contents)}")
    return f"{thing.id} ({', '.join(words)})" if words else thing.id


def read_description(kinds: Kinds, text: str) -> World:
    """The world that `describe` gave this text for, before the robot's first step."""
    rooms, others = [], []
    for line in text.splitlines():
        if found := _OBJECT.fullmatch(line):
            name, states, relation, holder = found.groups("")
            others.append(_with_states(kinds.thing(name, relation, holder), states))
        elif line != ROBOT_AT_START:
            room, _, fixtures = line.partition(": ")
            rooms.append(kinds.thing(room))
            for name, states in _MENTION.findall(fixtures):
                others.append(_with_states(kinds.thing(name, "in", room), states))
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
