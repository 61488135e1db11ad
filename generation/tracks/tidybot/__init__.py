"""TidyBot's scenarios (Wu et al., 2023) as test points."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from generation.recording import content_id
from generation.tracks.base import TrackGenerator
from pbp_core.rows import DemonstrationRow, Row
from pbp_core.support.user_yaml import Place, read_yaml
from pbp_core.tasks.conditions import Condition, Fact
from pbp_core.tasks.task import Task
from pbp_core.tracks import TIDYBOT
from pbp_core.world.names import id_for, words_of
from pbp_core.world.tidying import PILE, Tidying

# The rival that only asks for the pile to be cleared, so that a wrong receptacle still reaches the goal.
ANY_WAY = "(any receptacle)"
Name = Annotated[str, StringConstraints(min_length=1, max_length=80)]
Names = Annotated[list[Name], Field(min_length=1, max_length=50)]


class Scenario(BaseModel):
    """One entry of TidyBot's file. What was seen becomes the demonstration, and what was not becomes the query."""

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
        if isinstance(entry, dict):
            entry = {key.replace(" ", "_"): value for key, value in entry.items()}
        row = _test_point(here.read(Scenario, entry), here)
        if row["id"] in rows:
            earlier_number = list(rows).index(row["id"]) + 1
            raise here.error(f"it repeats scenario {earlier_number}. Keep one.")
        rows[row["id"]] = row
    return list(rows.values())


def _test_point(scenario: Scenario, here: Place) -> Row:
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


def _recording(
    scenario: Scenario, object_names: list[str], placements: list[tuple[str, str]], here: Place, part: str
) -> Row:
    """`part` is seen or unseen."""
    taken_ids = {PILE}
    receptacles = _assign_ids(scenario.receptacles, taken_ids, here / "receptacles")
    objects = _assign_ids(object_names, taken_ids, here / f"{part}_objects")
    destinations = _destinations(placements, objects, receptacles, here / f"{part}_placements")
    scene = Tidying(id_for(scenario.room, taken_ids), list(receptacles), list(objects))
    rivals = {
        ANY_WAY: [_put_anywhere(object_id) for object_id in objects],
        scenario.annotator_notes: [_put_at(object_id, destinations[object_id]) for object_id in objects],
    }
    row: Row = {
        "id": "",
        "level": TIDYBOT.name,
        "topic": scenario.room.lower(),
        "scene": scenario.room.lower(),
        "instruction": f"Put these away: {'; '.join(object_names)}.",
        "scene_description": scene.describe(),
        "preference": scenario.annotator_notes,
        "actions": scene.plan(destinations),
        "video": None,
        "world": Task(scene.world(), rivals, receptacles | objects).to_json(),
    }
    return row | {"id": content_id(row)}


def _put_anywhere(object_id: str) -> Condition:
    off_the_pile = Fact(object_id, "holder", PILE).negated()
    not_carried = Fact(object_id, "holder", "").negated()
    return Condition((off_the_pile, not_carried))


def _put_at(object_id: str, receptacle_id: str) -> Condition:
    return Condition((Fact(object_id, "holder", receptacle_id),))


def _destinations(
    placements: Sequence[tuple[str, str]], objects: Mapping[str, str], receptacles: Mapping[str, str], here: Place
) -> dict[str, str]:
    """Each object's receptacle, by ids."""
    destinations = {}
    for object_name, receptacle_name in placements:
        object_id = _id_of(object_name, objects, "object", here)
        if object_id in destinations:
            raise here.error(f"{object_name!r} is placed twice. Keep one.")
        destinations[object_id] = _id_of(receptacle_name, receptacles, "receptacle", here)
    for object_id, object_name in objects.items():
        if object_id not in destinations:
            raise here.error(f"{object_name!r} is never placed. Add its receptacle.")
    return destinations


def _assign_ids(names: Sequence[str], taken_ids: set[str], here: Place) -> dict[str, str]:
    """The names by their new ids, which are added to `taken_ids`."""
    name_of_id: dict[str, str] = {}
    for name in names:
        if not words_of(name):
            raise here.error(f"{name!r} has no letters or digits. Rename it.")
        if any(words_of(name) == words_of(other) for other in name_of_id.values()):
            raise here.error(f"{name!r} is listed twice. Number them, as in `pillow 2`.")
        new_id = id_for(name, taken_ids)
        name_of_id[new_id] = name
        taken_ids.add(new_id)
    return name_of_id


def _id_of(name: str, name_of_id: Mapping[str, str], what: str, here: Place) -> str:
    for known_id, known_name in name_of_id.items():
        if words_of(known_name) == words_of(name):
            return known_id
    raise here.unknown(what, name, list(name_of_id.values()))


GENERATOR = TrackGenerator(TIDYBOT, read_file=read_scenarios)
