"""Derive generation/rendering/omnigibson/assets.json: which BEHAVIOR models stand for our objects and fixtures.

    python tools/derive_assets.py OLD NEW

OLD and NEW are `bddl/generated_data` of bddl 3.5.0, which describes OmniGibson 1.1.1's assets, and of 3.6.0.
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from generation.rendering.assets.props import model_of
from pbp_core.preferences.catalogue import default_catalogue
from pbp_core.world.scenes import Room, Scene, scenes

ASSETS_FILE = Path(__file__).parent.parent / "generation" / "rendering" / "omnigibson" / "assets.json"
CREDIT = "Derived from bddl 3.5.0 and 3.6.0, Copyright (c) 2021 Stanford Vision and Learning Lab, MIT licence."
MODELS_A_KIND = 3
LARGEST_PROP = (0.24, 0.24, 0.21)  # so that it fits a shelf
OLDER_ROOM_NAMES = {"living_room_0": "television_room_0"}


class BehaviorModel(NamedTuple):
    """One of BEHAVIOR's models, which bddl writes as `category-id`."""

    category: str
    id: str


def parse_model(entry: str) -> BehaviorModel:
    category, _, model_id = entry.rpartition("-")
    return BehaviorModel(category, model_id)


def read_inventory(folder: str, name: str) -> Any:
    return json.loads(Path(folder, f"{name}.json").read_text())


def prop_models(old: Any, new: Any) -> dict[str, list[Any]]:
    """For each kind, the models of its category that are most like our own shape, those in both releases first."""
    old_categories = {model.id: model.category for model in map(parse_model, old["providers"])}
    new_models = [parse_model(entry) for entry in new["providers"]]
    boxes = {model_id: np.array(box) for model_id, box in new["bounding_box_sizes"].items()}
    candidates: dict[str, list[Any]] = {}
    for kind, entry in default_catalogue().objects.items():
        category = entry.behavior or kind
        our_size = model_of(kind).size
        ranked = sorted(
            (model.id not in old_categories, _unlikeness(boxes[model.id], our_size), model.id)
            for model in new_models
            if model.category == category
        )
        candidates[kind] = []
        for _, _, model_id in ranked[:MODELS_A_KIND]:
            size = _shrunk_to_fit(boxes[model_id])
            candidates[kind].append([category, model_id, size])
            old_category = old_categories.get(model_id, category)
            if old_category != category:
                candidates[kind].append([old_category, model_id, size])
    return candidates


def _unlikeness(box: Any, our_size: Any) -> float:
    """How much two boxes differ in proportions and, with less weight, in size."""
    log_ratios = np.log(_width_length_height(box) / _width_length_height(our_size))
    return float(log_ratios.std() + 0.3 * abs(log_ratios.mean()))


def _width_length_height(box: Any) -> Any:
    x, y, z = box
    return np.array([min(x, y), max(x, y), z])


def _shrunk_to_fit(box: Any) -> Any:
    scale = min(1, *(LARGEST_PROP / box))
    return (box * scale).clip(0.001).round(3).tolist()


def older_fixtures(scene: Scene, old_rooms: dict[str, dict[str, int]]) -> dict[str, list[str] | None]:
    """The room and model of each usable fixture that the older assets have otherwise; `None` if they lack it."""
    differences = {}
    for room in scene.rooms:
        old_name = room.behavior if room.behavior in old_rooms else OLDER_ROOM_NAMES.get(room.behavior, "")
        differences |= _room_differences(room, old_name, old_rooms.get(old_name, {}))
    return differences


def _room_differences(room: Room, old_name: str, counts: dict[str, int]) -> dict[str, list[str] | None]:
    furniture = default_catalogue().furniture
    unclaimed = [parse_model(entry) for entry, count in sorted(counts.items()) for _ in range(count)]
    old_ids = {model.id for model in unclaimed}
    usable = [fixture for fixture in room.fixtures if furniture[fixture.kind].traits]
    # Fixtures whose own model is there claim it first, so that no other takes it as a stand-in.
    usable.sort(key=lambda fixture: fixture.model not in old_ids)
    differences: dict[str, list[str] | None] = {}
    for fixture in usable:
        categories = (fixture.kind, *furniture[fixture.kind].behavior)
        same = [model for model in unclaimed if model.id == fixture.model]
        alike = [model for model in unclaimed if model.category in categories]
        if not same and not alike:
            differences[fixture.id] = None
            continue
        chosen = (same or alike)[0]
        unclaimed.remove(chosen)
        if not same or old_name != room.behavior:
            differences[fixture.id] = [old_name, chosen.id]
    return differences


def _json_section(name: str, entries: dict[str, Any]) -> str:
    """An entry a line, so that a change makes a small diff."""
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    return f'"{name}": {{\n{lines}}}'


def main(old_folder: str, new_folder: str) -> None:
    props = prop_models(read_inventory(old_folder, "object_inventory"), read_inventory(new_folder, "object_inventory"))
    old_scenes = read_inventory(old_folder, "combined_room_object_list")["scenes"]
    differing_scenes = {}
    for name, scene in scenes().items():
        if differences := older_fixtures(scene, old_scenes[name]):
            differing_scenes[name] = differences
    sections = [
        f'"credit": {json.dumps(CREDIT)}',
        _json_section("props", props),
        _json_section("3.5.0", differing_scenes),
    ]
    ASSETS_FILE.write_text("{" + ",\n".join(sections) + "}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
