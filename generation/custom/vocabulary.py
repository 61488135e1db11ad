"""Whether all that a catalogue names exists, and its topics have the right form."""

import re
from collections.abc import Collection, Sequence

from generation.setup.props import SUB_TASK_WEIGHTS
from generation.setup.topic_scene import OUTDOORS
from pbp_core.preferences import goals
from pbp_core.preferences.catalogue import Catalogue, TopicEntry, default_catalogue
from pbp_core.preferences.chores import Chore
from pbp_core.support.user_yaml import Place
from pbp_core.world import steps
from pbp_core.world.scenes import scenes

MAX_PREFERENCES = 1000
MAX_LABEL_LENGTH = 80
MAX_CHORE_COUNT = 4
MIN_TOPICS = 3  # the target's, and two for unrelated demonstrations
CRAMPED = ("stove", "microwave")  # too small for a whole category
BASINS = ("sink", "bowl", "pot")
_LABEL = re.compile(r"[^\W_][\w '’&/+-]*")  # noqa: RUF001


def check_vocabulary(catalogue: Catalogue, here: Place) -> None:
    for name, topic in catalogue.topics.items():
        _check_topic(catalogue, here / "topics" / name, topic)
    for name, chore in catalogue.chores.items():
        _check_chore(catalogue, here / "chores" / name, name, chore)
    chores = len(catalogue.chores)
    if not all(2 <= count <= chores for count in catalogue.chores_per_request):
        raise (here / "chores_per_request").error(f"each must be from 2 to {chores}, the number of chores.")
    _check_wording(here / "frames", catalogue.frames, needed=["{}"])
    _check_wording(here / "chore_frames", catalogue.chore_frames, needed=["{}"])
    _check_wording(here / "errands", catalogue.errands, needed=["{}", "{place}"])
    _check_totals(catalogue, here)


def _check_chore(catalogue: Catalogue, here: Place, name: str, chore: Chore) -> None:
    if not chore.subjects or not chore.counts or not all(1 <= count <= MAX_CHORE_COUNT for count in chore.counts):
        raise here.error(f"it needs `subjects`, and `counts` from 1 to {MAX_CHORE_COUNT}.")
    for kind in chore.subjects:
        if name == "clean":
            here.require("place", kind, catalogue.furniture)
        else:
            here.require("object", kind, catalogue.objects)
    needed = ["{place}"] if name == "rearrange" else []
    _check_wording(here / "requests", chore.requests, needed, optional=["{}"])


def _check_totals(catalogue: Catalogue, here: Place) -> None:
    if not catalogue.levels:
        raise here.error("it leaves no topics. Add some, or leave out `replace`.")
    if len(catalogue.preferences) > MAX_PREFERENCES:
        raise here.error(f"it gives {len(catalogue.preferences)} preferences, and the limit is {MAX_PREFERENCES}.")
    for level in catalogue.levels:
        if (count := len(catalogue.topics_of(level))) < MIN_TOPICS:
            cause = f"unrelated demonstrations need {MIN_TOPICS} topics a level, and {level} has {count}"
            raise here.error(f"{cause}. Add more, or keep ours by leaving that level out of `replace`.")
    topic_of_label: dict[str, str] = {}
    for topic in catalogue.all_topics.values():
        for preference in topic.preferences:
            if preference.label in topic_of_label:
                cause = f"{topic_of_label[preference.label]!r} has the label {preference.label!r} too"
                raise (here / "topics" / topic.name).error(f"{cause}. Rename one.")
            topic_of_label[preference.label] = topic.name


def _check_topic(catalogue: Catalogue, here: Place, topic: TopicEntry) -> None:
    if len(topic.preferences) < 2:
        cause = f"a topic needs two or more rival preferences, and this has {len(topic.preferences)}"
        raise here.error(f"{cause}. Add one.")
    for kind in topic.subjects:
        (here / "subjects").require("object", kind, catalogue.objects)
    if topic.category:
        (here / "category").require("category", topic.category, _categories(catalogue))
    for room in topic.avoid:
        (here / "avoid").require("room", room, _rooms())
    _check_start(catalogue, here / "start", topic)
    has_one_subject = topic.level == "action" and bool(topic.subjects)
    _check_wording(here / "requests", topic.requests, optional=["{}"] if has_one_subject else [])
    subjects = set(catalogue.members(topic.category) if topic.category else topic.subjects)
    if (topic.category and topic.subjects) or len(set(topic.subjects)) < len(topic.subjects):
        raise here.error("give either a `category` or `subjects`, each once.")
    if topic.level == "option" and len(subjects) < max(SUB_TASK_WEIGHTS):
        raise here.error(f"an option-level topic needs a `category`, or {max(SUB_TASK_WEIGHTS)} or more `subjects`.")

    label_of_goal: dict[goals.BaseGoal, str] = {}
    for label, goal in topic.preferences.items():
        at = here / "preferences" / label
        if not _LABEL.fullmatch(label) or len(label) > MAX_LABEL_LENGTH:
            rule = f"a label is up to {MAX_LABEL_LENGTH} letters, digits and spaces, without punctuation"
            raise at.error(f"{rule}. Rename it.")
        if goal in label_of_goal:
            raise at.error(
                f"it cannot be told apart from {label_of_goal[goal]!r}, which asks for the same. Change one."
            )
        label_of_goal[goal] = label
        _check_goal_suits_topic(at, goal, topic.level, has_subjects=bool(subjects))
        _check_goal_words(catalogue, at, goal)
        if isinstance(goal, goals.Put):
            _check_destination(catalogue, at, goal, topic.level)


