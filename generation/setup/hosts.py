"""Which scenes host which topics and preferences."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from generation.planning.planner import feasible
from generation.setup.props import set_up
from generation.setup.topic_scene import TopicScene
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.world.scenes import home_of, scenes

# Where this many homes offer every rival, the topic keeps to them: their furniture then gives nothing away.
ENOUGH_HOMES = 8
# A rival that fewer homes than this offer keeps all its scenes.
RARE_HOMES = 6


@dataclass(frozen=True)
class Host:
    """A scene that serves a topic, with the rivals that are feasible there.

    It is `spacious` if the props have a choice of starting places, judging by the first.
    """

    topic_scene: TopicScene
    rivals: tuple[Preference, ...]
    spacious: bool

    @property
    def scene(self) -> str:
        return self.topic_scene.scene.name


def hosts_of(catalogue: Catalogue, topic: Topic) -> list[Host]:
    hosts = []
    for scene in scenes().values():
        topic_scene = TopicScene(catalogue, topic, scene)
        rng = Random(0)  # any set-up will do: what is feasible does not depend on chance
        setup = set_up(topic_scene, rng)
        if setup is None:
            continue
        world = setup.arrange(rng)
        rivals = tuple(rival for rival in topic.preferences if feasible(world, rival))
        if len(rivals) >= 2:
            hosts.append(Host(topic_scene, rivals, spacious=len(setup.props[0].places) > 1))
    complete = [host for host in hosts if len(host.rivals) == len(topic.preferences)]
    if count_homes(complete) >= ENOUGH_HOMES:
        return complete
    return _without_telling_scenes(hosts, topic)


def count_homes(hosts: Iterable[Host]) -> int:
    return len({home_of(host.scene) for host in hosts})


def _without_telling_scenes(hosts: list[Host], topic: Topic) -> list[Host]:
    """A scene with under half of the rivals narrows the label down, so it stays only if a rare rival needs it."""
    telling = [host for host in hosts if len(host.rivals) < len(topic.preferences) / 2]
    for candidate in sorted(telling, key=lambda host: len(host.rivals)):
        rest = [host for host in hosts if host is not candidate]
        if not any(_is_rare(rival, rest) for rival in candidate.rivals):
            hosts = rest
    return hosts


def _is_rare(rival: Preference, hosts: Iterable[Host]) -> bool:
    return count_homes(host for host in hosts if rival in host.rivals) < RARE_HOMES
