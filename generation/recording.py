"""A recording: the robot fulfilling one request, in one scene, in one preference's way."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Any

from generation.planning.planner import feasible, plan_for
from generation.setup.arranging import SetUp
from pbp_core.preferences.requests import Request, word_request
from pbp_core.preferences.topics import Preference
from pbp_core.rows import DemonstrationRow, Row
from pbp_core.support.media import video_path
from pbp_core.tasks.conditions import Condition
from pbp_core.tasks.task import Task
from pbp_core.world.description import describe
from pbp_core.world.steps import Step
from pbp_core.world.things import World

# The columns that a recording's id is a hash of.
CONTENT_COLUMNS = ("scene", "instruction", "scene_description", "preference", "actions", "world")


@dataclass(frozen=True, slots=True)
class Recording:
    """A request with its reference plan. `world` is the task, as the JSON that a row stores."""

    id: str
    scene: str
    instruction: str
    scene_description: str
    preference: Preference
    actions: Sequence[str]
    world: str

    def as_demonstration(self) -> DemonstrationRow:
        return {
            "id": self.id,
            "scene": self.scene,
            "instruction": self.instruction,
            "actions": self.actions,
            "preference": self.preference.label,
            "video": video_path(self.id),
        }

    def as_row(self) -> Row:
        topic = self.preference.topic
        return {
            "id": self.id,
            "level": topic.level,
            "topic": topic.name,
            "scene": self.scene,
            "instruction": self.instruction,
            "scene_description": self.scene_description,
            "preference": self.preference.label,
            "actions": self.actions,
            "video": video_path(self.id),
            "world": self.world,
        }


def record(setup: SetUp, world: World, preference: Preference, rng: Random) -> Recording:
    """One demonstration of `preference`, from a set-up that was made without knowing it."""
    return next(record_each(setup, [world], preference, rng))


def record_each(setup: SetUp, worlds: Iterable[World], preference: Preference, rng: Random) -> Iterator[Recording]:
    """A demonstration from each of `worlds`, which are arrangements of `setup`."""
    topic_scene = setup.topic_scene
    topic = topic_scene.topic
    scene = topic_scene.scene.name
    conditions: dict[str, list[Condition]] = {}
    for world in worlds:
        if not conditions:  # what must hold at the end does not depend on where things start
            rivals = [rival for rival in topic.preferences if feasible(world, rival)]
            conditions = {rival.label: rival.conditions(world, setup.place) for rival in rivals}
        instruction = word_request(topic_scene.catalogue, Request(topic, setup.place), world, rng)
        description = describe(world)
        actions = [text_of(step) for step in plan_for(world, preference, setup.place)]
        task = Task(world, conditions).to_json()
        recording_id = _hash([scene, instruction, description, preference.label, actions, task])
        yield Recording(recording_id, scene, instruction, description, preference, actions, task)


@lru_cache(maxsize=1 << 16)
def text_of(step: Step) -> str:
    """The same steps recur in many plans, which then share one string."""
    return str(step)


def content_id(row: Mapping[str, Any]) -> str:
    return _hash([row[column] for column in CONTENT_COLUMNS])


def _hash(content: Sequence[object]) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
