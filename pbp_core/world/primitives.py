"""What each primitive needs, and what it does."""

from collections.abc import Callable

from pbp_core.world.steps import AMOUNTS, SHELF_LEVELS, Step
from pbp_core.world.things import Thing, World

TAP_WATER = "water"


class StepError(Exception):
    """A precondition does not hold; the message says which."""


def perform(world: World, step: Step) -> None:
    check, effect = _PRIMITIVES[step.verb]
    check(world, step)
    effect(world, step)


def assume(world: World, step: Step) -> None:
    """The step's effects alone, for following a recording whose world is not known."""
    _PRIMITIVES[step.verb][1](world, step)


# Preconditions


def _thing(world: World, thing_id: str, trait: str = "", otherwise: str = "") -> Thing:
    thing = world.things.get(thing_id)
    if thing is None:
        raise StepError(f"there is no {thing_id}" if thing_id else "the step is incomplete")
    if trait and trait not in thing.traits:
        raise StepError(f"{thing_id} {otherwise}")
    return thing


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise StepError(otherwise)


def _near(world: World, thing: Thing) -> Thing:
    fixture = world.fixture_of(thing)
    if fixture is None or fixture is not world.station:
        raise StepError(f"{thing.id} is in the gripper" if thing is world.held else f"the robot is not near {thing.id}")
    return fixture


def _reachable(world: World, thing: Thing) -> None:
    fixture = _near(world, thing)
    if thing is not fixture and fixture.state.get("door") == "closed":
        raise StepError(f"{fixture.id} is closed")
    if thing.relation == "in":
        _uncovered(world, world[thing.holder])


def _uncovered(world: World, thing: Thing) -> None:
    if "cover" in thing.state:
        raise StepError(f"{thing.id} is covered")


def _free_gripper(world: World) -> None:
    if world.held:
        raise StepError(f"the gripper holds {world.held.id}")


def _holding(world: World, thing_id: str, trait: str = "", otherwise: str = "") -> Thing:
    thing = _thing(world, thing_id, trait, otherwise)
    if thing is not world.held:
        raise StepError(f"the robot does not hold {thing_id}")
    return thing


def _holding_tool(world: World, trait: str, tool: str) -> None:
    _require(world.held and trait in world.held.traits, f"the robot holds no {tool}")


def _running_tap(world: World) -> None:
    sink = world.station
    _require(sink and "tap" in sink.traits and sink.state["power"] == "on", "the robot is not at a running tap")


def _room_for_more(vessel: Thing, amount: str) -> None:
    level = vessel.state.get("level")
    if level and AMOUNTS.index(level) >= AMOUNTS.index(amount):
        raise StepError(f"{vessel.id} is already filled to {level}")


def _can_move(world: World, step: Step) -> None:
    target = _thing(world, step.target)
    if "room" not in target.traits and not world.fixture_of(target):
        raise StepError(f"{target.id} is in the gripper")
    if step.other:
        _holding(world, step.other)


def _can_rotate(world: World, step: Step) -> None:
    room = world.room_of(_thing(world, step.target))
    _require(room and room.id == world.room, f"{step.target} is not in the robot's room")


def _can_pick(world: World, step: Step) -> None:
    thing = _thing(world, step.target)
    if not thing.portable:
        raise StepError(f"{thing.id} cannot be carried")
    _free_gripper(world)
    _reachable(world, thing)


def _can_place(world: World, step: Step) -> None:
    _holding(world, step.target)
    place = _thing(world, step.other)
    _reachable(world, place)
    if step.link == "next to":
        _require(place.portable and place.relation != "over", f"nothing can be put next to {place.id}")
        _require(not step.qualifier, "`next to` takes no spot")
        return
    if step.link not in place.traits:
        raise StepError(f"nothing goes {step.link} {place.id}")
    if place.state.get("door") == "closed":
        raise StepError(f"{place.id} is closed")
    _uncovered(world, place)
    if step.qualifier and ("levels" if step.qualifier in SHELF_LEVELS else "spots") not in place.traits:
        raise StepError(f"{place.id} has no {step.qualifier}")


