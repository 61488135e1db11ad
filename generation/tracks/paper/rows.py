"""The rows of the three levels, as a pure function of a recipe."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from generation.recipe import Recipe
from generation.recording import Recording
from generation.tracks.paper.points import Point, former_points, make_points
from generation.tracks.paper.pool import Pool
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import splits_of


@dataclass(frozen=True)
class PaperRows:
    """The generated track, in memory: test points by level and split, and the pool's recordings by split."""

    catalogue: Catalogue
    points: dict[str, dict[str, list[Point]]]
    pool: dict[str, list[Recording]]
    _pools: dict[str, Pool]

    def rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        if config == "preferences":
            return preference_rows(self.catalogue)
        if config == "pool":
            return (recording.as_row() for recording in self.pool[split])
        return (point.as_row() for point in self.points[config][split])

    def former_rows(self, config: str, split: str) -> Iterator[Mapping[str, object]]:
        return (point.as_row() for point in former_points(self._pools[config], split))


def generate(
    catalogue: Catalogue,
    recipe: Recipe,
    progress: Callable[[int], None] = lambda done: None,
    levels: Sequence[str] | None = None,
) -> PaperRows:
    """`progress` is told of each batch of `main` recordings and of training queries.

    A level's rows do not depend on the other levels, so `levels` may name just some of the catalogue's.
    """
    points: dict[str, dict[str, list[Point]]] = {}
    recordings: dict[str, list[Recording]] = {split: [] for split in splits_of("pool")}
    pools = {}
    for level in levels or catalogue.levels:
        pool = pools[level] = Pool(catalogue, recipe, level, progress)
        points[level] = make_points(pool)
        recordings["main"] += pool.main
        recordings["direct"] += pool.direct
        for split in TRAINING_SPLITS:
            used = {each.id: each for point in points[level][split] for each in (point.query, *point.demonstrations)}
            recordings[split] += used.values()
    for of_split in recordings.values():
        of_split.sort(key=lambda recording: recording.id)
    return PaperRows(catalogue, points, recordings, pools)


def preference_rows(catalogue: Catalogue) -> Iterator[Mapping[str, object]]:
    for preference in catalogue.preferences.values():
        yield {
            "preference": preference.label,
            "level": preference.topic.level,
            "topic": preference.topic.name,
            "description": preference.description,
        }
