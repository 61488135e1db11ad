"""TidyBot's scenarios (Wu et al., 2023) as test points."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from generation.recording import content_id
from pbp_core.rows import DemonstrationRow, Row
from pbp_core.support.user_yaml import Place, read_yaml
from pbp_core.tasks.conditions import Condition, Fact
from pbp_core.tasks.task import Task
from pbp_core.tracks import TIDYBOT
from pbp_core.world.names import id_for, words_of
from pbp_core.world.tidying import PILE, Tidying

ANY_WAY = "(any receptacle)"
Name = Annotated[str, StringConstraints(min_length=1, max_length=80)]
Names = Annotated[list[Name], Field(min_length=1, max_length=50)]


class Scenario(BaseModel):
    annotator_notes: Annotated[str, StringConstraints(min_length=1)]
    room: Name
    receptacles: Names
    seen_objects: Names
    seen_placements: list[tuple[Name, Name]]
    unseen_objects: Names
    unseen_placements: list[tuple[Name, Name]]


def read_scenarios(path: Path) -> list[Row]:
    """One row a scenario, in the file's order."""
    entries = read_yaml(path)
    if not isinstance(entries, list):
        raise Place(path).error("expected a list of scenarios, as in TidyBot's benchmark/scenarios.yml.")
    rows: dict[str, Row] = {}
    for number, entry in enumerate(entries, 1):
        here = Place(path) / f"scenario {number}"
        fields = {key.replace(" ", "_"): value for key, value in entry.items()} if isinstance(entry, dict) else entry
        row = _row(here.read(Scenario, fields), here)
        if rows.setdefault(row["id"], row) is not row:
            raise here.error(f"it repeats scenario {list(rows).index(row['id']) + 1}. Keep one.")
    return list(rows.values())


def _row(scenario: Scenario, here: Place) -> Row:
    seen = _recording(scenario, scenario.seen_objects, scenario.seen_placements, here, "seen")
    query = _recording(scenario, scenario.unseen_objects, scenario.unseen_placements, here, "unseen")
    shown: DemonstrationRow = {
        "id": seen["id"],
        "scene": seen["scene"],
        "instruction": seen["instruction"],
        "actions": seen["actions"],
        "preference": seen["preference"],
        "video": None,
    }
    # Two scenarios may differ only in what was seen.
    own_id = content_id(query | {"world": query["world"] + seen["id"]})
    return query | {"id": own_id, "demonstrations": [shown], "related": [True]}


def _recording(scenario: Scenario, objects: list[str], pairs: list[tuple[str, str]], here: Place, part: str) -> Row:
    taken = {PILE}
    receptacles = _ids(scenario.receptacles, taken, here / "receptacles")
    things = _ids(objects, taken, here / f"{part}_objects")
    places, at = {}, here / f"{part}_placements"
    for thing, receptacle in pairs:
        name = _find(thing, things, "object", at)
        if name in places:
            raise at.error(f"{thing!r} is placed twice. Keep one.")
        places[name] = _find(receptacle, receptacles, "receptacle", at)
    for name in things.keys() - places.keys():
        raise at.error(f"{things[name]!r} is never placed. Add its receptacle.")

    scene = Tidying(id_for(scenario.room, taken), list(receptacles), list(things))
    rivals = {
        ANY_WAY: [Condition(tuple(Fact(name, "holder", start, False) for start in (PILE, ""))) for name in things],
        scenario.annotator_notes: [Condition((Fact(name, "holder", places[name]),)) for name in things],
    }
    row: Row = {
        "id": "",
        "level": TIDYBOT.name,
        "topic": scenario.room.lower(),
        "scene": scenario.room.lower(),
        "instruction": f"Put these away: {'; '.join(objects)}.",
        "scene_description": scene.describe(),
        "preference": scenario.annotator_notes,
        "actions": scene.plan(places),
        "video": None,
        "world": Task(scene.world(), rivals, receptacles | things).to_json(),
    }
    return row | {"id": content_id(row)}


def _ids(names: Sequence[str], taken: set[str], here: Place) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in names:
        if not words_of(name):
            raise here.error(f"{name!r} has no letters or digits. Rename it.")
        if any(words_of(name) == words_of(other) for other in found.values()):
            raise here.error(f"{name!r} is listed twice. Number them, as in `pillow 2`.")
        found[id_for(name, taken)] = name
        taken.update(found)
    return found


def _find(name: str, among: Mapping[str, str], what: str, here: Place) -> str:
    for key, known in among.items():
        if words_of(known) == words_of(name):
            return key
    here.require(what, name, list(among.values()))
    raise AssertionError
