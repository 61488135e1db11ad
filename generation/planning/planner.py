"""Scripted planners: the reference plan for a preference, from the request and the world alone.

The tie-breaks are documented for agents in `pbp_core/world/data/primitives.txt`; keep the two in step.
"""

from collections.abc import Sequence
from itertools import cycle

from generation.planning.robot import Robot
from pbp_core.preferences import goals
from pbp_core.preferences.chores import chore_subjects
from pbp_core.preferences.topics import Preference
from pbp_core.world.steps import TAP_WATER, Step
from pbp_core.world.things import Thing, World

STEEPING_SECONDS = {"weak": 10, "strong": 30}


def plan_for(world: World, preference: Preference, place: str) -> list[Step]:
    """`place` is the destination that the request states, if any. `world` is left as it is."""
    robot = Robot(world.copy())
    if preference.goal:
        meet_goal(robot, preference.goal, preference.subjects(robot.world))
        if place:
            _store_as_requested(robot, robot.world.with_trait("odd"), place)
    do_chores(robot, preference, place)
    return robot.steps


def feasible(world: World, preference: Preference) -> bool:
    """Whether `world` has the fixtures that a recording of `preference` needs."""
    goal = preference.goal
    if isinstance(goal, goals.PutInRoom):
        return bool(_two_receptacles(world, goal.room))
    if isinstance(goal, goals.PutNextTo):
        return bool(goal.anchor(world))
    if isinstance(goal, goals.FixtureGoal):
        return bool(goal.fixture(world))
    need = goal.need if goal else None
    return need is None or bool(world.of_kind(need.kind))


def meet_goal(robot: Robot, goal: goals.BaseGoal, subjects: Sequence[Thing]) -> None:
    subject = subjects[0]
    match goal:
        case goals.Put():
            _store(robot, subjects, goal.relation, robot.first(goal.receptacle), goal.spot)
        case goals.PutInRoom():
            _store_in_room(robot, subjects, _two_receptacles(robot.world, goal.room))
        case goals.PutNextTo():
            anchor = goal.anchor(robot.world)
            assert anchor
            _store(robot, subjects, "next to", anchor)
        case goals.Fill():
            _do_under_tap(robot, subject, "fill", "with", TAP_WATER, goal.amount)
        case goals.Pour():
            _pour(robot, robot.first(goal.source), subjects, goal.amount)
        case goals.Add():
            available = robot.world.of_kind(goal.object)
            _store(robot, available[: goal.count], "in", subject)
        case goals.Steep():
            bag = robot.first("tea_bag")
            robot.bring(bag, "in", subject)
            robot.wait(STEEPING_SECONDS[goal.brew])
            robot.do("pick up", bag)
            robot.put_down()
        case goals.Wash():
            _wash(robot, subject, goal)
        case goals.Cook():
            _cook(robot, subjects, robot.first(goal.using), goal.until)
        case goals.Cut():
            robot.bring(subject, "on", robot.first("chopping_board"))
            robot.go_and_do("pick up", robot.first("knife"))
            robot.go_and_do("cut", subject, qualifier=goal.into)
            robot.put_down()
        case goals.Cover():
            cover = robot.first(goal.using)
            robot.go_and_do("pick up", cover)
            robot.go_and_do("cover", subject, "with", cover)
        case goals.Choose():
            robot.bring(subject, "on", robot.first("chopping_board"))
        case goals.Serve():
            robot.bring(subject, goal.relation, robot.first(goal.dish))
        case goals.Switch():
            _switch(robot, subject, f"toggle {goal.to}")
        case goals.Window():
            robot.named_room = subject.holder
            robot.go_and_do("open" if goal.to == "open" else "close", subject)


def do_chores(robot: Robot, preference: Preference, place: str) -> None:
    for name in preference.order:
        subjects = chore_subjects(name, preference.topic.chores[name], robot.world)
        _do_chore(robot, name, subjects, place)


