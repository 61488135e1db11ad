"""Which scenes host which topics and preferences."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from generation.planning.planner import feasible
from generation.setup.fixtures import TopicScene
from generation.setup.props import set_up
from pbp_core.preferences.catalogue import Catalogue
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.world.scenes import home_of, scenes

# Where this many homes offer every rival, the topic keeps to them: their furniture then gives nothing away.
ENOUGH_HOMES = 8
RARE_HOMES = 6


@dataclass(frozen=True)
class Host:
    """A scene that serves a topic. It is `spacious` if most props have a choice of starting places."""

    topic_scene: TopicScene
    rivals: tuple[Preference, ...]
    spacious: bool

    @property
    def scene(self) -> str:
        return self.topic_scene.scene.name


def hosts_of(catalogue: Catalogue, topic: Topic) -> list[Host]:
    hosts = []
    for scene in scenes().values():
        topic_scene, rng = TopicScene(catalogue, topic, scene), Random(0)
        setup = set_up(topic_scene, rng)
        if setup is None:
            continue
        world = setup.arrange(rng)
        rivals = tuple(rival for rival in topic.preferences if feasible(world, rival))
        if len(rivals) >= 2:
            hosts.append(Host(topic_scene, rivals, spacious=len(setup.props[0].places) > 1))
    complete = [host for host in hosts if len(host.rivals) == len(topic.preferences)]
    return complete if count_homes(complete) >= ENOUGH_HOMES else _without_poor(hosts, topic)


def _without_poor(hosts: list[Host], topic: Topic) -> list[Host]:
    """A scene with under half of the rivals narrows the label down, so it stays only if a rare rival needs it."""
    for poor in sorted(hosts, key=lambda host: len(host.rivals)):
        rest = [host for host in hosts if host is not poor]
        spared = all(count_homes(host for host in rest if rival in host.rivals) >= RARE_HOMES for rival in poor.rivals)
        if 2 * len(poor.rivals) < len(topic.preferences) and spared:
            hosts = rest
    return hosts


def count_homes(hosts: Iterable[Host]) -> int:
    return len({home_of(host.scene) for host in hosts})
