"""The reference agents of each track, by name."""

from pbp_core.tracks import HOUSEHOLD, PAPER, TIDYBOT, Track
from pbp_eval.reference import household
from pbp_eval.reference.base import Reference
from pbp_eval.reference.hedge import Hedge
from pbp_eval.reference.naive import Chance, Copy, Empty, Nearest
from pbp_eval.reference.paper import Guess, Induction
from pbp_eval.reference.tidybot import TidyingChance, TidyingGuess

_ON_ANY_TRACK = {"empty": Empty, "random": Chance, "copy": Copy, "nearest": Nearest}
REFERENCE_AGENTS: dict[Track, dict[str, type[Reference]]] = {
    PAPER: _ON_ANY_TRACK | {"guess": Guess, "hedge": Hedge, "induction": Induction},
    TIDYBOT: _ON_ANY_TRACK | {"random": TidyingChance, "guess": TidyingGuess},
    HOUSEHOLD: _ON_ANY_TRACK
    | {
        "random": household.HouseholdChance,
        "guess": household.HouseholdGuess,
        "hedge": household.HouseholdHedge,
        "latest": household.Latest,
        "majority": household.Majority,
        "asker": household.Asker,
        "induction": household.HouseholdInduction,
    },
}
REFERENCE_NAMES = tuple(dict.fromkeys(name for agents in REFERENCE_AGENTS.values() for name in agents))
