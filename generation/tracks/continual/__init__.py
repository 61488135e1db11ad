"""The continual track: stays of one person's requests, in order."""

from functools import partial

from generation.recipe import Recipe
from generation.tracks.base import Part, TrackGenerator
from generation.tracks.continual.rows import Stays, stays_by_split
from generation.tracks.continual.rules import RULES
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.tracks import CONTINUAL
from pbp_core.tracks.continual.prior import prior


def _parts(catalogue: Catalogue, recipe: Recipe) -> list[Part]:
    rows = prior().requests * sum(stays_by_split(recipe).values())
    return [Part(partial(Stays, recipe), steps=rows, seconds=14, configs=list(CONTINUAL.splits))]


GENERATOR = TrackGenerator(CONTINUAL, _parts, RULES)