def _can_fill(world: World, step: Step) -> None:
    vessel = _thing(world, step.target, "vessel", "cannot be filled")
    _require(step.other and step.qualifier, "`fill` needs a substance and an amount")
    if world.held and world.held is not vessel and step.other in world.held.contents:
        _can_pour(world, Step("pour", world.held.id, "into", vessel.id, step.qualifier))
        return
    _require(step.other == TAP_WATER, f"the robot holds no {step.other}")
    _running_tap(world)
    if vessel is not world.held:
        _require(vessel.relation == "in" and world[vessel.holder] is world.station, f"{vessel.id} is not under the tap")
    _uncovered(world, vessel)
    _room_for_more(vessel, step.qualifier)


def _can_pour(world: World, step: Step) -> None:
    source = _holding(world, step.target)
    _require(source.contents, f"{source.id} holds nothing to pour")
    _uncovered(world, source)
    vessel = _thing(world, step.other, "vessel", "cannot be poured into")
    _reachable(world, vessel)
    _uncovered(world, vessel)
    if step.qualifier:
        _room_for_more(vessel, step.qualifier)


def _can_swing(world: World, step: Step) -> None:
    thing = _thing(world, step.target, "openable", "does not open")
    _near(world, thing)
    _free_gripper(world)
    _require(thing.state["door"] != _DOOR[step.verb], f"{thing.id} is already {_DOOR[step.verb]}")


def _can_cut(world: World, step: Step) -> None:
    food = _thing(world, step.target, "cuttable", "cannot be cut")
    _require(step.qualifier, "`cut` needs the pieces")
    _holding_tool(world, "blade", "knife")
    _reachable(world, food)
    _require("board" in world[food.holder].traits, f"{food.id} is not on a chopping board")
    _require("cut" not in food.state, f"{food.id} is already cut")


def _can_cook(world: World, step: Step) -> None:
    food = _thing(world, step.target, "cookable", "cannot be cooked")
    cooker = _near(world, food)
    _require("heat" in cooker.traits, f"{cooker.id} gives no heat")
    _require(cooker.state["power"] == "on", f"{cooker.id} is off")
    if "openable" in cooker.traits:
        _require(cooker.state["door"] == "closed", f"{cooker.id} is open")
    else:
        _require("cookware" in world[food.holder].traits, f"{food.id} is not in a pan")
    _require("cooked" not in food.state, f"{food.id} is already cooked")


def _can_wash(world: World, step: Step) -> None:
    thing = _thing(world, step.target)
    _require(thing.portable, f"{thing.id} cannot be washed; surfaces are cleaned")
    if thing is world.held:
        _running_tap(world)
        return
    _free_gripper(world)
    _reachable(world, thing)
    basin = world[thing.holder]
    wet = TAP_WATER in basin.contents or ("tap" in basin.traits and basin.state["power"] == "on")
    _require(thing.relation == "in" and wet, f"{thing.id} is not in water")


def _can_clean(world: World, step: Step) -> None:
    surface = _thing(world, step.target, "fixture", "is not a surface; objects are washed")
    _holding_tool(world, "wiper", "sponge")
    _near(world, surface)


def _can_cover(world: World, step: Step) -> None:
    vessel = _thing(world, step.target, "vessel", "cannot be covered")
    _holding(world, step.other, "cover", "covers nothing")
    _reachable(world, vessel)
    _uncovered(world, vessel)


def _can_uncover(world: World, step: Step) -> None:
    vessel = _thing(world, step.target)
    _require("cover" in vessel.state, f"{vessel.id} is not covered")
    _free_gripper(world)
    _reachable(world, vessel)


def _can_toggle(world: World, step: Step) -> None:
    device = _thing(world, step.target, "switchable", "has no switch")
    if "remote_controlled" in device.traits:
        _holding_tool(world, "remote", "remote control")
        _require(world.facing is device, f"the robot does not face {device.id}")
    else:
        _near(world, device)
        _free_gripper(world)
    _require(device.state["power"] != _POWER[step.verb], f"{device.id} is already {_POWER[step.verb]}")


def _can_wait(world: World, step: Step) -> None:
    """Waiting needs nothing."""


# Effects

_DOOR = {"open": "open", "close": "closed"}
_POWER = {"toggle on": "on", "toggle off": "off"}


