"""Derive generation/rendering/omnigibson/assets.json: which BEHAVIOR models stand for our objects and fixtures.

    python tools/derive_assets.py OLD NEW

OLD and NEW are `bddl/generated_data` of bddl 3.5.0, which describes OmniGibson 1.1.1's assets, and of 3.6.0.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from generation.rendering.assets.props import model_of
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Scene, scenes

TARGET = Path(__file__).parent.parent / "generation" / "rendering" / "omnigibson" / "assets.json"
CREDIT = "Derived from bddl 3.5.0 and 3.6.0, Copyright (c) 2021 Stanford Vision and Learning Lab, MIT licence."
CANDIDATES = 3
LARGEST = (0.24, 0.24, 0.21)  # so that it fits a shelf
RENAMED_ROOMS = {"living_room_0": "television_room_0"}


def read(folder: str, name: str) -> Any:
    return json.loads(Path(folder, f"{name}.json").read_text())


def props(old: Any, new: Any) -> dict[str, list[Any]]:
    """For each kind, the models of its category that are most like our own shape, those in both releases first."""
    before, found = dict(name.rsplit("-", 1)[::-1] for name in old["providers"]), {}
    for kind, entry in default_catalogue().objects.items():
        category, ours = entry.behavior or kind, model_of(kind).size
        models = [name.rsplit("-", 1)[1] for name in new["providers"] if name.rsplit("-", 1)[0] == category]
        boxes = {model: np.array(new["bounding_box_sizes"][model]) for model in models}
        models.sort(key=lambda model: (model not in before, _unlikeness(boxes[model], ours), model))
        found[kind] = [
            [name, model, (boxes[model] * min(1, *(LARGEST / boxes[model]))).clip(0.001).round(3).tolist()]
            for model in models[:CANDIDATES]
            for name in dict.fromkeys([category, before.get(model, category)])
        ]
    return found


def _unlikeness(box: Any, ours: Any) -> float:
    ratios = np.log([*np.sort(box[:2]) / np.sort(ours[:2]), box[2] / ours[2]])
    return float(ratios.std() + 0.3 * abs(ratios.mean()))


def older_fixtures(scene: Scene, rooms: dict[str, dict[str, int]]) -> dict[str, list[str] | None]:
    """The room and model of each usable fixture that the older assets have otherwise; `None` if they lack it."""
    furniture, changed = default_catalogue().furniture, {}
    for room in scene.rooms:
        name = room.behavior if room.behavior in rooms else RENAMED_ROOMS.get(room.behavior, "")
        left = [entry.rsplit("-", 1) for entry, count in sorted(rooms.get(name, {}).items()) for _ in range(count)]
        usable = [fixture for fixture in room.fixtures if furniture[fixture.kind].traits]
        for fixture in sorted(usable, key=lambda fixture: all(model != fixture.model for _, model in left)):
            same = [entry for entry in left if entry[1] == fixture.model]
            alike = [entry for entry in left if entry[0] in (fixture.kind, *furniture[fixture.kind].behavior)]
            if entry := next(iter(same + alike), None):
                left.remove(entry)
            if not same or name != room.behavior:
                changed[fixture.id] = entry and [name, entry[1]]
    return changed


if __name__ == "__main__":
    old, new = sys.argv[1:]
    listed = read(old, "combined_room_object_list")["scenes"]
    parts = {
        "props": props(read(old, "object_inventory"), read(new, "object_inventory")),
        "3.5.0": {name: found for name, scene in scenes().items() if (found := older_fixtures(scene, listed[name]))},
    }
    blocks = (
        f'"{key}": {{\n' + ",\n".join(f" {json.dumps(name)}: {json.dumps(value)}" for name, value in part.items()) + "}"
        for key, part in parts.items()
    )
    TARGET.write_text(f'{{"credit": {json.dumps(CREDIT)},\n' + ",\n".join(blocks) + "}\n")
