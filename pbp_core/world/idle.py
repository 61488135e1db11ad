"""Legal steps that serve no request. Small models wander less when these are not offered.

Like legality, this depends on the world alone. No reference plan has an idle step.
"""

from collections.abc import Sequence

from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

Place = tuple[str, str]  # a relation and a holder, such as ("on", "sink_1")


def without_idle_steps(legal: Sequence[Step], world: World, last: Step | None, taken_from: Place) -> list[Step]:
    """`last` is the step just done, and `taken_from` is where the thing that was last picked up had lain."""
    moves = [step for step in legal if step.verb == "move to" and _is_worth_a_visit(world[step.target], world)]
    work = [step for step in legal if step.verb != "move to" and not _is_idle_work(step, world, last, taken_from)]
    if last is None or last.verb != "move to":
        return moves + work
    # The robot has just moved: it goes on into the room that it entered, or works where it arrived.
    if world.station is None:
        follow_ups = [step for step in moves if world.room_of(world[step.target]) is world[world.room]]
    else:
        follow_ups = work
    return follow_ups or moves + work


def _is_worth_a_visit(target: Thing, world: World) -> bool:
    if "room" in target.traits:
        fixtures = world.held_by(target, "in")
        return target.id != world.room and any(_is_worth_a_visit(fixture, world) for fixture in fixtures)
    if target.portable:
        return True
    if "remote_controlled" in target.traits:
        return _holds_remote(world)
    if world.held:
        return target.is_receptacle
    return "openable" in target.traits or "switchable" in target.traits


def _is_idle_work(step: Step, world: World, last: Step | None, taken_from: Place) -> bool:
    """Turning, unless to aim a remote control; and putting a thing straight back where it was."""
    if step.verb == "rotate to":
        return not (_holds_remote(world) and "remote_controlled" in world[step.target].traits)
    if step.verb == "place" and last and last.verb == "pick up":
        return (step.link, step.other) == taken_from and not step.qualifier
    return False


def _holds_remote(world: World) -> bool:
    return world.held is not None and "remote" in world.held.traits
