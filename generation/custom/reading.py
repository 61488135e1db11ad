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

WORDING = ("frames", "chore_frames", "errands")
KEYS = ("replace", "topics", "chores", "chores_per_request", *WORDING)
GOALS = {get_args(goal.model_fields["do"].annotation)[0]: goal for goal in get_args(get_args(Goal)[0])}
_KINDS = ("subjects", "avoid", "category", "source", "object", "within", "using", "device", "room")
_LISTS = ("subjects", "avoid", "requests", "counts", "chores_per_request", *WORDING)


def read_catalogue(path: Path) -> Catalogue:
    here, ours = Place(path), default_catalogue()
    given = _fields(here, read_yaml(path), (*KEYS, "objects", "furniture"))
    for key in given.keys() - set(KEYS):
        raise (here / key).error("kinds of thing cannot be added, since each needs a model. Use PbP's own.")
    replaced = _replaced(here / "replace", given.pop("replace", "false"))
    topics = {name: entry for name, entry in ours.topics.items() if entry.level not in replaced}
    for name, entry in _mapping(here / "topics", given.pop("topics", {})).items():
        topics[name] = _topic(here / "topics" / name, entry, topics.get(name))

    own_chores = _mapping(here / "chores", given.pop("chores", {}))
    chores: dict[Any, Chore] = {} if "sequence" in replaced and own_chores else dict(ours.chores)
    for name, entry in own_chores.items():
        at = here / "chores" / name
        at.require("chore", name, get_args(ChoreName))
        base = vars(next(chore for known, chore in ours.chores.items() if known == name))
        chores[name] = at.read(Chore, base | _fields(at, entry, Chore.model_fields))
    lengths: list[int] = (here / "chores_per_request").read(list[int], given.pop("chores_per_request", []))
    if "sequence" not in replaced or (own_chores and not lengths):
        lengths += ours.chores_per_request
    changes = {"topics": topics, "chores": chores, "chores_per_request": sorted(set(lengths)), **given}
    return here.read(Catalogue, {name: getattr(ours, name) for name in Catalogue.model_fields} | changes)


def _replaced(here: Place, value: Any) -> list[str]:
    names: list[str] = here.read(list[str], value if isinstance(value, list) else [value])
    if names in (["true"], ["yes"], ["all"], ["false"], ["no"]):
        return [] if names[0] in ("false", "no") else list(LEVELS)
    for name in names:
        here.require("level", name, [*LEVELS, "true"])
    return names


def _topic(here: Place, entry: Any, ours: TopicEntry | None) -> TopicEntry:
    """What it says of one of our topics is added to that."""
    fields = _fields(here, entry, TopicEntry.model_fields)
    goals = dict(ours.preferences) if ours else {}
    for label, goal in _mapping(here / "preferences", fields.pop("preferences", {})).items():
        at = here / "preferences" / label
        verb = str(_normal("do", _mapping(at, goal).get("do", ""))).replace("_", " ")
        at.require("`do`", verb, GOALS)
        goals[label] = at.read(GOALS[verb], _fields(at, goal, GOALS[verb].model_fields) | {"do": verb})
    base = vars(ours) if ours else {"family": here.keys[-1]}
    if not ours and "level" not in fields:
        nearest = "It is a new topic, so give it a `level`"
        raise here.error(f"{nearest}; or, to add to one of ours, spell it as docs/preferences.md does.")
    if fields.get("level") == "sequence":
        raise here.error("the sequence level's topics follow from `chores` and `chores_per_request`. Set those.")
    return here.read(TopicEntry, base | fields | {"preferences": goals})


def _mapping(here: Place, value: Any) -> dict[str, Any]:
    return here.read(dict[str, Any], value or {})


def _fields(here: Place, value: Any, known: Collection[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, item in _mapping(here, value).items():
        name = re.sub(r"[ -]", "_", key)
        here.require("field", name, known)
        if name in fields:
            raise here.error(f"{name!r} is given twice. Keep one.")
        if item != "":
            fields[name] = _normal(name, [item] if name in _LISTS and isinstance(item, str) else item)
    return fields


def _normal(field: str, value: Any) -> Any:
    """Letter case never matters, nor whether a kind has spaces or underscores."""
    if isinstance(value, list):
        return [_normal(field, item) for item in value]
    if isinstance(value, Mapping):
        return {key: _normal(key, item) for key, item in value.items()} if field == "start" else value
    text = re.sub(r"\bcenter\b", "centre", value.lower())
    if field in _KINDS:
        return re.sub(r"[ -]", "_", text)
    if field == "place":
        relation, _, kind = text.partition(" ")
        return f"{relation} {re.sub(r'[ -]', '_', kind.removeprefix('the '))}"
    if field in ("requests", *WORDING):
        text = re.sub(r"\bi\b", "I", value.lower())
        return re.sub(r"(^|[.?!] )(\w)", lambda found: found[0].upper(), text) if field in WORDING else text.rstrip(".")
    return text
