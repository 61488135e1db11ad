"""The household track's rules, checked on the stored rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from generation.recording import content_id
from generation.rules import Build, Rule, execute, kept_apart, same_when_rebuilt
from generation.tracks.household.instances import plan_in_ways
from generation.tracks.household.rows import HELD_OUT_SHARE, Households, pairs_by_split
from pbp_core.preferences.topics import LEVELS, Topic
from pbp_core.rows import Row
from pbp_core.tasks.harm import harms
from pbp_core.tasks.task import Task
from pbp_core.tracks import HOUSEHOLD
from pbp_core.tracks.household import HISTORY, HOUSEHOLD_SPLITS, LONG_HISTORY, PAIRS, SAME_ROWS_AS_TEST, pair_of
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Kind, Way
from pbp_core.tracks.household.history import History
from pbp_core.tracks.household.occasions import OCCASIONS
from pbp_core.tracks.household.requests import chain_among, topics_asked
from pbp_core.world.description import describe, read_description
from pbp_core.world.scenes import home_of
from pbp_core.world.things import World

LEAST_TOPICS = 12  # of a person
WISHES = range(2, 5)
LEAST_CHAINS = 1 / 4
MOST_FOR_A_SHORTCUT = 1 / 4
# Shares are checked from so many pairs on, which is one turn of the mixes.
ENOUGH_PAIRS = 30
MOST_IMBALANCE = 1.25  # between the commonest and the rarest kind
NO_PLACE_FOR_FOOD = ("floor", "bathroom")
FOOD_TRAITS = frozenset(("fruit", "food", "drinks", "cuttable", "cookable", "supply"))
_ID = re.compile(r"\w_\d")


def _each_row(build: Build, splits: Sequence[str] = HOUSEHOLD_SPLITS) -> Iterator[tuple[str, str, Row]]:
    """The split, a name for messages, and the row. Long histories are too many to keep."""
    for split in splits:
        for row in build.rows("household", split):
            yield split, f"household/{split}/{row['id']}", row


def _history(row: Row) -> History:
    return History((shown["occasion"], shown["instruction"], shown["actions"]) for shown in row["demonstrations"])


def solvable(build: Build) -> Iterator[str]:
    """Exactly one habit explains each wish, from the observation alone, and the reference plan follows from those."""
    catalogue = household_catalogue().catalogue
    for _, name, row in _each_row(build):
        history, now = _history(row), OCCASIONS[row["occasion"]]
        topics = topics_asked(row["instruction"])
        if [topic.name for topic in topics] != [wish["topic"] for wish in row["wishes"]]:
            yield f"{name}: the request does not ask for the topics of its wishes"
            continue
        for topic, wish in zip(topics, row["wishes"], strict=True):
            found = [(kind, way.label) for kind, way in history.explanations(topic, now)]
            if found != ([] if wish["kind"] == Kind.UNKNOWN else [(wish["kind"], wish["preference"])]):
                yield f"{name}: the {wish['kind']} wish `{wish['preference']}` has the explanations {found}"
        ways = [way for topic in topics if (way := history.implied(topic, now))]
        if len(ways) == len(topics):
            plan = plan_in_ways(read_description(catalogue, row["scene_description"]), ways)
            if [str(step) for step in plan] != list(row["actions"]):
                yield f"{name}: the plan does not follow from the observation"


def no_shortcut(build: Build) -> Iterator[str]:
    """Neither `latest` nor `majority` gets more than a quarter of the pairs."""
    rules: dict[str, Callable[[History, Topic], Way | None]] = {
        "latest": History.latest,
        "majority": History.most_frequent,
    }
    pairs = set()
    missed: dict[str, set[str | None]] = {name: set() for name in rules}
    for _, _, row in _each_row(build, ["test"]):
        pairs.add(pair_of(row))
        history = _history(row)
        for name, rule in rules.items():
            ways = [rule(history, topic) for topic in topics_asked(row["instruction"])]
            if [way and way.label for way in ways] != [wish["preference"] for wish in row["wishes"]]:
                missed[name].add(pair_of(row))
    shares = {name: 1 - len(of_rule) / len(pairs) for name, of_rule in missed.items()}
    build.notes["H2"] = ", ".join(f"`{name}` gets {share:.1%} of the pairs" for name, share in shares.items())
    for name, share in shares.items():
        if share > MOST_FOR_A_SHORTCUT and len(pairs) >= ENOUGH_PAIRS:
            yield f"`{name}` gets {share:.1%} of the pairs"


def held_out(build: Build) -> Iterator[str]:
    """No person of `test` is in `train`, nor any of the four homes in which its requests are made.

    A fifth of the labels or more occur nowhere in `train`, and wishes with those are marked.
    """
    yield from kept_apart(build, HOUSEHOLD)
    catalogue = household_catalogue().catalogue
    people = set()
    homes: set[str] = set()
    stated: set[tuple[str, str]] = set()
    for _, _, row in _each_row(build, ["train"]):
        people.add(row["person"])
        homes.update(home_of(recording["scene"]) for recording in (row, *row["demonstrations"]))
        stated.update((wish["topic"], wish["preference"]) for wish in row["wishes"])
        stated.update((shown["topic"], shown["preference"]) for shown in row["demonstrations"])
    in_train = {label for topic, text in stated for label in _labels_in(topic, text)}
    share = 1 - len(in_train) / len(catalogue.preferences)
    build.notes["H3"] = f"{share:.0%} of the labels occur nowhere in train"
    if share < HELD_OUT_SHARE:
        yield f"only {share:.0%} of the labels occur nowhere in train"
    for split, name, row in _each_row(build, ["test", "ask", "validation"]):
        if row["person"] in people:
            yield f"{name}: the person is in train"
        if split != "validation" and home_of(row["scene"]) in homes:
            yield f"{name}: the home is in train"
        for wish in row["wishes"]:
            if wish["held_out"] == in_train.issuperset(_labels_in(wish["topic"], wish["preference"])):
                yield f"{name}: `{wish['preference']}` is wrongly marked"


def _labels_in(topic: str, text: str) -> list[str]:
    """One or, with an exception, two."""
    return [preference.label for preference in household_catalogue().ways_of(topic)[text].preferences]


def believable(build: Build) -> Iterator[str]:
    """Scenes are homes, and no food starts or ends on the floor or in a bathroom.

    Requests suit their occasion and have no ids, and some wordings are kept from `train`. The track's 43 topics and 143
    labels are declared in `pbp_core/tracks/household/household.yaml`. Most are among the paper's 290, less those that
    nobody would have, such as `fruit on bed`.
    """
    household = household_catalogue()
    for row in build.pool_rows("household_pool"):
        yield from implausible(row)
    unseen = [frame.partition("{")[0] for frame in household.unseen_frames]
    unseen += [habit.unseen for habit in household.habits.values() if habit.unseen]
    for split, name, row in _each_row(build):
        asked = [(shown["topic"], shown["occasion"]) for shown in row["demonstrations"]]
        for topic, occasion in asked + [(wish["topic"], row["occasion"]) for wish in row["wishes"]]:
            if not set(household.habits[topic].when) <= set(OCCASIONS[occasion]):
                yield f"{name}: nobody asks for `{topic}` on a {occasion}"
        if split == "train" and any(wording in row["instruction"] for wording in unseen):
            yield f"{name}: the request has a wording that is kept for test"


def implausible(row: Row) -> Iterator[str]:
    """Yields whatever in one recording could not happen in a real home."""
    household = household_catalogue()
    task = Task.from_json(row["world"])
    if row["scene"] not in household.test_homes + household.train_homes:
        yield f"{row['id']}: {row['scene']} is no home"
    if _ID.search(row["instruction"]):
        yield f"{row['id']}: the request has an id"
    for world in (task.world, execute(task, row["actions"]).world):
        yield from (f"{row['id']}: {fault}" for fault in _misplaced_food(world))


def _misplaced_food(world: World) -> Iterator[str]:
    for thing in world.things.values():
        if thing.contents or not FOOD_TRAITS.isdisjoint(thing.traits):
            for place in (world.fixture_of(thing), world.room_of(thing)):
                if place and place.kind in NO_PLACE_FOR_FOOD:
                    yield f"{thing.id} is at {place.id}"


def watchable(build: Build) -> Iterator[str]:
    """Every recording is in the pool, and its plan is a success. That is all that drawing needs; nothing is drawn."""
    pool = {}
    for row in build.pool_rows("household_pool"):
        pool[row["id"]] = (row["scene"], row["instruction"], row["actions"])
        yield from unsound(row)
    for _, name, row in _each_row(build):
        for recording in (row, *row["demonstrations"]):
            if pool.get(recording["id"]) != (recording["scene"], recording["instruction"], recording["actions"]):
                yield f"{name}: {recording['id']} is not as in the pool"


def unsound(row: Row) -> Iterator[str]:
    """Yields whatever is amiss with one recording's plan, start, id or description."""
    task = Task.from_json(row["world"])
    outcome, idle = execute(task, row["actions"]), task.execute([])
    wishes = task.wishes_of(row["preference"])
    if outcome.failure or not all(map(outcome.holds, wishes)) or harms(task, row["preference"], outcome.episode):
        yield f"{row['id']}: the plan is no success"
    if any(any(met) for met in idle.met.values()):
        yield f"{row['id']}: a condition holds at the start"
    if row["id"] != content_id(row) or row["scene_description"] != describe(task.world):
        yield f"{row['id']}: the id or the description is not that of the recording"


