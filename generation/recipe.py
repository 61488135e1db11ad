"""The arguments of a build, and how its recordings are shared out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import NamedTuple, TypeVar

from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference
from pbp_core.support.errors import UserError
from pbp_core.support.splits import HISTORY, LONG_HISTORY, SHOTS

MIN_HOMES = 3  # that must be able to host each label
MAX_RECORDINGS = 300_000
MAX_HOUSEHOLDS = 10_000
MAX_HISTORY = 2_000
TEST_POINTS_PER_HOUSEHOLD = 10
VALIDATION_SHARE = 0.1
T = TypeVar("T")


class Quota(NamedTuple):
    """The numbers of one label's queries in each split. The pool's split `main` has as many recordings in all."""

    test: int
    validation: int
    train: int


@dataclass(frozen=True)
class Recipe:
    """The arguments of a build.

    `related` is how many of a point's demonstrations show its preference. `None` means one, but two out of five.
    `households` is the number of pairs of twins in `test`. `None` means one for every ten test points.
    """

    seed: int = 0
    recordings: int = 15_000
    test_points: int = 5_000
    related: int | None = None
    households: int | None = None
    history: int = LONG_HISTORY

    @property
    def pairs(self) -> int:
        return self.test_points // TEST_POINTS_PER_HOUSEHOLD if self.households is None else self.households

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

    def quotas(self, catalogue: Catalogue, level: str) -> dict[Preference, Quota]:
        preferences = catalogue.preferences_of(level)
        # The first in this order get what does not divide evenly.
        self.rng(level, "remainders").shuffle(preferences)
        level_recordings = _share_out(self.recordings, catalogue.levels)[level]
        level_tests = _share_out(self.test_points, catalogue.levels)[level]
        recordings = _share_out(level_recordings, preferences)
        tests = _share_out(level_tests, preferences)
        return {preference: _quota(recordings[preference], tests[preference]) for preference in preferences}

    def check(self, catalogue: Catalogue) -> None:
        """Refuse an impossible recipe, naming one that would do."""
        if self.related is not None and not 1 <= self.related <= max(SHOTS):
            raise UserError(f"--related must be between 1 and {max(SHOTS)}, or all.")
        if self.recordings > MAX_RECORDINGS:
            raise UserError(f"A build is held in memory, so --recordings may be at most {MAX_RECORDINGS}.")
        if self.households is not None and not 0 <= self.households <= MAX_HOUSEHOLDS:
            raise UserError(f"--households must be between 0 and {MAX_HOUSEHOLDS}.")
        if not HISTORY <= self.history <= MAX_HISTORY:
            raise UserError(f"--history must be between {HISTORY} and {MAX_HISTORY}.")
        # Levels get equal shares, so the one with the most labels sets the cost of giving every label one recording.
        most_labels = max(len(catalogue.preferences_of(level)) for level in catalogue.levels)
        one_for_each_label = len(catalogue.levels) * most_labels
        if self.test_points < one_for_each_label:
            raise UserError(f"Every label must occur in test, so use --test-points {one_for_each_label} or more.")
        tests_per_label = ceil(self.test_points / one_for_each_label)
        others_per_label = self.min_demonstrations_per_label() + 1  # and one for validation
        needed = one_for_each_label * (tests_per_label + others_per_label)
        if needed > MAX_RECORDINGS:
            most = one_for_each_label * (MAX_RECORDINGS // one_for_each_label - others_per_label)
            raise UserError(f"Too many test points for a build held in memory: use --test-points {most} or fewer.")
        if self.recordings < needed:
            raise UserError(
                f"{self.recordings} recordings leave too few demonstrations for {self.test_points} test points: "
                f"use --recordings {needed} or more."
            )

    def min_demonstrations_per_label(self) -> int:
        """A query needs its related demonstrations from other homes, and a label's homes are dealt in turn."""
        related = self.related_among(max(SHOTS))
        training = related
        while training - ceil(training / MIN_HOMES) < related:
            training += 1
        return training


def _quota(total: int, test: int) -> Quota:
    validation = max(1, int((total - test) * VALIDATION_SHARE))
    return Quota(test, validation, total - test - validation)


def _share_out(total: int, takers: Sequence[T]) -> dict[T, int]:
    """Equal shares, but for the remainder, which goes to the first takers."""
    share, remainder = divmod(total, len(takers))
    return {taker: share + 1 if index < remainder else share for index, taker in enumerate(takers)}
