"""A recording's steps as a few notes, such as "first place: on shelf top". A way of doing a job is one note's value.

Nothing here knows which note matters for which job. That is learnt, in `topics.py`.
"""

from collections.abc import Sequence
from functools import lru_cache

from pbp_core import Step, kind_of, parse_step

MANNER, FIRST_PLACE, LAST_PLACE = "manner", "first place", "last place"
FIRST_THING, LAST_THING, ORDER, FIRST_STOP = "first thing", "last thing", "order", "first stop"
# Where several notes tell a topic's ways apart, the first counts.
NOTES = (MANNER, ORDER, FIRST_PLACE, LAST_PLACE, FIRST_THING, LAST_THING, FIRST_STOP)
NONE = "none"
MOVES = ("move to", "rotate to")
_HANDLING = (*MOVES, "pick up", "place", "open", "close", "toggle on", "toggle off")


def steps_in(actions: Sequence[str]) -> list[Step]:
    return list(filter(None, map(parse_step, actions)))


def place_of(step: Step) -> str:
    """Returns where a `place` step puts its thing, as in "in fridge top"."""
    return f"{step.link} {kind_of(step.other)} {step.qualifier}".strip()


def manner_of(step: Step) -> str:
    """Returns the step's amount, pieces, doneness or seconds as one word, if it has any."""
    return step.target if step.verb == "wait" else step.qualifier.replace(" ", "_")


@lru_cache(maxsize=1 << 15)
def notes_on(actions: tuple[str, ...]) -> dict[str, str]:
    """Returns a value for each of `NOTES`. Its words are kinds of thing, verbs and qualifiers."""
    steps = steps_in(actions)
    taken = [step.target for step in steps if step.verb == "pick up"] or [step.target for step in steps[-1:]]
    kinds = list(map(kind_of, dict.fromkeys(taken)))
    places = [place_of(step) for step in steps if step.verb == "place"]
    manners = [manner_of(step) for step in steps if step.verb != "place" and manner_of(step)]
    verbs = list(dict.fromkeys(step.verb for step in steps if step.verb not in _HANDLING))
    notes = {
        MANNER: manners[:1],
        FIRST_PLACE: places[:1],
        LAST_PLACE: places[-1:],
        FIRST_THING: [kind for kind in kinds if kind == kinds[0]],  # two sugar cubes are not one
        LAST_THING: kinds[-1:],
        ORDER: verbs if len(verbs) > 1 else [],
        FIRST_STOP: [kind_of(step.target) for step in steps[:1]],
    }
    return {note: " ".join(words) or NONE for note, words in notes.items()}
