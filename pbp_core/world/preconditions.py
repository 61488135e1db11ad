"""What each primitive needs. A check changes nothing, and raises `StepError` if the step cannot be done.

A step whose result is already so, such as closing a closed door, can be done, and changes nothing.
"""

from pbp_core.world.effects import as_pouring
from pbp_core.world.steps import AMOUNTS, PIECES, TAP_WATER, Step, choose_from, spots_of
from pbp_core.world.things import Thing, World


class StepError(Exception):
    """A step that cannot be done. The message says which precondition does not hold."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise StepError(otherwise)


def _require_thing(world: World, thing_id: str, trait: str = "", otherwise: str = "") -> Thing:
    """The thing, which must exist and, if `trait` is given, have it. `otherwise` says what it then cannot do."""
    thing = world.things.get(thing_id)
    if thing is None:
        raise StepError(f"there is no {thing_id}" if thing_id else "the step is incomplete")
    if trait and trait not in thing.traits:
        raise StepError(f"{thing_id} {otherwise}")
    return thing


def _require_near(world: World, thing: Thing) -> Thing:
    """The robot must stand at the thing's fixture, which is returned."""
    fixture = world.fixture_of(thing)
    if fixture is None or fixture is not world.station:
        raise StepError(f"{thing.id} is in the gripper" if thing is world.held else f"the robot is not near {thing.id}")
    return fixture


def _require_reachable(world: World, thing: Thing) -> None:
    fixture = _require_near(world, thing)
    if thing is not fixture and fixture.state.get("door") == "closed":
        raise StepError(f"{fixture.id} is closed")
    if thing.relation == "in":
        _require_uncovered(world, world[thing.holder])


def _require_uncovered(world: World, thing: Thing) -> None:
    if "cover" in thing.state:
        raise StepError(f"{thing.id} is covered")


def _require_free_gripper(world: World) -> None:
    if world.held:
        raise StepError(f"the gripper holds {world.held.id}")


def _require_held(world: World, thing_id: str, trait: str = "", otherwise: str = "") -> Thing:
    thing = _require_thing(world, thing_id, trait, otherwise)
    if thing is not world.held:
        raise StepError(f"the robot does not hold {thing_id}")
    return thing


def _require_tool(world: World, trait: str, tool: str) -> None:
    _require(world.held and trait in world.held.traits, f"the robot holds no {tool}")


def _require_running_tap(world: World) -> None:
    sink = world.station
    _require(sink and "tap" in sink.traits and sink.state["power"] == "on", "the robot is not at a running tap")


def _require_room_for_more(vessel: Thing, substances: list[str], amount: str) -> None:
    level = vessel.state.get("level")
    if level == amount and set(substances) <= set(vessel.contents):
        return
    if level and AMOUNTS.index(level) >= AMOUNTS.index(amount):
        raise StepError(f"{vessel.id} is already filled to {level}")


def can_move(world: World, step: Step) -> None:
    target = _require_thing(world, step.target)
    if "room" not in target.traits and not world.fixture_of(target):
        raise StepError(f"{target.id} is in the gripper")
    if step.other:
        _require_held(world, step.other)


def can_rotate(world: World, step: Step) -> None:
    room = world.room_of(_require_thing(world, step.target))
    _require(room and room.id == world.room, f"{step.target} is not in the robot's room")


def can_pick_up(world: World, step: Step) -> None:
    thing = _require_thing(world, step.target)
    if not thing.portable:
        raise StepError(f"{thing.id} cannot be carried")
    _require_free_gripper(world)
    _require_reachable(world, thing)


def can_place(world: World, step: Step) -> None:
    _require_held(world, step.target)
    place = _require_thing(world, step.other)
    _require_reachable(world, place)
    if step.link == "next to":
        _require(place.portable and place.relation != "over", f"nothing can be put next to {place.id}")
        _require(not step.qualifier, "`next to` takes no spot")
        return
    if not place.is_receptacle:
        raise StepError(f"nothing goes {step.link} {place.id}")
    if place.state.get("door") == "closed":
        raise StepError(f"{place.id} is closed")
    _require_uncovered(world, place)
    if step.qualifier and step.qualifier not in (spots := spots_of(place.traits)):
        raise StepError(f"{place.id} has no {step.qualifier}; {choose_from(spots) if spots else 'name no spot'}")


