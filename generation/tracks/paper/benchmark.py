"""The whole symbolic benchmark, as a pure function of a recipe."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from generation.recipe import Recipe
from generation.recording import Recording
from generation.tracks.paper.points import Point, make_points
from generation.tracks.paper.pool import Pool
from pbp_core.preferences.catalogue import Catalogue


@dataclass(frozen=True)
class Benchmark:
    catalogue: Catalogue
    recipe: Recipe
    points: dict[str, dict[str, list[Point]]]
    pool: dict[str, list[Recording]]

    @property
    def configs(self) -> list[str]:
        return [*self.points, "pool", "preferences"]

    def rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        if config == "preferences":
            return (
                {"preference": p.label, "level": p.topic.level, "topic": p.topic.name, "description": p.description}
                for p in self.catalogue.preferences.values()
            )
        source = self.pool[split] if config == "pool" else self.points[config][split]
        return (item.as_row() for item in source)


def generate(catalogue: Catalogue, recipe: Recipe, progress: Callable[[int], None] = lambda done: None) -> Benchmark:
    """`progress` is told of each batch of main recordings made."""
    recipe.check(catalogue)
    points: dict[str, dict[str, list[Point]]] = {}
    recordings: dict[str, list[Recording]] = {"main": [], "direct": []}
    for level in catalogue.levels:
        pool = Pool(catalogue, recipe, level, progress)
        points[level] = make_points(pool)
        recordings["main"] += pool.main
        recordings["direct"] += pool.direct
    for split in recordings.values():
        split.sort(key=lambda recording: recording.id)
    return Benchmark(catalogue, recipe, points, recordings)
