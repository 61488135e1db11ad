"""The arguments of a build."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from pbp_core.support.errors import UserError
from pbp_core.support.splits import SHOTS
from pbp_core.tracks import BUILD_OPTIONS, TRACKS, Track
from pbp_core.tracks.base import BuildOption

_FIELDS = ("seed", "recordings", "test_points", "related")


@dataclass(frozen=True)
class Recipe:
    """The arguments of a build.

    `related` is how many of a point's demonstrations show its preference. `None` means one, but two out of five.
    `options` are those that the tracks declare, by name. One that is missing or `None` has its default.
    """

    seed: int = 0
    recordings: int = 15_000
    test_points: int = 5_000
    related: int | None = None
    options: Mapping[str, int | None] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Recipe":
        options = dict(stored)
        return cls(**{name: options.pop(name) for name in _FIELDS if name in stored}, options=options)

    def as_dict(self) -> dict[str, int | None]:
        """Returns it as a dataset stores it."""
        options = {option.name: self.options.get(option.name, option.default) for option in BUILD_OPTIONS}
        return {name: getattr(self, name) for name in _FIELDS} | options

    def value_of(self, option: BuildOption) -> int:
        value = self.options.get(option.name, option.default)
        return self.test_points // option.test_points_each if value is None else value

    def includes(self, track: Track) -> bool:
        return not track.options or self.value_of(track.options[0]) > 0

    def require_options_in_range(self) -> None:
        for option in BUILD_OPTIONS:
            value = self.options.get(option.name)
            if value is not None and not option.lowest <= value <= option.highest:
                raise UserError(f"--{option.name} must be between {option.lowest} and {option.highest}.")

    @property
    def gives_default_tests(self) -> bool:
        """Whether the rows of the PbP score are those of the default build."""
        sizes = [option for track in TRACKS if track.in_pbp_score for option in track.options[:1]]
        return replace(self, options={}) == Recipe() and all(self.value_of(n) == Recipe().value_of(n) for n in sizes)

    @property
    def full_size(self) -> bool:
        """Whether coverage and the statistical limits bind this build."""
        return (self.recordings, self.test_points) == (Recipe.recordings, Recipe.test_points)

    def rng(self, *purpose: object) -> Random:
        """A generator of its own for each purpose. Seeding with a string does not involve Python's hash seed."""
        return Random("/".join(map(str, (self.seed, *purpose))))

    def related_among(self, shots: int) -> int:
        """How many of that many demonstrations are related."""
        if self.related is not None:
            return min(self.related, shots)
        return 2 if shots == max(SHOTS) else min(1, shots)
