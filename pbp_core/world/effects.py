"""What each primitive does. An effect changes the world in place, and takes for granted that the step can be done."""

from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

DOOR_AFTER = {"open": "open", "close": "closed"}
POWER_AFTER = {"toggle on": "on", "toggle off": "off"}
NO_DONENESS = "done"  # how food is cooked by a step that names no doneness


def move(world: World, step: Step) -> None:
    target = world[step.target]
    if "room" in target.traits:
        world.station = world.facing = None
        world.room = target.id
    else:
        world.station = world.facing = world.fixture_of(target)
        world.room = world.station.holder if world.station else ""


def rotate(world: World, step: Step) -> None:
    world.facing = world.fixture_of(world[step.target])


def _take(world: World, thing: Thing) -> None:
    if thing.relation == "over":
        del world[thing.holder].state["cover"]
    thing.relation = thing.holder = ""
    thing.state.pop("spot", None)
    thing.state.pop("beside", None)
    thing.state.pop("lined up from", None)
    thing.state["moved"] = "yes"
    world.held = thing


def pick_up(world: World, step: Step) -> None:
    _take(world, world[step.target])


def relation_to(holder: Thing, link: str) -> str:
    """`on` or `in`. Where the holder takes only one of them, as a shelf does, only that one can be meant."""
    if link in holder.traits:
        return link
    return "on" if "on" in holder.traits else "in"


def as_meant(world: World, step: Step) -> Step:
    """The step with `on` or `in` as it will be done."""
    if step.link not in ("on", "in") or step.other not in world.things or not world[step.other].is_receptacle:
        return step
    relation = relation_to(world[step.other], step.link)
    return step if relation == step.link else step._replace(link=relation)


def place(world: World, step: Step) -> None:
    thing, other = world[step.target], world[step.other]
    if step.link == "next to":
        thing.relation, thing.holder = other.relation, other.holder
        thing.state["beside"] = other.id
        if "beside" in other.state:
            thing.state["lined up from"] = other.state.get("lined up from", other.state["beside"])
        spot = other.state.get("spot", "")
    else:
        thing.relation, thing.holder = relation_to(other, step.link), other.id
        spot = step.qualifier
    if spot:
        thing.state["spot"] = spot
    world.held = None


def _add_contents(vessel: Thing, substances: list[str], amount: str) -> None:
    vessel.state["level"] = amount or vessel.state.get("level", "full")
    vessel.state["contents"] = "+".join(dict.fromkeys(vessel.contents + substances))


def as_pouring(world: World, step: Step) -> Step | None:
    """To fill a glass with juice while holding the pitcher of juice is to pour from the pitcher."""
    source = world.held
    if source and source.id != step.target and step.other in source.contents:
        return Step("pour", source.id, "into", step.target, step.qualifier)
    return None


def fill(world: World, step: Step) -> None:
    if pouring := as_pouring(world, step):
        pour(world, pouring)
    else:
        _add_contents(world[step.target], [step.other], step.qualifier)


def pour(world: World, step: Step) -> None:
    source = world[step.target]
    _add_contents(world[step.other], source.contents, step.qualifier)
    if "supply" not in source.traits:
        source.state.pop("contents", None)
        source.state.pop("level", None)


def open_or_close(world: World, step: Step) -> None:
    world[step.target].state["door"] = DOOR_AFTER[step.verb]


def cut(world: World, step: Step) -> None:
    world[step.target].state["cut"] = step.qualifier


def cook(world: World, step: Step) -> None:
    food = world[step.target]
    if "cooked" not in food.state:
        food.state.update(cooked=step.qualifier or NO_DONENESS, cooker=world.station.kind if world.station else "")


def way_of_washing(world: World, step: Step) -> str:
    """A stated manner decides. Without one, it is where the thing lies."""
    holder = world[step.target].holder
    return step.qualifier or (f"in {world[holder].kind}" if holder else "plainly")


def wash(world: World, step: Step) -> None:
    world[step.target].state.update(washed=way_of_washing(world, step), dirt="clean")


def clean(world: World, step: Step) -> None:
    world[step.target].state["dirt"] = "clean"


def cover(world: World, step: Step) -> None:
    lid = world[step.other]
    lid.relation, lid.holder = "over", step.target
    world[step.target].state["cover"] = lid.kind
    world.held = None


def uncover(world: World, step: Step) -> None:
    for lid in world.held_by(world[step.target], "over"):
        _take(world, lid)


def toggle(world: World, step: Step) -> None:
    world[step.target].state["power"] = POWER_AFTER[step.verb]


def wait(world: World, step: Step) -> None:
    for bag in world.with_trait("steeps"):
        if bag.relation == "in":
            state = world[bag.holder].state
            state["steeped"] = str(int(state.get("steeped", 0)) + int(step.target))
