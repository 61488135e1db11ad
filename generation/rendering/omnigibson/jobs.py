"""A recording as the plain data that the worker takes."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from generation.rendering.assets.props import LOOKS, look_of
from generation.rendering.assets.shapes import colour
from generation.rendering.omnigibson.worker import wire
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.support.media import SIZE
from pbp_core.tasks.task import Task
from pbp_core.world.primitives import perform
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import parse_step
from pbp_core.world.things import Thing, World

UNTINTED = "#b6b6b6"


@cache
def assets() -> Any:
    return json.loads((files("generation.rendering.omnigibson") / "assets.json").read_bytes())


def whereabouts(scene: str, inventory: str) -> dict[str, tuple[str, str, int] | None]:
    """Each fixture's room and model in those assets, and which of that model's copies it is. `None` if they lack it."""
    changed, seen, found = assets().get(inventory, {}).get(scene, {}), Counter[tuple[str, str]](), {}
    for room in scenes()[scene].rooms:
        for fixture in room.fixtures:
            place = changed.get(fixture.id, (room.behavior, fixture.model))
            found[fixture.id] = place and (place[0], place[1], seen[place[0], place[1]])
            seen.update([tuple(place)] if place else [])
    return found


def job_for(row: Mapping[str, Any], cameras: list[str], fps: int, inventory: str) -> wire.Job:
    """A fixture that nothing lies on and no step names is left as the scene has it."""
    world = Task.from_json(row["world"]).world
    steps = [step for step in map(parse_step, row["actions"]) if step]
    named = {name for step in steps for name in (step.target, step.other)}
    used = named | {thing.holder for thing in world.things.values() if thing.portable}
    used |= {
        thing.id
        for thing in world.things.values()
        if {"door", "power", "dirt"} & thing.state.keys() and _showing(thing)
    }
    places, fixtures, rooms = whereabouts(row["scene"], inventory), dict[str, wire.Fixture](), {}
    for thing in world.with_trait("fixture"):
        if thing.id in used:
            if not (place := places[thing.id]):
                raise wire.RecordingError(f"this release's {row['scene']} has no {thing.id}; a later one does")
            room, model, index = place
            fixtures[thing.id] = {
                "kind": thing.kind,
                "traits": [*thing.traits],
                "room": room,
                "model": model,
                "index": index,
            }
            rooms[thing.holder] = room
    props = {thing.id: _prop(thing) for thing in world.things.values() if thing.portable}
    start, acted = _state(world), list[wire.Step]()
    for step in steps:
        perform(world, step)
        acted.append({"text": str(step), **step._asdict(), "after": _state(world)})  # type: ignore[typeddict-item]
    view = {"scene": row["scene"], "fps": fps, "size": SIZE, "cameras": cameras}
    return {**view, "rooms": rooms, "fixtures": fixtures, "props": props, "start": start, "steps": acted}  # type: ignore[typeddict-item]


def _showing(fixture: Thing) -> bool:
    """Such as a rival's window, which must be seen to stay open."""
    return not {"open", "on", "dirty"}.isdisjoint(fixture.state.values())


def _prop(thing: Thing) -> wire.Prop:
    flesh = default_catalogue().objects[thing.kind].flesh or UNTINTED
    return {"traits": [*thing.traits], "models": assets()["props"][thing.kind], "flesh": _unit(colour(flesh))}


def _state(world: World) -> dict[str, wire.Look]:
    return {thing.id: _look(thing) for thing in world.things.values() if "room" not in thing.traits}


def _look(thing: Thing) -> wire.Look:
    state, look = thing.state, look_of(thing)
    return {
        "relation": thing.relation,
        "holder": thing.holder,
        "spot": state.get("spot", ""),
        "beside": state.get("beside", ""),
        "open": state["door"] == "open" if "door" in state else None,
        "on": state["power"] == "on" if "power" in state else None,
        "level": look.level if "vessel" in thing.traits else 0,  # a carton's contents do not show
        "liquid": _unit(look.liquid),
        "dirty": bool(look.dirt),
        "cut": look.cut,
        "cooked": _unit(colour(LOOKS["doneness"].get(look.doneness, UNTINTED))) if look.doneness else None,
    }


def _unit(channels: tuple[int, ...]) -> list[float]:
    return [round(channel / 255, 3) for channel in channels[:3]]
