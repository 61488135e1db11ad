"""Whether a catalogue's preferences can be recorded, and their recordings keep the benchmark's rules."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random

from generation.recipe import MIN_HOMES, Recipe
from generation.recording import Recording, record
from generation.rules import recordings as rules
from generation.rules.build import Build
from generation.setup.hosts import Host, hosts_of
from generation.setup.props import set_up
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.recognition import narrowest
from pbp_core.preferences.topics import Preference
from pbp_core.support.layout import REVISION
from pbp_core.support.user_yaml import Place
from pbp_core.world.preconditions import StepError
from pbp_core.world.scenes import home_of

LEAST_TAKES = 2


def rehearse(catalogue: Catalogue, here: Place) -> None:
    """A few recordings of each preference find most mistakes in seconds."""
    made: list[Recording] = []
    for topic in catalogue.all_topics.values():
        hosts = hosts_of(catalogue, topic)
        for preference in topic.preferences:
            own = [host for host in hosts if preference in host.rivals]
            if (homes := len({home_of(host.scene) for host in own if host.spacious})) < MIN_HOMES:
                cause = f"too few scenes can host it beside a rival: {homes} homes, where {MIN_HOMES} are needed"
                raise entry_of(here, preference).error(f"{cause}. Choose commoner furniture or rooms.")
            made += _takes(own, preference, entry_of(here, preference))
    require_sound(catalogue, made, here)


def entry_of(here: Place, preference: Preference) -> Place:
    if preference.order:
        return here / "chores" / preference.label
    return here / "topics" / preference.topic.name / "preferences" / preference.label


def _takes(hosts: Sequence[Host], preference: Preference, entry: Place) -> Iterator[Recording]:
    rng = Random(0)
    for _, host in zip(range(max(LEAST_TAKES, len(preference.topic.subjects))), cycle(hosts)):
        setup = set_up(host.topic_scene, rng)
        assert setup
        try:
            yield record(setup, setup.arrange(rng), preference, rng)
        except StepError as error:
            raise entry.error(f"the robot cannot do it: {error}. Change the preference, or its subjects.") from None


def require_sound(catalogue: Catalogue, recordings: Sequence[Recording], here: Place) -> None:
    by_id = {recording.id: recording for recording in recordings}
    for recording in recordings:
        own = recording.preference
        others = [other.label for other in narrowest(catalogue, recording.actions, own.topic.level) if other is not own]
        if others:
            cause = f"it cannot be told apart from {others[0]!r}, which fits the same actions"
            raise entry_of(here, own).error(f"{cause}. Change one, or give their topics different objects.")
    rows = [by_id[name].as_row() for name in sorted(by_id)]
    build = Build(catalogue, Recipe(), {}, lambda *table: rows if table == ("pool", "main") else [], REVISION, False)
    for check in rules.executable, rules.readable, rules.label_blind, rules.plan_determined:
        for violation in check(build):
            name, _, cause = violation.partition(": ")
            example = f"as in {by_id[name].instruction!r}"
            raise entry_of(here, by_id[name].preference).error(f"{cause}, {example}. See docs/rules.md.")
