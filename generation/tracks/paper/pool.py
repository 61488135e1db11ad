"""One level's recordings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice
from random import Random

from generation.recipe import MIN_HOMES, Quota, Recipe
from generation.recording import Recording, record
from generation.setup.hosts import Host, hosts_of
from generation.setup.props import set_up
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference, contradict
from pbp_core.support.errors import UserError
from pbp_core.support.splits import DEFAULT_SHOTS
from pbp_core.world.scenes import home_of

# How many are drawn in search of a start that no other recording has.
SET_UPS = 50
ARRANGEMENTS = 20


class Pool:
    """The `main` recordings, by role, and the `direct` ones, which demonstrate in a test query's own scene."""

    def __init__(self, catalogue: Catalogue, recipe: Recipe, level: str, progress: Callable[[int], None]) -> None:
        self.recipe, self.level = recipe, level
        self.topics = catalogue.topics_of(level)
        self.hosts = {(topic, host.scene): host for topic in self.topics for host in hosts_of(catalogue, topic)}
        self.hosted: dict[str, list[Preference]] = defaultdict(list)
        for host in self.hosts.values():
            self.hosted[host.scene] += host.rivals
        self.queries: dict[str, list[Recording]] = {role: [] for role in Quota._fields}
        self.twins: dict[str, list[Recording]] = {}
        self._companions: dict[tuple[str, Preference], Recording] = {}
        self._starts: set[tuple[str, str, Preference]] = set()
        for preference, quota in recipe.quotas(catalogue, level).items():
            self._record_all(preference, quota)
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
        """An unrelated demonstration for `direct`. Test points of one scene share it."""
        if (scene, preference) not in self._companions:
            rng = self.recipe.rng("companion", scene, preference.label)
            host = self.hosts[preference.topic, scene]
            self._companions[scene, preference] = self._record(host, preference, 0, rng)[0]
        return self._companions[scene, preference]

    def _record_all(self, preference: Preference, quota: Quota) -> None:
        rng = self.recipe.rng("pool", preference.label)
        hosts = [host for host in self.hosts.values() if preference in host.rivals]
        testable = [host for host in hosts if host.spacious and self._has_companions(host.scene, preference)]
        if len({home_of(host.scene) for host in testable}) < MIN_HOMES:
            cause = f"Fewer than {MIN_HOMES} homes can host `{preference.label}` and two more topics of its level"
            raise UserError(f"{cause}. Choose commoner furniture, or add topics.")
        for role, count in quota._asdict().items():
            for host in islice(_deal(testable if role == "test" else hosts, rng), count):
                twins = self.recipe.related_among(DEFAULT_SHOTS) if role == "test" else 0
                recording, *others = self._record(host, preference, twins, rng)
                self.queries[role].append(recording)
                if others:
                    self.twins[recording.id] = others

    def _has_companions(self, scene: str, preference: Preference) -> bool:
        others = [other for other in self.hosted[scene] if other.topic is not preference.topic]
        return any(not contradict((preference, *pair)) for pair in combinations(others, DEFAULT_SHOTS - 1))

    def _record(self, host: Host, preference: Preference, twins: int, rng: Random) -> list[Recording]:
        """A recording, and `twins` more with the same objects from other starting places. All are new."""
        for _ in range(SET_UPS):
            setup = set_up(host.topic_scene, rng)
            assert setup
            world = setup.arrange(rng)
            # Twins first try to move every object, then settle for moving any.
            others = (setup.arrange(rng, world if draw < ARRANGEMENTS // 4 else None) for draw in range(ARRANGEMENTS))
            recordings = (record(setup, start, preference, rng) for start in chain([world], others))
            made = list(islice(filter(self._is_new, recordings), 1 + twins))
            if len(made) > twins:
                return made
        raise UserError(f"{host.scene} has no more distinct starts for `{preference.label}`. Halve both sizes.")

    def _is_new(self, recording: Recording) -> bool:
        known = len(self._starts)
        self._starts.add((recording.scene, recording.scene_description, recording.preference))
        return len(self._starts) > known


def _deal(hosts: Sequence[Host], rng: Random) -> Iterator[Host]:
    """Every home once, in random order, and again: few recordings of a label already span many homes."""
    homes: dict[str, list[Host]] = defaultdict(list)
    for host in hosts:
        homes[home_of(host.scene)].append(host)
    while True:
        for versions in rng.sample(list(homes.values()), len(homes)):
            yield rng.choice(versions)
