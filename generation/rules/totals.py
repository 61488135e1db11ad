"""Rules on a build as a whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from generation.recording import content_id
from generation.rules.build import Build
from generation.tracks.household.rows import Households
from generation.tracks.paper.rows import PaperRows, generate
from pbp_core.fingerprint import Fingerprinter, fingerprint, former_fingerprint
from pbp_core.rows import Row
from pbp_core.support.layout import REVISION
from pbp_core.tracks import PAPER, Track, splits_of
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import FORMS, parse_step

MAX_LEAK = 0.15
MIN_SCENES = 5
PAPER_LENGTHS = {"option": 15.80, "sequence": 35.87}
LENGTH_TOLERANCE = 0.15


def unguessable(build: Build) -> Iterator[str]:
    leaks = {level: _leak(build, level) for level in build.catalogue.levels}
    figures = ", ".join(f"{level} {leak * 100:.1f}" for level, leak in leaks.items())
    build.notes[3] = f"classifier above guessing, in points: {figures}"
    for level, leak in leaks.items():
        if build.full_size and leak > MAX_LEAK:
            yield f"{level}: instruction and scene description give away {leak * 100:.1f} points"


def _leak(build: Build, level: str) -> float:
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


def covered(build: Build) -> Iterator[str]:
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


def _sizes_as_asked(build: Build) -> Iterator[str]:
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


def _balanced(build: Build) -> Iterator[str]:
    """Levels have equal shares of the recordings, and so have a level's labels, as nearly as whole numbers allow."""
    count_of_label = Counter(row["preference"] for row in build.main)
    level_share = build.recipe.recordings / len(build.catalogue.levels)
    for level in build.catalogue.levels:
        counts = [count_of_label[preference.label] for preference in build.catalogue.preferences_of(level)]
        if max(counts) - min(counts) > 1 or abs(sum(counts) - level_share) >= 1:
            yield f"{level}: {sum(counts)} recordings, from {min(counts)} to {max(counts)} a label"


def _nothing_left_out(build: Build) -> Iterator[str]:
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


def reproducible(build: Build) -> Iterator[str]:
    for row in build.recordings:
        if row["id"] != content_id(row):
            yield f"{row['id']} is not the hash of its content"
    for config, former in build.former_fingerprints.items():
        if config not in build.fingerprints and former_fingerprint(config, partial(build.rows, config)) != former:
            yield f"{config}: the rows do not match their fingerprint"
    for config, of_splits in build.fingerprints.items():
        for split, stated in of_splits.items():
            if fingerprint(build.rows(config, split)) != stated:
                yield f"{config}/{split}: the rows do not match their fingerprint"
    yield from same_when_rebuilt(build, PAPER, 8, partial(generate, build.catalogue, build.recipe))


def same_when_rebuilt(
    build: Build, track: Track, rule: int | str, rebuild: Callable[[], PaperRows | Households]
) -> Iterator[str]:
    if build.revision > REVISION:
        build.notes[rule] = f"not rebuilt: made by generator revision {build.revision}, and this is {REVISION}"
        return
    rebuilt = rebuild()
    for config in filter(build.splits_of, track.splits):
        fingerprinter = Fingerprinter(config)
        for split in splits_of(config):
            fingerprinter.add(split, rebuilt.rows(config, split))
        of_splits, former = fingerprinter.finish(partial(rebuilt.former_rows, config))
        if former != build.former_fingerprints[config] or of_splits != build.fingerprints.get(config, of_splits):
            yield f"{config}: the same seed gives other rows"
