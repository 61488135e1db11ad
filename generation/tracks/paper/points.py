"""Test points: each query with its demonstrations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from generation.recording import Recording
from generation.tracks.paper.pool import Pool
from pbp_core.preferences.topics import Preference, contradict
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS
from pbp_core.world.scenes import home_of

ATTEMPTS = 10_000


@dataclass(frozen=True, slots=True)
class Point:
    query: Recording
    demonstrations: Sequence[Recording]

    def as_row(self) -> Row:
        return self.query.as_row() | {
            "demonstrations": [shown.as_demonstration() for shown in self.demonstrations],
            "related": [shown.preference is self.query.preference for shown in self.demonstrations],
        }


def make_points(pool: Pool) -> dict[str, list[Point]]:
    """Every split of the pool's level. Outside `direct`, only training queries serve as demonstrations."""
    recipe = pool.recipe
    shown: dict[Preference, list[Recording]] = defaultdict(list)
    for recording in pool.queries["train"]:
        shown[recording.preference].append(recording)
    labels = [preference for topic in pool.topics for preference in topic.preferences]

    splits: dict[str, list[Point]] = defaultdict(list)
    for role, queries in pool.queries.items():
        for query in queries:
            rng = recipe.rng("points", query.id)
            most = max(SHOTS) if role == "test" else DEFAULT_SHOTS
            related = _elsewhere(shown[query.preference], query, recipe.related_among(most), rng)
            unrelated = _unrelated(query, labels, shown, most - len(related), recipe.related is None, rng)
            for shots in SHOTS if role == "test" else [DEFAULT_SHOTS]:
                count = recipe.related_among(shots)
                point = _shuffled(query, related[:count] + unrelated[: shots - count], rng)
                splits[f"shot_{shots}" if role == "test" else role].append(point)
            if role == "test":
                twins = pool.twins[query.id]
                others = _compatible(query.preference, pool.hosted[query.scene], DEFAULT_SHOTS - len(twins), rng)
                companions = [pool.companion(query.scene, other) for other in others]
                splits["direct"].append(_shuffled(query, twins + companions, rng))
    return {"test": splits[f"shot_{DEFAULT_SHOTS}"], **splits}


def _shuffled(query: Recording, demonstrations: list[Recording], rng: Random) -> Point:
    return Point(query, rng.sample(demonstrations, len(demonstrations)))


def _unrelated(
    query: Recording,
    labels: Sequence[Preference],
    shown: dict[Preference, list[Recording]],
    count: int,
    doubled: bool,
    rng: Random,
) -> list[Recording]:
    """If `doubled`, a third one repeats a label, so that the target's two demonstrations are no majority."""
    repeats = doubled and count > 2
    others = _compatible(query.preference, labels, count - repeats, rng)
    pairs = [_elsewhere(shown[other], query, 1 + repeats, rng) for other in others]
    return [pair[0] for pair in pairs] + ([rng.choice(pairs)[1]] if repeats else [])


def _elsewhere(recordings: Sequence[Recording], query: Recording, count: int, rng: Random) -> list[Recording]:
    home = home_of(query.scene)
    drawn = (recording for recording in _at_random(recordings, rng) if home_of(recording.scene) != home)
    return [next(drawn) for _ in range(count)]


def _at_random(recordings: Sequence[Recording], rng: Random) -> Iterator[Recording]:
    """Without repeats, and without the cost of shuffling a long list for its first two items."""
    seen: set[int] = set()
    while len(seen) < len(recordings):
        index = rng.randrange(len(recordings))
        if index not in seen:
            seen.add(index)
            yield recordings[index]


def _compatible(target: Preference, labels: Sequence[Preference], count: int, rng: Random) -> list[Preference]:
    """`count` labels of other topics that one person could hold together with `target`.

    A topic is drawn as often as it is the target's, so that how common a label is does not mark it as related.
    """
    for _ in range(ATTEMPTS):
        chosen = [target]
        for _ in range(count):
            topic = rng.choice(labels).topic
            rivals = [label for label in labels if label.topic is topic and label not in chosen]
            fitting = (rival for rival in rng.sample(rivals, len(rivals)) if not contradict([*chosen, rival]))
            if (rival := next(fitting, None)) is None:
                break
            chosen.append(rival)
        else:
            return chosen[1:]
    raise UserError(f"Too few topics can stand beside `{target.label}` as {count} unrelated labels. Add topics.")