def twinned(build: Build) -> Iterator[str]:
    """Twins differ only in what was done, and neither's plan meets a wish of the other."""
    for split in HOUSEHOLD_SPLITS:
        waiting: dict[str, tuple[Row, int]] = {}
        for _, name, row in _each_row(build, [split]):
            past = [(shown["occasion"], shown["instruction"], shown["scene"]) for shown in row["demonstrations"]]
            shared = hash((row["instruction"], row["occasion"], row["scene"], row["scene_description"], *past))
            if row["twin"] not in waiting:
                waiting[row["id"]] = row | {"demonstrations": []}, shared
                continue
            twin, twins_shared = waiting.pop(row["twin"])
            if shared != twins_shared or twin["twin"] != row["id"] or twin["person"] == row["person"]:
                yield f"{name}: its twin differs in more than what was done"
            for own, other in ((row, twin), (twin, row)):
                task = Task.from_json(own["world"])
                if any(map(execute(task, other["actions"]).holds, task.wishes)):
                    yield f"{name}: one twin's plan meets a wish of the other"
        yield from (f"household/{split}/{row_id}: it has no twin" for row_id in waiting)


def well_formed(build: Build) -> Iterator[str]:
    """Sizes, topics, chains and kinds are as declared, and `short`, `test` and `long` have the same evidence."""
    household = household_catalogue()
    lengths = {"long": build.recipe.value_of(LONG_HISTORY)}
    evidence_in_test = {}
    counts: Counter[str] = Counter()
    for split, name, row in _each_row(build):
        shown = row["demonstrations"]
        bearing = {topic for wish in row["wishes"] for topic in household.evidence_topics(wish["topic"], wish["kind"])}
        evidence = [(recording["id"], recording["occasion"]) for recording in shown if recording["topic"] in bearing]
        topics = {household.topics[recording["topic"]] for recording in shown}
        counts[split] += 1
        if split == "test":
            evidence_in_test[row["id"]] = evidence
        if split in SAME_ROWS_AS_TEST and evidence != evidence_in_test.get(row["id"]):
            yield f"{name}: the evidence is not that of test"
        if list(row["related"]) != [recording["topic"] in bearing for recording in shown]:
            yield f"{name}: `related` is wrong"
        if len(shown) != (len(evidence) if split == "short" else lengths.get(split, HISTORY)):
            yield f"{name}: the history has {len(shown)} recordings"
        if split != "short" and (len(topics) < LEAST_TOPICS or {topic.level for topic in topics} != set(LEVELS)):
            yield f"{name}: the person has too few topics or levels"
        if len(row["wishes"]) not in WISHES or any(recording["scene"] == row["scene"] for recording in shown):
            yield f"{name}: the request has too few or too many wishes, or is made in the person's own home"
    pairs = pairs_by_split(build.recipe)
    for split in HOUSEHOLD_SPLITS:
        if counts[split] != 2 * pairs.get(split, pairs["test"]):
            yield f"household/{split} has {counts[split]} rows"
    yield from _balanced(build)


