"""Whether the simulator, as measured, agrees with the symbolic world."""

from collections.abc import Iterator

import numpy as np

from .fetch import FetchPose
from .film_set import FilmSet
from .geometry import Array, bounds, centre, to_array, underside
from .placing import NEXT_TO_DISTANCE
from .things import SimulatedObject
from .wire import ThingState, ThingStates

POSITION_SLACK = 0.08


def disagreements(film_set: FilmSet, pose: FetchPose, states: ThingStates) -> Iterator[str]:
    """Each in plain words."""
    hand = to_array(film_set.studio.robot.get_eef_position())
    miss = np.linalg.norm(hand - pose.hand)
    if miss > POSITION_SLACK:
        yield f"the hand is {miss:.2f} m from where it was sent"
    for name, thing in (film_set.fixtures | film_set.objects).items():
        state = states[name]
        # The simulator tells whether a thing is cut or cooked, but not how.
        wanted = {**state, "cut": bool(state["cut"]), "cooked": bool(state["cooked"])}
        for key, value in thing.measure().items():
            if value != wanted[key]:
                yield f"{name} has {key} = {value}, not {wanted[key]}"
    for name, checked in film_set.objects.items():
        for place in _places_missed(film_set, checked, states[name], hand):
            yield f"{name} is not {place}"


def _places_missed(film_set: FilmSet, checked: SimulatedObject, state: ThingState, hand: Array) -> Iterator[str]:
    """Where the object should be and is not."""
    point = underside(checked.body)
    holder = state["holder"]
    relation = state["relation"]
    if not holder:
        if np.linalg.norm(centre(checked.body) - hand) > 2 * POSITION_SLACK:
            yield "in the hand"
    elif holder in film_set.objects:
        low, high = bounds(film_set.objects[holder].body)
        if (point < low - 0.01).any() or (point > high + 0.01).any():
            yield f"{relation} {holder}"
    else:
        fixture = film_set.fixtures[holder]
        if not fixture.bears(point) or (relation == "in" and not fixture.encloses(point)):
            yield f"{relation} {holder}"
        if state["spot"] and fixture.spot_of(point, relation) != state["spot"]:
            yield f"at the {state['spot']} of {holder}"
    if state["beside"]:
        neighbour = film_set.objects[state["beside"]]
        if np.linalg.norm(point - underside(neighbour.body)) > NEXT_TO_DISTANCE + POSITION_SLACK:
            yield f"next to {neighbour.name}"
