"""A build, as the rules see it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from generation.recipe import Recipe
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.rows import Row
from pbp_core.tracks import PAPER, former_splits_of, splits_of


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

    @cached_property
    def main(self) -> list[Row]:
        return list(self.rows("pool", "main"))

    @cached_property
    def recordings(self) -> list[Row]:
        """The whole pool."""
        others = [split for split in self.splits_of("pool") if split != "main"]
        return self.main + [row for split in others for row in self.rows("pool", split)]

    @cached_property
    def by_id(self) -> dict[str, Row]:
        return {row["id"]: row for row in self.recordings}

    @cached_property
    def points(self) -> dict[tuple[str, str], list[Row]]:
        """By level and split, without the bulky columns that the pool has too."""
        return {
            (level, split): list(map(_without_bulk, self.rows(level, split)))
            for level in self.catalogue.levels
            for split in PAPER.splits[level]
        }

    @cached_property
    def test_points(self) -> list[Row]:
        return [row for level in self.catalogue.levels for row in self.points[level, "test"]]

    def main_of(self, level: str) -> list[Row]:
        return [row for row in self.main if row["level"] == level]

    def each_point(self) -> Iterator[tuple[str, str, Row]]:
        """The split, a name for messages, and the row."""
        for (level, split), rows in self.points.items():
            for row in rows:
                yield split, f"{level}/{split}/{row['id']}", row


def _without_bulk(row: Row) -> Row:
    shown = [demonstration | {"instruction": "", "actions": ()} for demonstration in row["demonstrations"]]
    return row | {"scene_description": "", "world": "", "actions": (), "demonstrations": shown}
