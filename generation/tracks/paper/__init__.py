"""The paper's three levels: their pool of recordings, and their test points."""

from functools import partial

from generation.recipe import Recipe
from generation.tracks.base import Part, TrackGenerator
from generation.tracks.paper.pool import check_sizes, quotas
from generation.tracks.paper.rows import generate
from generation.tracks.paper.rules import RULES, PaperBuild
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.tracks import PAPER

_SECONDS = {"action": 7, "option": 12, "sequence": 17}


def _parts(catalogue: Catalogue, recipe: Recipe) -> list[Part]:
    check_sizes(recipe, catalogue)
    return [
        Part(
            partial(generate, catalogue, recipe, levels=[level]),
            steps=sum(2 * sum(quota) - quota.test for quota in quotas(recipe, catalogue, level).values()),
            seconds=_SECONDS[level],
            configs=[level, "preferences"] if level == catalogue.levels[0] else [level],
            shares=PAPER.pools,
        )
        for level in catalogue.levels
    ]


GENERATOR = TrackGenerator(PAPER, _parts, RULES, PaperBuild)
