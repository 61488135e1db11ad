"""`python contract.py WORKER`: what the real package makes of the worker's settings and of misspelt ones."""

import json
import runpy
import sys

from config_keys import check_environment, check_settings
from double import DatasetObject, Fetch
from real import ContractError, Double, inventory, og

ours = runpy.run_path(f"{sys.argv[1]}/configuration.py")
config = ours["environment"]("Rs_int", 512)


def verdict(check, *args, **kwargs):
    try:
        check(*args, **kwargs)
    except (ContractError, KeyError) as error:
        return str(error)
    return None


def misspellings(value):
    """A copy of `value` for each key in it, with that key misspelt."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield key, {f"{name}x" if name == key else name: item for name, item in value.items()}
            yield from ((wrong, value | {key: changed}) for wrong, changed in misspellings(inner))
    elif isinstance(value, list) and value:
        yield from ((wrong, [changed]) for wrong, changed in misspellings(value[0]))


def stray_method():
    class Wrong(Double, real=og.robots.Fetch):
        def set_joint_position(self):
            pass


robot = Fetch(config["robots"][0])
report = {
    "ours": [verdict(check_environment, config), verdict(check_settings, ours["MACROS"])],
    "misspelt": [[key, verdict(check_environment, wrong)] for key, wrong in misspellings(config)],
    "others": [
        verdict(check_settings, ["HEADLES"]),
        verdict(DatasetObject, name="a", category="apple", model="b", bounding_boxes=[1, 1, 1]),
        verdict(robot.set_joint_positions, [0], index=[0]),
        verdict(setattr, robot, "control_enable", False),
        verdict(stray_method),
    ],
    "models": list(inventory("object_inventory")["providers"]),
    "scenes": inventory("combined_room_object_list")["scenes"],
}
print(json.dumps(report))
og.cleanup()
