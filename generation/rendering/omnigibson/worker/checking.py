"""Whether the simulator, as measured, agrees with the symbolic world."""

from collections.abc import Iterator

import numpy as np

from .fetch import Pose
from .geometry import Array, array, bounds, centre
from .placing import BESIDE
from .stage import Stage
from .things import Item
from .wire import Look

SLACK = 0.08


def disagreements(stage: Stage, pose: Pose, state: dict[str, Look]) -> Iterator[str]:
    hand = array(stage.studio.robot.get_eef_position())
    if (miss := np.linalg.norm(hand - pose.hand)) > SLACK:
        yield f"the hand is {miss:.2f} m from where it was sent"
    for name, thing in (stage.fittings | stage.items).items():
        look = state[name]
        wanted = {**look, "cut": bool(look["cut"]), "cooked": bool(look["cooked"])}
        for key, value in thing.read().items():
            if value != wanted[key]:
                yield f"{name} has {key} = {value}, not {wanted[key]}"
    for name, item in stage.items.items():
        yield from (f"{name} is not {fault}" for fault in _misplaced(stage, item, state[name], hand))


def _misplaced(stage: Stage, item: Item, look: Look, hand: Array) -> Iterator[str]:
    point, holder, relation = item.underside(), look["holder"], look["relation"]
    if not holder:
        if np.linalg.norm(centre(item.thing) - hand) > 2 * SLACK:
            yield "in the hand"
    elif holder in stage.items:
        low, high = bounds(stage.items[holder].thing)
        if (point < low - 0.01).any() or (point > high + 0.01).any():
            yield f"{relation} {holder}"
    else:
        fitting = stage.fittings[holder]
        if not fitting.bears(point) or (relation == "in" and not fitting.encloses(point)):
            yield f"{relation} {holder}"
        if look["spot"] and fitting.spot_of(point, relation) != look["spot"]:
            yield f"at the {look['spot']} of {holder}"
    if look["beside"] and np.linalg.norm(point - stage.items[look["beside"]].underside()) > BESIDE + SLACK:
        yield f"next to {look['beside']}"
