"""A user's file, laid over our catalogue."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, get_args

from pbp_core.preferences.catalogue import Catalogue, TopicEntry, default_catalogue
from pbp_core.preferences.chores import Chore, ChoreName
from pbp_core.preferences.goals import Goal
from pbp_core.preferences.topics import LEVELS
from pbp_core.support.user_yaml import Place, read_yaml

WORDING_FIELDS = ("frames", "chore_frames", "errands")
FILE_FIELDS = ("replace", "topics", "chores", "chores_per_request", *WORDING_FIELDS)
FIXED_FIELDS = ("objects", "furniture")
# Fields whose values name kinds of thing or room, and fields that are lists, though a user may give one bare item.
KIND_FIELDS = ("subjects", "avoid", "category", "source", "object", "within", "using", "device", "room")
LIST_FIELDS = ("subjects", "avoid", "requests", "counts", "chores_per_request", *WORDING_FIELDS)


def _goal_classes() -> dict[str, Any]:
    """Each kind of goal, by the `do` that names it."""
    union, _ = get_args(Goal)
    classes = {}
    for goal_class in get_args(union):
        [verb] = get_args(goal_class.model_fields["do"].annotation)
        classes[verb] = goal_class
    return classes


GOAL_CLASSES = _goal_classes()


def read_catalogue(path: Path) -> Catalogue:
    here = Place(path)
    ours = default_catalogue()
    given = _fields(here, read_yaml(path), (*FILE_FIELDS, *FIXED_FIELDS))
    for field in FIXED_FIELDS:
        if field in given:
            raise (here / field).error("kinds of thing cannot be added, since each needs a model. Use PbP's own.")
    replaced_levels = _replaced_levels(here / "replace", given.get("replace", "false"))

    topics = {name: entry for name, entry in ours.topics.items() if entry.level not in replaced_levels}
    for name, entry in _mapping(here / "topics", given.get("topics")).items():
        topics[name] = _topic(here / "topics" / name, entry, topics.get(name))

    own_chores = _chores(here / "chores", given.get("chores"), ours)
    own_lengths: list[int] = (here / "chores_per_request").read(list[int], given.get("chores_per_request", []))
    lengths: Collection[int]
    if "sequence" not in replaced_levels:
        chores = ours.chores | own_chores
        lengths = [*ours.chores_per_request, *own_lengths]
    elif own_chores:
        chores = own_chores
        lengths = own_lengths or ours.chores_per_request
    else:
        chores = ours.chores
        lengths = own_lengths

    fields = {name: getattr(ours, name) for name in Catalogue.model_fields}
    fields.update({name: given[name] for name in WORDING_FIELDS if name in given})
    fields.update(topics=topics, chores=chores, chores_per_request=sorted(set(lengths)))
    return here.read(Catalogue, fields)


def _replaced_levels(here: Place, value: Any) -> list[str]:
    names: list[str] = here.read(list[str], value if isinstance(value, list) else [value])
    if names in (["true"], ["yes"], ["all"]):
        return list(LEVELS)
    if names in (["false"], ["no"]):
        return []
    for name in names:
        here.require("level", name, [*LEVELS, "true"])
    return names


def _chores(here: Place, value: Any, ours: Catalogue) -> dict[Any, Chore]:
    """The chores that the file names. What it leaves unsaid of one stays as we have it."""
    defaults: dict[str, dict[str, Any]] = {name: vars(chore) for name, chore in ours.chores.items()}
    chores: dict[str, Chore] = {}
    for name, entry in _mapping(here, value).items():
        at = here / name
        at.require("chore", name, get_args(ChoreName))
        chores[name] = at.read(Chore, defaults[name] | _fields(at, entry, Chore.model_fields))
    return chores


def _topic(here: Place, entry: Any, ours: TopicEntry | None) -> TopicEntry:
    """What the file says of one of our topics is added to that."""
    fields = _fields(here, entry, TopicEntry.model_fields)
    goals = dict(ours.preferences) if ours else {}
    for label, goal in _mapping(here / "preferences", fields.get("preferences")).items():
        goals[label] = _goal(here / "preferences" / label, goal)
    if not ours and "level" not in fields:
        remedy = "give it a `level`; or, to add to one of ours, spell it as the manual's list of preferences does"
        raise here.error(f"It is a new topic, so {remedy}.")
    if fields.get("level") == "sequence":
        raise here.error("the sequence level's topics follow from `chores` and `chores_per_request`. Set those.")
    topic_name = here.keys[-1]
    defaults = vars(ours) if ours else {"family": topic_name}
    return here.read(TopicEntry, defaults | fields | {"preferences": goals})


def _goal(here: Place, entry: Any) -> Any:
    typed_verb = _mapping(here, entry).get("do", "")
    verb = str(_normalised("do", typed_verb)).replace("_", " ")
    here.require("`do`", verb, GOAL_CLASSES)
    goal_class = GOAL_CLASSES[verb]
    return here.read(goal_class, _fields(here, entry, goal_class.model_fields) | {"do": verb})


def _mapping(here: Place, value: Any) -> dict[str, Any]:
    return here.read(dict[str, Any], value or {})


def _fields(here: Place, value: Any, known: Collection[str]) -> dict[str, Any]:
    """An entry's fields, with names and values normalised. Those left blank are left out."""
    fields: dict[str, Any] = {}
    for key, item in _mapping(here, value).items():
        name = _underscored(key)
        here.require("field", name, known)
        if name in fields:
            raise here.error(f"{name!r} is given twice. Keep one.")
        if item == "":
            continue
        is_bare_item = name in LIST_FIELDS and isinstance(item, str)
        fields[name] = _normalised(name, [item] if is_bare_item else item)
    return fields


def _normalised(field: str, value: Any) -> Any:
    """Letter case never matters, nor whether a kind has spaces or underscores."""
    if isinstance(value, list):
        return [_normalised(field, item) for item in value]
    if isinstance(value, Mapping):
        # Other mappings hold entries, whose fields are normalised when those are read.
        return {state: _normalised(state, item) for state, item in value.items()} if field == "start" else value
    if field == "requests":
        return _in_lower_case(value).rstrip(".")
    if field in WORDING_FIELDS:
        return re.sub(r"(^|[.?!] )\w", lambda sentence_start: sentence_start[0].upper(), _in_lower_case(value))
    text = re.sub(r"\bcenter\b", "centre", value.lower())
    if field in KIND_FIELDS:
        return _underscored(text)
    if field == "place":
        relation, _, kind = text.partition(" ")
        return f"{relation} {_underscored(kind.removeprefix('the '))}"
    return text


def _underscored(text: str) -> str:
    return re.sub(r"[ -]", "_", text)


def _in_lower_case(phrase: str) -> str:
    """All but the word `I`."""
    return re.sub(r"\bi\b", "I", phrase.lower())
