"""The continual track's rules, checked on the stored rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import sqrt
from random import Random
from typing import Any

from generation.recording import CONTENT_COLUMNS
from generation.rules import Build, Rule, kept_apart, same_when_rebuilt
from generation.tracks.continual.rows import Stays, pool_split, stays_by_split, ways_in
from generation.tracks.household.instances import plan_in_ways
from generation.tracks.household.rules import implausible, unsound
from pbp_core.preferences.topics import Topic
from pbp_core.support.splits import TRAINING_SPLITS
from pbp_core.tasks.task import Task
from pbp_core.tracks import CONTINUAL, HOUSEHOLD
from pbp_core.tracks.continual.feedback import feedback_on
from pbp_core.tracks.continual.prior import Detail, Habit, prior
from pbp_core.tracks.household.catalogue import household_catalogue
from pbp_core.tracks.household.habits import Way
from pbp_core.tracks.household.occasions import OCCASIONS
from pbp_core.tracks.household.requests import chain_among, jobs_asked, topics_asked
from pbp_core.world.scenes import home_of

[POOL] = CONTINUAL.pools
SIGMAS = 4.5  # a fair draw strays further about once in 150,000
# Siblings with habits of their own look as if they shared one at most so often.
MOST_ALIKE_BY_CHANCE = 0.05
Request = Mapping[str, Any]


def _each_row(build: Build) -> Iterator[tuple[str, str, Request]]:
    """Yields the split, a name for messages, and the row."""
    for split in build.splits_of(CONTINUAL.name):
        yield from ((split, f"continual/{split}/{row['id']}", row) for row in build.rows(CONTINUAL.name, split))


def _each_stay(build: Build) -> Iterator[tuple[str, str, list[Request]]]:
    for (split, person), rows in groupby(_each_row(build), lambda found: (found[0], found[2]["person"])):
        yield split, f"continual/{split}, person {person}", [row for _, _, row in rows]


def executable(build: Build) -> Iterator[str]:
    """The reference plan of every request succeeds, and so does that of every recording that may be shown."""
    pool = {}
    for row in build.pool_rows(POOL):
        pool[row["id"]] = _content(row)
        yield from unsound(row)
    yield from (
        f"{name}: it is not as in the pool" for _, name, row in _each_row(build) if pool.get(row["id"]) != _content(row)
    )


def _content(row: Request) -> int:
    return hash(repr([row[column] for column in CONTENT_COLUMNS]))


def truthful(build: Build) -> Iterator[str]:
    """The person says just which jobs were undone and, as far as the row's `feedback` allows, which were wrong.

    What they show is that job, in their way and their home. To check this, a plan for each request does each job in a
    random way or not at all.
    """
    recordings = {
        (split, row["id"]): (row["scene"], row["preference"])
        for split in build.splits_of(POOL)
        for row in build.rows(POOL, split)
    }
    for split, name, row in _each_row(build):
        rng, task = Random(row["id"]), Task.from_json(row["world"])
        wished = [wish["preference"] for wish in row["wishes"]]
        shows = [(row["scene"], label) for label in wished if row["feedback"] == Detail.SHOWN]
        if [recordings.get((pool_split(split), shown)) for shown in row["shown"]] != shows:
            yield f"{name}: `shown` is not each job in the person's way and home, from this split of the pool"
            continue
        labels = [rng.choice([own, *wish.rivals, None]) for own, wish in zip(wished, task.wishes, strict=True)]
        ways = [Way(household_catalogue().catalogue.preferences[label]) for label in labels if label]
        said = feedback_on(row, task.execute(plan_in_ways(task.world, ways)))
        jobs = list(zip(jobs_asked(row["instruction"]), labels, wished, strict=True))
        wrong = tuple(job for job, label, own in jobs if label not in (own, None))
        true = {
            "success": labels == wished,
            "anything_wrong": bool(wrong),
            "wrong": () if row["feedback"] == Detail.VAGUE else wrong,
            "shown": tuple(shown for shown, (job, _, _) in zip(row["shown"], jobs, strict=False) if job in wrong),
            "undone": tuple(job for job, label, _ in jobs if not label),
            "failure": None,
            "harms": (),
        }
        if any(getattr(said, fact) != value for fact, value in true.items()):
            yield f"{name}: to a plan for {labels}, the person says: {said.text}"


def as_declared(build: Build) -> Iterator[str]:
    """A habit of the prior, `pbp_core/tracks/continual/prior.yaml`, explains each person's wishes on each topic.

    The shares of the kinds of habit, of shared habits and of the kinds of feedback are within 4.5 standard errors of
    those declared.
    """
    household = household_catalogue()
    kinds: Counter[str] = Counter()
    details: Counter[str] = Counter()
    alike: Counter[bool] = Counter()
    for _, name, rows in _each_stay(build):
        details.update(row["feedback"] for row in rows)
        wishes: dict[Topic, list[tuple[Request, Request]]] = defaultdict(list)
        for row in rows:
            for wish in row["wishes"]:
                wishes[household.topics[wish["topic"]]].append((row, wish))
        for topic, asked in wishes.items():
            kinds[asked[0][1]["kind"]] += 1
            shared = prior().shared_habits(topic) if household.manners_of(topic) else []
            if not _fits_one(prior().own_habits(ways_in(rows[0]["scene"])[topic]) + shared, asked):
                yield f"{name}: no habit of the prior gives the wishes on `{topic.name}`"
        groups = {tuple(manners[0]) for topic in wishes if (manners := household.manners_of(topic))}
        for group in groups:
            asked = [found for topic in group for found in wishes.get(topic, ())]
            alike[_fits_one(prior().shared_habits(group[0]), asked)] += 1
        alone = [topic for topic in wishes if not household.manners_of(topic)]
        if len(groups) > prior().groups or len(alone) + sum(map(len, groups)) > prior().topics:
            yield f"{name}: the person has too many topics or groups of siblings"
    shares = [f"{kind} {count / of.total():.0%}" for of in (kinds, details) for kind, count in sorted(of.items())]
    build.notes["C3"] = ", ".join([*shares, f"groups alike {alike[True] / alike.total():.0%}"])
    # Three siblings may share one draw.
    yield from _off_share("habits", kinds, prior().habits, draws=kinds.total() / 3)
    yield from _off_share("requests", details, prior().feedback, draws=details.total())
    yield from _off_share(
        "groups",
        {"alike": alike[True], "": alike[False]},
        {"alike": prior().shared},
        alike.total(),
        MOST_ALIKE_BY_CHANCE,
    )


def _fits_one(habits: Sequence[tuple[Habit, float]], asked: Sequence[tuple[Request, Request]]) -> bool:
    topics = household_catalogue().topics
    return any(
        all(
            habit.kind == wish["kind"]
            and habit.way(topics[wish["topic"]], row["position"], OCCASIONS[row["occasion"]]).label
            == wish["preference"]
            for row, wish in asked
        )
        for habit, _ in habits
    )


def _off_share(
    what: str, counts: Mapping[str, int], declared: Mapping[Any, float], draws: float, slack: float = 0
) -> Iterator[str]:
    for name, chance in declared.items():
        share = counts[name] / sum(counts.values())
        if abs(share - chance) > SIGMAS * sqrt(chance * (1 - chance) / draws) + slack:
            yield f"{share:.0%} of the {what} are {name}, where {chance:.0%} is declared"


def held_out(build: Build) -> Iterator[str]:
    """No person or recording is in two splits, and no home of `test` is in another.

    No recording for training is among the household track's tests.
    """
    yield from kept_apart(build, CONTINUAL)
    people: dict[str, str] = {}
    homes: dict[str, bool] = {}
    for split, name, rows in _each_stay(build):
        if people.setdefault(rows[0]["person"], split) != split:
            yield f"{name}: the person is in another split too"
        if homes.setdefault(home_of(rows[0]["scene"]), split == "test") != (split == "test"):
            yield f"{name}: the home is in `test`"
    for pool in filter(build.splits_of, HOUSEHOLD.pools):
        trained_on = {_start_and_steps(row) for split in TRAINING_SPLITS for row in build.rows(POOL, split)}
        if any(_start_and_steps(row) in trained_on for row in build.rows(pool, "main")):
            yield f"{POOL}: a recording for training is among the tests of `{pool}`"


def _start_and_steps(row: Request) -> int:
    return hash((row["scene"], row["scene_description"], *row["actions"]))


def believable(build: Build) -> Iterator[str]:
    """Scenes are homes, no food is on the floor or in a bathroom, and each job suits its occasion."""
    for recording in build.pool_rows(POOL):
        yield from implausible(recording)
    for _, name, row in _each_row(build):
        for wish in row["wishes"]:
            if not set(household_catalogue().habits[wish["topic"]].when) <= set(OCCASIONS[row["occasion"]]):
                yield f"{name}: nobody asks for `{wish['topic']}` on a {row['occasion']}"


def well_formed(build: Build) -> Iterator[str]:
    """A stay is 60 different requests, in order and in one home.

    Each is for two or three separate jobs, and allows every way that the home does.
    """
    stays: Counter[str] = Counter()
    ids = set()
    for split, name, rows in _each_stay(build):
        stays[split] += 1
        ids |= {row["id"] for row in rows}
        if [row["position"] for row in rows] != list(range(prior().requests)) or len(
            {row["scene"] for row in rows}
        ) > 1:
            yield f"{name}: the stay is not {prior().requests} requests, in order and in one home"
        for row in rows:
            topics, wishes = topics_asked(row["instruction"]), Task.from_json(row["world"]).wishes
            stated = [(wish["topic"], wish["preference"]) for wish in row["wishes"]]
            if stated != [(topic.name, wish.label) for topic, wish in zip(topics, wishes, strict=False)]:
                yield f"{name}: request {row['position']} does not ask for its wishes"
            elif len(topics) not in prior().jobs or chain_among(topics) or row["demonstrations"]:
                yield f"{name}: request {row['position']} is not a few separate jobs, without demonstrations"
            elif any(
                list(wish.rivals) != [way.label for way in ways_in(row["scene"])[topic]]
                for topic, wish in zip(topics, wishes, strict=True)
            ):
                yield f"{name}: request {row['position']} allows other ways than the home does"
    if stays != stays_by_split(build.recipe) or len(ids) != stays.total() * prior().requests:
        yield f"there are {dict(stays)} stays with {len(ids)} different requests, which is not what was asked for"


def reproducible(build: Build) -> Iterator[str]:
    """The seed gives the same rows again. That the stored rows match their fingerprints is part of rule 8."""
    return same_when_rebuilt(build, CONTINUAL, "C7", lambda: Stays(build.recipe))


RULES = (
    Rule("C1", "Executable", executable),
    Rule("C2", "True feedback", truthful),
    Rule("C3", "As declared", as_declared),
    Rule("C4", "Held out", held_out),
    Rule("C5", "Believable", believable),
    Rule("C6", "Well formed", well_formed),
    Rule("C7", "Reproducible", reproducible),
)
