"""The rules of the three levels, checked on the stored rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from math import sqrt
from statistics import fmean

from generation.planning.planner import feasible, plan_for
from generation.recipe import Recipe
from generation.recording import content_id
from generation.rules import Build, Rule, execute, fingerprints_match, kept_apart, same_when_rebuilt
from generation.tracks.paper.rows import generate
from pbp_core.preferences.goals import BaseGoal, PutNextTo
from pbp_core.preferences.recognition import narrowest
from pbp_core.preferences.requests import read_request
from pbp_core.preferences.topics import contradict
from pbp_core.rows import DemonstrationRow, Row
from pbp_core.support.splits import DEFAULT_SHOTS, SHOTS
from pbp_core.tasks.task import Task
from pbp_core.tracks import PAPER
from pbp_core.world.description import ROBOT_AT_START, describe, read_description
from pbp_core.world.preconditions import StepError
from pbp_core.world.scenes import home_of, scenes
from pbp_core.world.steps import FORMS, parse_step
from pbp_core.world.things import World

MAX_DESCRIPTION_WORDS = 300
POSITION_SIGMAS = 5  # a fair shuffle strays further about once in two million
MAX_LEAK = 0.15
MIN_SCENES = 5
PAPER_LENGTHS = {"option": 15.80, "sequence": 35.87}
LENGTH_TOLERANCE = 0.15


class PaperBuild(Build):
    """A build, with the rows of the three levels at hand."""

    @cached_property
    def main(self) -> list[Row]:
        return list(self.rows("pool", "main"))

    @cached_property
    def recordings(self) -> list[Row]:
        """The whole pool."""
        others = [split for split in self.splits_of("pool") if split != "main"]
        return self.main + [row for split in others for row in self.rows("pool", split)]

    @cached_property
    def by_id(self) -> dict[str, Row]:
        return {row["id"]: row for row in self.recordings}

    @cached_property
    def points(self) -> dict[tuple[str, str], list[Row]]:
        """By level and split, without the bulky columns that the pool has too."""
        return {
            (level, split): list(map(_without_bulk, self.rows(level, split)))
            for level in self.catalogue.levels
            for split in PAPER.splits[level]
        }

    @cached_property
    def test_points(self) -> list[Row]:
        return [row for level in self.catalogue.levels for row in self.points[level, "test"]]

    def main_of(self, level: str) -> list[Row]:
        return [row for row in self.main if row["level"] == level]

    def each_point(self) -> Iterator[tuple[str, str, Row]]:
        """The split, a name for messages, and the row."""
        for (level, split), rows in self.points.items():
            for row in rows:
                yield split, f"{level}/{split}/{row['id']}", row


def _without_bulk(row: Row) -> Row:
    shown = [demonstration | {"instruction": "", "actions": ()} for demonstration in row["demonstrations"]]
    return row | {"scene_description": "", "world": "", "actions": (), "demonstrations": shown}


def executable(build: PaperBuild) -> Iterator[str]:
    """Every recording runs in the symbolic world and satisfies its preference.

    At the start, no rival's condition holds and the robot is near nothing, so a plan that does nothing earns nothing.
    """
    for row in build.recordings:
        task = Task.from_json(row["world"])
        outcome = execute(task, row["actions"])
        if outcome.failure:
            yield f"{row['id']}: {outcome.failure}"
        elif row["preference"] not in outcome.satisfied:
            yield f"{row['id']}: the plan does not satisfy `{row['preference']}`"
        for label, met in task.execute([]).met.items():
            if any(met):
                yield f"{row['id']}: a condition of `{label}` holds at the start"


def readable(build: PaperBuild) -> Iterator[str]:
    """A recording's steps are enough to tell its label: exactly one label is the narrowest that fits them.

    A reference plan satisfies no rival, with one exception. Putting things on a bed that stands in the bedroom also
    puts them in the bedroom, and the same goes for other furniture in its usual room.
    """
    catalogue = build.catalogue
    for row in build.recordings:
        own = catalogue.preferences[row["preference"]]
        fitting = narrowest(catalogue, row["actions"], row["level"])
        if fitting != [own]:
            yield f"{row['id']}: the actions of `{own.label}` read as {[other.label for other in fitting]}"
        for label in execute(Task.from_json(row["world"]), row["actions"]).satisfied:
            if label != own.label and not catalogue.implies(own, catalogue.preferences[label]):
                yield f"{row['id']}: the plan for `{own.label}` also satisfies `{label}`"


def label_blind(build: PaperBuild) -> Iterator[str]:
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


def plan_determined(build: PaperBuild) -> Iterator[str]:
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


def label_determined(build: PaperBuild) -> Iterator[str]:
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


def held_out(build: PaperBuild) -> Iterator[str]:
    """A test query is never a demonstration.

    `train`, `validation` and the test splits share no recording, nor two with the same scene, start and steps. A build
    of PbP 0.1.0 breaks this rule. Except in `direct`, demonstrations are from other homes. Scenes of the same house,
    such as `Rs_int` and `Rs_garden`, count as one home.
    """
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


def _are_twins(build: PaperBuild, query: Row, demo: DemonstrationRow) -> bool:
    if query["id"] not in build.by_id or demo["id"] not in build.by_id:
        return False
    query_start = _starting_places(build.by_id[query["id"]])
    demo_start = _starting_places(build.by_id[demo["id"]])
    return query_start.keys() == demo_start.keys() and query_start != demo_start


def _starting_places(recording: Row) -> dict[str, str]:
    world = Task.from_json(recording["world"]).world
    return {thing.id: thing.holder for thing in world.things.values()}


def even_handed(build: PaperBuild) -> Iterator[str]:
    """Demonstrations are shuffled for each row, and counting them gives nothing away.

    With up to three, exactly one shows the preference being tested, and no two show the same one. With five, two show
    it, and two others also share a preference. In a build with `--related`, the unrelated ones all differ.
    """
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


def _same_queries(build: PaperBuild, level: str) -> Iterator[str]:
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


def unguessable(build: PaperBuild) -> Iterator[str]:
    leaks = {level: _leak(build, level) for level in build.catalogue.levels}
    figures = ", ".join(f"{level} {leak * 100:.1f}" for level, leak in leaks.items())
    build.notes[3] = f"classifier above guessing, in points: {figures}"
    for level, leak in leaks.items():
        if build.full_size and leak > MAX_LEAK:
            yield f"{level}: instruction and scene description give away {leak * 100:.1f} points"


def _leak(build: PaperBuild, level: str) -> float:
    """Test accuracy of a classifier that is told the topic, less that of guessing inside the topic."""
    test_ids = {row["id"] for row in build.points[level, "test"]}
    by_topic: dict[str, list[Row]] = defaultdict(list)
    for row in build.main_of(level):
        by_topic[row["topic"]].append(row)
    gains = []
    for topic, rows in by_topic.items():
        train = [row for row in rows if row["id"] not in test_ids]
        test = [row for row in rows if row["id"] in test_ids]
        chance = 1 / len(build.catalogue.all_topics[topic].preferences)
        for guess, row in zip(_classify(train, test), test, strict=True):
            score = 1 if guess == row["preference"] else 0
            gains.append(score - chance)
    return fmean(gains)


def _classify(train: Sequence[Row], test: Sequence[Row]) -> list[str]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    def texts(rows: Sequence[Row]) -> list[str]:
        return [f"{row['instruction']} {row['scene_description']}" for row in rows]

    # Both `fridge_2`, which tells of the scene, and `fridge`.
    words = TfidfVectorizer(preprocessor=lambda text: f"{text} {text.replace('_', ' ')}".lower(), ngram_range=(1, 2))
    model = LogisticRegression(C=3, max_iter=300, class_weight="balanced")
    model.fit(words.fit_transform(texts(train)), [row["preference"] for row in train])
    return list(model.predict(words.transform(texts(test)))) if test else []


def covered(build: PaperBuild) -> Iterator[str]:
    """Labels are balanced, and each occurs in `test`. No two recordings have the same scene, start and steps.

    On a build of the default size and catalogue, all 50 scenes and all 17 actions occur, each preference occurs in five
    scenes or more, and plans average within 15% of the paper's lengths.
    """
    yield from _sizes_as_asked(build)
    starts_and_plans = {(row["scene"], row["scene_description"], tuple(row["actions"])) for row in build.main}
    if len(starts_and_plans) < len(build.main):
        yield "two recordings have the same scene, start and actions"
    yield from _balanced(build)

    lengths = {level: fmean(len(row["actions"]) for row in build.main_of(level)) for level in build.catalogue.levels}
    build.notes[7] = "mean plan length: " + ", ".join(f"{level} {mean:.2f}" for level, mean in lengths.items())
    if build.full_size:
        yield from _nothing_left_out(build)
        for level, paper_length in PAPER_LENGTHS.items():
            if abs(lengths[level] / paper_length - 1) > LENGTH_TOLERANCE:
                yield f"{level}: plans average {lengths[level]:.2f} steps, far from the paper's {paper_length}"


def _sizes_as_asked(build: PaperBuild) -> Iterator[str]:
    recordings = len(build.main)
    test_points = len(build.test_points)
    if recordings != build.recipe.recordings or test_points != build.recipe.test_points:
        yield f"there are {recordings} recordings and {test_points} test points, which is not what was asked for"
    for (level, split), rows in build.points.items():
        if not rows:
            yield f"{level}/{split} is empty"
    tested_labels = {row["preference"] for row in build.test_points}
    for label in sorted(build.catalogue.preferences.keys() - tested_labels):
        yield f"`{label}` is not in `test`"


def _balanced(build: PaperBuild) -> Iterator[str]:
    """Levels have equal shares of the recordings, and so have a level's labels, as nearly as whole numbers allow."""
    count_of_label = Counter(row["preference"] for row in build.main)
    level_share = build.recipe.recordings / len(build.catalogue.levels)
    for level in build.catalogue.levels:
        counts = [count_of_label[preference.label] for preference in build.catalogue.preferences_of(level)]
        if max(counts) - min(counts) > 1 or abs(sum(counts) - level_share) >= 1:
            yield f"{level}: {sum(counts)} recordings, from {min(counts)} to {max(counts)} a label"


