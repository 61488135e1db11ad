"""The rule that every track keeps: `train`, `validation` and the test splits share no recording."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from generation.rules.build import Build
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tracks import Track

TESTS = "the test splits"


def kept_apart(build: Build, track: Track) -> Iterator[str]:
    """No recording serves two purposes, under its own id or, with the same start and steps, under another."""
    [pool] = track.pools
    pooled: dict[str, set[str]] = defaultdict(set)
    contents: dict[str, set[object]] = defaultdict(set)
    for split in build.splits_of(pool):
        for row in build.rows(pool, split):
            pooled[_purpose(split)].add(row["id"])
            contents[_purpose(split)].add(hash((row["scene"], row["scene_description"], *row["actions"])))
    yield from _shared(pool, contents, "recordings with the same scene, start and steps")

    for config in track.point_configs:
        used: dict[str, set[str]] = defaultdict(set)
        for split in build.splits_of(config):
            for row in build.rows(config, split):
                used[_purpose(split)].update(recording["id"] for recording in (row, *row["demonstrations"]))
        yield from _shared(config, used, "recordings")
        for purpose, ids in used.items():
            if purpose in pooled and (strays := ids - pooled[purpose]):
                yield f"{config}: {len(strays)} recordings of {purpose} are not in that part of `{pool}`"


def _purpose(split: str) -> str:
    return f"`{split}`" if split in TRAINING_SPLITS else TESTS


def _shared(config: str, by_purpose: Mapping[str, set[str]] | Mapping[str, set[object]], what: str) -> Iterator[str]:
    for first, second in combinations(by_purpose, 2):
        if shared := by_purpose[first] & by_purpose[second]:
            yield f"{config}: {first} and {second} share {len(shared)} {what}"
