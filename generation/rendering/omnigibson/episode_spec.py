"""A recording as the plain data that the worker takes."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from generation.rendering.assets.props import look_of
from generation.rendering.assets.shapes import colour
from generation.rendering.omnigibson.worker.wire import (
    EpisodeSpec,
    FixtureSpec,
    PropSpec,
    RecordingError,
    StepSpec,
    ThingState,
    ThingStates,
)
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.support.media import SIZE
from pbp_core.tasks.task import Task
from pbp_core.world.conventions import DONENESS, WASHING
from pbp_core.world.primitives import perform
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import Step, parse_step
from pbp_core.world.things import Thing, World

NEUTRAL_GREY = "#b6b6b6"


class FixtureAddress(NamedTuple):
    """Where a fixture is in BEHAVIOR's scene."""

    room: str
    model: str
    copy_index: int  # among that model's copies in that room


@cache
def assets() -> Any:
    """Which BEHAVIOR models stand for our objects and fixtures. `tools/derive_assets.py` makes the file."""
    return json.loads((files("generation.rendering.omnigibson") / "assets.json").read_bytes())


def fixture_addresses(scene: str, inventory: str) -> dict[str, FixtureAddress | None]:
    """Each fixture's address in the assets that this version of bddl lists; `None` if they lack it."""
    differences = assets().get(inventory, {}).get(scene, {})
    copies_seen = Counter[tuple[str, str]]()
    addresses: dict[str, FixtureAddress | None] = {}
    for room in scenes()[scene].rooms:
        for fixture in room.fixtures:
            room_and_model = differences.get(fixture.id, (room.behavior, fixture.model))
            if room_and_model is None:
                addresses[fixture.id] = None
                continue
            room_name, model = room_and_model
            addresses[fixture.id] = FixtureAddress(room_name, model, copies_seen[room_name, model])
            copies_seen[room_name, model] += 1
    return addresses


def episode_spec(row: Mapping[str, Any], cameras: list[str], fps: int, inventory: str) -> EpisodeSpec:
    world = Task.from_json(row["world"]).world
    steps = [step for step in map(parse_step, row["actions"]) if step]
    addresses = fixture_addresses(row["scene"], inventory)
    fixtures = {}
    rooms = {}
    for fixture in _fixtures_in_use(world, steps):
        address = addresses[fixture.id]
        if address is None:
            raise RecordingError(f"this release's {row['scene']} has no {fixture.id}; a later one does")
        fixtures[fixture.id] = FixtureSpec(
            kind=fixture.kind,
            traits=[*fixture.traits],
            room=address.room,
            model=address.model,
            index=address.copy_index,
        )
        rooms[fixture.holder] = address.room
    props = {thing.id: _prop_spec(thing) for thing in world.things.values() if thing.portable}
    start = _thing_states(world)
    return EpisodeSpec(
        scene=row["scene"],
        fps=fps,
        size=SIZE,
        cameras=cameras,
        rooms=rooms,
        fixtures=fixtures,
        props=props,
        start=start,
        steps=_play(world, steps),
    )


def _fixtures_in_use(world: World, steps: list[Step]) -> list[Thing]:
    """Those that a step names, that hold an object, or that are open, on or dirty. The rest stay as the scene has them.

    A rival's open window is one of them, since it must be seen to stay open.
    """
    named = {name for step in steps for name in (step.target, step.other)}
    holders = {thing.holder for thing in world.things.values() if thing.portable}
    return [
        fixture
        for fixture in world.with_trait("fixture")
        if fixture.id in named or fixture.id in holders or _is_open_on_or_dirty(fixture)
    ]


def _is_open_on_or_dirty(fixture: Thing) -> bool:
    state = fixture.state
    return state.get("door") == "open" or state.get("power") == "on" or state.get("dirt") == "dirty"


def _play(world: World, steps: list[Step]) -> list[StepSpec]:
    """Perform the steps in `world`, and note the states after each."""
    specs = []
    for step in steps:
        perform(world, step)
        specs.append(
            StepSpec(
                text=str(step),
                verb=step.verb,
                target=step.target,
                preposition=step.link,
                other=step.other,
                qualifier=step.qualifier,
                strokes=WASHING[step.qualifier].strokes if step.verb == "wash" else 0,
                after=_thing_states(world),
            )
        )
    return specs


def _prop_spec(thing: Thing) -> PropSpec:
    flesh = default_catalogue().objects[thing.kind].flesh or NEUTRAL_GREY
    return PropSpec(traits=[*thing.traits], models=assets()["props"][thing.kind], flesh=_unit_rgb(colour(flesh)))


def _thing_states(world: World) -> ThingStates:
    return {thing.id: _thing_state(thing) for thing in world.things.values() if "room" not in thing.traits}


def _thing_state(thing: Thing) -> ThingState:
    state = thing.state
    look = look_of(thing)
    cooked = None
    if look.doneness:
        cooked = _unit_rgb(colour(DONENESS[look.doneness].rgb if look.doneness in DONENESS else NEUTRAL_GREY))
    return ThingState(
        relation=thing.relation,
        holder=thing.holder,
        spot=state.get("spot", ""),
        beside=state.get("beside", ""),
        open=state["door"] == "open" if "door" in state else None,
        on=state["power"] == "on" if "power" in state else None,
        fullness=look.level if "vessel" in thing.traits else 0,  # a carton's contents do not show
        liquid=_unit_rgb(look.liquid),
        dirty=bool(look.dirt),
        cut=look.cut,
        cooked=cooked,
    )


def _unit_rgb(channels: tuple[int, ...]) -> list[float]:
    """From 0 to 1, without alpha."""
    red, green, blue, *_ = channels
    return [round(channel / 255, 3) for channel in (red, green, blue)]