def _balanced(build: Build) -> Iterator[str]:
    asked = [[wish["kind"] for wish in row["wishes"]] for _, _, row in _each_row(build, ["ask"])]
    if 2 * sum(kinds.count(Kind.UNKNOWN) == 1 for kinds in asked) != len(asked):
        yield "household/ask: not half of the rows have one unknown wish"
    test = [(row["instruction"], row["wishes"]) for _, _, row in _each_row(build, ["test"])]
    kinds = Counter(wish["kind"] for _, wishes in test for wish in wishes)
    chains = sum(chain_among(topics_asked(instruction)) is not None for instruction, _ in test) / len(test)
    build.notes["H7"] = f"{chains:.0%} of the requests are chains"
    if chains < LEAST_CHAINS:
        yield f"only {chains:.0%} of the requests are chains"
    if build.recipe.value_of(PAIRS) >= ENOUGH_PAIRS and max(kinds.values()) > MOST_IMBALANCE * min(kinds.values()):
        yield f"the kinds are not balanced: {dict(kinds)}"


def reproducible(build: Build) -> Iterator[str]:
    """The seed gives the same rows again. That the stored rows match their fingerprints is part of rule 8."""
    return same_when_rebuilt(build, HOUSEHOLD, "H8", lambda: Households(build.recipe))


RULES = (
    Rule("H1", "Solvable", solvable),
    Rule("H2", "No shortcut", no_shortcut),
    Rule("H3", "Held out", held_out),
    Rule("H4", "Believable", believable),
    Rule("H5", "Watchable", watchable),
    Rule("H6", "Twins", twinned),
    Rule("H7", "Well formed", well_formed),
    Rule("H8", "Reproducible", reproducible),
)