def can_fill(world: World, step: Step) -> None:
    vessel = _require_thing(world, step.target, "vessel", "cannot be filled")
    if not step.other or not step.qualifier:
        raise StepError(f"`fill` needs a substance and an amount; {choose_from(AMOUNTS)}")
    if pouring := as_pouring(world, step):
        can_pour(world, pouring)
        return
    _require(step.other == TAP_WATER, f"the robot holds no {step.other}")
    _require_running_tap(world)
    if vessel is not world.held:
        _require(vessel.relation == "in" and world[vessel.holder] is world.station, f"{vessel.id} is not under the tap")
    _require_uncovered(world, vessel)
    _require_room_for_more(vessel, [TAP_WATER], step.qualifier)


def can_pour(world: World, step: Step) -> None:
    source = _require_held(world, step.target)
    _require(source.contents, f"{source.id} holds nothing to pour")
    _require_uncovered(world, source)
    vessel = _require_thing(world, step.other, "vessel", "cannot be poured into")
    _require_reachable(world, vessel)
    _require_uncovered(world, vessel)
    if step.qualifier:
        _require_room_for_more(vessel, source.contents, step.qualifier)


def can_open_or_close(world: World, step: Step) -> None:
    thing = _require_thing(world, step.target, "openable", "does not open")
    _require_near(world, thing)
    _require_free_gripper(world)


def can_cut(world: World, step: Step) -> None:
    food = _require_thing(world, step.target, "cuttable", "cannot be cut")
    if not step.qualifier:
        raise StepError(f"`cut` needs the pieces; {choose_from(PIECES)}")
    _require_tool(world, "blade", "knife")
    _require_reachable(world, food)
    _require("board" in world[food.holder].traits, f"{food.id} is not on a chopping board")
    _require(food.state.get("cut") in (None, step.qualifier), f"{food.id} is already cut")


def can_cook(world: World, step: Step) -> None:
    food = _require_thing(world, step.target, "cookable", "cannot be cooked")
    cooker = _require_near(world, food)
    _require("heat" in cooker.traits, f"{cooker.id} gives no heat")
    _require(cooker.state["power"] == "on", f"{cooker.id} is off")
    if "openable" in cooker.traits:
        _require(cooker.state["door"] == "closed", f"{cooker.id} is open")
    else:
        _require("cookware" in world[food.holder].traits, f"{food.id} is not in a pan")
    if step.qualifier:
        _require(food.state.get("cooked") in (None, step.qualifier), f"{food.id} is already cooked")


def can_wash(world: World, step: Step) -> None:
    thing = _require_thing(world, step.target)
    _require(thing.portable, f"{thing.id} cannot be washed; surfaces are cleaned")
    if thing is world.held:
        _require_running_tap(world)
        return
    _require_free_gripper(world)
    _require_reachable(world, thing)
    basin = world[thing.holder]
    wet = TAP_WATER in basin.contents or ("tap" in basin.traits and basin.state["power"] == "on")
    _require(thing.relation == "in" and wet, f"{thing.id} is not in water")


def can_clean(world: World, step: Step) -> None:
    surface = _require_thing(world, step.target, "fixture", "is not a surface; objects are washed")
    _require_tool(world, "wiper", "sponge")
    _require_near(world, surface)


def can_cover(world: World, step: Step) -> None:
    vessel = _require_thing(world, step.target, "vessel", "cannot be covered")
    _require_held(world, step.other, "cover", "covers nothing")
    _require_reachable(world, vessel)
    _require_uncovered(world, vessel)


def can_uncover(world: World, step: Step) -> None:
    vessel = _require_thing(world, step.target, "vessel", "is not covered")
    _require_free_gripper(world)
    _require_reachable(world, vessel)


def can_toggle(world: World, step: Step) -> None:
    device = _require_thing(world, step.target, "switchable", "has no switch")
    if "remote_controlled" in device.traits:
        _require_tool(world, "remote", "remote control")
        _require(world.facing is device, f"the robot does not face {device.id}")
    else:
        _require_near(world, device)
        _require_free_gripper(world)


def can_wait(world: World, step: Step) -> None:
    """Waiting needs nothing."""
