"""The arguments of a build, and how its recordings are shared out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference
from pbp_core.support.errors import UserError
from pbp_core.support.splits import SHOTS

MIN_HOMES = 3
MAX_RECORDINGS = 300_000
VALIDATION_SHARE = 0.1


class Quota(NamedTuple):
    """How many recordings of one label go where."""

    test: int
    validation: int
    train: int


@dataclass(frozen=True)
class Recipe:
    """`related` is how many demonstrations show the target; `None` means one, but two out of five."""

    seed: int = 0
    recordings: int = 15_000
    test_points: int = 5_000
    related: int | None = None

    @property
    def full_size(self) -> bool:
        """Whether coverage and the statistical limits bind this build."""
        return (self.recordings, self.test_points) == (Recipe.recordings, Recipe.test_points)

    def rng(self, *purpose: object) -> Random:
        """A generator of its own for each purpose. Seeding with a string does not involve Python's hash seed."""
        return Random("/".join(map(str, (self.seed, *purpose))))

    def related_among(self, shots: int) -> int:
        if self.related is not None:
            return min(self.related, shots)
        return 2 if shots == max(SHOTS) else min(1, shots)

    def quotas(self, catalogue: Catalogue, level: str) -> dict[Preference, Quota]:
        preferences, levels = catalogue.preferences_of(level), catalogue.levels
        self.rng(level, "remainders").shuffle(preferences)
        totals = _shares(_shares(self.recordings, levels)[levels.index(level)], preferences)
        tests = _shares(_shares(self.test_points, levels)[levels.index(level)], preferences)
        return {p: _quota(total, test) for p, total, test in zip(preferences, totals, tests, strict=True)}

    def check(self, catalogue: Catalogue) -> None:
        """Refuse an impossible recipe, naming one that would do."""
        if self.related is not None and not 1 <= self.related <= max(SHOTS):
            raise UserError(f"--related must be between 1 and {max(SHOTS)}, or all.")
        if self.recordings > MAX_RECORDINGS:
            raise UserError(f"A build is held in memory, so --recordings may be at most {MAX_RECORDINGS}.")
        labels = max(len(catalogue.preferences_of(level)) for level in catalogue.levels)
        per_label = len(catalogue.levels) * labels
        if self.test_points < per_label:
            raise UserError(f"Every label must occur in test, so use --test-points {per_label} or more.")
        # A query needs its related demonstrations from other homes, and a label's homes are dealt in turn.
        related = self.related_among(max(SHOTS))
        train = next(n for n in range(related, 4 * related) if n - ceil(n / MIN_HOMES) >= related)
        needed = per_label * (ceil(self.test_points / per_label) + train + 1)
        if needed > MAX_RECORDINGS:
            most = per_label * (MAX_RECORDINGS // per_label - train - 1)
            raise UserError(f"Too many test points for a build held in memory: use --test-points {most} or fewer.")
        if self.recordings < needed:
            raise UserError(
                f"{self.recordings} recordings leave too few demonstrations for {self.test_points} test points: "
                f"use --recordings {needed} or more."
            )


def _quota(total: int, test: int) -> Quota:
    validation = max(1, int((total - test) * VALIDATION_SHARE))
    return Quota(test, validation, total - test - validation)


def _shares(total: int, among: Sequence[object]) -> list[int]:
    share, extra = divmod(total, len(among))
    return [share + (index < extra) for index in range(len(among))]
