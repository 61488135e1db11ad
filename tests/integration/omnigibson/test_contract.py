import ast
import json
import sys
from collections import Counter
from importlib.metadata import distribution

import pytest
from support import process, read_json

from generation.rendering.omnigibson.episode_spec import assets, fixture_addresses
from generation.rendering.omnigibson.worker.configuration import ROOM_LIGHT_CATEGORIES
from generation.rendering.omnigibson.worker_process import WORKER_SCRIPT
from pbp_core.world.scenes import scenes

# In OmniGibson 1.1.1's assets these scenes lack some of our fixtures, and the docs say so.
INCOMPLETE = {
    "Beechwood_0_garden",
    "Benevolence_2_int",
    "house_double_floor_lower",
    "house_double_floor_upper",
    "house_single_floor",
    "office_cubicles_left",
    "school_gym",
}


@pytest.fixture(scope="module")
def report(simulator):
    return json.loads(
        process(simulator.real, simulator.inside / "contract.py", WORKER_SCRIPT.parent, **simulator.paths)
    )


@pytest.fixture(scope="module", params=["3.5.0", "3.6.0"])
def inventory(request, report):
    """The first is what OmniGibson 1.1.1 installs."""
    if request.param == "3.5.0":
        return request.param, report["models"], report["scenes"]
    folder = distribution("bddl").locate_file("bddl/generated_data")
    assert distribution("bddl").version == request.param
    models = read_json(folder / "object_inventory.json")["providers"]
    return request.param, models, read_json(folder / "combined_room_object_list.json")["scenes"]


def test_omnigibson_reads_every_key_that_the_worker_gives_it(report):
    assert report["ours"] == [None, None]


def test_any_misspelt_key_keyword_method_or_property_fails(report):
    assert len(report["misspelt"]) > 25
    assert [key for key, verdict in report["misspelt"] if not verdict] == []
    assert all(report["others"])


def test_every_kind_of_object_has_a_model_of_its_category(inventory, catalogue):
    models = set(inventory[1])
    for kind, entry in catalogue.objects.items():
        candidates = assets()["props"][kind]
        assert candidates[0][0] == (entry.behavior or kind)
        assert any(f"{category}-{model}" in models for category, model, _ in candidates), kind


def test_every_fixture_is_a_distinct_entry_of_its_scenes_inventory(inventory, catalogue):
    version, _, listed = inventory
    lacking = set()
    for name, scene in scenes().items():
        places = fixture_addresses(name, version)
        usable = [places[fixture.id] for fixture in scene.fixtures if catalogue.furniture[fixture.kind].traits]
        found = list(filter(None, usable))
        lacking |= {name} if None in usable else set()
        assert len(set(found)) == len(found)
        for room, model, index in found:
            assert sum(count for entry, count in listed[name][room].items() if entry.endswith(f"-{model}")) > index
    assert lacking == (INCOMPLETE if version == "3.5.0" else set())


def test_a_switch_puts_out_every_kind_of_light_in_its_room(inventory):
    _, _, listed = inventory
    categories = set()
    for name, scene in scenes().items():
        for room in scene.rooms:
            if any(fixture.kind == "light_switch" for fixture in room.fixtures):
                categories |= {entry.rpartition("-")[0] for entry in listed[name].get(room.behavior, {})}
    lights = {category for category in categories if category.endswith(("light", "chandelier"))}
    assert lights
    assert lights <= set(ROOM_LIGHT_CATEGORIES)


def test_the_worker_is_python_3_10_and_imports_only_what_omnigibson_brings():
    imported = Counter()
    for path in WORKER_SCRIPT.parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 10))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported[node.module.partition(".")[0]] += 1
    assert imported.keys() - sys.stdlib_module_names == {"numpy", "omnigibson", "scipy", "torch"}
