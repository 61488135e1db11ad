"""Measures of how well a recording's video shows its preference. They read the label, which drawing never does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from generation.rendering.embedded.episode_renderer import EpisodeRenderer
from pbp_core.tasks.task import Task

KEY_FRAMES = 8
KEY_FRAME_SIZE = 224
LEAST_PIXELS = 40  # of a thing that counts as shown
CHORE_VERBS = ("cook", "wash", "clean", "cut", "pour", "fill", "cover")
WHEREABOUTS = ("holder", "fixture", "place", "spot", "room", "beside")  # the attributes that say where a thing is


def driving_frames(episode: EpisodeRenderer) -> int:
    """Every frame of a `move to` step counts, also those in which the robot only turns."""
    return sum(episode.plan[step].verb == "move to" for step, *_ in episode.trajectory())


def missed_by_key_frames(row: Mapping[str, Any], episode: EpisodeRenderer) -> list[str]:
    """The chores and the destinations of the request's things that segmentation finds in none of the key frames."""
    frames = episode.key_frames(KEY_FRAMES)
    return [*_missed_chores(episode, frames), *_missed_destinations(row, episode, frames)]


def _missed_chores(episode: EpisodeRenderer, frames: Collection[int]) -> Iterator[str]:
    """A frame shows a chore if it lies in the chore's own step, and shows what is worked on and any tool."""
    for verb in CHORE_VERBS:
        own_frames = [index for index in frames if episode.plan[episode.moment(index).step].verb == verb]
        is_done = any(step.verb == verb for step in episode.plan)
        if is_done and not any(_shows(episode, index, _involved(episode, index)) for index in own_frames):
            yield verb


def _involved(episode: EpisodeRenderer, index: int) -> set[str]:
    now = episode.moment(index)
    step = episode.plan[now.step]
    if step.verb in ("clean", "cut"):
        return {step.target, now.state.held}
    if step.verb in ("pour", "cover"):
        return {step.target, step.other}
    return {step.target}


def _missed_destinations(row: Mapping[str, Any], episode: EpisodeRenderer, frames: Collection[int]) -> Iterator[str]:
    """A frame shows a destination if it shows it together with one of the things that were brought there to stay."""
    task = Task.from_json(row["world"])
    outcome = task.execute(episode.plan)
    ending = outcome.world
    final_placements = episode.moment(len(episode) - 1).state.resting
    ways = map(outcome.nearest_way, task.wishes_of(row["preference"]))
    asked = [fact for way in ways for condition in task.rivals[way] for fact in condition.facts]
    requested = {fact.thing for fact in asked if fact.true and fact.attribute in WHEREABOUTS}
    brought = defaultdict(list)
    for name in sorted(requested & {step.target for step in episode.plan if step.verb == "place"}):
        brought[ending[name].holder].append(name)
    for destination, names in brought.items():
        sightings = (
            _shows(episode, index, [name, destination])
            for index in frames
            for name in names
            if episode.moment(index).state.resting.get(name) == final_placements[name]
        )
        if not any(sightings):
            yield destination


def _shows(episode: EpisodeRenderer, index: int, names: Collection[str]) -> bool:
    return min(episode.pixels_of(index, names, KEY_FRAME_SIZE).values()) >= LEAST_PIXELS
