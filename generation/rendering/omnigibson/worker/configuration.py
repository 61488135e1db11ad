"""What OmniGibson is told at its start. It drops unknown keys silently, so a test checks each name."""

from typing import Any

THIRD_PERSON = "third_person"
CELL = 0.1
EROSION_CELLS = 5  # the width of the square that must be free around the robot
# Fluids and slicing are drawn by the worker, so neither GPU physics nor transition rules are needed.
SETTINGS = {
    "HEADLESS": True,
    "REMOTE_STREAMING": None,
    "USE_GPU_DYNAMICS": False,
    "ENABLE_FLATCACHE": False,
    "ENABLE_OBJECT_STATES": True,
    "ENABLE_TRANSITION_RULES": False,
}


def environment(scene: str, size: int) -> dict[str, Any]:
    def lens(focal_length: float) -> dict[str, Any]:
        return {"sensor_kwargs": {"image_height": size, "image_width": size, "focal_length": focal_length}}

    camera = {"sensor_type": "VisionSensor", "name": THIRD_PERSON, "modalities": ["rgb"], "include_in_obs": False}
    return {
        "env": {"external_sensors": [camera | lens(14.0) | {"position": [0, 0, 2], "orientation": [0, 0, 0, 1]}]},
        "scene": {
            "type": "InteractiveTraversableScene",
            "scene_model": scene,
            "include_robots": False,
            "trav_map_resolution": CELL,
            "seg_map_resolution": CELL,
            "waypoint_resolution": CELL,
            "default_erosion_radius": (EROSION_CELLS - 0.5) * CELL,
        },
        "robots": [
            {
                "type": "Fetch",
                "name": "robot",
                "visual_only": True,
                "obs_modalities": ["rgb"],
                "disable_grasp_handling": True,
                "sensor_config": {"VisionSensor": lens(13.0)},
            }
        ],
    }
