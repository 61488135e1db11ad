"""Derive pbp_core/world/data/scenes.json from BEHAVIOR's room and object inventories.

    pip install --no-deps bddl==3.6.0
    python tools/derive_scenes.py

Built datasets name fixtures by the ids that this script hands out, so an id must never change its meaning.
"""

import json
from collections import Counter
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import yaml

WORLD_DATA = Path(__file__).parent.parent / "pbp_core" / "world" / "data"
CREDIT = "Derived from bddl 3.6.0, Copyright (c) 2021 Stanford Vision and Learning Lab, MIT licence."
NOT_IN_OMNIGIBSON = "gates_bedroom"
ROOM_KINDS = {
    "childs_room": "bedroom",
    "private_office": "office",
    "shared_office": "office",
    "television_room": "living_room",
}
# One grocery lists 7,020 objects. A room keeps its largest piece of each kind, and two of these kinds.
KEPT_TWICE = {"table", "countertop", "cabinet", "shelf", "chair", "picture", "fixed_window"}


def read_inventory(name: str) -> Any:
    path = distribution("bddl").locate_file(f"bddl/generated_data/{name}.json")
    return json.loads(path.read_text())


def derive_scenes() -> dict[str, list[dict[str, Any]]]:
    furniture = yaml.load((WORLD_DATA / "furniture.yaml").read_text(), yaml.BaseLoader)["furniture"]
    boxes = read_inventory("object_inventory")["bounding_box_sizes"]
    listed_scenes = read_inventory("combined_room_object_list")["scenes"]
    scenes = {}
    for name, rooms in sorted(listed_scenes.items()):
        if name != NOT_IN_OMNIGIBSON:
            ids_given: Counter[str] = Counter()
            scenes[name] = [derive_room(room, rooms[room], furniture, boxes, ids_given) for room in sorted(rooms)]
    return scenes


def derive_room(
    name: str,
    counts: dict[str, int],
    furniture: dict[str, Any],
    boxes: dict[str, list[float]],
    ids_given: Counter[str],
) -> dict[str, Any]:
    """`counts` says how often the room has each `category-model`. `ids_given` counts the scene's ids of each kind."""

    def next_id(kind: str) -> str:
        ids_given[kind] += 1
        return f"{kind}_{ids_given[kind]}"

    pieces = _largest_first(counts, boxes)
    fixtures = []
    for kind, entry in furniture.items():
        of_this_kind = [(category, model) for category, model in pieces if category in entry["behavior"]]
        kept = 2 if kind in KEPT_TWICE else 1
        for category, model in of_this_kind[:kept]:
            size = [round(side, 2) for side in boxes[model]]
            fixtures.append([next_id(kind), category, model, size])
    room_type, _, _ = name.rpartition("_")
    return {"id": next_id(ROOM_KINDS.get(room_type, room_type)), "behavior": name, "fixtures": fixtures}


def _largest_first(counts: dict[str, int], boxes: dict[str, list[float]]) -> list[tuple[str, str]]:
    """The category and model of a room's pieces, with at most two copies of each, by the area of their largest face."""

    def largest_face(piece: tuple[str, str]) -> float:
        _, model = piece
        _, second_longest, longest = sorted(boxes[model])
        return second_longest * longest

    pieces = []
    for entry, count in sorted(counts.items()):
        category, _, model = entry.rpartition("-")
        pieces += [(category, model)] * min(count, 2)
    return sorted(pieces, key=largest_face, reverse=True)


def _scene_json(name: str, rooms: list[dict[str, Any]]) -> str:
    """A room a line, so that a change makes a small diff."""
    lines = ",\n".join(f" {json.dumps(room)}" for room in rooms)
    return f"{json.dumps(name)}: [\n{lines}]"


if __name__ == "__main__":
    scenes = ",\n".join(_scene_json(name, rooms) for name, rooms in derive_scenes().items())
    (WORLD_DATA / "scenes.json").write_text(f'{{"credit": {json.dumps(CREDIT)}, "scenes": {{\n{scenes}}}}}\n')
