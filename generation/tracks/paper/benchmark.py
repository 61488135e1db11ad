"""The whole symbolic benchmark, as a pure function of a recipe."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from generation.recipe import Recipe
from generation.recording import Recording
from generation.tracks.paper.points import Point, make_points
from generation.tracks.paper.pool import Pool
from pbp_core.preferences.catalogue import Catalogue


@dataclass(frozen=True)
class Benchmark:
    """A generated benchmark, in memory: test points by level and split, and the pool's recordings by split."""

    catalogue: Catalogue
    points: dict[str, dict[str, list[Point]]]
    pool: dict[str, list[Recording]]

    def rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        if config == "preferences":
            return preference_rows(self.catalogue)
        if config == "pool":
            return (recording.as_row() for recording in self.pool[split])
        return (point.as_row() for point in self.points[config][split])


def generate(
    catalogue: Catalogue,
    recipe: Recipe,
    progress: Callable[[int], None] = lambda done: None,
    levels: Sequence[str] | None = None,
) -> Benchmark:
    """`progress` is told of each batch of main recordings made.

    A level's rows do not depend on the other levels, so `levels` may name just some of the catalogue's.
    """
    recipe.check(catalogue)
    points: dict[str, dict[str, list[Point]]] = {}
    recordings: dict[str, list[Recording]] = {"main": [], "direct": []}
    for level in levels or catalogue.levels:
        pool = Pool(catalogue, recipe, level, progress)
        points[level] = make_points(pool)
        recordings["main"] += pool.main
        recordings["direct"] += pool.direct
    for split in recordings.values():
        split.sort(key=lambda recording: recording.id)
    return Benchmark(catalogue, points, recordings)


def preference_rows(catalogue: Catalogue) -> Iterator[Mapping[str, object]]:
    for preference in catalogue.preferences.values():
        yield {
            "preference": preference.label,
            "level": preference.topic.level,
            "topic": preference.topic.name,
            "description": preference.description,
        }
