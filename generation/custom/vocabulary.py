"""Whether all that a catalogue names exists, and its topics have the right form."""

import re
from collections.abc import Collection, Sequence

from generation.setup.props import SUB_TASK_WEIGHTS
from generation.setup.topic_scene import OUTDOORS
from pbp_core.preferences import goals
from pbp_core.preferences.catalogue import Catalogue, TopicEntry, default_catalogue
from pbp_core.support.user_yaml import Place
from pbp_core.world import steps as actions
from pbp_core.world.scenes import scenes
from pbp_core.world.steps import TAP_WATER

MAX_PREFERENCES, MAX_LABEL, MAX_COUNT = 1000, 80, 4
LEAST_TOPICS = 3  # the target's, and two for unrelated demonstrations
CRAMPED = ("stove", "microwave")
_LABEL = re.compile(r"[^\W_][\w '’&/+-]*")  # noqa: RUF001


def check_vocabulary(catalogue: Catalogue, here: Place) -> None:
    for name, topic in catalogue.topics.items():
        _check_topic(catalogue, here / "topics" / name, topic)
    for name, chore in catalogue.chores.items():
        at, cleaning = here / "chores" / name, name == "clean"
        if not chore.subjects or not chore.counts or not all(1 <= count <= MAX_COUNT for count in chore.counts):
            raise at.error(f"it needs `subjects`, and `counts` from 1 to {MAX_COUNT}.")
        for kind in chore.subjects:
            at.require("place" if cleaning else "object", kind, catalogue.furniture if cleaning else catalogue.objects)
        _check_wording(at / "requests", chore.requests, ["{place}"] * (name == "rearrange"), ["{}"])
    if not all(2 <= count <= len(catalogue.chores) for count in catalogue.chores_per_request):
        raise (here / "chores_per_request").error(
            f"each must be from 2 to {len(catalogue.chores)}, the number of chores."
        )
    _check_wording(here / "frames", catalogue.frames, ["{}"])
    _check_wording(here / "chore_frames", catalogue.chore_frames, ["{}"])
    _check_wording(here / "errands", catalogue.errands, ["{}", "{place}"])
    _check_totals(catalogue, here)


def _check_totals(catalogue: Catalogue, here: Place) -> None:
    if not catalogue.levels:
        raise here.error("it leaves no topics. Add some, or leave out `replace`.")
    if len(catalogue.preferences) > MAX_PREFERENCES:
        raise here.error(f"it gives {len(catalogue.preferences)} preferences, and the limit is {MAX_PREFERENCES}.")
    for level in catalogue.levels:
        if (count := len(catalogue.topics_of(level))) < LEAST_TOPICS:
            cause = f"unrelated demonstrations need {LEAST_TOPICS} topics a level, and {level} has {count}"
            raise here.error(f"{cause}. Add more, or keep ours by leaving that level out of `replace`.")
    seen: dict[str, str] = {}
    for topic in catalogue.all_topics.values():
        for preference in topic.preferences:
            if (other := seen.setdefault(preference.label, topic.name)) != topic.name:
                raise (here / "topics" / topic.name).error(
                    f"{other!r} has the label {preference.label!r} too. Rename one."
                )


def _check_topic(catalogue: Catalogue, here: Place, topic: TopicEntry) -> None:
    if len(topic.preferences) < 2:
        raise here.error(
            f"a topic needs two or more rival preferences, and this has {len(topic.preferences)}. Add one."
        )
    for kind in topic.subjects:
        (here / "subjects").require("object", kind, catalogue.objects)
    if topic.category:
        (here / "category").require("category", topic.category, _categories(catalogue))
    for room in topic.avoid:
        (here / "avoid").require("room", room, _rooms())
    _check_start(catalogue, here / "start", topic)
    _check_wording(here / "requests", topic.requests, [], ["{}"] * (topic.level == "action" and bool(topic.subjects)))
    subjects = set(catalogue.members(topic.category) if topic.category else topic.subjects)
    if (topic.category and topic.subjects) or len(set(topic.subjects)) < len(topic.subjects):
        raise here.error("give either a `category` or `subjects`, each once.")
    if topic.level == "option" and len(subjects) < max(SUB_TASK_WEIGHTS):
        raise here.error(f"an option-level topic needs a `category`, or {max(SUB_TASK_WEIGHTS)} or more `subjects`.")
    seen: dict[goals.BaseGoal, str] = {}
    for label, goal in topic.preferences.items():
        at = here / "preferences" / label
        if not _LABEL.fullmatch(label) or len(label) > MAX_LABEL:
            raise at.error(f"a label is up to {MAX_LABEL} letters, digits and spaces, without punctuation. Rename it.")
        if (twin := seen.setdefault(goal, label)) != label:
            raise at.error(f"it cannot be told apart from {twin!r}, which asks for the same. Change one.")
        placing = isinstance(goal, goals.Put | goals.PutInRoom | goals.PutNextTo)
        if not placing if topic.level == "option" else isinstance(goal, goals.PutNextTo):
            raise at.error(f"`{goal.do}` is not for the {topic.level} level. Change the level, or the preference.")
        if isinstance(goal, goals.FixtureGoal) == bool(subjects):
            raise at.error(f"`{goal.do}` needs a topic {'without' if subjects else 'with'} `subjects`.")
        _check_goal(catalogue, at, goal)
        small = isinstance(goal, goals.Put) and (goal.receptacle in CRAMPED or goal.spot in actions.TABLE_SPOTS)
        if small and topic.level == "option":
            raise at.error("that place has no room for a whole category. Choose another, or the action level.")


