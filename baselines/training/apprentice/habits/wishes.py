"""A request's wishes: as a training row states them, and as they are inferred from a history."""

from collections.abc import Iterator, Sequence

from baselines.training.apprentice.features import StepEncoder
from baselines.training.apprentice.habits.beliefs import Belief, History, read_from
from baselines.training.apprentice.habits.inferrer import Case, Evidence, HabitInferrer
from baselines.training.apprentice.habits.notes import place_of, steps_in
from baselines.training.apprentice.habits.planner import NO_THING, Wish
from baselines.training.apprentice.habits.requests import Job, RequestReader
from baselines.training.apprentice.habits.topics import split_plan
from baselines.training.apprentice.habits.watcher import WayWatcher
from baselines.training.apprentice.scene import read_state
from baselines.training.apprentice.symbols import Vocabulary
from pbp_core import Demonstration, Observation, kind_of


def beliefs_about(
    recordings: Sequence[Demonstration],
    reader: RequestReader,
    watcher: WayWatcher | None,
    encoder: StepEncoder,
    *,
    trained_on: bool = False,
) -> list[Belief]:
    """With no `watcher`, a recording's request tells its topic, and its steps tell the way."""
    if not recordings:
        return []
    if watcher:
        clips = [encoder.clip(it, watcher.vocabulary) for it in recordings]
        return list(watcher.beliefs(clips, trained_on=trained_on))
    topics = reader.topics_of([it.instruction or "" for it in recordings])
    return [read_from(it.actions or (), topic) for it, topic in zip(recordings, topics, strict=True)]


def stated_wishes(
    row: Observation, plan: Sequence[str], reader: RequestReader
) -> tuple[list[Wish], list[tuple[str, ...]]]:
    """Returns the wishes of a training row, and the part of its reference plan that fulfils each."""
    stated = [reader.topics.read(label) for label in (row.preference or "").split("; ")]
    parts = split_plan(plan, [topic for topic, _ in stated])
    wishes = []
    for (topic, way), part in zip(stated, parts, strict=True):
        places = {kind_of(step.target): place_of(step) for step in steps_in(part) if step.verb == "place"}
        wishes.append(Wish(reader.job_on(topic, row.instruction or ""), places if topic.things else {NO_THING: way}))
    return wishes, parts


def training_cases(
    row: Observation, history: History, wishes: Sequence[Wish], reader: RequestReader, vocabulary: Vocabulary
) -> Iterator[tuple[Case, str]]:
    evidence, kinds = Evidence(history, reader.topics, vocabulary), _kinds_in(row)
    for job, ways in wishes:
        for thing, way in ways.items():
            yield evidence.case(job.topic, thing, row.occasion or "", set(kinds)), way


def inferred_wishes(
    row: Observation, history: History, jobs: Sequence[Job], reader: RequestReader, inferrer: HabitInferrer
) -> list[tuple[Wish, float]]:
    """Returns the likeliest wish for each job, with its chance."""
    evidence, kinds = Evidence(history, reader.topics, inferrer.vocabulary), _kinds_in(row)
    found = []
    for job in jobs:
        things = [kind for kind in kinds if kind in job.topic.things] or [NO_THING]
        cases = [evidence.case(job.topic, thing, row.occasion or "", set(kinds)) for thing in things]
        chances, places = inferrer(cases).softmax(1).max(1)
        ways = {thing: case.ways[place] for thing, case, place in zip(things, cases, places, strict=True)}
        found.append((Wish(job, ways), float(chances.min())))
    return found


def _kinds_in(row: Observation) -> list[str]:
    return list(dict.fromkeys(map(kind_of, read_state(row.scene_description or "")[0])))
