"""How the recordings of a build are shared out over levels, labels and splits."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple, TypeVar

from generation.recipe import Recipe
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference
from pbp_core.support.errors import UserError
from pbp_core.support.splits import SHOTS

MIN_HOMES = 3  # that must be able to host each label
MAX_RECORDINGS = 300_000
VALIDATION_SHARE = 0.1
T = TypeVar("T")


class Quota(NamedTuple):
    """The numbers of one label's queries in each split. The pool's split `main` has as many recordings in all."""

    test: int
    validation: int
    train: int


def quotas(recipe: Recipe, catalogue: Catalogue, level: str) -> dict[Preference, Quota]:
    preferences = catalogue.preferences_of(level)
    # The first in this order get what does not divide evenly.
    recipe.rng(level, "remainders").shuffle(preferences)
    level_recordings = _share_out(recipe.recordings, catalogue.levels)[level]
    level_tests = _share_out(recipe.test_points, catalogue.levels)[level]
    recordings = _share_out(level_recordings, preferences)
    tests = _share_out(level_tests, preferences)
    return {preference: _quota(recordings[preference], tests[preference]) for preference in preferences}


def check_sizes(recipe: Recipe, catalogue: Catalogue) -> None:
    """Refuse an impossible recipe, naming one that would do."""
    if recipe.related is not None and not 1 <= recipe.related <= max(SHOTS):
        raise UserError(f"--related must be between 1 and {max(SHOTS)}, or all.")
    if recipe.recordings > MAX_RECORDINGS:
        raise UserError(f"A build is held in memory, so --recordings may be at most {MAX_RECORDINGS}.")
    # Levels get equal shares, so the one with the most labels sets the cost of giving every label one recording.
    most_labels = max(len(catalogue.preferences_of(level)) for level in catalogue.levels)
    one_for_each_label = len(catalogue.levels) * most_labels
    if recipe.test_points < one_for_each_label:
        raise UserError(f"Every label must occur in test, so use --test-points {one_for_each_label} or more.")
    tests_per_label = ceil(recipe.test_points / one_for_each_label)
    others_per_label = min_demonstrations_per_label(recipe) + 1  # and one for validation
    needed = one_for_each_label * (tests_per_label + others_per_label)
    if needed > MAX_RECORDINGS:
        most = one_for_each_label * (MAX_RECORDINGS // one_for_each_label - others_per_label)
        raise UserError(f"Too many test points for a build held in memory: use --test-points {most} or fewer.")
    if recipe.recordings < needed:
        raise UserError(
            f"{recipe.recordings} recordings leave too few demonstrations for {recipe.test_points} test points: "
            f"use --recordings {needed} or more."
        )


def min_demonstrations_per_label(recipe: Recipe) -> int:
    """A query needs its related demonstrations from other homes, and a label's homes are dealt in turn."""
    related = recipe.related_among(max(SHOTS))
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
