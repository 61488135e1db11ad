"""Rules that each recording must keep."""

import re
from collections.abc import Iterator

from generation.planning.planner import feasible, plan_for
from generation.rules.build import Build
from pbp_core.preferences.goals import BaseGoal, PutNextTo
from pbp_core.preferences.recognition import narrowest
from pbp_core.preferences.requests import read_request
from pbp_core.rows import Row
from pbp_core.tasks.task import Outcome, Task
from pbp_core.world.description import ROBOT_AT_START, describe, read_description
from pbp_core.world.preconditions import StepError
from pbp_core.world.steps import parse_step
from pbp_core.world.things import World

MAX_DESCRIPTION_WORDS = 300


def _execute(task: Task, row: Row) -> Outcome:
    return task.execute(parse_step(action) or action for action in row["actions"])


def executable(build: Build) -> Iterator[str]:
    for row in build.recordings:
        task = Task.from_json(row["world"])
        outcome = _execute(task, row)
        if outcome.failure:
            yield f"{row['id']}: {outcome.failure}"
        elif row["preference"] not in outcome.satisfied:
            yield f"{row['id']}: the plan does not satisfy `{row['preference']}`"
        for label, met in task.execute([]).met.items():
            if any(met):
                yield f"{row['id']}: a condition of `{label}` holds at the start"


def readable(build: Build) -> Iterator[str]:
    catalogue = build.catalogue
    for row in build.recordings:
        own = catalogue.preferences[row["preference"]]
        fitting = narrowest(catalogue, row["actions"], row["level"])
        if fitting != [own]:
            yield f"{row['id']}: the actions of `{own.label}` read as {[other.label for other in fitting]}"
        for label in _execute(Task.from_json(row["world"]), row).satisfied:
            if label != own.label and not catalogue.implies(own, catalogue.preferences[label]):
                yield f"{row['id']}: the plan for `{own.label}` also satisfies `{label}`"


def label_blind(build: Build) -> Iterator[str]:
    for row in build.recordings:
        topic = build.catalogue.preferences[row["preference"]].topic
        task = Task.from_json(row["world"])
        world = task.world
        if any(re.search(rf"\b{re.escape(rival.label)}\b", row["instruction"].lower()) for rival in topic.preferences):
            yield f"{row['id']}: the instruction names a label"
        possible = [rival.label for rival in topic.preferences if feasible(world, rival)]
        if len(possible) < 2 or possible != list(task.rivals):
            yield f"{row['id']}: the rivals are {list(task.rivals)}, where {possible} are feasible"
        for rival in topic.preferences:
            if rival.goal and not _has_props(world, rival.goal):
                yield f"{row['id']}: the props of `{rival.label}` are missing"
    # Ids are hashes, so this order says nothing.
    tables = build.points | {("pool", "main"): build.main}
    for (config, split), rows in tables.items():
        ids = [row["id"] for row in rows]
        if ids != sorted(ids):
            yield f"{config}/{split}: the rows are not in the order of their ids"


def _has_props(world: World, goal: BaseGoal) -> bool:
    if isinstance(goal, PutNextTo):
        return goal.anchor(world) is not None
    return all(len(world.of_kind(kind)) >= count for kind, count in goal.props.items())


def plan_determined(build: Build) -> Iterator[str]:
    catalogue = build.catalogue
    for row in build.recordings:
        preference = catalogue.preferences[row["preference"]]
        description = row["scene_description"]
        request = read_request(catalogue, row["instruction"])
        if not request or request.topic is not preference.topic or row["topic"] != preference.topic.name:
            read = f"reads as `{request.topic.name}`" if request else "fits several topics or none"
            yield f"{row['id']}: the instruction does not ask for `{preference.topic.name}`, but {read}"
        elif description != describe(Task.from_json(row["world"]).world) or not description.endswith(ROBOT_AT_START):
            yield f"{row['id']}: the scene description is not that of the world"
        elif len(description.split()) > MAX_DESCRIPTION_WORDS:
            yield f"{row['id']}: the scene description has over {MAX_DESCRIPTION_WORDS} words"
        else:
            try:
                plan = plan_for(read_description(catalogue, description), preference, request.place)
            except (StepError, LookupError) as error:
                yield f"{row['id']}: no plan follows from label, instruction and description ({error})"
                continue
            if [str(step) for step in plan] != list(row["actions"]):
                yield f"{row['id']}: the plan does not follow the tie-breaks"
