"""How videos show what a viewer could not guess. The back ends draw from this data, and video agents are told it.

A change to a colour or a number here changes pictures, and so needs a new renderer version.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pbp_core.support.errors import require_choice
from pbp_core.support.media import DEFAULT_BACKEND, EMBEDDED, OMNIGIBSON


class Shade(NamedTuple):
    """A colour as it is drawn, and as a viewer is told it."""

    rgb: str
    words: str


class Washing(NamedTuple):
    """How a manner of washing shows: by `suds` and `rounds` of rubbing, or in OmniGibson by `strokes` alone."""

    suds: str
    rounds: int
    strokes: int


FOAM = "white foam"
SPLASHES = "blue splashes"
WASHING = {"quickly": Washing(SPLASHES, 1, 2), "carefully": Washing(FOAM, 4, 8), "": Washing(FOAM, 4, 4)}
LEVELS = {"quarter": 0.25, "half": 0.55, "full": 1.0}  # of the height to which a vessel can be filled
SUBSTANCES = {
    "water": Shade("#1f7fe8", "blue"),
    "tea": Shade("#a3470f", "red-brown"),
    "coffee": Shade("#2b170c", "black"),
    "milk": Shade("#fdfbf3", "white"),
    "juice": Shade("#ff9d14", "orange"),
    "wine": Shade("#6d1030", "dark red"),
    "soup": Shade("#d9541e", "orange-red"),
    "honey": Shade("#f5b400", "yellow"),
    "cocoa": Shade("#5a301a", "dark brown"),
    "cereal": Shade("#dc9a33", "golden grains"),
    "rice": Shade("#fbf5df", "white grains"),
}
GRAINS = ("cereal", "rice")
BREW = {"weak": Shade("#e8c25a", "pale amber"), "strong": Shade("#451a06", "dark brown")}
# `done` is what food becomes when the step states no doneness. What is only `warm` keeps its colour.
DONENESS = {
    "rare": Shade("#c93f3c", "red"),
    "medium": Shade("#99602f", "mid brown"),
    "well done": Shade("#35200f", "nearly black"),
    "runny": Shade("#ff7a00", "orange"),
    "firm": Shade("#f7e68f", "pale cream"),
    "light": Shade("#efd08a", "pale tan"),
    "golden": Shade("#cf8a24", "amber"),
    "dark": Shade("#4d2a10", "dark brown"),
    "done": Shade("#7a4318", "brown"),
}
# The food that each doneness is meant for. A yolk never turns brown: in any other doneness it is `YOLK`.
DONENESS_OF = {"steak": ("rare", "medium", "well done"), "egg": ("runny", "firm"), "toast": ("light", "golden", "dark")}
YOLK = Shade("#ffdd26", "bright yellow")
DIRT = Shade("#4a3118", "brown")
LONGEST_WAIT = 30  # seconds of a wait that the embedded simulator shows


def doneness_shade(kind: str, doneness: str) -> Shade | None:
    """Returns the colour that the embedded simulator gives to the part of the food that cooks, if it changes."""
    if kind == "egg" and doneness in DONENESS and doneness not in DONENESS_OF[kind]:
        return YOLK
    return DONENESS.get(doneness)


def drawing_conventions(backend: str = DEFAULT_BACKEND) -> str:
    """Says in plain sentences what a viewer of this back end's videos could not guess.

    Args:
        backend: The back end that draws the frames.

    Returns:
        One paragraph for a prompt. It is the same for every row, so it gives no answer away.

    Example:
        >>> "blue splashes" in drawing_conventions("embedded")
        True
    """
    require_choice("back end", backend, _PARTICULARS)
    donenesses = "; ".join(
        f"{food} is " + ", ".join(f"{DONENESS[name].words} when {name}" for name in names)
        for food, names in DONENESS_OF.items()
    )
    shared = (
        f"Dirt is {DIRT.words} spots or a stain. Whatever was cooked or warmed gives off steam, and colour shows the "
        f"doneness: {donenesses}. Colour also shows what a vessel holds: {_listed(SUBSTANCES)}. An addition tints a "
        f"drink, and tea darkens while the robot stands still and waits: {_listed(BREW)}. The robot switches a TV by "
        "pointing at it."
    )
    return f"{shared} {_PARTICULARS[backend]}"


def _listed(shades: Mapping[str, Shade]) -> str:
    return ", ".join(f"{name} is {shade.words}" for name, shade in shades.items())


_PARTICULARS = {
    EMBEDDED: (
        f"Washing with {WASHING['quickly'].suds} is `quickly`. With {WASHING['carefully'].suds} it is `carefully` if "
        "the thing is held under the tap, and has no stated manner if it lies in the sink or a bowl. Food cooked with "
        f"no stated doneness turns {DONENESS['done'].words}, but a yolk {YOLK.words}; even a raw egg has no shell. A "
        "room whose light is off is dim and blue. After using a window or a light switch the robot looks round the "
        f"room, which is no step. A wait is shown for at most {LONGEST_WAIT} seconds. The colours of walls and "
        "furniture vary and mean nothing, and the view outside shows no season or time of day. A garden is a paved "
        "yard with walls, under a blue sky."
    ),
    OMNIGIBSON: (
        f"Washing shows only as strokes of the hand: {WASHING['quickly'].strokes} for `quickly`, "
        f"{WASHING['carefully'].strokes} for `carefully`, and {WASHING[''].strokes} with no stated manner. Food cooked "
        f"with no stated doneness turns {DONENESS['done'].words}, and what is only warmed turns grey."
    ),
}
