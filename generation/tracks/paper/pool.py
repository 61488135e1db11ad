"""How many recordings each label gets, and one level's recordings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from math import ceil
from random import Random
from typing import NamedTuple, TypeVar

from generation.recipe import Recipe
from generation.recording import Recording, record_each
from generation.setup.arranging import SetUp
from generation.setup.hosts import Host, count_homes, hosts_of
from generation.setup.props import set_up
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference, contradict
from pbp_core.support.errors import UserError
from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS
from pbp_core.world.scenes import home_of
from pbp_core.world.things import World

MIN_HOMES = 3  # that must be able to host each label
MAX_RECORDINGS = 300_000
VALIDATION_SHARE = 0.1
T = TypeVar("T")
# How many set-ups, and further arrangements of each, are drawn in search of a start that no other recording has.
MAX_SET_UPS = 50
MAX_ARRANGEMENTS = 20
# So many of those arrangements try to move every object. The rest settle for moving any.
THOROUGH_ARRANGEMENTS = 5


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


class Material(NamedTuple):
    """The recordings that one split's points are made of."""

    queries: list[Recording]
    demonstrations: list[Recording]


class Pool:
    """The recordings of one level.

    The `main` ones are `queries`, by the split that generator revision 1 asked them in. Today only those of `test` are
    asked, and those of `train` are their demonstrations. The `direct` ones demonstrate in a test query's own scene.
    Of those, a twin shows the query's preference with the same objects, from other starting places, and a companion
    shows an unrelated preference.
    """

    def __init__(self, catalogue: Catalogue, recipe: Recipe, level: str, progress: Callable[[int], None]) -> None:
        self.recipe = recipe
        self.preferences = catalogue.preferences_of(level)
        self.feasible_in_scene: dict[str, list[Preference]] = defaultdict(list)
        self._hosts: dict[Preference, dict[str, Host]] = defaultdict(dict)
        for topic in catalogue.topics_of(level):
            for host in hosts_of(catalogue, topic):
                for preference in host.rivals:
                    self.feasible_in_scene[host.scene].append(preference)
                    self._hosts[preference][host.scene] = host

        self.queries: dict[str, list[Recording]] = {role: [] for role in Quota._fields}
        self.twins: dict[str, list[Recording]] = {}  # by the id of a test query
        self._companions: dict[tuple[str, Preference], Recording] = {}
        self._starts_taken: set[tuple[str, str, Preference]] = set()
        self._progress = progress
        self._quotas = quotas(recipe, catalogue, level)
        for preference, quota in self._quotas.items():
            self._record_queries(preference, quota)
            progress(sum(quota))
        for recordings in self.queries.values():
            recordings.sort(key=lambda recording: recording.id)

    @property
    def main(self) -> list[Recording]:
        return [recording for recordings in self.queries.values() for recording in recordings]

    @property
    def direct(self) -> list[Recording]:
        return [twin for twins in self.twins.values() for twin in twins] + list(self._companions.values())

    def companion(self, scene: str, preference: Preference) -> Recording:
        """It is recorded on first use, and the test points of one scene share it."""
        if (scene, preference) not in self._companions:
            rng = self.recipe.rng("companion", scene, preference.label)
            [recording] = self._record_new(self._hosts[preference][scene], preference, 1, rng)
            self._companions[scene, preference] = recording
        return self._companions[scene, preference]

    def record_apart(self, split: str) -> Material:
        """Makes the recordings of `train` or `validation`, from starts that no earlier recording has.

        It comes after the last companion, so that no row of a test split depends on it.
        """
        queries, demonstrations = [], []
        for preference, quota in self._quotas.items():
            rng = self.recipe.rng("pool", split, preference.label)
            count = getattr(quota, split)
            own = self._record_across_homes(preference, count, rng)
            queries += own
            if split == "train":
                demonstrations += own
            else:  # as in `test`, no query is also a demonstration
                least = min_demonstrations_per_label(self.recipe)
                demonstrations += self._record_across_homes(preference, max(count, least), rng)
            self._progress(count)
        return Material(sorted(queries, key=lambda recording: recording.id), demonstrations)

    def _record_across_homes(self, preference: Preference, count: int, rng: Random) -> list[Recording]:
        hosts = islice(_deal(list(self._hosts[preference].values()), rng), count)
        return [recording for host in hosts for recording in self._record_new(host, preference, 1, rng)]

    def _record_queries(self, preference: Preference, quota: Quota) -> None:
        rng = self.recipe.rng("pool", preference.label)
        hosts = list(self._hosts[preference].values())
        test_hosts = [host for host in hosts if host.spacious and self._has_companions(host.scene, preference)]
        if count_homes(test_hosts) < MIN_HOMES:
            cause = f"Fewer than {MIN_HOMES} homes can host `{preference.label}` and two more topics of its level"
            raise UserError(f"{cause}. Choose commoner furniture, or add topics.")

        twin_count = self.recipe.related_among(DEFAULT_SHOTS)
        for host in islice(_deal(test_hosts, rng), quota.test):
            query, *twins = self._record_new(host, preference, 1 + twin_count, rng)
            self.queries["test"].append(query)
            self.twins[query.id] = twins
        for role, count in ("validation", quota.validation), ("train", quota.train):
            self.queries[role] += self._record_across_homes(preference, count, rng)

    def _has_companions(self, scene: str, preference: Preference) -> bool:
        """Whether the scene can show two unrelated preferences that one person could hold beside this one."""
        others = [other for other in self.feasible_in_scene[scene] if other.topic is not preference.topic]
        return any(
            first.topic is not second.topic and not contradict((preference, first, second))
            for first, second in combinations(others, 2)
        )

    def _record_new(self, host: Host, preference: Preference, count: int, rng: Random) -> list[Recording]:
        """`count` recordings with the same objects, each from a start that no other recording has."""
        for _ in range(MAX_SET_UPS):
            setup = set_up(host.topic_scene, rng)
            assert setup
            recordings = []
            for recording in record_each(setup, _arrangements(setup, rng), preference, rng):
                start = (recording.scene, recording.scene_description, preference)
                if start not in self._starts_taken:
                    self._starts_taken.add(start)
                    recordings.append(recording)
                if len(recordings) == count:
                    return recordings
        raise UserError(f"{host.scene} has no more distinct starts for `{preference.label}`. Halve both sizes.")


def _arrangements(setup: SetUp, rng: Random) -> Iterator[World]:
    first = setup.arrange(rng)
    yield first
    for draw in range(MAX_ARRANGEMENTS):
        yield setup.arrange(rng, unlike=first if draw < THOROUGH_ARRANGEMENTS else None)


def _deal(hosts: Sequence[Host], rng: Random) -> Iterator[Host]:
    """Every home once, in random order, and again: few recordings of a label already span many homes."""
    by_home: dict[str, list[Host]] = defaultdict(list)
    for host in hosts:
        by_home[home_of(host.scene)].append(host)
    while True:
        for versions in rng.sample(list(by_home.values()), len(by_home)):
            yield rng.choice(versions)
