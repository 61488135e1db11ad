"""What the rules of all tracks share. Each check yields one line for each violation that it finds."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple, Protocol

from generation.recipe import Recipe
from pbp_core.fingerprint import Fingerprinter, Rows, fingerprint, former_fingerprint
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.support.layout import REVISION
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tasks.task import Outcome, Task
from pbp_core.tracks import Track, former_splits_of, splits_of
from pbp_core.world.steps import parse_step

TESTS = "the test splits"


class Rule(NamedTuple):
    """One of the benchmark's rules. `check` takes its track's kind of `Build`, and its docstring is in the manual."""

    number: int | str
    name: str
    check: Callable[[Any], Iterator[str]]


class RowSource(Protocol):
    """Generated rows, in memory."""

    def rows(self, config: str, split: str) -> Rows: ...

    def former_rows(self, config: str, split: str) -> Rows:
        """Yields `train` or `validation` as generator revision 1 had it. They are hashed, never stored."""


@dataclass
class Build:
    """A build to be checked.

    `rows(config, split)` gives the stored rows. Coverage and the statistical limits bind only one of `full_size`.
    Checks leave what they measure in `notes`, by the rule's number. The fingerprints are as in a dataset's manifest.
    """

    catalogue: Catalogue
    recipe: Recipe
    fingerprints: Mapping[str, Mapping[str, str]]
    rows: Callable[[str, str], Iterable[Row]]
    revision: int
    full_size: bool
    former_fingerprints: Mapping[str, str] = field(default_factory=dict)
    notes: dict[int | str, str] = field(default_factory=dict)

    def splits_of(self, config: str) -> tuple[str, ...]:
        """Returns the splits that the build has of a config, if any."""
        if config in self.fingerprints:
            return splits_of(config)
        return former_splits_of(config) if config in self.former_fingerprints else ()

    def pool_rows(self, config: str) -> Iterator[Row]:
        for split in self.splits_of(config):
            yield from self.rows(config, split)


def execute(task: Task, actions: Sequence[str]) -> Outcome:
    return task.execute(parse_step(action) or action for action in actions)


def fingerprints_match(build: Build) -> Iterator[str]:
    """The stored rows of every config are those that the manifest states."""
    for config, former in build.former_fingerprints.items():
        if config not in build.fingerprints and former_fingerprint(config, partial(build.rows, config)) != former:
            yield f"{config}: the rows do not match their fingerprint"
    for config, of_splits in build.fingerprints.items():
        for split, stated in of_splits.items():
            if fingerprint(build.rows(config, split)) != stated:
                yield f"{config}/{split}: the rows do not match their fingerprint"


def same_when_rebuilt(build: Build, track: Track, rule: int | str, rebuild: Callable[[], RowSource]) -> Iterator[str]:
    if build.revision > REVISION:
        build.notes[rule] = f"not rebuilt: made by generator revision {build.revision}, and this is {REVISION}"
        return
    rebuilt = rebuild()
    for config in filter(build.splits_of, track.splits):
        fingerprinter = Fingerprinter(config)
        for split in splits_of(config):
            fingerprinter.add(split, rebuilt.rows(config, split))
        of_splits, former = fingerprinter.finish(partial(rebuilt.former_rows, config))
        if former != build.former_fingerprints[config] or of_splits != build.fingerprints.get(config, of_splits):
            yield f"{config}: the same seed gives other rows"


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