def _do_chore(robot: Robot, name: str, subjects: Sequence[Thing], place: str) -> None:
    match name:
        case "cook":
            cooker = robot.world.with_trait("heat")[0]
            _cook(robot, subjects, cooker)
            with robot.opened([cooker]):
                _store(robot, subjects, "on", robot.first("plate"))
        case "clean":
            robot.go_and_do("pick up", robot.first("sponge"))
            for surface in subjects:
                robot.go_and_do("clean", surface)
            robot.put_down()
        case "wash":
            _wash_in_sink(robot, subjects)
        case "pour":
            _pour(robot, robot.first("pitcher"), subjects)
        case "rearrange":
            _store_as_requested(robot, subjects, place)


def _store(robot: Robot, things: Sequence[Thing], link: str, place: Thing, spot: str = "") -> None:
    with robot.opened([place]):
        for thing in things:
            robot.bring(thing, link, place, spot)


def _store_as_requested(robot: Robot, things: Sequence[Thing], place: str) -> None:
    """`place` is as the request words it, such as `on chair_2`."""
    link, fixture_id = place.split()
    _store(robot, things, link, robot.world[fixture_id])


def _two_receptacles(world: World, room_kind: str) -> list[Thing]:
    """Storage of two kinds in one such room, or none. Using both keeps any narrower label from fitting."""
    for room in world.of_kind(room_kind):
        by_kind: dict[str, Thing] = {}
        for fixture in world.held_by(room, "in"):
            if "storage" in fixture.traits:
                by_kind.setdefault(fixture.kind, fixture)
        if len(by_kind) >= 2:
            return list(by_kind.values())[:2]
    return []


def _store_in_room(robot: Robot, things: Sequence[Thing], receptacles: Sequence[Thing]) -> None:
    robot.named_room = receptacles[0].holder
    with robot.opened(receptacles):
        for thing, receptacle in zip(things, cycle(receptacles)):
            robot.bring(thing, "on" if "on" in receptacle.traits else "in", receptacle)


def _do_under_tap(robot: Robot, thing: Thing, verb: str, link: str = "", other: str = "", qualifier: str = "") -> None:
    sink = robot.first("sink")
    with robot.running(sink):
        robot.go_and_do("pick up", thing)
        robot.go(sink)
        robot.do(verb, thing, link, other, qualifier)
        robot.put_down()


def _wash(robot: Robot, thing: Thing, goal: goals.Wash) -> None:
    if not goal.within:
        _do_under_tap(robot, thing, "wash", qualifier=goal.manner)
    elif goal.within == "sink":
        _wash_in_sink(robot, [thing])
    else:
        basin = robot.first(goal.within)
        _do_under_tap(robot, basin, "fill", "with", TAP_WATER, "half")
        robot.bring(thing, "in", basin)
        robot.do("wash", thing)


def _wash_in_sink(robot: Robot, things: Sequence[Thing]) -> None:
    sink = robot.first("sink")
    _store(robot, things, "in", sink)
    with robot.running(sink):
        for thing in things:
            robot.do("wash", thing)


def _pour(robot: Robot, source: Thing, vessels: Sequence[Thing], amount: str = "") -> None:
    if "cover" in source.state:
        robot.go_and_do("uncover", source)
        robot.put_down()
    robot.go_and_do("pick up", source)
    for vessel in vessels:
        robot.go(vessel)
        robot.do("pour", source, "into", vessel, amount)
    robot.put_down()


def _cook(robot: Robot, foods: Sequence[Thing], cooker: Thing, doneness: str = "") -> None:
    container = cooker if "in" in cooker.traits else robot.first("pan")
    with robot.opened([cooker]):
        for food in foods:
            robot.go_and_do("pick up", food)
            robot.go(cooker)
            robot.do("place", food, "in", container)
    with robot.running(cooker):
        for food in foods:
            robot.do("cook", food, qualifier=doneness)


def _switch(robot: Robot, device: Thing, verb: str) -> None:
    if "remote_controlled" not in device.traits:
        robot.go_and_do(verb, device)
        return
    robot.go_and_do("pick up", robot.world.with_trait("remote")[0])
    surface = robot.world.station  # where the remote lay, and goes back
    assert surface
    in_same_room = surface.holder == device.holder
    if in_same_room:
        robot.do("rotate to", device)
    else:
        robot.go(device)
    robot.do(verb, device)
    robot.go(surface)
    robot.put_down()
