"""A user's catalogue, from its file to a benchmark."""

from collections.abc import Callable
from pathlib import Path

from generation.custom.reading import read_catalogue
from generation.custom.rehearsal import rehearse, require_sound
from generation.custom.vocabulary import check_vocabulary
from generation.recipe import Recipe
from generation.tracks.paper.benchmark import Benchmark, generate
from pbp_core.support.errors import UserError
from pbp_core.support.user_yaml import Place
from pbp_core.world.preconditions import StepError


class CatalogueFile:
    """Making one finds every mistake that can be found without building."""

    def __init__(self, path: Path) -> None:
        self.place, self.catalogue = Place(path), read_catalogue(path)
        check_vocabulary(self.catalogue, self.place)
        rehearse(self.catalogue, self.place)

    def generate(self, recipe: Recipe, progress: Callable[[int], None]) -> Benchmark:
        try:
            benchmark = generate(self.catalogue, recipe, progress)
        except (UserError, StepError) as error:
            raise self.place.error(str(error)) from None
        require_sound(self.catalogue, [*benchmark.pool["main"], *benchmark.pool["direct"]], self.place)
        return benchmark
