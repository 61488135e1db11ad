"""A loaded scene, with its robot, its cameras and the puppets that recordings borrow."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np
import omnigibson as og
from omnigibson.macros import gm
from omnigibson.objects import DatasetObject, LightObject, PrimitiveObject
from omnigibson.sensors import VisionSensor
from omnigibson.utils import asset_utils

from . import configuration
from .floor import Floor
from .geometry import bounds, position_of, put
from .releases import Release
from .wire import Prop, RecordingError

DOORS = ("door", "sliding_door")
STORE = np.array([0.0, 0.0, -50.0])
RENDERS = 2  # a camera's picture lags behind the stage


class Studio:
    """Puppets are hidden after use, never removed: removing an object reloads the whole simulator's state."""

    def __init__(self, scene: str, size: int, release: Release) -> None:
        self._release = release
        for name, value in configuration.SETTINGS.items():
            if gm[name] != value:  # one that has been read cannot be set
                setattr(gm, name, value)
        environment = og.Environment(configs=configuration.environment(scene, size))
        self.scene = environment.scene
        self.robot = self.scene.robots[0]
        self.robot.control_enabled = False
        eyes = [sensor for sensor in self.robot.sensors.values() if isinstance(sensor, VisionSensor)]
        self.cameras = {
            "ego": max(eyes, key=lambda sensor: float(position_of(sensor)[2])),
            "third": environment.external_sensors[configuration.THIRD_PERSON],
        }
        doors = [thing for thing in self.scene.objects if thing.category in DOORS]
        self.floor = Floor(self.scene, doors)
        for door in doors:
            door.visible = False
        self._numbers = count()
        self._spare: dict[Hashable, list[Any]] = defaultdict(list)
        self._lent: list[tuple[Hashable, Any]] = []
        self.darkened: list[Any] = []  # the scene's own lights that a recording has put out

    def clear(self) -> None:
        """Undo the last recording, however it ended."""
        self.scene.reset(**self._release.reset)
        while self.darkened:
            self.darkened.pop().visible = True
        while self._lent:
            key, puppet = self._lent.pop()
            puppet.visible = False
            put(puppet, STORE)
            self._spare[key].append(puppet)

    def _borrow(self, key: Hashable, make: Callable[[str], Any]) -> Any:
        if not self._spare[key]:
            puppet = make(f"pbp_{next(self._numbers)}")
            self.scene.add_object(puppet)
            put(puppet, STORE)
            self._spare[key].append(puppet)
            self.step()  # which initialises it
        puppet = self._spare[key].pop()
        self._lent.append((key, puppet))
        return puppet

    def prop(self, name: str, prop: Prop) -> tuple[Any, Any, Any]:
        """The object, its size, and the way from the middle of its underside to its origin."""
        have = asset_utils.get_all_object_category_models
        found = next((entry for entry in prop["models"] if entry[1] in have(category=entry[0])), None)
        if found is None:
            raise RecordingError(f"the assets have none of the models for {name} ({prop['models'][0][0]})")
        category, model, size = found
        abilities: dict[str, Any] = {"cookable": {}} if "cookable" in prop["traits"] else {}
        options = {"category": category, "model": model, "bounding_box": size, "abilities": abilities}
        thing = self._borrow(model, lambda name: DatasetObject(name=name, visual_only=True, **options))
        put(thing, STORE)
        self.step()
        low, high = bounds(thing)
        return thing, high - low, STORE - np.append((low + high)[:2] / 2, low[2])

    def solid(self, shape: str) -> Any:
        """One metre each way, until its mesh is scaled."""
        return self._borrow(shape, lambda name: PrimitiveObject(name=name, primitive_type=shape, visual_only=True))

    def light(self) -> Any:
        options = {"light_type": "Sphere", "radius": 0.03, "intensity": 0.0}
        return self._borrow("light", lambda name: LightObject(name=name, **options))

    def step(self) -> None:
        og.sim.step()

    def pictures(self, cameras: Iterable[str]) -> dict[str, bytes]:
        """RGBA."""
        for _ in range(RENDERS):
            og.sim.render()
        return {name: self.cameras[name].get_obs()[0]["rgb"].cpu().numpy().tobytes() for name in cameras}