def _nothing_left_out(build: PaperBuild) -> Iterator[str]:
    for scene in sorted(scenes().keys() - {row["scene"] for row in build.main}):
        yield f"{scene} never occurs"
    actions = {action for row in build.main for action in row["actions"]}
    verbs = {step.verb for step in map(parse_step, actions) if step}
    for verb in sorted(FORMS.keys() - verbs):
        yield f"`{verb}` never occurs"
    scenes_of_label: dict[str, set[str]] = defaultdict(set)
    for row in build.main:
        scenes_of_label[row["preference"]].add(row["scene"])
    for label in build.catalogue.preferences:
        if len(scenes_of_label[label]) < MIN_SCENES:
            yield f"`{label}` occurs in {len(scenes_of_label[label])} scenes"


def reproducible(build: PaperBuild) -> Iterator[str]:
    """Ids and fingerprints match the rows, and building again from the seed gives the same fingerprints."""
    for row in build.recordings:
        if row["id"] != content_id(row):
            yield f"{row['id']} is not the hash of its content"
    yield from fingerprints_match(build)
    yield from same_when_rebuilt(build, PAPER, 8, partial(generate, build.catalogue, build.recipe))


def _label_blind(build: PaperBuild) -> Iterator[str]:
    """The instruction, the objects and their starting places are drawn without knowing the label.

    The objects that any rival needs are present, and at least two rivals are possible in the scene. Rows are ordered by
    id, which is a hash. On a build of the default size and catalogue, a classifier that sees only the instruction and
    the scene description stays within 15 points of guessing among the rivals.

    That classifier is a logistic regression on TF-IDF word pairs, one for each topic, trained on the pool's `main` less
    the test queries. It beats guessing because of the furniture: every label has equally many rows, so in one of the
    few homes that have a locker, `in locker` is a good bet. To keep this small, a topic uses only scenes that offer all
    its rivals, if at least eight homes do. Otherwise it leaves out the scenes that offer fewer than half of them,
    unless a rare rival needs those. The reference agent `hedge` exploits what remains.
    """
    yield from label_blind(build)
    yield from unguessable(build)


def _solvable(build: PaperBuild) -> Iterator[str]:
    """The demonstrations and the instruction determine the label.

    The label, the instruction and the scene description determine the reference plan, by the tie-breaks that agents are
    told. Unrelated demonstrations come from other topics of the level, and contradict neither the preference being
    tested nor each other. Two preferences contradict each other if they are rivals, if their orders of chores form a
    cycle, or if one puts things next to a category that the other moves.
    """
    yield from plan_determined(build)
    yield from label_determined(build)


RULES = (
    Rule(1, "Executable", executable),
    Rule(2, "Readable", readable),
    Rule(3, "Label-blind set-up", _label_blind),
    Rule(4, "Solvable", _solvable),
    Rule(5, "Held out", held_out),
    Rule(6, "No favourite position, no majority", even_handed),
    Rule(7, "Covered", covered),
    Rule(8, "Reproducible", reproducible),
)
