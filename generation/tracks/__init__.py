"""For each track: its rows, its part of the card, and the rules that `pbp verify` checks."""

from generation.tracks import continual, household, paper, tidybot

GENERATORS = (paper.GENERATOR, household.GENERATOR, continual.GENERATOR, tidybot.GENERATOR)