def _check_start(catalogue: Catalogue, here: Place, topic: TopicEntry) -> None:
    ours = [entry.start.get("contents", TAP_WATER) for entry in default_catalogue().topics.values()]
    substances = sorted({*ours, *(entry.holds for entry in catalogue.objects.values() if entry.holds)})
    known = {"contents": substances, "level": actions.AMOUNTS, "dirt": ["dirty"]}
    for state, value in topic.start.items():
        here.require("state", state, known)
        here.require(state, value, known[state])
    if ("contents" in topic.start) != ("level" in topic.start):
        raise here.error("`contents` and `level` go together. Give both.")
    for kind in topic.subjects if "contents" in topic.start else ():
        if "vessel" not in catalogue.objects[kind].traits:
            raise here.error(f"{kind} holds no contents. Choose a vessel, such as a cup.")


def _check_goal(catalogue: Catalogue, here: Place, goal: goals.BaseGoal) -> None:
    def furniture(*traits: str) -> list[str]:
        return [kind for kind, entry in catalogue.furniture.items() if not set(traits).isdisjoint(entry.traits)]

    def objects(trait: str) -> list[str]:
        return [kind for kind, entry in catalogue.objects.items() if trait in entry.traits]

    known: dict[str, tuple[str, Collection[str]]] = {
        "room": ("room", _rooms()),
        "category": ("category", _categories(catalogue)),
        "amount": ("amount", actions.AMOUNTS),
        "source": ("supply", objects("supply")),
        "object": ("object", catalogue.objects),
        "manner": ("manner", actions.MANNERS),
        "within": ("basin", ["sink", "bowl", "pot"]),
        "using": ("cooker", furniture("heat")) if isinstance(goal, goals.Cook) else ("cover", objects("cover")),
        "until": ("doneness", actions.DONENESS),
        "into": ("pieces", actions.PIECES),
        "device": ("device", furniture("switchable")),
    }
    for field, value in vars(goal).items():
        if field in known and value:
            here.require(known[field][0], value, known[field][1])
    if isinstance(goal, goals.Wash) and bool(goal.manner) == bool(goal.within):
        raise here.error("`wash` takes either a `manner` or `within`.")
    if isinstance(goal, goals.Put):
        here.require("place", goal.receptacle, furniture("on", "in"))
        traits = catalogue.furniture[goal.receptacle].traits
        if goal.relation not in traits:
            raise here.error(f"nothing goes {goal.place}. Write {'in' if 'in' in traits else 'on'} {goal.receptacle}.")
        spots = actions.SHELF_LEVELS * ("levels" in traits) + actions.TABLE_SPOTS * ("spots" in traits)
        if goal.spot and not spots:
            raise here.error(f"a {goal.receptacle} has no spots. Leave out `spot`.")
        if goal.spot:
            here.require("spot", goal.spot, spots)


def _check_wording(here: Place, texts: Sequence[str], needed: Sequence[str], optional: Sequence[str] = ()) -> None:
    if not texts:
        raise here.error("give at least one.")
    for text in texts:
        rest = text
        for slot in (*needed, *optional):
            rest = rest.replace(slot, "", 1)
        if {"{", "}"} & set(rest) or not all(slot in text for slot in needed):
            wanted = [*(f"{slot} once" for slot in needed), *(f"{slot} at most once" for slot in optional)]
            raise here.error(f"{text!r} must have {', and '.join(wanted) or 'no braces'}.")


def _categories(catalogue: Catalogue) -> list[str]:
    return sorted({entry.category for entry in catalogue.objects.values() if entry.category})


def _rooms() -> list[str]:
    return sorted({room.kind for scene in scenes().values() for room in scene.rooms} - {OUTDOORS})
