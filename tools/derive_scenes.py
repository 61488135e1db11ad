"""Derive pbp_core/world/data/scenes.json from BEHAVIOR's room and object inventories.

    pip install --no-deps bddl==3.6.0
    python tools/derive_scenes.py

Built datasets name fixtures by the ids that this script hands out, so an id must never change its meaning.
"""

import json
from collections import Counter
from importlib.metadata import distribution
from math import prod
from pathlib import Path
from typing import Any

import yaml

DATA = Path(__file__).parent.parent / "pbp_core" / "world" / "data"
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


def inventory(name: str) -> Any:
    path = distribution("bddl").locate_file(f"bddl/generated_data/{name}.json")
    return json.loads(path.read_text())


def derive() -> dict[str, list[dict[str, Any]]]:
    furniture = yaml.load((DATA / "furniture.yaml").read_text(), yaml.BaseLoader)["furniture"]
    boxes = inventory("object_inventory")["bounding_box_sizes"]
    scenes = {}
    for name, rooms in sorted(inventory("combined_room_object_list")["scenes"].items()):
        if name != NOT_IN_OMNIGIBSON:
            ids: Counter[str] = Counter()
            scenes[name] = [derive_room(room, rooms[room], furniture, boxes, ids) for room in sorted(rooms)]
    return scenes


def derive_room(
    name: str, counts: dict[str, int], furniture: dict[str, Any], boxes: dict[str, list[float]], ids: Counter[str]
) -> dict[str, Any]:
    def next_id(kind: str) -> str:
        ids[kind] += 1
        return f"{kind}_{ids[kind]}"

    pieces = [entry.rsplit("-", 1) for entry, count in sorted(counts.items()) for _ in range(min(count, 2))]
    pieces.sort(key=lambda piece: -prod(sorted(boxes[piece[1]])[1:]))
    fixtures = []
    for kind, facts in furniture.items():
        found = [piece for piece in pieces if piece[0] in facts["behavior"]]
        for category, model in found[: 2 if kind in KEPT_TWICE else 1]:
            fixtures.append([next_id(kind), category, model, [round(side, 2) for side in boxes[model]]])
    kind = name.rsplit("_", 1)[0]
    return {"id": next_id(ROOM_KINDS.get(kind, kind)), "behavior": name, "fixtures": fixtures}


if __name__ == "__main__":
    scenes = ",\n".join(
        f"{json.dumps(name)}: [\n" + ",\n".join(f" {json.dumps(room)}" for room in rooms) + "]"
        for name, rooms in derive().items()
    )
    (DATA / "scenes.json").write_text(f'{{"credit": {json.dumps(CREDIT)}, "scenes": {{\n{scenes}}}}}\n')
