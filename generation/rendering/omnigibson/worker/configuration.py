"""What OmniGibson is told at its start. It drops unknown keys silently, so a test checks each name."""

from typing import Any

THIRD_PERSON = "third_person"
MAP_CELL = 0.1  # the side of one cell of the floor's maps
EROSION_CELLS = 5  # the width of the square that must be free around the robot
# BEHAVIOR's categories, in the assets of either release.
DOOR_CATEGORIES = ("door", "sliding_door")
ROOM_LIGHT_CATEGORIES = (
    "chandelier",
    "downlight",
    "rectangular_light",
    "room_light",
    "spotlight",
    "square_light",
    "track_light",
    "wall_mounted_light",
)
# Fluids and slicing are drawn by the worker, so neither GPU physics nor transition rules are needed.
MACROS = {
    "HEADLESS": True,
    "REMOTE_STREAMING": None,
    "RENDER_VIEWER_CAMERA": False,  # nobody watches it, and it has more pixels than our two cameras together
    "USE_GPU_DYNAMICS": False,
    "ENABLE_FLATCACHE": False,
    "ENABLE_OBJECT_STATES": True,
    "ENABLE_TRANSITION_RULES": False,
}


def environment(scene: str, size: int) -> dict[str, Any]:
    """The configuration of `omnigibson.Environment`, with pictures of `size` pixels a side."""
    third_person_camera = {
        "sensor_type": "VisionSensor",
        "name": THIRD_PERSON,
        "modalities": ["rgb"],
        "include_in_obs": False,
        "sensor_kwargs": _lens(size, focal_length=14.0),
        "position": [0, 0, 2],
        "orientation": [0, 0, 0, 1],
    }
    robot = {
        "type": "Fetch",
        "name": "robot",
        "visual_only": True,
        "obs_modalities": ["rgb"],
        "disable_grasp_handling": True,
        "sensor_config": {"VisionSensor": {"sensor_kwargs": _lens(size, focal_length=13.0)}},
    }
    return {
        "env": {"external_sensors": [third_person_camera]},
        "scene": {
            "type": "InteractiveTraversableScene",
            "scene_model": scene,
            "include_robots": False,
            "trav_map_resolution": MAP_CELL,
            "seg_map_resolution": MAP_CELL,
            "waypoint_resolution": MAP_CELL,
            # OmniGibson rounds this up to cells, and takes it as a width.
            "default_erosion_radius": (EROSION_CELLS - 0.5) * MAP_CELL,
        },
        "robots": [robot],
    }


def _lens(size: int, focal_length: float) -> dict[str, Any]:
    return {"image_height": size, "image_width": size, "focal_length": focal_length}
