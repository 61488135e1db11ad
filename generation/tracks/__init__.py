"""For each track: its rows, its part of the card, and the rules that `pbp verify` checks."""

from generation.tracks import household, paper, tidybot

GENERATORS = (paper.GENERATOR, household.GENERATOR, tidybot.GENERATOR)
