"""A loaded scene, with its robot, its cameras and the visuals that recordings borrow."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import omnigibson as og
from omnigibson.macros import gm
from omnigibson.object_states import ToggledOn
from omnigibson.objects import DatasetObject, LightObject, PrimitiveObject
from omnigibson.sensors import VisionSensor
from omnigibson.utils import asset_utils

from . import configuration
from .floor import Floor
from .geometry import Array, bounds, position_of, put, underside
from .releases import Release
from .wire import PropSpec, RecordingError

OUT_OF_SIGHT = np.array([0.0, 0.0, -50.0])
RENDERS_A_FRAME = 2  # a camera's picture lags behind the scene


class MeasuredProp(NamedTuple):
    """The visual that stands for an object, with its measures."""

    body: Any
    size: Array
    origin_offset: Array  # from the middle of its underside to its origin


class LoadedScene:
    """A scene in the running simulator, which serves one recording after another.

    Visuals are hidden after use, never removed: removing an object reloads the whole simulator's state.
    """

    def __init__(self, scene: str, size: int, release: Release) -> None:
        self.release = release
        for name, value in configuration.MACROS.items():
            if gm[name] != value:  # one that has been read cannot be set
                setattr(gm, name, value)
        environment = og.Environment(configs=configuration.environment(scene, size))
        self._og_scene = environment.scene
        self.robot = self._og_scene.robots[0]
        self.robot.control_enabled = False
        self.cameras = {
            "ego": _head_camera(self.robot),
            "third": environment.external_sensors[configuration.THIRD_PERSON],
        }
        doors = [body for body in self._og_scene.objects if body.category in configuration.DOOR_CATEGORIES]
        self.floor = Floor(self._og_scene, doors)
        for door in doors:
            door.visible = False
        _hide_switch_markers(self._og_scene)
        self._visual_numbers = count()
        self._spare_visuals: dict[str, list[Any]] = defaultdict(list)
        self._lent_visuals: list[tuple[str, Any]] = []
        self._switched_lights: list[Any] = []

    def clear(self) -> None:
        """Undo the last recording, however it ended."""
        self._og_scene.reset(**self.release.reset_keywords)
        while self._switched_lights:
            self._switched_lights.pop().visible = True
        while self._lent_visuals:
            model, visual = self._lent_visuals.pop()
            visual.visible = False
            put(visual, OUT_OF_SIGHT)
            self._spare_visuals[model].append(visual)

    def bodies_in(self, room: str) -> Iterable[Any]:
        bodies: Iterable[Any] = self._og_scene.object_registry("in_rooms", room, default_val=[])
        return bodies

    def switch_room_lights(self, room: str, on: bool) -> None:
        """OmniGibson links no switch to a light, so the room's own lights are shown or hidden."""
        for body in self.bodies_in(room):
            if body.category in configuration.ROOM_LIGHT_CATEGORIES:
                body.visible = on
                self._switched_lights.append(body)

    def borrow_prop(self, name: str, spec: PropSpec) -> MeasuredProp:
        category, model, size = _installed_model(name, spec)
        abilities: dict[str, Any] = {"cookable": {}} if "cookable" in spec["traits"] else {}
        body = self._borrow(
            model,
            DatasetObject,
            category=category,
            model=model,
            bounding_box=size,
            abilities=abilities,
            visual_only=True,
        )
        put(body, OUT_OF_SIGHT)
        self.step()
        low, high = bounds(body)
        return MeasuredProp(body, size=high - low, origin_offset=OUT_OF_SIGHT - underside(body))

    def borrow_shape(self, shape: str) -> Any:
        """It is one metre each way, until its mesh is scaled."""
        return self._borrow(shape, PrimitiveObject, primitive_type=shape, visual_only=True)

    def borrow_light(self) -> Any:
        return self._borrow("light", LightObject, light_type="Sphere", radius=0.03, intensity=0.0)

    def _borrow(self, model: str, body_class: Callable[..., Any], /, **options: Any) -> Any:
        """A spare visual of that model, which is made if there is none."""
        if self._spare_visuals[model]:
            visual = self._spare_visuals[model].pop()
        else:
            visual = body_class(name=f"pbp_{next(self._visual_numbers)}", **options)
            self._og_scene.add_object(visual)
            put(visual, OUT_OF_SIGHT)
            self.step()  # which initialises it
        self._lent_visuals.append((model, visual))
        return visual

    def step(self) -> None:
        og.sim.step()

    def pictures(self, cameras: Iterable[str]) -> dict[str, bytes]:
        """What each of these cameras sees, as RGBA."""
        for _ in range(RENDERS_A_FRAME):
            og.sim.render()
        pictures = {}
        for name in cameras:
            observation, _ = self.cameras[name].get_obs()
            pictures[name] = observation["rgb"].cpu().numpy().tobytes()
        return pictures


def _hide_switch_markers(scene: Any) -> None:
    """OmniGibson draws a red or green ball on every switch. No real room has them, and they give its state away."""
    for body in scene.objects:
        if ToggledOn in body.states:
            body.states[ToggledOn].visual_marker.visible = False


def _head_camera(robot: Any) -> Any:
    """The highest, since the cameras' names depend on the assets."""
    cameras = [sensor for sensor in robot.sensors.values() if isinstance(sensor, VisionSensor)]
    return max(cameras, key=lambda camera: float(position_of(camera)[2]))


def _installed_model(name: str, spec: PropSpec) -> tuple[str, str, list[float]]:
    """The best of the object's models that these assets have."""
    for category, model, size in spec["models"]:
        if model in asset_utils.get_all_object_category_models(category=category):
            return category, model, size
    best_category, _, _ = spec["models"][0]
    raise RecordingError(f"the assets have none of the models for {name} ({best_category})")
