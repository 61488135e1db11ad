"""The household track: pairs of twins, with their histories and one request."""

from functools import partial

from generation.recipe import Recipe
from generation.tracks.base import Part, TrackGenerator
from generation.tracks.household.rows import Households, pairs_by_split
from generation.tracks.household.rules import RULES
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.tracks import HOUSEHOLD


def _parts(catalogue: Catalogue, recipe: Recipe) -> list[Part]:
    rows = 2 * sum(pairs_by_split(recipe).values())
    return [Part(partial(Households, recipe), steps=rows, seconds=30, configs=list(HOUSEHOLD.splits))]


GENERATOR = TrackGenerator(HOUSEHOLD, _parts, RULES)
