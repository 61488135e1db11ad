"""Rules on a build as a whole."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from generation.recording import content_id
from generation.rules.build import Build
from generation.tracks.paper.benchmark import generate
from pbp_core.fingerprint import Fingerprint
from pbp_core.rows import Row
from pbp_core.support.layout import REVISION
from pbp_core.tracks import PAPER
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import FORMS, parse_step

MAX_LEAK = 0.15
MIN_SCENES = 5
PAPER_LENGTHS = {"option": 15.80, "sequence": 35.87}
LENGTH_TOLERANCE = 0.15


def unguessable(build: Build) -> Iterator[str]:
    leaks = {level: _leak(build, level) for level in build.catalogue.levels}
    build.notes[3] = "classifier above guessing, in points: " + ", ".join(
        f"{k} {v * 100:.1f}" for k, v in leaks.items()
    )
    for level, leak in leaks.items():
        if build.full_size and leak > MAX_LEAK:
            yield f"{level}: instruction and scene description give away {leak * 100:.1f} points"


def _leak(build: Build, level: str) -> float:
    """Test accuracy of a classifier that is told the topic, less that of guessing inside the topic."""
    tested = {row["id"] for row in build.points[level, "test"]}
    by_topic: dict[str, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
    for row in build.main:
        if row["level"] == level:
            by_topic[row["topic"]][row["id"] in tested].append(row)
    gains = []
    for topic, (train, test) in by_topic.items():
        chance = 1 / len(build.catalogue.all_topics[topic].preferences)
        gains += [
            (label == row["preference"]) - chance for label, row in zip(_classify(train, test), test, strict=True)
        ]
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
    recipe, main = build.recipe, build.main
    tests = [row for level in build.catalogue.levels for row in build.points[level, "test"]]
    if (len(main), len(tests)) != (recipe.recordings, recipe.test_points):
        yield f"there are {len(main)} recordings and {len(tests)} test points, which is not what was asked for"
    yield from (f"{level}/{split} is empty" for (level, split), rows in build.points.items() if not rows)
    for label in sorted(build.catalogue.preferences.keys() - {row["preference"] for row in tests}):
        yield f"`{label}` is not in `test`"
    if len({(row["scene"], row["scene_description"], tuple(row["actions"])) for row in main}) < len(main):
        yield "two recordings have the same scene, start and actions"
    counts = Counter(row["preference"] for row in main)
    for level in build.catalogue.levels:
        balance = [counts[preference.label] for preference in build.catalogue.preferences_of(level)]
        if max(balance) - min(balance) > 1 or abs(sum(balance) - recipe.recordings / len(build.catalogue.levels)) >= 1:
            yield f"{level}: {sum(balance)} recordings, from {min(balance)} to {max(balance)} a label"
    lengths = {
        level: fmean(len(row["actions"]) for row in main if row["level"] == level) for level in build.catalogue.levels
    }
    build.notes[7] = "mean plan length: " + ", ".join(f"{level} {mean:.2f}" for level, mean in lengths.items())
    if build.full_size:
        yield from _nothing_left_out(build)
        for level, papers in PAPER_LENGTHS.items():
            if abs(lengths[level] / papers - 1) > LENGTH_TOLERANCE:
                yield f"{level}: plans average {lengths[level]:.2f} steps, far from the paper's {papers}"


def _nothing_left_out(build: Build) -> Iterator[str]:
    yield from (f"{scene} never occurs" for scene in sorted(scenes().keys() - {row["scene"] for row in build.main}))
    steps = map(parse_step, {action for row in build.main for action in row["actions"]})
    yield from (f"`{verb}` never occurs" for verb in sorted(FORMS.keys() - {step.verb for step in steps if step}))
    spread = Counter(label for label, _ in {(row["preference"], row["scene"]) for row in build.main})
    for label in build.catalogue.preferences:
        if spread[label] < MIN_SCENES:
            yield f"`{label}` occurs in {spread[label]} scenes"


def reproducible(build: Build) -> Iterator[str]:
    yield from (
        f"{row['id']} is not the hash of its content" for row in build.recordings if row["id"] != content_id(row)
    )
    again = generate(build.catalogue, build.recipe) if build.revision == REVISION else None
    if not again:
        build.notes[8] = f"not rebuilt: made by generator revision {build.revision}, and this is {REVISION}"
    for config in build.fingerprints:
        if Fingerprint.of(config, build.rows) != build.fingerprints[config]:
            yield f"{config}: the rows do not match their fingerprint"
        if again and config in PAPER.splits and Fingerprint.of(config, again.rows) != build.fingerprints[config]:
            yield f"{config}: the same seed gives other rows"