def _move(world: World, step: Step) -> None:
    target = world[step.target]
    if "room" in target.traits:
        world.station = world.facing = None
        world.room = target.id
    else:
        world.station = world.facing = world.fixture_of(target)
        world.room = world.station.holder if world.station else ""


def _rotate(world: World, step: Step) -> None:
    world.facing = world.fixture_of(world[step.target])


def _take(world: World, thing: Thing) -> None:
    if thing.relation == "over":
        del world[thing.holder].state["cover"]
    thing.relation = thing.holder = ""
    thing.state.pop("spot", None)
    thing.state.pop("beside", None)
    thing.state["moved"] = "yes"
    world.held = thing


def _pick(world: World, step: Step) -> None:
    _take(world, world[step.target])


def _place(world: World, step: Step) -> None:
    thing, place = world[step.target], world[step.other]
    if step.link == "next to":
        thing.relation, thing.holder, spot = place.relation, place.holder, place.state.get("spot", "")
        thing.state["beside"] = place.id
    else:
        thing.relation, thing.holder, spot = step.link, place.id, step.qualifier
    if spot:
        thing.state["spot"] = spot
    world.held = None


def _add(vessel: Thing, substances: list[str], amount: str) -> None:
    vessel.state["level"] = amount or vessel.state.get("level", "full")
    vessel.state["contents"] = "+".join(dict.fromkeys(vessel.contents + substances))


def _fill(world: World, step: Step) -> None:
    source = world.held
    if source and source.id != step.target and step.other in source.contents:
        _pour(world, Step("pour", source.id, "into", step.target, step.qualifier))
    else:
        _add(world[step.target], [step.other], step.qualifier)


def _pour(world: World, step: Step) -> None:
    source = world[step.target]
    _add(world[step.other], source.contents, step.qualifier)
    if "supply" not in source.traits:
        source.state.pop("contents", None)
        source.state.pop("level", None)


def _swing(world: World, step: Step) -> None:
    world[step.target].state["door"] = _DOOR[step.verb]


def _cut(world: World, step: Step) -> None:
    world[step.target].state["cut"] = step.qualifier


def _cook(world: World, step: Step) -> None:
    cooker = world.station.kind if world.station else ""
    world[step.target].state.update(cooked=step.qualifier or "done", cooker=cooker)


def _wash(world: World, step: Step) -> None:
    thing = world[step.target]
    how = f"in {world[thing.holder].kind}" if thing.holder else step.qualifier or "plainly"
    thing.state.update(washed=how, dirt="clean")


def _clean(world: World, step: Step) -> None:
    world[step.target].state["dirt"] = "clean"


def _cover(world: World, step: Step) -> None:
    cover = world[step.other]
    cover.relation, cover.holder = "over", step.target
    world[step.target].state["cover"] = cover.kind
    world.held = None


def _uncover(world: World, step: Step) -> None:
    for cover in world.held_by(world[step.target], "over"):
        _take(world, cover)


def _toggle(world: World, step: Step) -> None:
    world[step.target].state["power"] = _POWER[step.verb]


def _wait(world: World, step: Step) -> None:
    for bag in world.with_trait("steeps"):
        if bag.relation == "in":
            state = world[bag.holder].state
            state["steeped"] = str(int(state.get("steeped", 0)) + int(step.target))


_Rule = Callable[[World, Step], None]
_PRIMITIVES: dict[str, tuple[_Rule, _Rule]] = {
    "move to": (_can_move, _move),
    "rotate to": (_can_rotate, _rotate),
    "pick up": (_can_pick, _pick),
    "place": (_can_place, _place),
    "fill": (_can_fill, _fill),
    "pour": (_can_pour, _pour),
    "open": (_can_swing, _swing),
    "close": (_can_swing, _swing),
    "cut": (_can_cut, _cut),
    "cook": (_can_cook, _cook),
    "wash": (_can_wash, _wash),
    "clean": (_can_clean, _clean),
    "cover": (_can_cover, _cover),
    "uncover": (_can_uncover, _uncover),
    "toggle on": (_can_toggle, _toggle),
    "toggle off": (_can_toggle, _toggle),
    "wait": (_can_wait, _wait),
}
