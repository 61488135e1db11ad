"""Requests that are set up in a home, ready to be recorded in anyone's ways, and the pool of their recordings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, zip_longest
from random import Random

from generation.planning.planner import do_chores, feasible, meet_goal
from generation.planning.robot import Robot
from generation.recipe import Recipe
from generation.recording import content_id, text_of
from generation.tracks.household.setup import THINGS_TO_PUT_AWAY, set_up_request
from pbp_core.preferences.goals import Choose
from pbp_core.preferences.topics import Preference, Topic
from pbp_core.rows import Row
from pbp_core.support.errors import UserError
from pbp_core.support.media import video_path
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tasks.conditions import Condition, Fact
from pbp_core.tasks.task import Task, Wish
from pbp_core.tracks import HOUSEHOLD
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Kind, Way
from pbp_core.tracks.household.requests import chain_among, word_request
from pbp_core.world.description import describe
from pbp_core.world.steps import Step
from pbp_core.world.things import Thing, World

Rivals = dict[str, list[Condition]]
MAX_SET_UPS = 100_000  # that are drawn in search of an equivalent instance
# The simplest requests have few starts. Once so many equivalents were not new, the next may have two bystanders.
PLAIN_EQUIVALENTS = 10
INSTANCES = 12  # of each topic in each home


def plan_in_ways(world: World, ways: Sequence[Way]) -> list[Step]:
    """Does one job after another. A choice of food is also that of the jobs that follow."""
    robot = Robot(world.copy())
    chosen: list[Thing] = []
    for way, next_way in zip_longest(ways, ways[1:]):
        robot.named_room = ""
        do_chores(robot, way.rule, place="")
        for preference, subjects in way.shares(robot.world).items():
            if isinstance(preference.goal, Choose) and next_way and subjects[0].kind in next_way.topic.subjects:
                chosen = subjects
            elif preference.goal and subjects:
                meet_goal(robot, preference.goal, chosen or subjects)
    return robot.steps


@dataclass(frozen=True, eq=False)
class Instance:
    """A request with the world in which it is made. Twins, and other people too, are recorded from the same one.

    `split` is the pool's split that its recordings go to.
    """

    home: str
    topics: Sequence[Topic]
    instruction: str
    world: World
    split: str = "main"

    @cached_property
    def description(self) -> str:
        return describe(self.world)

    @cached_property
    def start(self) -> frozenset[str]:
        """It is equal for two instances that have the same things in the same places of one home."""
        return frozenset((self.home, *self.description.splitlines()))

    def feasible(self, topic: Topic) -> list[Preference]:
        return [preference for preference in topic.preferences if feasible(self.world, preference)]

    def equivalents(self, split: str, rng: Random) -> Iterator["Instance"]:
        """Yields fresh instances of the same topics in the same home, in which every habit shows as it does here."""
        odd_ones = self._odd_ones(self.world)
        including = [kind for kinds in odd_ones for kind in kinds[: min(THINGS_TO_PUT_AWAY)]]
        found = 0
        for _ in range(MAX_SET_UPS):
            bystanders = 1 if found < PLAIN_EQUIVALENTS else rng.randint(1, 2)
            world = set_up_request(self.topics, self.home, rng, including, bystanders)
            if world and self._odd_ones(world) == odd_ones:
                other = Instance(self.home, self.topics, word_request(self.topics, world, rng), world, split)
                if other._rivals_feasible == self._rivals_feasible:
                    found += 1
                    yield other
        raise UserError(f"{self.home} has no more distinct starts for `{self.topics[0].name}`. Use another --seed.")

    def _odd_ones(self, world: World) -> list[list[str]]:
        """For each topic, the kinds of object in `world` that someone might treat as an exception."""
        habits = household_catalogue().habits
        return [[kind for kind in habits[topic.name].exceptions if world.of_kind(kind)] for topic in self.topics]

    @cached_property
    def _rivals_feasible(self) -> list[list[Preference]]:
        return [self.feasible(topic) for topic in self.topics]

    def record(self, way: Way) -> Row:
        """A recording for a history, which has one topic."""
        if not way.exception:
            return self._row([way], self._plain_task)
        return self._row([way], Task(self.world, self._rivals(way.topic) | self._mixed([way])).to_json())

    def record_wishes(self, wishes: Mapping[Way, Kind], held_out: Sequence[bool], may_ask: bool) -> Row:
        """The recording of a test point's request."""
        rivals: Rivals = {}
        stored = []
        for (way, kind), is_held_out in zip(wishes.items(), held_out, strict=True):
            own, of_topic = self._ways_to_meet(way)
            rivals |= of_topic
            facts = [fact for conditions in of_topic.values() for condition in conditions for fact in condition.facts]
            things = tuple(dict.fromkeys(fact.thing for fact in facts))
            stored.append(Wish(way.label, own, tuple(of_topic), kind.value, is_held_out, things))
        return self._row(list(wishes), Task(self.world, rivals, wishes=stored, may_ask=may_ask).to_json())

    def _ways_to_meet(self, way: Way) -> tuple[tuple[str, ...], Rivals]:
        """The labels that meet the wish, and all that fulfil its part of the request."""
        topic, candidates = way.topic, self._candidates
        if way.exception:
            others = [Way(rule, way.odd_one, exception) for rule, exception in permutations(self.feasible(topic), 2)]
            return (way.label,), self._rivals(topic) | self._mixed(others)
        if not candidates or topic is self.topics[0]:
            return (way.label,), self._rivals(topic)
        # To take the wrong fruit misses one wish. How it is then washed and cut is judged on that fruit.
        rivals = {
            f"{rival.label} ({candidate.id})": [self._done_to_only(rival, candidate)]
            for rival in self.feasible(topic)
            for candidate in candidates
        }
        return tuple(f"{way.label} ({candidate.id})" for candidate in candidates), rivals

    @cached_property
    def _candidates(self) -> list[Thing]:
        """The objects among which a chain begins by choosing."""
        goals = [preference.goal for preference in self.topics[0].preferences] if chain_among(self.topics) else []
        return self.world.of_kind(*(goal.object for goal in goals if isinstance(goal, Choose)))

    def _done_to_only(self, preference: Preference, candidate: Thing) -> Condition:
        [check] = preference.checks(self.world, [candidate])
        left_alone = [
            Fact(other.id, "chosen", "yes", true=False) for other in self._candidates if other is not candidate
        ]
        return Condition((*check, *left_alone))

    def _rivals(self, topic: Topic) -> Rivals:
        return {rival.label: rival.conditions(self.world, "") for rival in self.feasible(topic)}

    def _mixed(self, ways: Sequence[Way]) -> Rivals:
        return {
            way.label: [
                Condition(check)
                for preference, things in way.shares(self.world).items()
                for check in preference.checks(self.world, things)
            ]
            for way in ways
        }

    @cached_property
    def _plain_task(self) -> str:
        return Task(self.world, self._rivals(self.topics[0])).to_json()

    def _row(self, ways: Sequence[Way], task: str) -> Row:
        row: Row = {
            "id": "",
            "level": HOUSEHOLD.name,
            "topic": "; ".join(topic.name for topic in self.topics),
            "scene": self.home,
            "instruction": self.instruction,
            "scene_description": self.description,
            "preference": "; ".join(way.label for way in ways),
            "actions": [text_of(step) for step in plan_in_ways(self.world, ways)],
            "video": None,
            "world": task,
        }
        row["id"] = content_id(row)
        row["video"] = video_path(row["id"])
        return row


