"""The rows of the three levels, as a pure function of a recipe: each query with its demonstrations."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from generation.recipe import Recipe
from generation.recording import Recording
from generation.tracks.paper.pool import Material, Pool
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference, contradict
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS, TRAINING_SPLITS
from pbp_core.tracks import splits_of
from pbp_core.world.scenes import home_of

MAX_ATTEMPTS = 10_000


@dataclass(frozen=True, slots=True)
class Point:
    """A test point: a query, and its demonstrations in the order shown."""

    query: Recording
    demonstrations: Sequence[Recording]

    def as_row(self) -> Row:
        row = self.query.as_row()
        row["demonstrations"] = [shown.as_demonstration() for shown in self.demonstrations]
        row["related"] = [shown.preference is self.query.preference for shown in self.demonstrations]
        return row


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


def make_points(pool: Pool) -> dict[str, list[Point]]:
    """Every split of the pool's level."""
    dealer = _Dealer(pool, pool.queries["train"])
    splits: dict[str, list[Point]] = defaultdict(list)
    for query in pool.queries["test"]:
        rng = pool.recipe.rng("points", query.id)
        for shots, point in dealer.nested_points(query, SHOTS, rng).items():
            splits[f"shot_{shots}"].append(point)
        splits["direct"].append(dealer.direct_point(query, rng))
    for split in TRAINING_SPLITS:
        splits[split] = _training_points(pool, pool.record_apart(split))
    return {"test": splits[f"shot_{DEFAULT_SHOTS}"], **splits}


def former_points(pool: Pool, split: str) -> list[Point]:
    """Returns `train` or `validation` as generator revision 1 had it, made of the recordings of `main`."""
    return _training_points(pool, Material(pool.queries[split], pool.queries["train"]))


def _training_points(pool: Pool, material: Material) -> list[Point]:
    dealer = _Dealer(pool, material.demonstrations)
    return [
        dealer.nested_points(query, [DEFAULT_SHOTS], pool.recipe.rng("points", query.id))[DEFAULT_SHOTS]
        for query in material.queries
    ]


class _Dealer:
    """It deals `demonstrations` out to queries. Those of `direct` come from the pool."""

    def __init__(self, pool: Pool, demonstrations: Sequence[Recording]) -> None:
        self._pool = pool
        self._recipe = pool.recipe
        self._demonstrations: dict[Preference, list[Recording]] = defaultdict(list)
        for recording in demonstrations:
            self._demonstrations[recording.preference].append(recording)

    def nested_points(self, query: Recording, shot_counts: Sequence[int], rng: Random) -> dict[int, Point]:
        """A point for each number of demonstrations. Those of a smaller one are among those of a larger."""
        most = max(shot_counts)
        related = self._from_other_homes(query.preference, query, self._recipe.related_among(most), rng)
        unrelated = self._unrelated(query, most - len(related), rng)
        points = {}
        for shots in shot_counts:
            related_count = self._recipe.related_among(shots)
            unrelated_count = shots - related_count
            points[shots] = _shuffled(query, related[:related_count] + unrelated[:unrelated_count], rng)
        return points

    def direct_point(self, query: Recording, rng: Random) -> Point:
        twins = self._pool.twins[query.id]
        feasible = self._pool.feasible_in_scene[query.scene]
        others = _compatible(query.preference, feasible, DEFAULT_SHOTS - len(twins), rng)
        companions = [self._pool.companion(query.scene, other) for other in others]
        return _shuffled(query, twins + companions, rng)

    def _unrelated(self, query: Recording, count: int, rng: Random) -> list[Recording]:
        # By default the target is shown twice among five. So is one other label, or the target would be the majority.
        doubles_a_label = self._recipe.related is None and count > 2
        if not doubles_a_label:
            others = _compatible(query.preference, self._pool.preferences, count, rng)
            return [self._from_other_homes(other, query, 1, rng)[0] for other in others]
        others = _compatible(query.preference, self._pool.preferences, count - 1, rng)
        pairs = [self._from_other_homes(other, query, 2, rng) for other in others]
        _, double = rng.choice(pairs)
        return [first for first, _ in pairs] + [double]

    def _from_other_homes(self, preference: Preference, query: Recording, count: int, rng: Random) -> list[Recording]:
        home = home_of(query.scene)
        drawn = _at_random(self._demonstrations[preference], rng)
        chosen = list(islice((recording for recording in drawn if home_of(recording.scene) != home), count))
        assert len(chosen) == count, "`check_sizes` leaves every label enough demonstrations"
        return chosen


def _shuffled(query: Recording, demonstrations: list[Recording], rng: Random) -> Point:
    return Point(query, rng.sample(demonstrations, len(demonstrations)))


def _at_random(recordings: Sequence[Recording], rng: Random) -> Iterator[Recording]:
    """Without repeats, and without the cost of shuffling a long list for its first two items."""
    seen: set[int] = set()
    while len(seen) < len(recordings):
        index = rng.randrange(len(recordings))
        if index not in seen:
            seen.add(index)
            yield recordings[index]


def _compatible(target: Preference, candidates: Sequence[Preference], count: int, rng: Random) -> list[Preference]:
    """`count` preferences of other topics that one person could hold together with `target`."""
    for _ in range(MAX_ATTEMPTS):
        others: list[Preference] = []
        while len(others) < count and (other := _draw_beside([target, *others], candidates, rng)):
            others.append(other)
        if len(others) == count:
            return others
    raise UserError(f"Too few topics can stand beside `{target.label}` as {count} unrelated labels. Add topics.")


def _draw_beside(held: list[Preference], candidates: Sequence[Preference], rng: Random) -> Preference | None:
    """Draw a topic, and then a preference of it that agrees with those `held`, if it has one.

    A topic is drawn as often as it is the target's, so that how common a label is does not mark it as related.
    """
    topic = rng.choice(candidates).topic
    rivals = [candidate for candidate in candidates if candidate.topic is topic and candidate not in held]
    for rival in rng.sample(rivals, len(rivals)):
        if not contradict([*held, rival]):
            return rival
    return None
