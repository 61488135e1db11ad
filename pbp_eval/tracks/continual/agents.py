"""The continual track's agents without a model."""

from pbp_eval.tracks.household.agents import HouseholdChance, HouseholdGuess
from pbp_eval.tracks.reference import Empty, Reference

AGENTS: dict[str, type[Reference]] = {"empty": Empty, "random": HouseholdChance, "guess": HouseholdGuess}
