"""The 17 primitives, each with what it needs and what it does."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pbp_core.world import effects, preconditions
from pbp_core.world.steps import Step
from pbp_core.world.things import World


class Primitive(NamedTuple):
    """One kind of step."""

    check: Callable[[World, Step], None]
    effect: Callable[[World, Step], None]


PRIMITIVES = {
    "move to": Primitive(preconditions.can_move, effects.move),
    "rotate to": Primitive(preconditions.can_rotate, effects.rotate),
    "pick up": Primitive(preconditions.can_pick_up, effects.pick_up),
    "place": Primitive(preconditions.can_place, effects.place),
    "fill": Primitive(preconditions.can_fill, effects.fill),
    "pour": Primitive(preconditions.can_pour, effects.pour),
    "open": Primitive(preconditions.can_open_or_close, effects.open_or_close),
    "close": Primitive(preconditions.can_open_or_close, effects.open_or_close),
    "cut": Primitive(preconditions.can_cut, effects.cut),
    "cook": Primitive(preconditions.can_cook, effects.cook),
    "wash": Primitive(preconditions.can_wash, effects.wash),
    "clean": Primitive(preconditions.can_clean, effects.clean),
    "cover": Primitive(preconditions.can_cover, effects.cover),
    "uncover": Primitive(preconditions.can_uncover, effects.uncover),
    "toggle on": Primitive(preconditions.can_toggle, effects.toggle),
    "toggle off": Primitive(preconditions.can_toggle, effects.toggle),
    "wait": Primitive(preconditions.can_wait, effects.wait),
}


def perform(world: World, step: Step) -> None:
    """Do `step`, or raise `StepError` and change nothing."""
    check, effect = PRIMITIVES[step.verb]
    check(world, step)
    effect(world, step)


def assume(world: World, step: Step) -> None:
    """The step's effects alone, for following a recording whose world is not known."""
    PRIMITIVES[step.verb].effect(world, step)


@cache
def primitives_text() -> str:
    """The grammar and the tie-breaks of reference plans, as agents are told them."""
    return (files("pbp_core.world") / "data" / "primitives.txt").read_text(encoding="utf-8")