def _check_start(catalogue: Catalogue, here: Place, topic: TopicEntry) -> None:
    in_our_topics = {entry.start.get("contents", steps.TAP_WATER) for entry in default_catalogue().topics.values()}
    in_supplies = {entry.holds for entry in catalogue.objects.values() if entry.holds}
    known = {"contents": sorted(in_our_topics | in_supplies), "level": steps.AMOUNTS, "dirt": ["dirty"]}
    for state, value in topic.start.items():
        here.require("state", state, known)
        here.require(state, value, known[state])
    if ("contents" in topic.start) != ("level" in topic.start):
        raise here.error("`contents` and `level` go together. Give both.")
    if "contents" in topic.start:
        for kind in topic.subjects:
            if "vessel" not in catalogue.objects[kind].traits:
                raise here.error(f"{kind} holds no contents. Choose a vessel, such as a cup.")


def _check_goal_suits_topic(here: Place, goal: goals.Goal, level: str, has_subjects: bool) -> None:
    if level == "option":
        suits_level = isinstance(goal, goals.Put | goals.PutInRoom | goals.PutNextTo)
    else:
        suits_level = not isinstance(goal, goals.PutNextTo)
    if not suits_level:
        raise here.error(f"`{goal.do}` is not for the {level} level. Change the level, or the preference.")
    needs_subjects = not isinstance(goal, goals.FixtureGoal)
    if has_subjects != needs_subjects:
        raise here.error(f"`{goal.do}` needs a topic {'with' if needs_subjects else 'without'} `subjects`.")


def _check_goal_words(catalogue: Catalogue, here: Place, goal: goals.BaseGoal) -> None:
    # For each field, what messages call its value, and the values that it may have.
    vocabulary: dict[str, tuple[str, Collection[str]]] = {
        "room": ("room", _rooms()),
        "category": ("category", _categories(catalogue)),
        "amount": ("amount", steps.AMOUNTS),
        "source": ("supply", _objects_with(catalogue, "supply")),
        "object": ("object", catalogue.objects),
        "manner": ("manner", steps.MANNERS),
        "within": ("basin", BASINS),
        "using": ("cover", _objects_with(catalogue, "cover")),
        "until": ("doneness", steps.DONENESS),
        "into": ("pieces", steps.PIECES),
        "device": ("device", _furniture_with(catalogue, "switchable")),
    }
    if isinstance(goal, goals.Cook):
        vocabulary["using"] = ("cooker", _furniture_with(catalogue, "heat"))
    for field, value in vars(goal).items():
        if field in vocabulary and value:
            what, known = vocabulary[field]
            here.require(what, value, known)
    if isinstance(goal, goals.Wash) and bool(goal.manner) == bool(goal.within):
        raise here.error("`wash` takes either a `manner` or `within`.")


def _check_destination(catalogue: Catalogue, here: Place, goal: goals.Put, level: str) -> None:
    here.require("place", goal.receptacle, _furniture_with(catalogue, "on", "in"))
    traits = catalogue.furniture[goal.receptacle].traits
    if goal.relation not in traits:
        relation = "in" if "in" in traits else "on"
        raise here.error(f"nothing goes {goal.place}. Write {relation} {goal.receptacle}.")
    if goal.spot:
        spots = steps.spots_of(traits)
        if not spots:
            raise here.error(f"a {goal.receptacle} has no spots. Leave out `spot`.")
        here.require("spot", goal.spot, spots)
    if level == "option" and (goal.receptacle in CRAMPED or goal.spot in steps.TABLE_SPOTS):
        raise here.error("that place has no room for a whole category. Choose another, or the action level.")


def _check_wording(here: Place, texts: Sequence[str], needed: Sequence[str] = (), optional: Sequence[str] = ()) -> None:
    """Each text must have each `needed` slot once, may have each `optional` one once, and has no other braces."""
    if not texts:
        raise here.error("give at least one.")
    for text in texts:
        without_slots = text
        for slot in (*needed, *optional):
            without_slots = without_slots.replace(slot, "", 1)
        has_stray_braces = "{" in without_slots or "}" in without_slots
        if has_stray_braces or not all(slot in text for slot in needed):
            wanted = [f"{slot} once" for slot in needed] + [f"{slot} at most once" for slot in optional]
            raise here.error(f"{text!r} must have {', and '.join(wanted) or 'no braces'}.")


def _furniture_with(catalogue: Catalogue, *any_of: str) -> list[str]:
    return [kind for kind, entry in catalogue.furniture.items() if any(trait in entry.traits for trait in any_of)]


def _objects_with(catalogue: Catalogue, trait: str) -> list[str]:
    return [kind for kind, entry in catalogue.objects.items() if trait in entry.traits]


def _categories(catalogue: Catalogue) -> list[str]:
    return sorted({entry.category for entry in catalogue.objects.values() if entry.category})


def _rooms() -> list[str]:
    return sorted({room.kind for scene in scenes().values() for room in scene.rooms} - {OUTDOORS})