class HouseholdPool:
    """Instances and recordings, each made on first use. `recordings` holds all so far, by split and id."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._instances: dict[tuple[str, Topic], list[Instance]] = {}
        self._offered: dict[tuple[str, Topic], list[Preference]] = {}
        self._made: dict[tuple[Instance, Way, str], Row] = {}
        self._equivalents: dict[tuple[Instance, str], Instance] = {}
        self.recordings: dict[str, dict[str, Row]] = defaultdict(dict)

    def instances(self, home: str, topic: Topic) -> list[Instance]:
        """None, if the home cannot host the topic."""
        if (home, topic) not in self._instances:
            instances = [self._set_up(home, topic, number) for number in range(INSTANCES)]
            self._instances[home, topic] = list(filter(None, instances)) if all(instances) else []
        return self._instances[home, topic]

    def offered(self, home: str, topic: Topic) -> list[Preference]:
        """The preferences that can be shown there."""
        if (home, topic) not in self._offered:
            instances = self.instances(home, topic)
            self._offered[home, topic] = instances[0].feasible(topic) if instances else []
        return self._offered[home, topic]

    def recording(self, instance: Instance, way: Way, split: str) -> Row:
        """Returns what a history shows for one of `instances`, from that split of the pool."""
        key = instance, way, split
        if recording := self._made.get(key):
            return recording
        if way.exception and not instance.world.of_kind(way.odd_one):
            self._made[key] = self.recording(instance, Way(way.rule), split)
        else:
            self._made[key] = self.add(split, self._equivalent(instance, split).record(way))
        return self._made[key]

    def add(self, split: str, recording: Row) -> Row:
        return self.recordings[split].setdefault(recording["id"], recording)

    def _equivalent(self, instance: Instance, split: str) -> Instance:
        """Returns what stands for `instance` in that split. No two splits share a start."""
        if split == instance.split:
            return instance
        if (instance, split) not in self._equivalents:
            self._set_up_equivalents(instance.home, instance.topics[0])
        return self._equivalents[instance, split]

    def _set_up_equivalents(self, home: str, topic: Topic) -> None:
        """All are made at once, so that none depends on which was asked for first."""
        rng = self._recipe.rng("household", home, topic.name, "equivalents")
        split_of_start = {instance.start: instance.split for instance in self.instances(home, topic)}
        for instance in self.instances(home, topic):
            for split in TRAINING_SPLITS:
                for other in instance.equivalents(split, rng):
                    if split_of_start.setdefault(other.start, split) == split:
                        self._equivalents[instance, split] = other
                        break

    def _set_up(self, home: str, topic: Topic, number: int) -> Instance | None:
        """Each kind that could be an exception has its turn, so that some instances are sure to have it."""
        rng = self._recipe.rng("household", home, topic.name, number)
        turns = [*household_catalogue().habits[topic.name].exceptions, ""]
        world = set_up_request([topic], home, rng, including=[turns[number % len(turns)]])
        return Instance(home, [topic], word_request([topic], world, rng), world) if world else None
