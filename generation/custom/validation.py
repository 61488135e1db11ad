"""Whether a user's catalogue can be recorded, and its recordings keep the benchmark's rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from random import Random

from generation.custom.reading import read_catalogue
from generation.custom.vocabulary import check_vocabulary
from generation.recipe import Recipe
from generation.recording import record
from generation.setup.hosts import Host, count_homes, hosts_of
from generation.setup.props import set_up
from generation.tracks.paper import rules
from generation.tracks.paper.pool import MIN_HOMES
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.recognition import narrowest
from pbp_core.preferences.topics import Preference
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.layout import REVISION
from pbp_core.support.user_yaml import Place
from pbp_core.world.preconditions import StepError

MIN_TRIAL_RECORDINGS = 2


class CatalogueFile:
    """A user's catalogue, with the file that it came from.

    Making one finds every mistake that can be found without building.
    """

    def __init__(self, path: Path) -> None:
        self.place = Place(path)
        self.catalogue = read_catalogue(path)
        check_vocabulary(self.catalogue, self.place)
        check_recordable(self.catalogue, self.place)

    @contextmanager
    def blamed_for_errors(self) -> Iterator[None]:
        """Name the file in the message of whatever cannot be generated."""
        try:
            yield
        except (UserError, StepError) as error:
            raise self.place.error(str(error)) from None


def check_recordable(catalogue: Catalogue, here: Place) -> None:
    """A few recordings of each preference find most mistakes in seconds."""
    recordings: list[Row] = []
    for topic in catalogue.all_topics.values():
        topic_hosts = hosts_of(catalogue, topic)
        for preference in topic.preferences:
            entry = entry_of(here, preference)
            hosts = [host for host in topic_hosts if preference in host.rivals]
            homes = count_homes(host for host in hosts if host.spacious)
            if homes < MIN_HOMES:
                cause = f"too few scenes can host it beside a rival: {homes} homes, where {MIN_HOMES} are needed"
                raise entry.error(f"{cause}. Choose commoner furniture or rooms.")
            recordings += _trial_recordings(hosts, preference, entry)
    require_sound(catalogue, recordings, here)


def entry_of(here: Place, preference: Preference) -> Place:
    """Where the file declares `preference`."""
    if preference.order:
        return here / "chores" / preference.label
    return here / "topics" / preference.topic.name / "preferences" / preference.label


def _trial_recordings(hosts: Sequence[Host], preference: Preference, entry: Place) -> Iterator[Row]:
    rng = Random(0)
    count = max(MIN_TRIAL_RECORDINGS, len(preference.topic.subjects))
    for host in islice(cycle(hosts), count):
        setup = set_up(host.topic_scene, rng)
        assert setup
        try:
            yield record(setup, setup.arrange(rng), preference, rng).as_row()
        except StepError as error:
            raise entry.error(f"the robot cannot do it: {error}. Change the preference, or its subjects.") from None


def require_sound(catalogue: Catalogue, recordings: Sequence[Row], here: Place) -> None:
    """Refuse the first recording that breaks a rule, naming its preference's entry."""
    for row in recordings:
        own = catalogue.preferences[row["preference"]]
        for other in narrowest(catalogue, row["actions"], row["level"]):
            if other is not own:
                cause = f"it cannot be told apart from {other.label!r}, which fits the same actions"
                raise entry_of(here, own).error(f"{cause}. Change one, or give their topics different objects.")

    by_id = {row["id"]: row for row in recordings}
    tables = {("pool", "main"): [by_id[recording_id] for recording_id in sorted(by_id)]}
    build = rules.PaperBuild(
        catalogue,
        Recipe(),
        fingerprints={},
        rows=lambda config, split: tables.get((config, split), []),
        revision=REVISION,
        full_size=False,
    )
    for check in rules.executable, rules.readable, rules.label_blind, rules.plan_determined:
        for violation in check(build):
            recording_id, _, cause = violation.partition(": ")
            row = by_id[recording_id]
            entry = entry_of(here, catalogue.preferences[row["preference"]])
            raise entry.error(f"{cause}, as in {row['instruction']!r}. See docs/reference/rules.md.")
