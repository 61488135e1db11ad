"""Rules on how test points are put together."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import sqrt
from statistics import fmean

from generation.recipe import Recipe
from generation.rules.build import Build
from generation.rules.separation import kept_apart
from pbp_core.preferences.topics import contradict
from pbp_core.rows import DemonstrationRow, Row
from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS
from pbp_core.tasks.task import Task
from pbp_core.tracks import PAPER
from pbp_core.world.scenes import home_of

POSITION_SIGMAS = 5  # a fair shuffle strays further about once in two million


def label_determined(build: Build) -> Iterator[str]:
    preferences = build.catalogue.preferences
    for _, name, row in build.each_point():
        target = preferences[row["preference"]]
        shown = [preferences[demo["preference"]] for demo in row["demonstrations"]]
        if list(row["related"]) != [preference is target for preference in shown]:
            yield f"{name}: `related` does not mark the demonstrations of the target"
        if shown and target not in shown:
            yield f"{name}: no demonstration shows the target"
        if any(preference.topic.level != target.topic.level for preference in shown):
            yield f"{name}: a demonstration is of another level"
        if contradict([target, *shown]):
            yield f"{name}: the demonstrations contradict the target or each other"


def held_out(build: Build) -> Iterator[str]:
    yield from kept_apart(build, PAPER)
    queries = {row["id"] for row in build.test_points}
    for split, name, row in build.each_point():
        for demo in row["demonstrations"]:
            if demo["id"] in queries or demo["id"] == row["id"]:
                yield f"{name}: the demonstration {demo['id']} is a query"
            elif split != "direct" and home_of(demo["scene"]) == home_of(row["scene"]):
                yield f"{name}: the demonstration {demo['id']} is from the query's own home"
            elif split == "direct" and demo["scene"] != row["scene"]:
                yield f"{name}: the demonstration {demo['id']} is from another scene"
            elif split == "direct" and demo["preference"] == row["preference"] and not _are_twins(build, row, demo):
                yield f"{name}: {demo['id']} does not show the same objects from other starting places"


def _are_twins(build: Build, query: Row, demo: DemonstrationRow) -> bool:
    if query["id"] not in build.by_id or demo["id"] not in build.by_id:
        return False
    query_start = _starting_places(build.by_id[query["id"]])
    demo_start = _starting_places(build.by_id[demo["id"]])
    return query_start.keys() == demo_start.keys() and query_start != demo_start


def _starting_places(recording: Row) -> dict[str, str]:
    world = Task.from_json(recording["world"]).world
    return {thing.id: thing.holder for thing in world.things.values()}


def even_handed(build: Build) -> Iterator[str]:
    for split, name, row in build.each_point():
        shots = int(split.removeprefix("shot_")) if split.startswith("shot_") else DEFAULT_SHOTS
        related = build.recipe.related_among(shots)
        expected = _unrelated_label_counts(build.recipe, shots)
        counts = Counter(demo["preference"] for demo in row["demonstrations"])
        target_count = counts.pop(row["preference"], 0)
        if target_count != related or sorted(counts.values()) != expected:
            yield f"{name}: expected {related} related demonstrations, and unrelated labels {expected} times"
        if len({demo["id"] for demo in row["demonstrations"]}) != len(row["demonstrations"]):
            yield f"{name}: a demonstration is shown twice"
    for level in build.catalogue.levels:
        yield from _same_queries(build, level)
    for (level, split), rows in build.points.items():
        yield from (f"{level}/{split}: {fault}" for fault in _favourite_positions(rows))


def _unrelated_label_counts(recipe: Recipe, shots: int) -> list[int]:
    """How often each unrelated label should be shown, in rising order."""
    related = recipe.related_among(shots)
    unrelated = shots - related
    if recipe.related is None and related == 2:  # one is doubled, as the target is
        return [1] * (unrelated - 2) + [2]
    return [1] * unrelated


def _same_queries(build: Build, level: str) -> Iterator[str]:
    test = build.points[level, "test"]
    if test != build.points[level, f"shot_{DEFAULT_SHOTS}"]:
        yield f"{level}: `test` is not `shot_{DEFAULT_SHOTS}`"
    for split in ["direct", *(f"shot_{shots}" for shots in SHOTS)]:
        if [row["id"] for row in build.points[level, split]] != [row["id"] for row in test]:
            yield f"{level}/{split}: the queries are not those of `test`"
    for rows in zip(*(build.points[level, f"shot_{shots}"] for shots in SHOTS), strict=False):
        shown = [{demo["id"] for demo in row["demonstrations"]} for row in rows]
        if any(not fewer <= more for fewer, more in pairwise(shown)):
            yield f"{level}/{rows[0]['id']}: the shots are not nested"


def _favourite_positions(rows: list[Row]) -> Iterator[str]:
    by_position = zip(*(row["related"] for row in rows), strict=False)
    counts = [flags.count(True) for flags in by_position]
    if not counts:
        return
    expected = fmean(counts)
    sigma = sqrt(expected * (1 - expected / len(rows)))  # of a binomial count
    for position, count in enumerate(counts):
        if abs(count - expected) > POSITION_SIGMAS * sigma:
            yield f"position {position} is related in {count} of {len(rows)} rows"
